"""How records lie in SQLite: a table for each kind, with the record as MessagePack and a column for each index."""

from collections.abc import Iterator, Mapping
from operator import attrgetter
from typing import Generic, NamedTuple

import apsw
import msgspec

from fairtable_server.ports.store import R

_encode = msgspec.msgpack.Encoder().encode


class Span(NamedTuple):
    """The values of one index from `low`, but past `after`, and below `high`."""

    column: str
    low: str
    after: str
    high: str
    descending: bool


class Rows(Generic[R]):
    def __init__(self, db: apsw.Connection, kind: type[R]) -> None:
        self._db = db
        self._cursor = db.cursor()
        self._kind = kind
        self._decode = msgspec.msgpack.Decoder(kind).decode
        self._name = f'"{kind.kind_name}"'
        self._select = f"SELECT body FROM {self._name} WHERE key = ?"
        if not db.table_exists(None, kind.kind_name):
            self._create()

    def _create(self) -> None:
        # A reader gets an empty table of its own.
        schema = "temp" if self._db.readonly("main") else "main"
        # A rowid table keeps the bulky rows in order of arrival, whatever their keys.
        columns = "".join(f", {index} TEXT" for index in self._kind.indexes)
        self._db.execute(f"CREATE TABLE {schema}.{self._name} (key TEXT NOT NULL UNIQUE{columns}, body BLOB NOT NULL)")
        for index in self._kind.indexes:
            name = f'{schema}."{self._kind.kind_name}.{index}"'
            self._db.execute(f"CREATE INDEX {name} ON {self._name} ({index}) WHERE {index} IS NOT NULL")

    def get(self, key: str) -> R | None:
        body = self._cursor.execute(self._select, (key,)).get
        return None if body is None else self._decode(body)

    def scan(self, span: Span, limit: int) -> Iterator[R]:
        column, low, after, high, descending = span
        query = (
            f"SELECT body FROM {self._name} WHERE {column} {'>' if after >= low else '>='} ? AND {column} < ? "
            f"ORDER BY {column} {'DESC' if descending else 'ASC'} LIMIT ?"
        )
        return (self._decode(body) for (body,) in self._db.execute(query, (max(low, after), high, limit)))

    def write(self, changes: Mapping[str, R | None]) -> None:
        """None deletes."""
        indexes = self._kind.indexes
        updates = ", ".join(f"{column} = excluded.{column}" for column in (*indexes, "body"))
        upsert = (
            f"INSERT INTO {self._name} VALUES (?, ?{', ?' * len(indexes)}) ON CONFLICT (key) DO UPDATE SET {updates}"
        )
        # In the order of the keys, so that each page of the index is visited once.
        records = [record for key in sorted(changes) if (record := changes[key]) is not None]
        columns = [map(attrgetter(column), records) for column in ("key", *indexes)]
        if records:
            self._cursor.executemany(upsert, list(zip(*columns, map(_encode, records), strict=True)))
        if deletions := [(key,) for key, record in changes.items() if record is None]:
            self._cursor.executemany(f"DELETE FROM {self._name} WHERE key = ?", deletions)
