"""The way a store is upgraded. test_format_1.py plays on the result."""

import asyncio
import dataclasses
import shutil
import sqlite3
from contextlib import closing

import apsw
import msgspec
import pytest
from msgspec.structs import replace

from fairtable_server.adapters.sqlite.store import FILE_NAME
from fairtable_server.maintenance.backup import append_checksum
from fairtable_server.maintenance.upgrade import steps
from fairtable_server.maintenance.upgrade.stores import upgrade_at_start, upgrade_file
from fairtable_server.ports.store import FORMAT_VERSION
from fairtable_server.runtime.store_header import HEADER_KEY, StoreHeader
from tests.adapters.store.records import Counter, opened
from tests.maintenance.samples import FACTS, write_format_1
from tests.office.steps import assert_books_add_up, error, output
from tests.support.in_process import InProcess, settings_for
from tests.support.server import Server, fairtable

COPY = "fairtable.format-1.sqlite3"


@pytest.fixture
def old(tmp_path):
    """A stopped server with a store of format 1."""
    server = Server(tmp_path / "old", env=FACTS["secrets"])
    write_format_1(server.data_dir)
    return server


def dump(file):
    with closing(sqlite3.connect(file)) as db:
        return db.execute("PRAGMA user_version").fetchone(), list(db.iterdump())


def set_old_state(file, state):
    with closing(sqlite3.connect(file)) as db, db:
        header = msgspec.msgpack.decode(db.execute("SELECT body FROM StoreMarker").fetchone()[0])
        db.execute("UPDATE StoreMarker SET body = ?", (msgspec.msgpack.encode(header | {"state": state}),))


def test_there_is_one_step_for_each_format():
    assert [step.to_format for step in steps.STEPS] == list(range(2, FORMAT_VERSION + 1))


def test_the_command_upgrades_a_stopped_store_once_and_a_refusal_changes_nothing(old):
    before = dump(old.data_dir / FILE_NAME)
    assert "fairtable upgrade" in error(old.command("audit"))
    for command in ("upgrade", "serve"):
        assert "not the key" in error(fairtable(command, cwd=old.folder, env=old.env | {"SECRET_KEY": "x" * 32}))
    assert dump(old.data_dir / FILE_NAME) == before
    assert f"from format 1 to format {FORMAT_VERSION}" in output(old.command("upgrade"))
    assert "already" in output(old.command("upgrade"))
    assert dump(old.data_dir / COPY) == before
    assert (old.data_dir / COPY).stat().st_mode & 0o077 == 0
    assert_books_add_up(old)


def test_an_upgrade_that_is_killed_before_any_statement_can_be_run_again(old, tmp_path, monkeypatch):
    before, crashes = dump(old.data_dir / FILE_NAME), {}

    def copy_the_disk(*_):
        files = {file.name: file.read_bytes() for file in old.data_dir.iterdir() if not file.name.endswith("-shm")}
        crashes.setdefault(hash(tuple(files.items())), files)
        return True

    with monkeypatch.context() as patch:
        patch.setattr(apsw, "connection_hooks", [lambda db: db.set_exec_trace(copy_the_disk)])
        asyncio.run(upgrade_at_start(settings_for(old.data_dir, FACTS["secrets"])))
    assert len(crashes) >= 5
    for name, files in crashes.items():
        (folder := tmp_path / str(name)).mkdir()
        for file, content in files.items():
            (folder / file).write_bytes(content)
        asyncio.run(upgrade_at_start(settings_for(folder, FACTS["secrets"])))
        assert dump(folder / COPY) == before
        with InProcess(folder, FACTS["now_ms"], FACTS["secrets"]) as api:
            assert api.audit_findings() == []
            assert api.call("mines.GetRound", roundId=FACTS["round_id"])


async def test_what_a_crash_left_in_the_old_journal_is_kept(old):
    with closing(sqlite3.connect(old.data_dir / FILE_NAME)) as db, db:
        db.execute("CREATE TABLE Counter (key TEXT NOT NULL UNIQUE, body BLOB NOT NULL)")
        db.executemany(
            "INSERT INTO Counter VALUES (?, ?)", [(key, msgspec.msgpack.encode(Counter(key))) for key in "abc"]
        )
        for changes in ({"a": Counter("a", 1), "b": None}, {"a": Counter("a", 2)}):
            db.execute("INSERT INTO journal VALUES (NULL, 'Counter', ?)", (msgspec.msgpack.encode(changes),))
    await upgrade_at_start(settings_for(old.data_dir, FACTS["secrets"]))
    async with opened({}, old.data_dir) as store:
        assert await store.scan(Counter, limit=5) == [Counter("a", 2), Counter("c")]


async def test_a_half_upgraded_store_is_not_audited_and_keeps_its_first_copy(old, monkeypatch):
    async def fail(store, vault):
        raise InterruptedError

    before = dump(old.data_dir / FILE_NAME)
    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(steps, "STEPS", [dataclasses.replace(step, conversions=[fail]) for step in steps.STEPS])
        await upgrade_file(old.data_dir / FILE_NAME, settings_for(old.data_dir, FACTS["secrets"]))
    assert "half upgraded. Run `fairtable upgrade`" in error(old.command("audit"))
    with old:
        assert_books_add_up(old)
    assert dump(old.data_dir / COPY) == before


@pytest.mark.parametrize("reached", [{"format_version": 1}, {"upgraded_to": 1}])
async def test_a_shared_store_is_refused_until_the_command_has_upgraded_it(tmp_path, datastore, reached):
    target = datastore.new_settings()
    with Server(tmp_path, env=target) as server:
        pass
    async with opened(target) as store:
        await store.run(lambda tx: tx.put(replace(tx.get(StoreHeader, HEADER_KEY), **reached)))
    for command in ("serve", "audit"):
        assert "`fairtable upgrade`" in error(server.command(command))
    assert "from format 1" in output(server.command("upgrade"))
    assert_books_add_up(server)


def test_an_old_store_is_backed_up_unchanged_and_old_backups_restore(old, tmp_path):
    before = dump(old.data_dir / FILE_NAME)
    output(old.command("backup", tmp_path / "by the new version"))
    assert dump(old.data_dir / FILE_NAME) == before
    by_the_old = shutil.copy(old.data_dir / FILE_NAME, tmp_path / "by the old version")
    set_old_state(by_the_old, "backup")
    append_checksum(by_the_old)
    for backup in ("by the new version", "by the old version"):
        output(old.command("restore", "--replace", tmp_path / backup))
        assert_books_add_up(old)


def test_an_old_store_that_was_moved_is_neither_served_nor_replaced(old, tmp_path):
    output(old.command("backup", tmp_path / "backup"))
    set_old_state(old.data_dir / FILE_NAME, "moved")
    assert "sealed" in error(old.command("serve"))
    assert "two places" in error(old.command("restore", "--replace", tmp_path / "backup"))


def test_an_old_store_is_upgraded_on_its_way_to_datastore(old, datastore):
    old.env |= datastore.new_settings()
    output(old.command("migrate"))
    assert_books_add_up(old)
