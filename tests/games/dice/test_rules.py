from fractions import Fraction
from math import floor

import pytest

from fairtable_server.core.errors import Refusal
from fairtable_server.engine import Terms
from fairtable_server.games.dice.rules import Bet, DiceRules

TERMS = Terms(10**12, (99, 100))
ROLLS = range(10_001)


def reason(bet):
    try:
        DiceRules().check(bet, TERMS)
    except Refusal as refusal:
        return refusal.reason
    return None


@pytest.mark.parametrize("direction", ["under", "over"])
@pytest.mark.parametrize("cents", [10, 29, 333, 10_000_00])
def test_every_target_against_exact_arithmetic(direction, cents):
    rules, allowed = DiceRules(), 0
    for target in range(-2, 10_003):
        bet = Bet(cents, target, direction)
        winners = ROLLS[: max(target, 0)] if direction == "under" else ROLLS[max(target + 1, 0) :]
        if not 1 <= len(winners) <= 9800:
            assert reason(bet) == "INVALID_FIELD"
            continue
        allowed += 1
        prize = floor(cents * Fraction(99, 100) / Fraction(len(winners), len(ROLLS)))
        assert reason(bet) == (None if prize > cents else "WIN_TOO_SMALL")
        for roll in (0, target - 1, target, target + 1, 10_000):
            assert rules.payout(bet, roll, TERMS) == (prize if roll in winners else 0)
    assert allowed == 9800


@pytest.mark.parametrize("bet", [Bet(100, 1, "under"), Bet(100, 9800, "under"), Bet(100, 5000, "over")], ids=str)
def test_all_rolls_together_return_99_percent_less_rounding(bet):
    paid = sum(DiceRules().payout(bet, roll, TERMS) for roll in ROLLS)
    assert 98 * len(ROLLS) < paid <= 99 * len(ROLLS)
