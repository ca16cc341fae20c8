"""What is shown is paid: the payout cap, the least stake, and the paytable of a stake."""

from decimal import Decimal
from fractions import Fraction
from math import floor, prod

import pytest

from tests.support.api import FACES, HttpApi
from tests.support.play import guest, round_with_safe_tiles, wallet_balance
from tests.support.server import Server


@pytest.fixture(scope="module")
def tight_server(tmp_path_factory):
    settings = {"MIN_STAKE": "0.01", "MAX_PAYOUT": 10_000}
    with Server(tmp_path_factory.mktemp("tight"), "--demo", env=settings) as running:
        yield running


@pytest.fixture(params=FACES)
def tight(request, tight_server):
    with FACES[request.param](tight_server) as face:
        yield face


def test_a_round_ends_before_a_tile_that_could_pass_the_cap(api):
    token = guest(api, 100_000_000)
    started, [first, last] = round_with_safe_tiles(api, token, safe_tiles=2, stake=10_000, mines=20)
    assert (first["potentialPayout"], "payout" in first) == (48_500, False)
    assert (last["multiplier"], last.get("payout")) == (Decimal("29.1"), 291_000)
    assert last["cashOutReason"] == "payout_cap" and "nextMultiplier" not in last
    assert last["newBalance"] == wallet_balance(api, token) == started["newBalance"] + 291_000
    assert api.refused("mines.RevealTile", roundId=started["roundId"], tileIndex=2).reason == "ROUND_OVER"
    assert api.call("mines.CashOut", roundId=started["roundId"])["payout"] == 291_000


def test_a_start_whose_first_tile_would_pass_the_cap_is_refused(tight):
    token = guest(tight, 10_000)
    for stake in (10_000, "412.38"):
        refused = tight.refused("mines.StartRound", token=token, betAmount=stake, mineCount=24)
        assert (refused.code, refused.reason) == (400, "PAYOUT_CAP_EXCEEDED")
    assert wallet_balance(tight, token) == 10_000
    assert tight.call("mines.StartRound", token=token, betAmount="412.37", mineCount=24)["ok"]


def test_a_payout_may_equal_the_cap(tight):
    """With 6 mines, this stake is worth 10,000.00 after the second tile."""
    _, [first, last] = round_with_safe_tiles(tight, guest(tight, 10**7), safe_tiles=2, stake="5876.29", mines=6)
    assert ("payout" in first, last["payout"]) == (False, 10_000)


def test_a_game_that_rounds_takes_no_stake_under_ten_cents(tight):
    token = guest(tight)
    for rpc, fields in [("mines.StartRound", {"mineCount": 2}), ("dice.Roll", {"target": 50, "direction": "over"})]:
        assert tight.refused(rpc, token=token, betAmount="0.09", **fields).reason == "STAKE_OUT_OF_RANGE"
        assert tight.call(rpc, token=token, betAmount="0.10", **fields)["ok"]
    tables = {game: tight.call(f"{game}.GetPaytable") for game in ("mines", "dice", "roulette", "video_poker")}
    least = {game: str(table["limits"]["minStake"]) for game, table in tables.items()}
    assert least == {"mines": "0.1", "dice": "0.1", "roulette": "0.01", "video_poker": "0.01"}


def test_the_paytable_of_a_small_stake_shows_what_rounding_leaves(api):
    table = api.call("mines.GetPaytable", mineCount=2, betAmount="0.10")
    (ladder,) = table["ladders"]
    _, [revealed] = round_with_safe_tiles(api, guest(api), stake="0.10", mines=2)
    assert ladder.get("payouts", [None])[0] == revealed["potentialPayout"] == Decimal("0.10")
    # The first tile returns 92%. The fourth pays 0.13 seven times in ten.
    assert table["lowestReturnPercent"] == ladder["lowestReturnPercent"] == 91


@pytest.mark.parametrize("cents", [10, 29, 5_00, 412_38, 10_000_00])
def test_the_paytable_of_a_stake_has_every_payout_that_can_be_reached(tight, cents):
    table = tight.call("mines.GetPaytable", betAmount=Decimal(cents) / 100)
    lowest = []
    for mines, ladder in enumerate(table["ladders"], 1):
        survival = [prod(Fraction(25 - mines - n, 25 - n) for n in range(tiles)) for tiles in range(1, 26 - mines)]
        prizes = [(floor(cents * Fraction(97, 100) / chance), chance) for chance in survival]
        reached = [(prize, chance) for prize, chance in prizes if prize <= 10_000_00]
        assert [100 * payout for payout in ladder.get("payouts", [])] == [prize for prize, _ in reached]
        returns = [Decimal(floor(10_000 * prize * chance / cents)) / 100 for prize, chance in reached]
        assert ladder.get("lowestReturnPercent") == min(returns, default=None)
        lowest += returns
    assert table.get("lowestReturnPercent") == min(lowest, default=None)


def test_the_cap_is_fixed_at_the_start(new_store_settings, tmp_path):
    server = Server(tmp_path, "--demo", env=new_store_settings() | {"MAX_STAKE": "5", "MAX_PAYOUT": "5.30"})
    with server, HttpApi(server) as api:
        rounds = [round_with_safe_tiles(api, guest(api))[0] for _ in range(6)]
    server.env["MAX_PAYOUT"] = "1000"
    with server, HttpApi(server) as api:
        answers = [api.call("mines.RevealTile", roundId=started["roundId"], tileIndex=1) for started in rounds]
    assert {answer["payout"] for answer in answers if answer["result"] == "safe"} == {Decimal("5.27")}
