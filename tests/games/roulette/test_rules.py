from fractions import Fraction

import pytest

from fairtable_server.games.roulette.rules import Bet, Layout, play_run, winning_bets

BET_TYPES = [*range(37), "odd", "even"]
WINNING_POCKETS = {"odd": range(1, 37, 2), "even": range(2, 37, 2)} | {number: [number] for number in range(37)}


@pytest.mark.parametrize("cents", [10, 29, 333, 10_000_00])
def test_every_bet_on_every_pocket(cents):
    for on in BET_TYPES:
        bet, winners = Bet(cents, on), WINNING_POCKETS[on]
        expected = [Fraction(36 * cents, len(winners)) if pocket in winners else 0 for pocket in range(37)]
        assert [Layout([bet]).payout_cents(pocket) for pocket in range(37)] == expected
        assert [sum(paid for _, paid in winning_bets([bet], pocket)) for pocket in range(37)] == expected
        assert sum(expected) / (37 * cents) == Fraction(36, 37)


def test_the_best_outcome_adds_a_number_to_its_parity():
    layout = Layout([Bet(100, 7), Bet(100, 7), Bet(50, "odd"), Bet(10, "even")])
    assert layout.can_pay_more_than(7299)
    assert not layout.can_pay_more_than(7300)


@pytest.mark.parametrize(
    ("balance", "limits", "spins", "reason"),
    [
        (1000, (5, None, None), 5, "count"),
        (1000, (9, 200, None), 2, "loss"),
        (1000, (9, None, 100), 7, "win"),
        (250, (9, None, None), 2, "balance"),
    ],
)
def test_a_run_stops_at_the_first_limit_it_reaches(balance, limits, spins, reason):
    pockets = [2, 0, 4, 1, 3, 5, 7, 9, 11]
    run = play_run(Layout([Bet(100, "odd")]), balance, pockets.__getitem__, *limits)
    assert (list(run.pockets), run.stop_reason) == (pockets[:spins], reason)
    assert run.payout_cents == 200 * sum(pocket % 2 for pocket in run.pockets)
