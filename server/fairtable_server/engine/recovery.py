"""What the games share in making a restored store safe to serve. Nobody else writes to it meanwhile."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from operator import methodcaller

from msgspec.structs import replace

from fairtable_server.engine.house import House
from fairtable_server.ports.store import R, Store, scan_pages
from fairtable_server.wallet.cashier import S


async def _save(store: Store, records: Iterable[R]) -> None:
    await asyncio.gather(*(store.run(methodcaller("put", record)) for record in records))


async def renew(store: Store, kind: type[R], with_new_seed: Callable[[R], R]) -> None:
    async for page in scan_pages(store, kind):
        await _save(store, map(with_new_seed, page))


async def end_staked_play(house: House, kind: type[S], end_if_open: Callable[[S], S]) -> AsyncIterator[S]:
    """Credits go under their usual ids, so a platform that has paid one since the backup pays nothing more."""

    def end(record: S) -> S:
        if record.stake and record.stake.state == "debiting":
            # Recovery would roll this debit back, although its round may since have been played and paid.
            return replace(record, stake=record.stake.at_rest("void"))
        return end_if_open(record)

    async def pay_if_built_in(record: S) -> S:
        stake = record.stake
        owed = stake and stake.wallet == "built-in" and stake.state == "crediting"
        return await house.cashier.deliver(record) if owed else record

    async for page in scan_pages(house.store, kind, "by_due"):
        ended = [changed for record in page if (changed := end(record)) != record]
        await _save(house.store, ended)
        for record in await asyncio.gather(*map(pay_if_built_in, ended)):
            yield record
