"""Stakes and payouts by game and day. The `settle` job adds to them, so no bet writes them."""

from collections.abc import Sequence

import msgspec

from fairtable_server.core.time import DAY_MS, iso_day
from fairtable_server.ports.store import Record, Transaction


class Tally(msgspec.Struct, frozen=True, gc=False):
    """Play that is not in the totals yet."""

    # Days since 1970, UTC.
    day: int
    rounds: int
    stake_cents: int
    payout_cents: int


class DayTotal(Record, frozen=True):
    """Keyed `day/game/lane`. A day's total is the sum over its lanes, which lets batches commit side by side."""

    kind_name = "DayTotal"

    day: str
    game: str
    rounds: int = 0
    stake_cents: int = 0
    payout_cents: int = 0


def add_to_totals(tx: Transaction, game: str, lane: int, tallies: Sequence[Tally]) -> None:
    for day_number in {tally.day for tally in tallies}:
        day = iso_day(day_number * DAY_MS)
        key = f"{day}/{game}/{lane}"
        total = tx.get(DayTotal, key) or DayTotal(key, day, game)
        added = [tally for tally in tallies if tally.day == day_number]
        tx.put(
            DayTotal(
                key,
                day,
                game,
                total.rounds + sum(tally.rounds for tally in added),
                total.stake_cents + sum(tally.stake_cents for tally in added),
                total.payout_cents + sum(tally.payout_cents for tally in added),
            )
        )
