"""Bits flipped in the embedded store's file itself, wherever a record, its key or its index value lies."""

import re
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest

from fairtable_server.adapters.sqlite.copying import copy_store
from fairtable_server.adapters.sqlite.inspection import damage_in_file
from fairtable_server.adapters.sqlite.store import SqliteStore
from fairtable_server.core.errors import Refusal
from fairtable_server.ports.store import RecordDamaged
from tests.adapters.store.records import Event, put_all

OLD = [Event(f"key-{number}", f"old-{number}") for number in range(4)]
NEW = [Event(f"key-{number}", f"new-{number}") for number in range(3)]


@pytest.fixture
async def files(tmp_path):
    """Two stores in which NEW has replaced OLD and key-3 is deleted: in the journal alone, and in the rows."""
    store = SqliteStore(tmp_path / "live")
    await put_all(store, OLD)
    await store.scan(Event, limit=1)
    await store.run(lambda tx: (tx.delete(Event, "key-3"), [tx.put(event) for event in NEW]))
    copy_store(tmp_path / "live", tmp_path / "journalled")
    await store.close()
    copy_store(tmp_path / "live", tmp_path / "filed")
    return tmp_path / "journalled", tmp_path / "filed"


def flipped(file, position):
    content = bytearray(file.read_bytes())
    content[position] ^= 1 << position % 8
    (copy := file.with_name(f"flipped-{position}")).write_bytes(content)
    return copy


def positions(file, query):
    with closing(sqlite3.connect(file)) as db:
        stretch = b"".join(db.execute(query).fetchone())
    start = file.read_bytes().index(stretch)
    return range(start, start + len(stretch))


async def lost_keys(file, **options):
    """Every other record must be the latest version."""
    store = SqliteStore(file, **options)
    found = await store.scan(Event, "by_rank", limit=9)
    lost = [note.record_key for note in await store.damaged()]
    assert found == [event for event in NEW if event.key not in lost]
    assert await store.get(Event, "key-3") is None
    for key in lost:
        with pytest.raises(RecordDamaged):
            await store.get(Event, key)
    await store.close()
    return lost


async def test_a_bit_in_a_journal_entry_costs_one_record_at_most_and_revives_none(files):
    journalled, _ = files
    in_bodies = positions(journalled, "SELECT bodies FROM journal")
    for position in positions(journalled, "SELECT CAST(kind AS BLOB), contents, bodies, spare FROM journal"):
        file = flipped(journalled, position)
        lost = await lost_keys(file, snapshot=True)
        assert len(lost) == (position in in_bodies)
        assert await lost_keys(file) == await lost_keys(file) == lost


async def test_a_bit_in_a_row_costs_that_record_alone(files):
    _, filed = files
    for position in positions(filed, "SELECT body FROM Event WHERE key = 'key-1'"):
        file = flipped(filed, position)
        assert await damage_in_file(file) == ["Event key-1 is damaged: it does not match its checksum"]
        assert await lost_keys(file) == ["key-1"]


async def test_a_bit_in_a_key_or_index_value_is_reported_and_mended_from_the_record(files):
    _, filed = files
    in_body = positions(filed, "SELECT body FROM Event WHERE key = 'key-1'")
    copies = [match.span() for match in re.finditer(b"(key|new)-1", filed.read_bytes()) if match.start() not in in_body]
    assert len(copies) == 6, "three columns, each in the row and in an index"
    for position in (position for span in copies for position in range(*span)):
        file = flipped(filed, position)
        assert await damage_in_file(file)
        store = SqliteStore(file)
        for index in ("key", "by_rank", "by_time"):
            assert await store.scan(Event, index, limit=9) == NEW
        await store.close()
        assert await damage_in_file(file) == []


async def test_a_bit_in_an_index_value_does_not_stop_its_record_from_being_filed(files):
    _, filed = files
    for match in re.finditer(b"new-1", filed.read_bytes()):
        store = SqliteStore(flipped(filed, match.start()))
        await put_all(store, OLD[1:2])
        # SQLite may refuse the batch in which it finds an index at odds with a row.
        with suppress(Refusal):
            await store.scan(Event, limit=1)
        assert await store.scan(Event, "by_rank", limit=9) == [NEW[0], NEW[2], OLD[1]]
        await store.close()


async def test_an_entry_whose_records_cannot_be_told_stops_the_store(files):
    file = shutil.copy(files[0], files[0].with_name("wiped"))
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE journal SET contents = zeroblob(20), spare = zeroblob(20)")
    store = SqliteStore(file)
    with pytest.raises(Refusal, match="its file is damaged"):
        await store.get(Event, "key-0")
    await store.close()
