"""Mines as the contract describes it, on both faces and both engines."""

from decimal import Decimal
from functools import partial

import pytest

from tests.support.api import Refused
from tests.support.play import at_once, guest, round_with_safe_tiles, wallet_balance


def test_the_ladder_of_five_mines(api):
    started, reveals = round_with_safe_tiles(api, guest(api, 1000), safe_tiles=3, stake=5, mines=5)
    ladder = [(str(reveal["multiplier"]), str(reveal["potentialPayout"])) for reveal in reveals]
    assert ladder == [("1.21", "6.06"), ("1.53", "7.65"), ("1.95", "9.78")]
    paid = api.call("mines.CashOut", roundId=started["roundId"])
    assert (paid["payout"], paid["xp"], paid["pending"]) == (Decimal("9.78"), 5, False)
    assert paid["newBalance"] == started["newBalance"] + Decimal("9.78")


def start(api, token, **fields):
    return api.call("mines.StartRound", token=token, **{"betAmount": 5, "mineCount": 5} | fields)


def reveal(api, started, tile, **fields):
    return api.call("mines.RevealTile", roundId=started["roundId"], tileIndex=tile, **fields)


def test_a_start_debits_the_stake(api):
    token = guest(api, 5)
    started = start(api, token)
    assert started["roundId"].startswith("round_")
    assert (started["ok"], started["gridSize"], started["mineCount"], started["newBalance"]) == (True, 25, 5, 0)
    current = api.call("mines.GetCurrentRound", token)
    assert (current["balance"], current["round"]["roundId"]) == (0, started["roundId"])
    assert current["limits"] == {"minStake": Decimal("0.1"), "maxStake": 10_000, "maxPayout": 1_000_000}
    assert not {"minePositions", "payout"} & current["round"].keys()


@pytest.mark.parametrize(
    ("fields", "code", "reason"),
    [
        ({"mineCount": 0}, 400, "INVALID_FIELD"),
        ({"mineCount": 25}, 400, "INVALID_FIELD"),
        ({"mineCount": None}, 400, "MISSING_FIELD"),
        ({"betAmount": None}, 400, "MISSING_FIELD"),
        ({"betAmount": 0}, 400, "STAKE_OUT_OF_RANGE"),
        ({"betAmount": "100.01"}, 400, "INSUFFICIENT_FUNDS"),
        ({"serverSeedHash": "0" * 64}, 400, "SEED_CHANGED"),
        ({"token": "wallet_nobody.x"}, 401, "INVALID_TOKEN"),
        ({"token": None}, 401, "INVALID_TOKEN"),
    ],
)
def test_a_refused_start_changes_nothing(api, fields, code, reason):
    token = guest(api)
    before = api.call("mines.GetCurrentRound", token=token)
    refused = api.refused("mines.StartRound", **{"token": token, "betAmount": 5, "mineCount": 5} | fields)
    assert (refused.code, refused.reason) == (code, reason)
    assert api.call("mines.GetCurrentRound", token=token) == before


def test_a_second_start_names_the_open_round(api):
    token = guest(api)
    started = start(api, token, requestId="a")
    refused = api.refused("mines.StartRound", token=token, betAmount=1, mineCount=1)
    assert (refused.code, refused.metadata["roundId"]) == (409, started["roundId"])
    assert start(api, token, requestId="a") == started
    reused = api.refused("mines.StartRound", token=token, betAmount=6, mineCount=5, requestId="a")
    assert (reused.code, reused.reason) == (409, "REQUEST_ID_REUSED")
    assert wallet_balance(api, token) == 95


def test_a_mine_ends_the_round_and_shows_the_board(api):
    token = guest(api, 1000)
    while (hit := reveal(api, started := start(api, token, mineCount=24), 0))["result"] != "mine":
        pass
    assert (hit["tileIndex"], hit["roundId"], len(set(hit["minePositions"]))) == (0, started["roundId"], 24)
    assert reveal(api, started, 0) == hit
    assert api.refused("mines.RevealTile", roundId=started["roundId"], tileIndex=1).reason == "ROUND_OVER"
    assert api.refused("mines.CashOut", roundId=started["roundId"]).reason == "ROUND_OVER"
    shown = api.call("mines.GetRound", roundId=started["roundId"])
    assert (shown["state"], shown["payout"], shown["minePositions"]) == ("lost", 0, hit["minePositions"])
    current = api.call("mines.GetCurrentRound", token=token)
    assert current["balance"] == started["newBalance"] and "round" not in current


def test_repeats_raise_nothing_and_pay_nothing(api):
    token = guest(api, 1000)
    started, reveals = round_with_safe_tiles(api, token, safe_tiles=2)
    assert reveal(api, started, 0) == reveals[0]
    paid = api.call("mines.CashOut", roundId=started["roundId"])
    assert paid["payout"] == reveals[1]["potentialPayout"]
    start(api, token)
    assert api.call("mines.CashOut", roundId=started["roundId"]) == paid
    assert reveal(api, started, 1) == reveals[1]
    assert wallet_balance(api, token) == paid["newBalance"] - 5


