"""Names what a game lacks, when it is defined and not when a player first needs it."""

import inspect
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from fairtable.contract import rule_of
from fairtable_server.core.errors import SetupError

_RECORD_FIELDS = ("proof", "terms")
_PAGE_FIELDS = ("game", "next_page_token")


def require_complete(rules: object, servicer: Any, rules_base: type, servicer_base: type) -> None:
    if not isinstance(rules, rules_base):
        raise SetupError(f"its rules must be an instance of a subclass of {rules_base.__name__}")
    if not (inspect.isclass(servicer) and issubclass(servicer, servicer_base)):
        raise SetupError(f"its servicer must be a subclass of {servicer_base.__name__}")
    if not isinstance(getattr(rules, "return_to_player", None), Fraction):
        raise SetupError(f"{type(rules).__name__} lacks return_to_player, as a Fraction")
    if lacking := list(_lacking(servicer)):
        raise SetupError(f"{servicer.__name__} lacks {', '.join(lacking)}")


def _lacking(servicer: Any) -> Iterator[str]:
    yield from sorted(servicer.__abstractmethods__)
    if unset := [name for name in ("descriptor", "record_form", "page_form") if not hasattr(servicer, name)]:
        yield from unset
        return
    rpcs = (rule_of(method).repeats or method.name for method in servicer.descriptor.methods)
    yield from (f"a method for the RPC {rpc}" for rpc in rpcs if not hasattr(servicer, rpc))
    for form, needed in (
        (servicer.record_form.DESCRIPTOR, _RECORD_FIELDS),
        (servicer.page_form.DESCRIPTOR, _PAGE_FIELDS),
    ):
        yield from (f"the field {name} in {form.name}" for name in needed if name not in form.fields_by_name)
    if servicer.records_field() is None:
        yield f"a list of {servicer.record_form.__name__} in {servicer.page_form.__name__}"
