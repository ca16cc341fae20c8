"""The store on Datastore. Calls block on a bounded pool of threads; queueing and back-off hold no thread."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, cast

import grpc
import structlog

from fairtable_server.adapters.datastore.connection import Connection
from fairtable_server.adapters.datastore.reader import Reader
from fairtable_server.adapters.datastore.record_locks import RecordLocks
from fairtable_server.adapters.datastore.scans import scan
from fairtable_server.adapters.datastore.transaction import Attempt, first_reads
from fairtable_server.core.errors import Refusal
from fairtable_server.ports.store import LAST_CHARACTER, R, T, Transaction, store_unavailable
from fairtable_server.runtime.store_header import HEADER_KEY, StoreHeader

THREADS = 64
MAX_OPERATIONS = 4096
# How often one operation may lose a conflict, and how often it may meet a passing fault.
MAX_CONFLICTS = 20
MAX_FAULTS = 3
# No attempt starts later than this after its operation did.
PATIENCE_SECONDS = 25
FIRST_BACKOFF_SECONDS = 0.02
MAX_BACKOFF_SECONDS = 0.5

_Status = grpc.StatusCode
# A timeout is not among them: the caller has waited long enough by then.
_PASSING_FAULTS = (_Status.UNAVAILABLE, _Status.INTERNAL, _Status.UNKNOWN, _Status.CANCELLED)

log = structlog.get_logger()


class _Budget:
    """What one operation has used of its retries."""

    def __init__(self) -> None:
        self.started_at = time.monotonic()
        self._conflicts = 0
        self._faults = 0

    def allows_retry(self, status: grpc.StatusCode) -> bool:
        if status == _Status.ABORTED:
            self._conflicts += 1
            return self._conflicts <= MAX_CONFLICTS
        self._faults += 1
        return status in _PASSING_FAULTS and self._faults <= MAX_FAULTS

    def backoff_seconds(self) -> float:
        return random.uniform(
            0, min(MAX_BACKOFF_SECONDS, FIRST_BACKOFF_SECONDS * 2 ** (self._conflicts + self._faults))
        )


class DatastoreStore:
    """Any number of processes may use one Datastore at once."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._loop = asyncio.get_running_loop()
        self._threads = ThreadPoolExecutor(THREADS, "datastore")
        self._record_locks = RecordLocks()
        self._operations: set[asyncio.Task[Any]] = set()
        self._timed_out_at = 0.0

    def run(self, work: Callable[[Transaction], T]) -> Awaitable[T]:
        return self._start(self._transact(work, _Budget()))

    async def get(self, kind: type[R], key: str) -> R | None:
        return (await self.get_many(kind, [key]))[0]

    async def get_many(self, kind: type[R], keys: Sequence[str]) -> list[R | None]:
        addresses = [(kind, key) for key in keys]
        found = await self._start(self._retried(lambda: Reader(self._connection).read(addresses), _Budget()))
        return [cast("R", stored.record) if (stored := found[address]) else None for address in addresses]

    def scan(
        self,
        kind: type[R],
        index: str = "key",
        *,
        prefix: str = "",
        after: str = "",
        before: str = LAST_CHARACTER,
        descending: bool = False,
        limit: int,
    ) -> Awaitable[list[R]]:
        asked = (kind, index, prefix, after, before, descending, limit)
        return self._start(self._retried(lambda: scan(self._connection, *asked), _Budget()))

    async def ready(self) -> bool:
        try:
            await self.get(StoreHeader, HEADER_KEY)
        except Refusal:
            return False
        return True

    async def close(self) -> None:
        await asyncio.gather(*self._operations, return_exceptions=True)
        await asyncio.to_thread(self._threads.shutdown)
        await asyncio.to_thread(self._connection.close)

    def _start(self, operation: Coroutine[Any, Any, T]) -> Awaitable[T]:
        if len(self._operations) >= MAX_OPERATIONS:
            operation.close()
            refused: asyncio.Future[T] = self._loop.create_future()
            refused.set_exception(store_unavailable("too many calls are waiting for Datastore"))
            return refused
        task = self._loop.create_task(operation)
        self._operations.add(task)
        task.add_done_callback(self._operations.discard)
        return task

    async def _transact(self, work: Callable[[Transaction], T], budget: _Budget) -> T:
        contended = first_reads(work)
        attempt = None
        while True:
            attempt = Attempt(self._connection, attempt)
            async with self._record_locks.take(contended):
                try:
                    result = await self._on_thread(partial(attempt.run, work), budget)
                except grpc.RpcError as error:
                    failure = error
                else:
                    if attempt.doubt is None or await self._landed(attempt):
                        return result
                    failure = attempt.doubt
            contended |= attempt.touched
            await self._back_off(failure, budget)

    async def _landed(self, attempt: Attempt) -> bool:
        landed = await self._retried(attempt.landed, _Budget())
        if landed is None:
            raise store_unavailable("Datastore did not say whether the change was saved")
        return landed

    async def _retried(self, call: Callable[[], T], budget: _Budget) -> T:
        while True:
            try:
                return await self._on_thread(call, budget)
            except grpc.RpcError as error:
                await self._back_off(error, budget)

    def _on_thread(self, call: Callable[[], T], budget: _Budget) -> Awaitable[T]:
        def unless_too_late() -> T:
            # Otherwise each call in a queue would wait out a timeout of its own, one after the other.
            if self._timed_out_at > max(budget.started_at, self._connection.answered_at):
                raise store_unavailable("Datastore does not answer")
            if time.monotonic() > budget.started_at + PATIENCE_SECONDS:
                raise store_unavailable("too many calls are waiting for Datastore")
            try:
                return call()
            except grpc.RpcError as error:
                if error.code() == _Status.DEADLINE_EXCEEDED:
                    self._timed_out_at = time.monotonic()
                raise

        return self._loop.run_in_executor(self._threads, unless_too_late)

    async def _back_off(self, error: grpc.RpcError, budget: _Budget) -> None:
        """Raises if the operation is not to be tried again."""
        if not budget.allows_retry(error.code()):
            log.error("Datastore call failed", status=error.code().name, cause=error.details())
            raise store_unavailable(f"a call to Datastore ended with {error.code().name}") from None
        await asyncio.sleep(budget.backoff_seconds())
