from collections import Counter
from fractions import Fraction
from itertools import chain, combinations

import pytest

from fairtable.roulette.v1 import roulette_pb2 as pb
from fairtable_server.core.errors import Refusal
from fairtable_server.engine import Terms
from fairtable_server.games.roulette.forms import read_chips
from fairtable_server.games.roulette.game import GAME
from fairtable_server.games.roulette.layout import COVERED
from fairtable_server.games.roulette.rules import Chip, RouletteRules, winning_chips
from tests.games.roulette.reference import POSITIONS

TERMS = Terms(10**12, (36, 37))


def test_the_layout_has_the_157_positions_of_the_cloth():
    assert Counter(map(len, POSITIONS.values())) == {1: 37, 2: 60, 3: 14, 4: 23, 6: 11, 12: 6, 18: 6}
    assert COVERED == POSITIONS


@pytest.mark.parametrize("cents", [10, 29, 333, 10_000_00])
def test_every_position_on_every_pocket(cents):
    for on, winners in POSITIONS.items():
        chips = (Chip(cents, on),)
        expected = [Fraction(36 * cents, len(winners)) if pocket in winners else 0 for pocket in range(37)]
        assert [RouletteRules().payout(chips, pocket, TERMS) for pocket in range(37)] == expected
        assert [sum(paid for _, paid in winning_chips(chips, pocket)) for pocket in range(37)] == expected
        assert sum(expected) / (37 * cents) == Fraction(36, 37)


def test_every_other_list_is_refused():
    """All sets of up to four numbers, and all sets of up to seven from any three neighbouring rows."""
    small = (combinations(range(37), size) for size in range(5))
    near = (combinations(range(max(low, 0), low + 9), size) for low in range(-2, 29, 3) for size in (5, 6, 7))
    odd = [(1, 1), (1, 2, 2), (36, 37), (34, 37), (-1, 0), *(tuple(sorted(each)) for each in POSITIONS.values())]
    accepted = set()
    for numbers in chain(*small, *near, odd):
        try:
            (chip,) = read_chips([pb.BetForm(bet_amount_cents=10, numbers=pb.NumbersForm(numbers=numbers[::-1]))])
        except Refusal as refusal:
            assert refusal.field == "bets[0].bet_type"
        else:
            assert chip.on == numbers
            accepted.add(numbers)
    assert accepted == {on for on in POSITIONS if isinstance(on, tuple)}


def test_the_best_outcome_adds_up_all_that_covers_one_pocket():
    chips = (Chip(100, 7), Chip(100, 7), Chip(50, "odd"), Chip(10, "even"), Chip(10, (7, 8)), Chip(10, "black"))
    GAME.rulebook.check(chips, Terms(7480, (36, 37)))
    with pytest.raises(Refusal, match="payout cap"):
        GAME.rulebook.check(chips, Terms(7479, (36, 37)))
