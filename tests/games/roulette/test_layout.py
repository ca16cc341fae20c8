"""The whole layout, and the limit on a position, on both faces and both engines."""

from decimal import Decimal

import pytest

from tests.games.roulette.reference import POSITIONS
from tests.support.play import bet, normal_session, play_money_session


def position(bet_type):
    return tuple(bet_type) if isinstance(bet_type, list) else bet_type


def test_every_position_is_paid_on_every_pocket(api):
    session = play_money_session(api, 10_000)
    bets = [bet("0.29", on[::-1] if isinstance(on, tuple) else on) for on in POSITIONS]
    for pocket in range(37):
        spin = api.call("roulette.Spin", session, bets=bets, winningNumber=pocket)
        due = {on: Decimal("0.29") * 36 / len(winners) for on, winners in POSITIONS.items() if pocket in winners}
        assert {position(won["betType"]): won["payout"] for won in spin["winningBets"]} == due
        assert spin["winSum"] == sum(due.values())
    assert spin["balance"] == 10_000 - Decimal("0.29") * len(POSITIONS)


def test_the_paytable_lists_every_position(api):
    listed = api.call("roulette.GetPaytable", positions=True)["positions"]
    assert len(listed) == 157
    assert {position(each["betType"]): (set(each["pockets"]), each["coefficient"]) for each in listed} == {
        on: (winners, 36 // len(winners)) for on, winners in POSITIONS.items()
    }


@pytest.mark.parametrize("numbers", [[], [17], [3, 4], [17, 17], [0, 1, 3], [36, 37], [1, 2, 3, 4, 5]])
def test_a_list_that_is_no_position_is_refused(api, numbers):
    refused = api.refused("roulette.Spin", normal_session(api), bets=[bet(1, "red"), bet(1, numbers)])
    assert (refused.code, refused.reason) == (400, "INVALID_FIELD") and refused.message.startswith("bets[1].")


@pytest.mark.parametrize(
    "bets",
    [
        [bet(10_000, "odd")] * 50,
        [bet(10_000, "odd"), bet(1, 5), bet("0.10", " ODD ")],
        [bet(6000, 0), bet("4000.01", "0")],
        [bet(6000, [17, 20]), bet(6000, [20, 17])],
    ],
    ids=["fifty on odd", "a word spelt two ways", "a number spelt two ways", "a list in two orders"],
)
@pytest.mark.parametrize(("rpc", "more"), [("Spin", {}), ("Autoplay", {"spinCount": 2})])
def test_the_stake_limit_is_for_a_position(api, bets, rpc, more):
    session = normal_session(api, 1_000_000)
    refused = api.refused(f"roulette.{rpc}", session, bets=bets, **more)
    assert (refused.code, refused.reason) == (400, "STAKE_OUT_OF_RANGE")
    assert "together with the other bets on" in refused.message
    assert api.call("roulette.GetSession", session)["balance"] == 1_000_000


def test_a_position_may_be_filled_to_its_limit_in_parts(api):
    bets = [bet(200, "odd")] * 50 + [bet(10_000, "red"), bet("0.05", 2), bet("0.05", 2)]
    spin = api.call("roulette.Spin", play_money_session(api, "20000.10"), bets=bets, winningNumber=1)
    assert spin["balance"] == 40_000
