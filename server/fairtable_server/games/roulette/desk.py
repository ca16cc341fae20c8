"""Roulette as the operator sees it."""

from collections.abc import AsyncIterator, Iterator, Sequence
from fractions import Fraction

from msgspec.structs import replace

from fairtable.admin.v1 import admin_pb2 as pb
from fairtable_server.core.money import format_cents
from fairtable_server.engine.archive import Desk, IndexRange, Span
from fairtable_server.engine.house import House
from fairtable_server.engine.recovery import end_staked_play
from fairtable_server.engine.seeds import seed_text
from fairtable_server.games.roulette import rules, views
from fairtable_server.games.roulette.records import (
    GAME,
    RoulettePlay,
    RouletteSeed,
    RouletteSession,
    RouletteToken,
    player_prefix,
    seed_key,
    spin_position,
    token_key,
)
from fairtable_server.games.roulette.sessions import Sessions
from fairtable_server.ports.store import require, scan_pages
from fairtable_server.runtime.paging import timestamp

_INDEX = "by_session"


class RouletteDesk:
    game = GAME
    kind = RouletteSession
    return_to_player: Fraction | None = rules.RETURN_TO_PLAYER
    overnight_index: str | None = "by_overnight"

    def __init__(self, house: House) -> None:
        self._house = house

    async def reference_for(self, quoted: str) -> str | None:
        if reference := self._house.vault.subject(views.SESSION_TOKEN, quoted):
            return reference
        token = await self._house.store.get(RouletteToken, token_key(quoted))
        return token.reference if token else None

    async def ranges(self, player: str) -> Sequence[IndexRange]:
        return [IndexRange(RouletteSession, "by_player", player_prefix(player))]

    def shuts_out(self, record: RouletteSession) -> bool:
        return record.testing

    async def summary(self, record: RouletteSession) -> pb.PlayForm:
        ended = record.ended_ms is not None
        how = "ended-by-restore" if record.ended_by_restore else "ended"
        return pb.PlayForm(
            start_time=timestamp(record.started_ms),
            players=[record.player] if record.player else [],
            state=how if ended else "open" if record.live else "not-started",
            testing=record.testing,
            paid_in_cents=record.start_balance_cents,
            paid_out_cents=record.balance_cents if ended else None,
            balance_cents=record.balance_cents if record.live else None,
            token_id=record.token_id or None,
        )

    async def rounds(
        self, record: RouletteSession, span: Span, after: int
    ) -> AsyncIterator[tuple[int, pb.RoundRowForm | None]]:
        if after >= record.spin_count or record.active_ms < span.since_ms:
            return
        seeds: dict[int, tuple[str, str]] = {}
        async for play in self._plays(record, after):
            if play.time_ms >= span.until_ms:
                return
            if play.time_ms < span.since_ms:
                yield play.first_nonce + len(play.pockets) - 1, None
                continue
            if play.seed_number not in seeds:
                seeds = {play.seed_number: await self._seed(record, play.seed_number)}
            for row in _spins(record, play, *seeds[play.seed_number], after):
                yield row.nonce, row

    async def _plays(self, session: RouletteSession, after: int) -> AsyncIterator[RoulettePlay]:
        """From the play that holds the spin after this nonce, to the last that `session` knows of."""
        store, prefix = self._house.store, f"{session.key}/"
        start, end = spin_position(session.key, after), spin_position(session.key, session.spin_count + 1)
        if after:
            bound = spin_position(session.key, after + 1)
            (play,) = await store.scan(RoulettePlay, _INDEX, prefix=prefix, before=bound, descending=True, limit=1)
            if play.first_nonce + len(play.pockets) - 1 > after:
                yield play
        async for page in scan_pages(store, RoulettePlay, _INDEX, prefix=prefix, after=start, before=end, page_size=64):
            for play in page:
                yield play

    async def _seed(self, session: RouletteSession, number: int) -> tuple[str, str]:
        """Its commitment, and its text unless spins can still be drawn from it."""
        seed = session.seed
        if number != session.seed_number:
            seed = require(await self._house.store.get(RouletteSeed, seed_key(session.key, number))).seed
        elif session.ended_ms is None:
            return seed.commitment, ""
        return seed.commitment, seed_text(self._house.vault, seed)

    def recover(self) -> AsyncIterator[RouletteSession]:
        sessions = Sessions(self._house)

        def end_if_open(session: RouletteSession) -> RouletteSession:
            if not session.live:
                return session
            now_ms = self._house.clock()
            return replace(sessions.abandon(session, now_ms), ended_by_restore=True, review_ms=now_ms)

        return end_staked_play(self._house, RouletteSession, end_if_open)


def _spins(
    session: RouletteSession, play: RoulettePlay, commitment: str, server_seed: str, after: int
) -> Iterator[pb.RoundRowForm]:
    layout = rules.Layout(play.bets)
    stake_cents = layout.stake_cents
    payouts = list(map(layout.payout_cents, play.pockets))
    balance_cents = play.balance_cents - sum(payouts) + stake_cents * len(payouts)
    time = timestamp(play.time_ms)
    choices = "; ".join(f"{format_cents(bet.cents)} on {bet.on}" for bet in play.bets)
    for nonce, (pocket, payout_cents) in enumerate(zip(play.pockets, payouts, strict=True), play.first_nonce):
        balance_cents += payout_cents - stake_cents
        if nonce > after:
            yield pb.RoundRowForm(
                time=time,
                game=GAME,
                reference=session.key,
                nonce=nonce,
                player=session.player,
                state="won" if payout_cents else "lost",
                stake_cents=stake_cents,
                payout_cents=payout_cents,
                balance_cents=balance_cents,
                choices=choices,
                outcome=f"pocket {pocket}{', forced' if play.forced else ''}",
                server_seed_hash=commitment,
                server_seed=server_seed,
                client_seed=play.client_seed,
            )


def open_desk(house: House) -> Desk[RouletteSession]:
    return RouletteDesk(house)
