"""One kind's records: the rows, the journal in front of them, and a cache.

A commit only appends its changes to the journal, which dirties a page or two. Later they are filed into the rows
in bulk, where a record that changed fifty times is written once. A record is its latest journal entry, or else its
row, so a crash between the two loses nothing.
"""

import heapq
from bisect import bisect_left, bisect_right
from itertools import islice
from operator import attrgetter
from typing import Generic

import apsw
import msgspec

from fairtable_server.adapters.sqlite.rows import Rows, Span
from fairtable_server.ports.store import R

CREATE_JOURNAL = "CREATE TABLE IF NOT EXISTS journal (number INTEGER PRIMARY KEY, kind TEXT, changes BLOB)"
# More would save little, and hold up the calls that wait for the filing for longer.
FILE_AFTER_CHANGES = 2048
_RECENT_RECORDS = 4096

_encode = msgspec.msgpack.Encoder().encode


class KindTable(Generic[R]):
    """This process is the only writer, so what it holds in memory is right for as long as every commit succeeds."""

    def __init__(self, db: apsw.Connection, kind: type[R]) -> None:
        self._cursor = db.cursor()
        self._kind_name = kind.kind_name
        self._rows = Rows(db, kind)
        # Written in this batch. None is a deletion.
        self.changed: dict[str, R | None] = {}
        # In the journal and not yet in the rows.
        self._unfiled: dict[str, R | None] = {}
        self._journal_length = 0
        # Two generations make a least-recently-used cache at the cost of a plain dict.
        self._recent: dict[str, R] = {}
        self._older: dict[str, R] = {}
        decode = msgspec.msgpack.Decoder(dict[str, kind | None]).decode  # type: ignore[valid-type]
        for (changes,) in db.execute("SELECT changes FROM journal WHERE kind = ? ORDER BY number", (kind.kind_name,)):
            self._unfiled.update(decode(changes))

    def get(self, key: str) -> R | None:
        if key in self.changed:
            return self.changed[key]
        if key in self._unfiled:
            return self._unfiled[key]
        if key in self._recent:
            return self._recent[key]
        record = self._older.pop(key, None) or self._rows.get(key)
        if record is not None:
            if len(self._recent) >= _RECENT_RECORDS:
                self._older, self._recent = self._recent, {}
            self._recent[key] = record
        return record

    def scan(self, span: Span, limit: int) -> list[R]:
        self.file()
        return list(self._rows.scan(span, limit))

    def append_changes(self) -> None:
        if self._journal_length >= FILE_AFTER_CHANGES:
            self.file()
        self._cursor.execute("INSERT INTO journal VALUES (NULL, ?, ?)", (self._kind_name, _encode(self.changed)))
        self._journal_length += len(self.changed)
        self._unfiled.update(self.changed)
        self.changed.clear()

    def file(self) -> None:
        """It changes no record, so it needs no commit of its own: the next one carries it."""
        if not self._unfiled:
            return
        self._rows.write(self._unfiled)
        self._cursor.execute("DELETE FROM journal WHERE kind = ?", (self._kind_name,))
        for cache in (self._recent, self._older):
            for key in self._unfiled.keys() & cache.keys():
                del cache[key]
        self._unfiled = {}
        self._journal_length = 0


class SnapshotTable(KindTable[R]):
    """A reader cannot file, so its scans merge the journal in."""

    def __init__(self, db: apsw.Connection, kind: type[R]) -> None:
        super().__init__(db, kind)
        records = [record for record in self._unfiled.values() if record is not None]
        self._sorted = {
            column: sorted((each for each in records if getattr(each, column) is not None), key=attrgetter(column))
            for column in ("key", *kind.indexes)
        }

    def scan(self, span: Span, limit: int) -> list[R]:
        value, records = attrgetter(span.column), self._sorted[span.column]
        first = max(bisect_left(records, span.low, key=value), bisect_right(records, span.after, key=value))
        journalled = records[first : bisect_left(records, span.high, key=value)]
        filed = (row for row in self._rows.scan(span, limit + len(self._unfiled)) if row.key not in self._unfiled)
        merged = heapq.merge(filed, journalled[:: -1 if span.descending else 1], key=value, reverse=span.descending)
        return list(islice(merged, limit))
