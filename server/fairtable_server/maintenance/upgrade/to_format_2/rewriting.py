"""Going through all the records of a kind, a page at a time."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from fairtable_server.core.batches import batches
from fairtable_server.ports.store import (
    MAX_RECORDS_PER_TRANSACTION,
    DamageNote,
    R,
    Record,
    RecordDamaged,
    Store,
    Transaction,
    require,
    scan_pages,
)

# The most is for a round: its old and new record, two ledger entries and a seat.
_BATCH_SIZE = MAX_RECORDS_PER_TRANSACTION // 5
_PAGE_SIZE = 32 * _BATCH_SIZE


def get_if_sound(tx: Transaction, kind: type[R], key: str) -> R | None:
    with suppress(RecordDamaged):
        return tx.get(kind, key)
    return None


async def rewrite_each(store: Store, kind: type[R], rewrite: Callable[[Transaction, R], None]) -> None:
    def rewrite_batch(keys: Sequence[str], tx: Transaction) -> None:
        tx.prefetch(*((kind, key) for key in keys))
        for key in keys:
            # It is read again because another upgrade may be running, and be ahead of this one.
            if record := get_if_sound(tx, kind, key):
                rewrite(tx, record)

    async def run(keys: Sequence[str]) -> None:
        try:
            await store.run(partial(rewrite_batch, keys))
        except (ValueError, ArithmeticError):
            # Format 1 had no checksums, so damage can show as values that no play leads to.
            if len(keys) == 1:
                await store.set_aside(kind, keys[0], "its values make no sense")
                return
            for key in keys:
                await run([key])

    async for page in scan_pages(store, kind, page_size=_PAGE_SIZE):
        await asyncio.gather(*map(run, batches([record.key for record in page], _BATCH_SIZE)))


async def replace_kind(
    store: Store,
    old_kind: type[R],
    new_kind: type[Record],
    convert: Callable[[Transaction, R], Record],
    new_key: Callable[[str], str] = str,
) -> None:
    """A damaged record stays set aside under the new kind. Left out, a spent token would be good again."""

    def replace_record(tx: Transaction, old: R) -> None:
        tx.put(convert(tx, old))
        tx.delete(old_kind, old.key)

    def hand_over(note: DamageNote, tx: Transaction) -> None:
        new_note_key = DamageNote.about(new_kind.kind_name, new_key(note.record_key), note.cause).key
        tx.put(replace(require(tx.get(DamageNote, new_note_key)), remains=note.remains))
        tx.delete(DamageNote, note.key)
        tx.delete(old_kind, note.record_key)

    await rewrite_each(store, old_kind, replace_record)
    for note in await store.damaged():
        if note.kind == old_kind.kind_name:
            await store.set_aside(new_kind, new_key(note.record_key), note.cause)
            await store.run(partial(hand_over, note))
