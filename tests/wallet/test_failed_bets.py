"""A bet whose debit fails leaves the player as they were, and leaves the operator a trace."""

import csv
import json

import pytest
from aiohttp import web

from tests.office.steps import admin, every, output, printed_json
from tests.support.api import Refused
from tests.support.platform import Hold, Platform, fail_after, fail_before, player_of
from tests.support.server import wait_until
from tests.wallet.steps import ALL_PLAYS, SEEDED_PLAYS, assert_audit_passes


@pytest.fixture(scope="module")
def platform(tmp_path_factory):
    with Platform(tmp_path_factory.mktemp("platform")) as running:
        yield running


@pytest.fixture(scope="module")
def server(platform):
    with platform.game_server(platform.folder, {"PLATFORM_TIMEOUT_SECONDS": 2}) as running:
        yield running
        assert_audit_passes(running)


async def decline(request, handler):
    return web.json_response({"ok": False, "reason": "INSUFFICIENT_FUNDS"}, status=402)


@pytest.mark.parametrize("game", SEEDED_PLAYS)
def test_a_failed_start_keeps_the_commitment_and_not_its_client_seed(http, platform, game):
    play = SEEDED_PLAYS[game](platform.session())
    seeds = play.seeds(http)
    commitment = seeds.get("nextServerSeedHash") or seeds["serverSeedHash"]
    for failure, code in ((decline, 400), (fail_after, 503), (Hold(after=True), 503)):
        platform.disturb(play.token, "debit", failure)
        with pytest.raises(Refused) as refused:
            play.start(http, serverSeedHash=commitment, clientSeed="refused")
        assert refused.value.code == code
        assert play.seeds(http) == seeds and play.history(http) == []

    platform.disturb(play.token, "debit", None)
    started = play.start(http, serverSeedHash=commitment)
    shown = http.call("mines.GetRound", roundId=started["roundId"]) if game == "mines" else started
    assert shown["proof"] == {"serverSeedHash": commitment, "clientSeed": seeds["clientSeed"], "nonce": 1}


@pytest.mark.parametrize(("game", "failure"), [*((game, fail_after) for game in ALL_PLAYS), ("mines", fail_before)])
def test_a_rolled_back_debit_is_listed_with_its_rollback(server, http, platform, game, failure):
    play = ALL_PLAYS[game](platform.session())
    player = player_of(play.token)
    platform.disturb(play.token, "debit", failure)
    with pytest.raises(Refused):
        play.start(http)
    (debit,) = platform.calls_of(play.token, "debit")
    wait_until(lambda: platform.calls_of(play.token, "rollback"))
    wait_until(lambda: admin(http, "LookUp", id=debit["roundId"])["play"]["wallet"]["state"] == "void")

    shown = printed_json(server.command("show", debit["transactionId"]))
    assert shown["rounds"] == [] and shown["play"]["state"] == "not-started"
    assert [
        (moved["transactionId"], moved["movement"], moved["amount"], moved["game"], moved["rolledBack"])
        for moved in shown["movements"]
    ] == [(debit["transactionId"], "debit", -5, game, True), (debit["transactionId"], "rollback", 5, game, True)]
    assert printed_json(server.command("player", player))["movements"] == shown["movements"][::-1]
    assert not any("balance" in moved for moved in shown["movements"])
    rows = list(csv.DictReader(output(server.command("export", "ledger")).splitlines()))
    assert [row["balance"] for row in rows if row["player"] == player] == ["", ""]
    assert [(row["movement"], row["amount"], row["rolledBack"].lower()) for row in rows if row["player"] == player] == [
        ("debit", "-5.00", "true"),
        ("rollback", "5.00", "true"),
    ]
    assert debit["roundId"] not in json.dumps(every(http, "ExportRounds", "rounds"), default=str)
