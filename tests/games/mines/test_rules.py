from fractions import Fraction
from math import floor

from fairtable_server.games.mines import rules

NO_CAP = 10**30


def test_all_300_cells_against_the_product_of_the_odds():
    cells = 0
    for mines in range(1, 25):
        survival = Fraction(1)
        for safe in range(1, 26 - mines):
            survival *= Fraction(26 - mines - safe, 26 - safe)
            exact = Fraction(97, 100) / survival
            assert rules.multiplier_hundredths(mines, safe) == floor(100 * exact)
            for stake in (10, 29, 500, 12_345, 10_000_00):
                assert rules.payout_cents(stake, mines, safe, NO_CAP) == floor(stake * exact)
            assert rules.must_cash_out(500, mines, safe, NO_CAP) == (safe == 25 - mines)
            cells += 1
    assert cells == 300


def test_a_cell_that_floats_get_wrong():
    assert rules.multiplier_hundredths(2, 19) == 1940


def test_the_cap_ends_the_round():
    assert (rules.payout_cents(500, 5, 2, 700), rules.must_cash_out(500, 5, 2, 700)) == (700, True)
    assert not rules.must_cash_out(500, 5, 1, 700)
