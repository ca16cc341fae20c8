"""Stakes and payouts by game and day. The `settle` job adds to them, so no bet writes them."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from fairtable_server.core.time import DAY_MS, iso_day
from fairtable_server.ports.store import Record, RecordDamaged, Transaction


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


def add_tally(tallies: tuple[Tally, ...], more: Tally) -> tuple[Tally, ...]:
    """For tallies of one game, in the order of their days."""
    if tallies and (last := tallies[-1]).day == more.day:
        stake_cents, payout_cents = last.stake_cents + more.stake_cents, last.payout_cents + more.payout_cents
        return (*tallies[:-1], Tally(more.day, last.rounds + more.rounds, stake_cents, payout_cents))
    return (*tallies, more)


def _lane(tx: Transaction, empty: DayTotal) -> DayTotal:
    try:
        return tx.get(DayTotal, empty.key) or empty
    except RecordDamaged:
        # Play is settled in the transaction that counts it, so a fresh lane takes the place of a damaged one.
        return _lane(tx, DayTotal(f"{empty.key}+", empty.day, empty.game))


def add_to_totals(tx: Transaction, lane: int, tallies: Sequence[tuple[str, Tally]]) -> None:
    """Each tally comes with its game."""
    grouped: defaultdict[tuple[int, str], list[Tally]] = defaultdict(list)
    for game, tally in tallies:
        grouped[tally.day, game].append(tally)
    for (day_number, game), added in grouped.items():
        day = iso_day(day_number * DAY_MS)
        total = _lane(tx, DayTotal(f"{day}/{game}/{lane}", day, game))
        rounds = total.rounds + sum(tally.rounds for tally in added)
        stake_cents = total.stake_cents + sum(tally.stake_cents for tally in added)
        payout_cents = total.payout_cents + sum(tally.payout_cents for tally in added)
        tx.put(DayTotal(total.key, day, game, rounds, stake_cents, payout_cents))
