"""Within a process, transactions on the same record take turns. Racing would only abort all but one."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from fairtable_server.ports.store import Address


class RecordLocks:
    def __init__(self) -> None:
        self._locks: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def take(self, addresses: Iterable[Address]) -> AsyncIterator[None]:
        held: list[asyncio.Lock] = []
        try:
            # Always in the same order, so that no two wait for each other.
            for name in sorted({(kind.kind_name, key) for kind, key in addresses}):
                lock = self._locks.setdefault(name, asyncio.Lock())
                await lock.acquire()
                held.append(lock)
            yield
        finally:
            for lock in held:
                lock.release()
