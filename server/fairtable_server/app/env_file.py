"""Reads `.env`. A line that cannot be read, or that can be read in two ways, is refused by its number."""

import io
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from dotenv.parser import Binding, parse_stream
from dotenv.variables import Variable, parse_variables

from fairtable_server.core.errors import SetupError

ENV_FILE = Path(".env")
_QUOTED = re.compile(r"""[^=]*=[^\S\n]*(?P<quote>["'])(?P<rest>.*)""", re.DOTALL)


class Assignment(NamedTuple):
    name: str
    value: str
    # As a message names it.
    place: str


def read_env_file(settings: Collection[str], secrets: Collection[str]) -> list[Assignment]:
    """Other programs may share the file, so lines that give none of `settings` need only be readable.

    No message quotes a line, since it may hold a secret.
    """
    assignments: list[Assignment] = []
    variables = dict(os.environ)
    for binding in parse_stream(io.StringIO(_text())):
        # The parser counts the empty lines before a binding as part of it.
        typed = binding.original.string.lstrip()
        number = binding.original.line + binding.original.string.removesuffix(typed).count("\n")
        place = f"{ENV_FILE}, line {number}"
        if binding.error or (binding.key and binding.value is None) or "\0" in typed:
            raise SetupError(f"{place} cannot be read. {_advice(typed)}")
        if binding.key is None:
            continue
        name, value = binding.key.upper(), binding.value or ""
        try:
            _refuse_swallowed_lines(binding, settings)
            quoted = _QUOTED.match(typed)
            if name in secrets:
                _require_as_typed(value, quoted, variables)
            elif not _is_literal(quoted):
                value = _expanded(value, variables, strictly=name in settings)
        except ValueError as error:
            raise SetupError(f"{place}: {binding.key} {error}.") from None
        variables[binding.key] = value
        assignments.append(Assignment(binding.key, value, place))
    return assignments


def _text() -> str:
    # A folder of this name is somebody's virtual environment.
    if not os.path.lexists(ENV_FILE) or ENV_FILE.is_dir():
        return ""
    try:
        return ENV_FILE.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise SetupError(f"{ENV_FILE} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise SetupError(f"{ENV_FILE} cannot be read: {error.strerror}.") from None


def _advice(typed: str) -> str:
    if "\0" in typed:
        return "It looks like UTF-16. Save the file as UTF-8."
    return "Write NAME=value, close each quote, and start a comment with #."


def _refuse_swallowed_lines(binding: Binding, settings: Collection[str]) -> None:
    lines = (binding.value or "").strip().split("\n")
    names = [line.partition("=")[0].removeprefix("export ").strip().upper() for line in lines[1:]]
    if names and any(name in settings for name in (str(binding.key).upper(), *names)):
        raise ValueError("runs over several lines. Close its quote, or leave the quotes out if it holds a \\n")


def _is_literal(quoted: re.Match[str] | None) -> bool:
    return quoted is not None and quoted["quote"] == "'"


def _require_as_typed(secret: str, quoted: re.Match[str] | None, variables: Mapping[str, str]) -> None:
    if quoted and not quoted["rest"].startswith(secret + quoted["quote"]):
        raise ValueError("has a \\ inside quotes, where it starts an escape. Write the secret without quotes")
    named = [atom.name for atom in parse_variables(secret) if isinstance(atom, Variable)]
    # Taken as typed, a reference to another variable would be a secret that anyone can guess.
    is_reference = re.fullmatch(r"\$\{[^}]*\}", secret) or any(name in variables for name in named)
    if is_reference and not _is_literal(quoted):
        raise ValueError(
            "seems to name a variable, but a secret is never expanded. Write out its value, "
            "or put it in single quotes to keep it as typed"
        )


def _expanded(value: str, variables: Mapping[str, str], *, strictly: bool) -> str:
    atoms = list(parse_variables(value))
    for atom in atoms:
        if strictly and isinstance(atom, Variable) and atom.default is None and atom.name not in variables:
            raise ValueError(f"names the variable {atom.name}, which is not set")
    return "".join(atom.resolve(variables) for atom in atoms)
