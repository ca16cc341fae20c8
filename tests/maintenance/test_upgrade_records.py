"""What becomes of format 1's records, on a sample from two platforms with the cap at 102."""

import asyncio
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from decimal import Decimal

import msgspec
import pytest

from fairtable_server.adapters.sqlite.store import FILE_NAME, SqliteStore
from fairtable_server.core.errors import Refusal
from fairtable_server.engine.rounds.records import Round, Seat, seat_key
from fairtable_server.engine.sessions.records import token_key
from fairtable_server.maintenance.offline import all_kinds
from fairtable_server.maintenance.upgrade.stores import upgrade_at_start
from fairtable_server.ports.store import DamageNote
from fairtable_server.wallet.ledger import LedgerEntry, owner_key
from tests.adapters.store.records import opened
from tests.maintenance.samples import ON_PLATFORMS, cut_down, write_format_1
from tests.office.steps import admin, every
from tests.support.in_process import InProcess, settings_for
from tests.support.play import starting_token

PLAYERS = ON_PLATFORMS["players"]


@pytest.fixture
def data_dir(tmp_path):
    return write_format_1(tmp_path / "data", "on_platforms")


def upgraded(data_dir):
    asyncio.run(upgrade_at_start(settings_for(data_dir)))
    return InProcess(data_dir, ON_PLATFORMS["now_ms"])


@pytest.fixture
def api(data_dir):
    with upgraded(data_dir) as running:
        yield running


async def records(data_dir):
    async with opened({}, data_dir) as store:
        kinds = [*all_kinds(settings_for(data_dir), store), DamageNote]
        return {kind: await store.scan(kind, limit=10_000) for kind in kinds}


def reason(api, rpc, bearer=None, **fields):
    with pytest.raises(Refusal) as refusal:
        api.call(rpc, bearer, **fields)
    return refusal.value.reason


def differences(api):
    return [finding for finding in api.audit_findings() if not finding.startswith("UNSETTLED")]


def test_histories_and_repeats_get_their_first_answers(api):
    for rpc, bearer, fields, first in ON_PLATFORMS["calls"]:
        assert cut_down(api.call(rpc, bearer, **fields), first) == first
    assert differences(api) == []


def test_a_cut_win_stays_cut_and_no_other_is(api):
    shown = {
        name: api.call("mines.GetRound", roundId=ON_PLATFORMS[name])
        for name in ("cut_round", "at_the_cap", "over_the_cap", "open_round")
    }
    assert [(each["state"], each.get("payout")) for each in shown.values()] == [
        ("cashed_out", 102),
        ("cashed_out", Decimal("101.04")),
        ("refunded", 100),
        ("open", None),
    ]
    assert "cutsWins" not in shown["open_round"]["terms"]
    admin(api, "GetTotals")
    for name in ("at_the_cap", "over_the_cap"):
        assert admin(api, "LookUp", id=ON_PLATFORMS[name])["play"]["wallet"]["state"] == "crediting"
    assert differences(api) == []


def test_only_confirmed_rollbacks_are_entered_in_the_ledger(api):
    entered = Counter(
        (entry["player"], entry["movement"])
        for entry in every(api, "ExportLedger", "movements")
        if entry.get("rolledBack")
    )
    confirmed = {PLAYERS["rolled back"]: 2, PLAYERS["crashed"]: 1}
    assert entered == {(player, each): count for player, count in confirmed.items() for each in ("debit", "rollback")}


def test_a_paused_name_is_folded(api):
    assert admin(api, "GetPauses")["players"] == ["mallory", "trudy"]
    assert "mallory" in [done["subject"] for done in every(api, "ListActions", "actions")]
    assert len(admin(api, "GetPlayer", player="MALLORY")["plays"]) == 1


