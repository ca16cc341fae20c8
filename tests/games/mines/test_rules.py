from fractions import Fraction
from math import floor

from fairtable_server.engine import Terms
from fairtable_server.games.mines.rules import Bet, Board, MinesRules, State, prize

TERMS = Terms(10**30, (97, 100))


def test_all_300_cells_against_the_product_of_the_odds():
    rules, cells = MinesRules(), 0
    for mines in range(1, 25):
        survival = Fraction(1)
        states = [
            State(Board(Bet(stake, mines), TERMS), list(range(25 - mines, 25)))
            for stake in (10, 29, 100, 500, 12_345, 10_000_00)
        ]
        for safe in range(1, 26 - mines):
            survival *= Fraction(26 - mines - safe, 26 - safe)
            due = [floor(state.board.bet.stake_cents * Fraction(97, 100) / survival) for state in states]
            assert [rules.most_after_next_move(state.board) for state in states] == due
            states = [rules.apply(state, safe - 1) for state in states]
            assert [rules.worth(state.board) for state in states] == due
            assert rules.is_over(states[0]) == (safe == 25 - mines)
            cells += 1
    assert cells == 300


def test_a_cell_that_floats_get_wrong():
    assert prize(100, 2, 19, TERMS) == 1940
