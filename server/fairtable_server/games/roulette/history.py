"""A session's spins, page by page, each with as much of its proof as may be shown."""

from itertools import chain, islice

from fairtable.roulette.v1 import roulette_pb2 as pb
from fairtable_server.engine.house import House
from fairtable_server.engine.seeds import Seed, seed_text
from fairtable_server.games.roulette import views
from fairtable_server.games.roulette.records import (
    GAME,
    RoulettePlay,
    RouletteSeed,
    RouletteSession,
    seed_key,
    spin_position,
)
from fairtable_server.ports.store import require
from fairtable_server.runtime.paging import read_page_size


async def list_spins(house: House, session: RouletteSession, page_size: int, page_token: str) -> pb.SpinRecordForms:
    size = read_page_size(page_size)
    listing = f"spins {session.key}"
    before_nonce = int(house.pager.position(listing, page_token) or session.spin_count + 1)
    plays = await house.store.scan(
        RoulettePlay,
        "by_session",
        prefix=f"{session.key}/",
        before=spin_position(session.key, before_nonce),
        descending=True,
        limit=size,
    )
    seeds = await _seeds(house, session, {play.seed_number for play in plays})
    newest_first = (views.spin_record_forms(play, *seeds[play.seed_number], before_nonce) for play in plays)
    spins = list(islice(chain.from_iterable(newest_first), size))
    oldest_nonce = before_nonce - len(spins)
    return pb.SpinRecordForms(
        game=GAME,
        game_mode=views.game_mode(session),
        spins=spins,
        next_page_token=house.pager.token(listing, str(oldest_nonce)) if oldest_nonce > 1 else "",
    )


async def _seeds(house: House, session: RouletteSession, numbers: set[int]) -> dict[int, tuple[Seed, str | None]]:
    """Each seed with its text, which the session's current seed has only once the session has ended."""
    current = None if session.ended_ms is None else seed_text(house.vault, session.seed)
    seeds = {session.seed_number: (session.seed, current)}
    if retired := list(numbers - {session.seed_number}):
        records = await house.store.get_many(RouletteSeed, [seed_key(session.key, number) for number in retired])
        for number, record in zip(retired, map(require, records), strict=True):
            seeds[number] = (record.seed, seed_text(house.vault, record.seed))
    return seeds
