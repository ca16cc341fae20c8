"""Totals by day and game."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from datetime import date
from fractions import Fraction
from typing import Any

from fairtable.admin.v1 import admin_pb2 as pb
from fairtable_server.core.errors import invalid
from fairtable_server.core.time import iso_day
from fairtable_server.engine.archive import Desk
from fairtable_server.engine.house import House
from fairtable_server.office.reading import read_day, read_game
from fairtable_server.ports.store import LAST_CHARACTER, scan_pages
from fairtable_server.wallet.totals import DayTotal

DEFAULT_DAYS_BACK = 30
MAX_DAYS = 366


async def totals(
    house: House, desks: Sequence[Desk[Any]], form: pb.GetTotalsForm, count_play: Callable[[], Awaitable[None]]
) -> pb.TotalForms:
    asked = read_game(form.game, desks)
    last = read_day(form.last_day, "last_day") or date.fromisoformat(iso_day(house.clock()))
    first = read_day(form.first_day, "first_day") or date.fromordinal(max(1, last.toordinal() - DEFAULT_DAYS_BACK))
    if not 0 <= (last - first).days < MAX_DAYS:
        raise invalid("first_day", f"must be the last day, {last}, or up to {MAX_DAYS - 1} days before it")
    await count_play()

    returns = {desk.game: desk.return_to_player for desk in desks if desk.return_to_player and asked in ("", desk.game)}
    by_day: defaultdict[tuple[str, str], list[DayTotal]] = defaultdict(list)
    by_game: dict[str, list[DayTotal]] = {game: [] for game in returns}
    async for page in scan_pages(house.store, DayTotal, after=str(first), before=f"{last}{LAST_CHARACTER}"):
        for lane in page:
            if lane.game in returns:
                by_day[lane.day, lane.game].append(lane)
                by_game[lane.game].append(lane)
    return pb.TotalForms(
        days=[_sum(day, game, by_day[day, game], returns[game]) for day, game in reversed(by_day)],
        games=[_sum("", game, lanes, returns[game]) for game, lanes in by_game.items()],
    )


def _sum(day: str, game: str, lanes: Sequence[DayTotal], theory: Fraction) -> pb.TotalForm:
    stake_cents = sum(lane.stake_cents for lane in lanes)
    payout_cents = sum(lane.payout_cents for lane in lanes)
    return pb.TotalForm(
        day=day,
        game=game,
        rounds=sum(lane.rounds for lane in lanes),
        stake_cents=stake_cents,
        payout_cents=payout_cents,
        actual_return_percent_hundredths=round(Fraction(payout_cents, stake_cents or 1) * 100_00),
        theoretical_return_percent_hundredths=round(theory * 100_00),
    )
