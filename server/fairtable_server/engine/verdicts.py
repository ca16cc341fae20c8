"""What the games' offline checks share.

A game's `proof` module has:

    PARAMETERS                                           what its draw needs beside the three seed values
    draw(server_seed, client_seed, nonce, **parameters)  the Draw
    FORMS                                                the replies that it can check once saved
    check(forms)                                         a Verdict for each round in those replies

Messages put a field's proto name in backticks, and the command prints it as JSON spells it.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from fairtable_server.core import fair
from fairtable_server.core.money import format_cents

SEED_VALUES = "`proof.server_seed`, `proof.client_seed` and `proof.nonce`"


class Proof(Protocol):
    server_seed_hash: str
    server_seed: str


class Draw(NamedTuple):
    explanation: str
    items: Sequence[int]


class Verdict(NamedTuple):
    """A round is verified if it has no faults and no obstacle."""

    name: str
    commitment: str
    faults: Sequence[str]
    # Why its draw cannot be checked.
    obstacle: str = ""


def differs(field: str, stated: object, due: object, source: str) -> Iterator[str]:
    """`source` ends in a verb: "the bets add up to"."""
    if stated != due:
        yield f"`{field}` is {stated}, but {source} {due}"


def amount_differs(field: str, stated_cents: int, due_cents: int, source: str) -> Iterator[str]:
    if stated_cents != due_cents:
        yield from differs(field, format_cents(stated_cents), format_cents(due_cents), source)


def commitment_faults(proof: Proof) -> Iterator[str]:
    if (due := fair.commitment(proof.server_seed)) != proof.server_seed_hash:
        yield f"`proof.server_seed_hash` is not the SHA-256 of `proof.server_seed`, which is {due}"


def single_use_verdicts(judged: Iterable[Verdict]) -> list[Verdict]:
    """For games with one seed a round. A round that was saved both open and finished counts as finished."""
    verdicts: dict[tuple[str, str], Verdict] = {}
    first_users: dict[str, str] = {}
    for name, commitment, faults, obstacle in judged:
        if (first := first_users.setdefault(commitment, name)) != name:
            faults = [*faults, f"`proof.server_seed_hash` is also that of {first}, but a seed serves one round"]
        if earlier := verdicts.get((name, commitment)):
            faults, obstacle = list(dict.fromkeys([*earlier.faults, *faults])), earlier.obstacle and obstacle
        verdicts[name, commitment] = Verdict(name, commitment, faults, obstacle)
    return list(verdicts.values())
