"""Poker as the operator sees it."""

from collections.abc import AsyncIterator, Iterable, Sequence
from fractions import Fraction
from functools import partial

from msgspec.structs import replace

from fairtable.admin.v1 import admin_pb2 as pb
from fairtable.poker.v1.poker_pb2 import CardForm
from fairtable_server.core.errors import Refusal
from fairtable_server.engine.archive import Desk, IndexRange, Span
from fairtable_server.engine.house import House
from fairtable_server.engine.recovery import renew
from fairtable_server.engine.seeds import new_seed
from fairtable_server.games.poker import access, play, views
from fairtable_server.games.poker.names import read_name
from fairtable_server.games.poker.records import GAME, Game, Hand, User, finished_prefix, open_prefix
from fairtable_server.ports.store import require, scan_pages
from fairtable_server.runtime.paging import timestamp


class PokerDesk:
    game = GAME
    kind = Game
    return_to_player: Fraction | None = None
    overnight_index: str | None = None

    def __init__(self, house: House) -> None:
        self._house = house

    async def reference_for(self, quoted: str) -> str | None:
        try:
            return access.identify(self._house.vault, quoted).game_key
        except Refusal:
            return None

    async def ranges(self, player: str) -> Sequence[IndexRange]:
        try:
            name = read_name(player, "player")
        except Refusal:
            return []
        user = await self._house.store.run(lambda tx: access.find_user(tx, name))
        return (
            [IndexRange(Hand, "by_player", prefix(user.key)) for prefix in (open_prefix, finished_prefix)]
            if user
            else []
        )

    def shuts_out(self, record: Game) -> bool:
        return False

    async def summary(self, record: Game) -> pb.PlayForm:
        names = await self._names(record)
        return pb.PlayForm(start_time=timestamp(record.started_ms), players=names, state=record.state)

    async def rounds(self, record: Game, span: Span, after: int) -> AsyncIterator[tuple[int, pb.RoundRowForm]]:
        if after:
            return
        # An onlooker's view, which has no card of an open game.
        shown = views.seat_view(self._house.vault, record, await self._names(record), None)
        discards = (shown.player_one_discards, shown.player_two_discards)
        hands = (
            f"dealt {_ids(shown.player_one_start_hand)}, ended with {_ids(shown.player_one_end_hand)}",
            f"dealt {_ids(shown.player_two_start_hand)}, ended with {_ids(shown.player_two_end_hand)}",
        )
        winner = "none" if record.winner_seat is None else f"player {record.winner_seat + 1}"
        row = pb.RoundRowForm(
            time=shown.start_time,
            game=GAME,
            reference=record.key,
            nonce=shown.proof.nonce,
            player=shown.player_one,
            opponent=shown.player_two,
            state=record.state,
            server_seed_hash=shown.proof.server_seed_hash,
            server_seed=shown.proof.server_seed,
            client_seed=shown.proof.client_seed,
        )
        if record.over:
            row.choices = _by_seat(f"gave up {' '.join(cards) or 'nothing'}" for cards in discards)
            row.outcome = f"winner {winner}; {_by_seat(hands)}"
        yield 1, row

    async def _names(self, game: Game) -> list[str]:
        return [require(user).shown_name for user in await self._house.store.get_many(User, game.user_ids)]

    async def recover(self) -> AsyncIterator[Game]:
        house = self._house
        await renew(house.store, User, lambda user: replace(user, next_seed=new_seed(house.vault)))
        async for page in scan_pages(house.store, Game):
            for game in page:
                if not game.over:
                    await house.store.run(partial(play.annul, house.vault, game_key=game.key, now_ms=house.clock()))
                    yield require(await house.store.get(Game, game.key))


def _ids(cards: Iterable[CardForm]) -> str:
    return " ".join(card.card_id for card in cards) or "no move"


def _by_seat(texts: Iterable[str]) -> str:
    return "; ".join(f"player {number} {text}" for number, text in enumerate(texts, 1))


def open_desk(house: House) -> Desk[Game]:
    return PokerDesk(house)
