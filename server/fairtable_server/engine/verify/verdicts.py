"""What a check finds, and the ways of saying it that all games share."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from google.protobuf import text_format
from google.protobuf.message import Message

from fairtable.spelling import enum_words, is_decimal
from fairtable_server.core import fair
from fairtable_server.core.money import format_cents

SEED_VALUES = "`proof.server_seed`, `proof.client_seed` and `proof.nonce`"
_Names = frozenset[str] | tuple[str, ...]


class Verdict(NamedTuple):
    """A round is verified if it has no faults and no obstacle."""

    name: str
    commitment: str
    faults: Sequence[str]
    # Why its draw cannot be checked.
    obstacle: str = ""
    # Where a seed serves many rounds.
    nonce: int = 0
    # Terms that it was true to, but that its player may not expect.
    note: str = ""


def differs(field: str, stated: object, due: object, source: str) -> Iterator[str]:
    """`source` ends in a verb: "the bets add up to"."""
    if stated != due:
        yield f"`{field}` is {stated}, but {source} {due}"


def amount_differs(field: str, stated_cents: int, due_cents: int, source: str) -> Iterator[str]:
    if stated_cents != due_cents:
        yield from differs(field, format_cents(stated_cents), format_cents(due_cents), source)


def balance_faults(bet: Any, before: Any | None) -> Iterator[str]:
    """For a session's bet, as a record or a row. A wallet's balance cannot be followed: other games move it too."""
    if bet.balance_cents < bet.payout_cents:
        yield "`balance_cents` is less than `payout_cents`"
    if before is not None:
        due_cents = before.balance_cents - bet.stake_cents + bet.payout_cents
        source = "the balance before it, `stake_cents` and `payout_cents` give"
        yield from amount_differs("balance_cents", bet.balance_cents, due_cents, source)


def commitment_faults(commitment: str, server_seed: str, prefix: str = "proof.") -> Iterator[str]:
    if (due := fair.commitment(server_seed)) != commitment:
        yield f"`{prefix}server_seed_hash` is not the SHA-256 of `{prefix}server_seed`, which is {due}"


@cache
def _compared(descriptor: Any, ignored: _Names) -> list[tuple[str, Any]]:
    return [(field.name, field) for field in descriptor.fields if field.name not in ignored]


def form_faults(stated: Message, due: Message, ignored: _Names, sources: str) -> Iterator[str]:
    """Every field in which a saved form differs from the same form, written anew from the fields in `sources`."""
    for name, field in _compared(stated.DESCRIPTOR, ignored):
        if getattr(stated, name) != getattr(due, name):
            yield f"`{name}` is {_spelt(stated, field)}, but should be {_spelt(due, field)}, going by {sources}"


def _spelt(form: Message, field: Any) -> str:
    def spell(value: Any) -> str:
        if field.message_type:
            return f"({text_format.MessageToString(value, as_one_line=True)})"
        if field.enum_type:
            return enum_words(field.enum_type).get(value, "missing")
        return format_cents(value) if is_decimal(field) else json.dumps(value, ensure_ascii=False)

    value = getattr(form, field.name)
    return f"[{', '.join(map(spell, value))}]" if field.is_repeated else spell(value)


def row_name(row: Any) -> str:
    return f"{row.reference} nonce {row.nonce}"


def single_use_verdicts(judged: Iterable[Verdict]) -> list[Verdict]:
    """A seed and a nonce serve one round. A round that was saved both open and finished counts as finished."""
    verdicts: dict[tuple[str, str], Verdict] = {}
    first_users: dict[tuple[str, int], str] = {}
    for name, commitment, faults, obstacle, nonce, note in judged:
        if (first := first_users.setdefault((commitment, nonce), name)) != name:
            faults = [*faults, f"`proof.server_seed_hash` is also that of {first}, but a seed serves one round"]
        if earlier := verdicts.get((name, commitment)):
            faults, obstacle = list(dict.fromkeys([*earlier.faults, *faults])), earlier.obstacle and obstacle
        verdicts[name, commitment] = Verdict(name, commitment, faults, obstacle, nonce, note)
    return list(verdicts.values())
