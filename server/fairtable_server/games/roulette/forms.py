"""Chips as bets on the wire, in both directions."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from fairtable.roulette.v1 import roulette_pb2 as pb
from fairtable.spelling import enum_words
from fairtable_server.engine import invalid, missing
from fairtable_server.games.roulette.layout import COVERED, Position
from fairtable_server.games.roulette.rules import Chip, Chips

_PARITIES = enum_words(pb.Parity.DESCRIPTOR)
_GROUPS = enum_words(pb.Group.DESCRIPTOR)

# For each position, the member of `bet_type` that names it, as a keyword argument.
BET_TYPES: dict[Position, dict[str, Any]] = {
    **{on: {"number": on} for on in COVERED if isinstance(on, int)},
    **{word: {"parity": number} for number, word in _PARITIES.items()},
    **{word: {"group": number} for number, word in _GROUPS.items()},
    **{on: {"numbers": pb.NumbersForm(numbers=on)} for on in COVERED if isinstance(on, tuple)},
}


def read_chips(forms: Sequence[pb.BetForm]) -> Chips:
    chips: list[Chip] = []
    # A slice copies the list in C, where iterating would fetch item by item.
    for form in forms[:]:
        on = _PARITIES.get(form.parity) or form.number or _other_position(form, f"bets[{len(chips)}].bet_type")
        if on not in COVERED:
            raise invalid(
                f"bets[{len(chips)}].bet_type", 'must be a number from 0 to 36, or a name such as "odd" or "red"'
            )
        if not (cents := form.bet_amount_cents) and not form.HasField("bet_amount_cents"):
            raise missing(f"bets[{len(chips)}].bet_amount_cents")
        chips.append(Chip(cents, on))
    return tuple(chips)


def _other_position(form: pb.BetForm, field: str) -> Position:
    match form.WhichOneof("bet_type"):
        case None:
            raise missing(field)
        case "number":
            return 0
        case "numbers":
            if (numbers := tuple(sorted(form.numbers.numbers))) not in COVERED:
                raise invalid(field, "must list the numbers of one split, street, corner or line of the layout")
            return numbers
    return _GROUPS.get(form.group, "")


@lru_cache(64)
def bet_forms(chips: Chips) -> list[pb.BetForm]:
    """Remembered, because every spin of a run has the same."""
    return [pb.BetForm(bet_amount_cents=chip.cents, **BET_TYPES[chip.on]) for chip in chips]
