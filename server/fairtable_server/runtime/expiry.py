"""Records that are deleted when their time is up, by one job on both engines."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from fairtable_server.core.batches import batches
from fairtable_server.core.time import CautiousClock, Clock, sortable
from fairtable_server.ports.store import MAX_RECORDS_PER_TRANSACTION, Record, Store, Transaction
from fairtable_server.ports.tasks import TaskQueue
from fairtable_server.runtime.jobs import Job, sweep


class Expiring(Record, frozen=True):
    """It stays readable until the job has run, so a reader checks `expires_ms` itself."""

    indexes: ClassVar[tuple[str, ...]] = ("by_expiry",)
    timelines: ClassVar[tuple[str, ...]] = ("by_expiry",)

    expires_ms: int

    @property
    def by_expiry(self) -> str | None:
        return f"{sortable(self.expires_ms)}/{self.key}"


def expiry_job(store: Store, tasks: TaskQueue, clock: Clock, kinds: Sequence[type[Record]]) -> Job:
    # Deleting the answer to a request id too soon would let a retry be applied twice.
    cautious_clock = CautiousClock(clock)

    def delete_expired(records: Sequence[Expiring], tx: Transaction) -> None:
        tx.prefetch(*((type(record), record.key) for record in records))
        for record in records:
            # Its key may have been used afresh since the scan.
            if tx.get(type(record), record.key) == record:
                tx.delete(type(record), record.key)

    async def delete_page(page: list[Expiring]) -> None:
        fitting = batches(page, MAX_RECORDS_PER_TRANSACTION)
        await asyncio.gather(*(store.run(partial(delete_expired, batch)) for batch in fitting))

    async def run(_: str) -> None:
        until_ms = cautious_clock()
        for kind in kinds:
            if issubclass(kind, Expiring) and not await sweep(store, kind, "by_expiry", until_ms, delete_page):
                await tasks.enqueue("expire")

    return Job("expire", run, every_seconds=60)