async def test_each_platform_keeps_its_own_players(data_dir):
    await upgrade_at_start(settings_for(data_dir))
    found = await records(data_dir)
    seats = {seat.key: seat for seat in found[Seat]}
    assert len({seat.seed for seat in found[Seat]}) == len(seats)
    for name, numbers in (("on both", {0, 1}), ("on the first", {1}), ("regular", {0})):
        player = PLAYERS[name]
        assert {entry.platform_number for entry in found[LedgerEntry] if entry.player_id == player} == numbers
        for number in (0, 1):
            key = seat_key(owner_key("platform", player, number), "mines")
            rounds = [each for each in found[Round] if (each.by_player or "").startswith(key)]
            assert bool(rounds) == (key in seats) == (number in numbers)
            if rounds:
                assert seats[key].last_round == max(rounds, key=lambda each: each.number).key


async def test_an_upgrade_that_stops_at_any_write_ends_the_same(data_dir, tmp_path, monkeypatch):
    async def outcome(folder):
        await upgrade_at_start(settings_for(folder))
        found = await records(folder)
        # A seat that the upgrade has to add gets a seed by chance.
        return found | {Seat: [msgspec.structs.replace(seat, seed=None) for seat in found[Seat]]}

    change_records(data_dir, "RouletteToken", token_key("void"), lambda _: 7)
    expected = await outcome(shutil.copytree(data_dir, tmp_path / "whole"))
    run, stops = SqliteStore.run, 0
    while True:
        writes_left = iter(range(stops))

        def run_until_stopped(store, work, writes_left=writes_left):
            def stoppable(tx):
                result = work(tx)
                if tx.writes and next(writes_left, None) is None:
                    raise InterruptedError
                return result

            return run(store, stoppable)

        folder = shutil.copytree(data_dir, tmp_path / str(stops))
        with monkeypatch.context() as patch:
            patch.setattr(SqliteStore, "run", run_until_stopped)
            try:
                await upgrade_at_start(settings_for(folder))
                break
            except InterruptedError:
                stops += 1
        assert await outcome(folder) == expected
    assert stops > 20


def change_records(data_dir, kind, key, change):
    """Appends to the journal, which has the last word."""
    with closing(sqlite3.connect(data_dir / FILE_NAME)) as db, db:
        rows = db.execute(f"SELECT key, body FROM {kind}")
        stored = {name: msgspec.msgpack.decode(body) for name, body in rows}
        for (changes,) in db.execute("SELECT changes FROM journal WHERE kind = ? ORDER BY number", (kind,)):
            stored |= msgspec.msgpack.decode(changes)
        db.execute(
            "INSERT INTO journal VALUES (NULL, ?, ?)", (kind, msgspec.msgpack.encode({key: change(stored[key])}))
        )


@pytest.mark.parametrize(
    ("damage", "refusal"),
    [({"state": "spenu"}, "RECORD_DAMAGED"), ({"token_id": "spenu"}, "TOKEN_ALREADY_USED")],
)
def test_a_damaged_token_does_not_look_unspent(data_dir, damage, refusal):
    change_records(data_dir, "RouletteToken", token_key("spent"), lambda token: token | damage)
    with upgraded(data_dir) as api:
        assert reason(api, "roulette.CreateSession", starting_token(jti="spent"), gameMode="normal") == refusal


@pytest.mark.parametrize("damage", [{"state": "opeo"}, {"mine_count": 65}, {"reveal_requests": []}])
def test_a_damaged_round_is_named_once_and_holds_up_nothing(data_dir, damage):
    key = ON_PLATFORMS["open_round"].removeprefix("round_")[:-32]
    change_records(data_dir, "MinesRound", key, lambda old: old | damage)
    with upgraded(data_dir) as api:
        assert reason(api, "mines.GetRound", roundId=ON_PLATFORMS["open_round"]) == "RECORD_DAMAGED"
        assert api.call("mines.GetRound", roundId=ON_PLATFORMS["cut_round"])["payout"] == 102
    (note,) = asyncio.run(records(data_dir))[DamageNote]
    assert (note.kind, note.record_key) == ("Round", key) and PLAYERS["rolled back"].encode() in note.remains
