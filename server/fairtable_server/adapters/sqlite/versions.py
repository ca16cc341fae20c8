"""One version of a record, encoded once for both the journal and its row: MessagePack, and then its CRC-32."""

import zlib
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import msgspec

from fairtable_server.ports.store import Record
from fairtable_server.runtime.damage import FAILS_CHECKSUM, undecodable

_CHECKSUM_BYTES = 4
# The CRC-32 of any bytes that are followed by their own.
_RESIDUE = 0x2144DF1C

_encode = msgspec.msgpack.Encoder().encode


class Unreadable(Exception):
    """Its message is the cause."""


class Version(msgspec.Struct, frozen=True, gc=False):
    # None for a deletion, and for a record that is set aside.
    record: Any
    body: bytes
    # As `columns_of` gives them, or empty.
    columns: tuple[str | None, ...] = ()


class _ColumnReaders(dict[type[Record], Callable[[Record], tuple[str | None, ...]]]):
    def __missing__(self, kind: type[Record]) -> Callable[[Record], tuple[str | None, ...]]:
        # With one name, attrgetter would give no tuple.
        self[kind] = attrgetter("key", *kind.indexes) if kind.indexes else lambda record: (record.key,)
        return self[kind]


_column_readers = _ColumnReaders()


def with_checksum(data: bytes) -> bytes:
    return data + zlib.crc32(data).to_bytes(_CHECKSUM_BYTES, "little")


def checked(body: bytes) -> memoryview:
    if zlib.crc32(body) != _RESIDUE:
        raise Unreadable(FAILS_CHECKSUM)
    return memoryview(body)[:-_CHECKSUM_BYTES]


DELETED = Version(None, b"")
# Takes the place of a damaged record, so that its key does not look unused. Its note has the bytes.
SET_ASIDE = Version(None, with_checksum(b"set aside"))


def columns_of(record: Record) -> tuple[str | None, ...]:
    """Its key, and its value in each index."""
    columns = _column_readers[type(record)](record)
    # SQLite takes only text that is valid in UTF-8.
    for column in columns:
        if column and not column.isascii():
            column.encode()
    return columns


def version_of(key: str, record: Record | None, rewritten: bool = False) -> Version:
    """Raises whatever would otherwise go wrong when it is journalled or filed.

    One that is `rewritten` before it was filed will probably be so again, so its columns wait for the filing.
    """
    if record is None:
        key.encode()
        return DELETED
    body = _encode(record)
    checksum = zlib.crc32(body).to_bytes(_CHECKSUM_BYTES, "little")
    return Version(record, body + checksum, () if rewritten else columns_of(record))


def read_version(decode: Callable[[memoryview], Record], body: bytes) -> Version:
    if body == SET_ASIDE.body:
        return SET_ASIDE
    data = checked(body)
    try:
        record = decode(data)
        return Version(record, body, _column_readers[type(record)](record))
    except Exception as error:
        # An index is the kind's own code, and may raise anything on values that it was never meant to see.
        raise Unreadable(undecodable(error)) from None
