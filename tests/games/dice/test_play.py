"""Dice as the contract describes it, on both faces and both engines."""

from decimal import Decimal

import pytest

from tests.engine.fairness import reference
from tests.support.api import Refused
from tests.support.play import at_once, guest, wallet_balance

UNDER_50 = {"betAmount": 5, "target": 50, "direction": "under"}


def roll(api, token, **fields):
    return api.call("dice.Roll", token=token, **UNDER_50 | fields)


def test_rolls_follow_from_the_seed_that_was_committed_to_and_are_paid_exactly(api):
    token = guest(api, 1000)
    before = api.call("dice.GetNextBet", token=token)
    directions = ["under", "over"] * 10
    rolls = [roll(api, token, direction=direction, clientSeed="mine") for direction in directions]
    seed = api.call("dice.RotateSeed", token=token)["revealedServerSeed"]
    assert (reference.sha256(seed), before["nextNonce"]) == (before["serverSeedHash"], 1)

    balance = 1000
    for nonce, (direction, rolled) in enumerate(zip(directions, rolls, strict=True), 1):
        drawn = Decimal(reference.draw(seed, "mine", nonce, 10_001, 1)[0]) / 100
        won = drawn < 50 if direction == "under" else drawn > 50
        balance += Decimal("9.90") * won - 5
        due = {"ok": True, "roll": drawn, "won": won, "payout": Decimal("9.90") * won, "multiplier": Decimal("1.98")}
        assert rolled.items() >= (due | {"newBalance": balance, "nonce": nonce}).items()
    assert wallet_balance(api, token) == balance


@pytest.mark.parametrize(
    ("fields", "code", "reason"),
    [
        ({"target": 0}, 400, "INVALID_FIELD"),
        ({"target": "98.01"}, 400, "INVALID_FIELD"),
        ({"target": "1.99", "direction": "over"}, 400, "INVALID_FIELD"),
        ({"target": 100, "direction": "over"}, 400, "INVALID_FIELD"),
        ({"target": None}, 400, "MISSING_FIELD"),
        ({"direction": None}, 400, "MISSING_FIELD"),
        ({"betAmount": None}, 400, "MISSING_FIELD"),
        ({"betAmount": "0.97", "target": 98}, 400, "WIN_TOO_SMALL"),
        ({"betAmount": "101.01", "target": "0.01"}, 400, "PAYOUT_CAP_EXCEEDED"),
        ({"betAmount": "10000.01"}, 400, "STAKE_OUT_OF_RANGE"),
        ({"betAmount": "200.01"}, 400, "INSUFFICIENT_FUNDS"),
        ({"serverSeedHash": "0" * 64}, 400, "SEED_CHANGED"),
        ({"token": "wallet_nobody.x"}, 401, "INVALID_TOKEN"),
    ],
)
def test_a_refused_roll_changes_nothing_and_frees_its_request_id(api, fields, code, reason):
    token = guest(api, 200)
    before = api.call("dice.GetNextBet", token=token)
    refused = api.refused("dice.Roll", **{"token": token, "clientSeed": "new", "requestId": "a"} | UNDER_50 | fields)
    assert (refused.code, refused.reason) == (code, reason)
    assert api.call("dice.GetNextBet", token=token) == before
    assert roll(api, token, betAmount="0.98", target=98, requestId="a")["nonce"] == 1


def test_a_repeat_gets_the_first_answer_even_after_a_rotation(api):
    token = guest(api)
    first = roll(api, token, requestId="a")
    rotated = api.call("dice.RotateSeed", token=token, requestId="b")
    later = roll(api, token)
    assert roll(api, token, requestId="a") == first
    assert api.call("dice.RotateSeed", token=token, requestId="b") == rotated
    assert api.refused("dice.Roll", token=token, **UNDER_50 | {"target": 49}, requestId="a").code == 409
    assert wallet_balance(api, token) == later["newBalance"]
    newer, older = (each["proof"] for each in api.call("dice.ListBets", token=token)["rolls"])
    assert older["serverSeed"] == rotated["revealedServerSeed"]
    assert "serverSeed" not in newer and newer["serverSeedHash"] == rotated["serverSeedHash"]


def test_rolls_at_once_each_take_a_nonce_of_their_own(api):
    token = guest(api, 1000)
    outcomes = at_once([lambda: roll(api, token)] * 20)
    played = [each for each in outcomes if not isinstance(each, Refused)]
    assert sorted(each["nonce"] for each in played) == list(range(1, 21))
    assert wallet_balance(api, token) == 900 + sum(each["payout"] for each in played)


def test_the_paytable_of_a_bet(api):
    table = api.call("dice.GetPaytable", betAmount="0.10", target=50, direction="over")
    assert (table["rolls"], table["winningRolls"], table["multiplier"]) == (10_001, 5000, Decimal("1.98"))
    assert (table["payout"], table["lowestReturnPercent"]) == (Decimal("0.19"), Decimal("94.99"))
    assert api.call("dice.GetPaytable")["returnToPlayer"] == {"numerator": 99, "denominator": 100}
    assert api.refused("dice.GetPaytable", betAmount=1, direction="over").reason == "MISSING_FIELD"
