"""One attempt at a transaction: its reads, its commit, and finding out whether a failed commit landed."""

import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import cast

import grpc

from fairtable_server.adapters.datastore.connection import Connection
from fairtable_server.adapters.datastore.entities import (
    Stored,
    fits,
    sound_record,
    stored_value,
    write_entity,
    write_key,
    write_set_aside,
)
from fairtable_server.adapters.datastore.reader import Reader
from fairtable_server.ports.store import MAX_RECORDS_PER_TRANSACTION, Address, DamageNote, R, Record, T

REMEMBERED_COMMITS = 12
# What a rollback is told when its transaction has ended already.
_ENDED = (grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.ABORTED)


class Buffer:
    """What `work` sees. Announced reads wait for the first `get` that needs one, and then go together."""

    def __init__(self, read: Callable[[Iterable[Address]], dict[Address, Stored | None]]) -> None:
        self._read = read
        self._announced: list[Address] = []
        self.reads: dict[Address, Stored | None] = {}
        self.writes: dict[Address, Record | None] = {}
        self.setting_aside: list[Address] = []

    def get(self, kind: type[R], key: str) -> R | None:
        address: Address = (kind, key)
        if address in self.writes:
            return cast("R | None", self.writes[address])
        return sound_record(kind, key, self._stored(address))

    def _stored(self, address: Address) -> Stored | None:
        if address not in self.reads:
            wanted = [each for each in (address, *self._announced) if each not in self.reads]
            self._announced.clear()
            self.check_size(wanted)
            self.reads |= self._read(wanted)
        return self.reads[address]

    def set_aside(self, kind: type[Record], key: str, cause: str) -> DamageNote | None:
        """None if it was set aside before. With no `cause`, only a record that cannot be read is set aside."""
        stored = self._stored((kind, key))
        if stored and stored.record is None and not stored.fault:
            return None
        note = stored.note(cause) if stored else DamageNote.about(kind.kind_name, key, cause)
        if not note.cause:
            return None
        self.put(note)
        self.setting_aside.append((kind, key))
        return note

    def prefetch(self, *addresses: Address | None) -> None:
        self._announced += filter(None, addresses)

    def put(self, record: Record) -> None:
        self.writes[type(record), record.key] = record

    def delete(self, kind: type[Record], key: str) -> None:
        if fits(stored_value(kind, "key", key)):
            self.writes[kind, key] = None

    def check_size(self, more: Iterable[Address] = ()) -> None:
        if len({*self.reads, *self.writes, *more}) > MAX_RECORDS_PER_TRANSACTION:
            raise ValueError(f"a transaction may touch at most {MAX_RECORDS_PER_TRANSACTION} records")


class _FirstRead(BaseException):
    """Not an Exception, so that no `work` catches it."""


def first_reads(work: Callable[[Buffer], object]) -> set[Address]:
    """What `work` reads first, found by running it that far. A failure is left for the real run to raise."""
    wanted: set[Address] = set()

    def stop(addresses: Iterable[Address]) -> dict[Address, Stored | None]:
        wanted.update(addresses)
        raise _FirstRead

    with suppress(_FirstRead, Exception):
        work(Buffer(stop))
    return wanted


class Attempt:
    """Its methods block, and raise `grpc.RpcError` when a call fails."""

    def __init__(self, connection: Connection, previous: "Attempt | None") -> None:
        self._connection = connection
        self._reader: Reader = Reader(
            connection, transactional=True, previous=previous._reader.transaction if previous else b""
        )
        self._buffer = Buffer(self._reader.read)
        self._commit_id = secrets.token_urlsafe(9)
        self._rolled_back = False
        # Set when the commit failed in a way that leaves open whether it was applied.
        self.doubt: grpc.RpcError | None = None

    @property
    def touched(self) -> set[Address]:
        return {*self._buffer.reads, *self._buffer.writes}

    @property
    def reads(self) -> Iterable[Stored | None]:
        return self._buffer.reads.values()

    def run(self, work: Callable[[Buffer], T]) -> T:
        """Unless there is a `doubt` afterwards, a result means that the writes are durable."""
        try:
            result = work(self._buffer)
            self._buffer.check_size()
            if self._buffer.writes:
                self._commit()
                return result
        except BaseException:
            self._reader.abandon()
            raise
        self._reader.abandon()
        return result

    def _commit(self) -> None:
        partition = self._connection.partition
        request = self._connection.request("Commit", mode="TRANSACTIONAL")
        for (kind, key), record in self._buffer.writes.items():
            mutation = request.mutations.add()
            if record is None:
                write_key(mutation.delete, partition, kind, stored_value(kind, "key", key))
            else:
                earlier = self._buffer.reads.get((kind, key))
                commits = (self._commit_id, *(earlier.commits if earlier else ()))
                write_entity(mutation.upsert, partition, record, commits[:REMEMBERED_COMMITS])
        for address in self._buffer.setting_aside:
            write_set_aside(request.mutations.add().upsert, partition, *address, self._buffer.reads[address])
        request.transaction = self._reader.begin()
        try:
            self._connection.call("Commit", request)
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.ABORTED:
                raise
            self.doubt = error

    def landed(self) -> bool | None:
        """Whether the doubted commit was applied. None if later writes have wiped out the evidence."""
        self._end_transaction()
        # A transaction's reads wait for the locks of a commit that is still being applied.
        reader = Reader(self._connection, transactional=True)
        try:
            now = reader.read(self._buffer.writes)
        finally:
            reader.abandon()
        if any(stored and self._commit_id in stored.commits for stored in now.values()):
            return True
        if not self._rolled_back:
            # A database in optimistic mode takes no locks, so it may yet be applied.
            return None
        for address, stored in now.items():
            earlier = self._buffer.reads.get(address)
            # Ours would have come right after the commit that we read, and so be remembered for longer.
            if stored and earlier and earlier.commits and earlier.commits[0] in stored.commits:
                return False
        puts = [address for address, record in self._buffer.writes.items() if record is not None]
        return False if puts and not any(now[address] for address in puts) else None

    def _end_transaction(self) -> None:
        """After this, a commit that is still on its way cannot be applied."""
        try:
            self._connection.call(
                "Rollback", self._connection.request("Rollback", transaction=self._reader.transaction)
            )
        except grpc.RpcError as error:
            if error.code() not in _ENDED:
                raise
        else:
            self._rolled_back = True
