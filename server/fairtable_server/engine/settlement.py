"""The `settle` job: retries wallet calls, ends idle play and adds finished play to the totals."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic

from msgspec.structs import replace

from fairtable_server.core.batches import batches
from fairtable_server.core.errors import Refusal
from fairtable_server.core.ids import is_reference
from fairtable_server.core.time import MINUTE_MS
from fairtable_server.engine.house import House
from fairtable_server.ports.store import Transaction
from fairtable_server.runtime.jobs import Job, sweep
from fairtable_server.wallet.cashier import S
from fairtable_server.wallet.totals import Tally, add_to_totals

# Play is first reviewed this long after it happens.
REVIEW_DELAY_MS = MINUTE_MS
_LANES = 8


class Settlement(Generic[S]):
    """`review` is the game's part: given a record whose stake is at rest and the time, it returns the record
    with its next `review_ms`, and any play to count. It must be harmless when called early."""

    def __init__(
        self,
        house: House,
        game: str,
        kind: type[S],
        review: Callable[[S, int], tuple[S, Sequence[Tally]]],
        batch_size: int,
    ) -> None:
        self._house = house
        self._game = game
        self._kind = kind
        self._review = review
        self._batch_size = batch_size

    def jobs(self) -> list[Job]:
        return [Job("settle", self._settle, every_seconds=1), Job("count", self._count)]

    async def _settle(self, argument: str) -> None:
        game, _, reference = argument.partition("/")
        if not argument:
            await self._sweep(self._house.clock())
        elif game == self._game and is_reference(reference):
            await self._attend([reference])

    async def _count(self, _: str) -> None:
        """Brings the totals up to date without waiting for the review delay."""
        await self._sweep(self._house.clock() + REVIEW_DELAY_MS)

    async def _sweep(self, until_ms: int) -> None:
        async def attend(page: list[S]) -> None:
            await self._attend([record.key for record in page])

        if not await sweep(self._house.store, self._kind, "by_due", until_ms, attend):
            await self._house.tasks.enqueue("settle")

    async def _attend(self, keys: list[str]) -> None:
        """One record that fails does not hold up the others. It stays due, and the failure is raised last."""
        groups = batches(keys, self._batch_size)
        failures: list[Exception] = []

        async def deliver(record: S) -> None:
            try:
                await self._house.cashier.deliver(record)
            except Exception as failure:
                failures.append(failure)

        async def review(batch: Sequence[str], lane: int) -> None:
            try:
                for record in await self._house.store.run(partial(self._review_batch, batch, lane)):
                    tasks.create_task(deliver(record))
            except Exception as failure:
                if isinstance(failure, Refusal) or len(batch) == 1:
                    failures.append(failure)
                    return
                # One record is at fault, or the batch spans more days' totals than a transaction may hold.
                for key in batch:
                    await review([key], lane)

        async def run_lane(lane: int) -> None:
            for batch in groups[lane::_LANES]:
                await review(batch, lane)

        async with asyncio.TaskGroup() as tasks:
            for lane in range(min(_LANES, len(groups))):
                tasks.create_task(run_lane(lane))
        if failures:
            raise failures[0]

    def _review_batch(self, keys: Sequence[str], lane: int, tx: Transaction) -> list[S]:
        """Returns the records for which this run has to call the wallet."""
        now_ms = self._house.clock()
        tx.prefetch(*((self._kind, key) for key in keys))
        owing: list[S] = []
        tallies: list[Tally] = []
        for key in keys:
            if (stored := tx.get(self._kind, key)) is None:
                continue
            if stored.stake and stored.stake.retry_ms is not None:
                if (stake := self._house.cashier.take_over(stored.stake, now_ms)) is None:
                    continue
                record = replace(stored, stake=stake)
            elif stored.review_ms is not None:
                record, counted = self._review(stored, now_ms)
                tallies += counted
            else:
                continue
            if record != stored:
                tx.put(record)
            if record.stake and record.stake.retry_ms is not None:
                owing.append(record)
        add_to_totals(tx, self._game, lane, tallies)
        return owing
