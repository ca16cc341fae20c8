"""A player's rounds of one game as one list. They have several seats in it if platforms were merged."""

import heapq
from collections.abc import Sequence
from itertools import takewhile
from operator import attrgetter

from fairtable_server.engine.house import House
from fairtable_server.engine.rounds.records import Round
from fairtable_server.ports.store import LAST_CHARACTER, require
from fairtable_server.runtime.paging import read_page_size


async def newest_rounds(
    house: House, seat_keys: Sequence[str], page_size: int, page_token: str, *, one_seat_a_page: bool
) -> tuple[list[Round], str]:
    """One page, and a token that holds the last round shown from each seat.

    Each seat counts its own nonces, and a page of instant bets verifies only if they follow one another.
    """
    size, listing = read_page_size(page_size), f"rounds {' '.join(seat_keys)}"
    shown = {_seat_of(place): place for place in house.pager.position(listing, page_token).split()}
    of_each_seat = [
        await house.store.scan(
            Round, "by_player", prefix=f"{key}/", before=shown.get(key, LAST_CHARACTER), descending=True, limit=size + 1
        )
        for key in seat_keys
    ]
    found = list(heapq.merge(*of_each_seat, key=attrgetter("started_ms"), reverse=True))
    page = found[:size]
    if one_seat_a_page:
        page = list(takewhile(lambda record: record.stake.platform_number == found[0].stake.platform_number, page))
    if len(page) == len(found):
        return page, ""
    shown |= {_seat_of(place): place for place in (require(record.by_player) for record in page)}
    return page, house.pager.token(listing, " ".join(shown.values()))


def _seat_of(place: str) -> str:
    return place.rpartition("/")[0]