def test_the_id_of_a_repeated_tile_cannot_turn_another(api):
    started, reveals = round_with_safe_tiles(api, guest(api))
    again = {"roundId": started["roundId"], "requestId": "again"}
    assert api.call("mines.RevealTile", tileIndex=0, **again) == reveals[0]
    assert api.refused("mines.RevealTile", tileIndex=1, **again).reason == "REQUEST_ID_REUSED"
    assert api.refused("mines.CashOut", **again).reason == "REQUEST_ID_REUSED"
    assert api.call("mines.RevealTile", tileIndex=0, **again) == reveals[0]


def test_a_wrong_token_neither_bets_nor_gets_the_answer_to_a_repeat(api):
    token = guest(api, 100)
    forged, bet = token + "x", {"betAmount": 5, "mineCount": 1}
    assert api.refused("mines.StartRound", token=forged, **bet).reason == "INVALID_TOKEN"
    buy_in = {"gameMode": "normal", "walletToken": forged, "buyIn": 5}
    assert api.refused("roulette.CreateSession", **buy_in).reason == "INVALID_TOKEN"
    api.call("mines.StartRound", token=token, requestId="first", **bet)
    assert api.refused("mines.StartRound", token=forged, requestId="first", **bet).reason == "INVALID_TOKEN"
    assert api.refused("mines.StartRound", token=forged, **bet).reason == "INVALID_TOKEN"
    assert wallet_balance(api, token) == 95


def test_what_cannot_be_done_in_an_open_round(api):
    started = start(api, guest(api), mineCount=1)
    round_id = started["roundId"]
    assert api.refused("mines.CashOut", roundId=round_id).reason == "NOTHING_REVEALED"
    assert api.refused("mines.RevealTile", roundId=round_id).reason == "MISSING_FIELD"
    assert api.refused("mines.RevealTile", roundId=round_id, tileIndex=25).code == 400
    reference = api.call("mines.GetRound", roundId=round_id)["reference"]
    for forged in (reference, f"round_{reference}", f"round_{reference}{'0' * 32}"):
        assert api.refused("mines.RevealTile", roundId=forged, tileIndex=0).code == 404
    reveal(api, started, 0, requestId="a")
    assert api.refused("mines.RevealTile", roundId=round_id, tileIndex=1, requestId="a").code == 409
    assert api.refused("mines.CashOut", roundId=round_id, requestId="a").code == 409


def test_clearing_the_board_cashes_out(api):
    token = guest(api, 10_000)
    started, [last] = round_with_safe_tiles(api, token, stake=1, mines=24)
    assert (last["payout"], last["multiplier"], last["xp"]) == (Decimal("24.25"), Decimal("24.25"), 1)
    assert (last["minePositions"], last["cashOutReason"]) == (list(range(1, 25)), "board_cleared")
    assert last["newBalance"] == wallet_balance(api, token) == started["newBalance"] + Decimal("24.25")
    assert api.call("mines.CashOut", roundId=started["roundId"])["newBalance"] == last["newBalance"]


def test_fifty_cash_outs_at_once_pay_once(api):
    token = guest(api, 1000)
    started, [revealed] = round_with_safe_tiles(api, token)
    outcomes = at_once([lambda: api.call("mines.CashOut", roundId=started["roundId"])] * 50)
    assert outcomes == [outcomes[0]] * 50
    assert wallet_balance(api, token) == started["newBalance"] + revealed["potentialPayout"]


def test_reveals_racing_cash_outs_leave_one_story(api):
    token = guest(api, 1000)
    started, _ = round_with_safe_tiles(api, token, mines=3)
    calls = [partial(reveal, api, started, tile) for tile in range(25)]
    outcomes = at_once(calls + [lambda: api.call("mines.CashOut", roundId=started["roundId"])] * 25)
    shown = api.call("mines.GetRound", roundId=started["roundId"])
    assert {tile for tile in range(25) if not isinstance(outcomes[tile], Refused)} == set(shown["revealed"])
    payouts = {0 if isinstance(outcome, Refused) else outcome["payout"] for outcome in outcomes[25:]}
    assert payouts == {shown["payout"]}
    assert wallet_balance(api, token) == started["newBalance"] + shown["payout"]


def test_fifty_starts_at_once_open_one_round(api):
    token = guest(api, 1000)
    outcomes = at_once([lambda: start(api, token)] * 50)
    assert sorted(outcome.code if isinstance(outcome, Refused) else 200 for outcome in outcomes) == [200] + [409] * 49
    assert wallet_balance(api, token) == 995
