"""Mines as the operator sees it."""

from collections.abc import AsyncIterator, Sequence
from fractions import Fraction

from msgspec.structs import replace

from fairtable.admin.v1 import admin_pb2 as pb
from fairtable_server.engine.archive import Desk, IndexRange, Span
from fairtable_server.engine.house import House
from fairtable_server.engine.recovery import end_staked_play, renew
from fairtable_server.engine.seeds import new_seed
from fairtable_server.games.mines import rules, views
from fairtable_server.games.mines.records import GAME, MinesPlayer, MinesRound
from fairtable_server.games.mines.rounds import abandon
from fairtable_server.office.lookups import wallet_owners
from fairtable_server.runtime.paging import timestamp

_STATES = {"open": "open", "lost": "lost", "paid": "cashed-out", "back": "refunded"}


class MinesDesk:
    game = GAME
    kind = MinesRound
    return_to_player: Fraction | None = rules.RETURN_TO_PLAYER
    overnight_index: str | None = None

    def __init__(self, house: House) -> None:
        self._house = house

    async def reference_for(self, quoted: str) -> str | None:
        return self._house.vault.subject(views.ROUND_TOKEN, quoted)

    async def ranges(self, player: str) -> Sequence[IndexRange]:
        return [IndexRange(MinesRound, "by_player", f"{owner}/") for owner in wallet_owners(player)]

    def shuts_out(self, record: MinesRound) -> bool:
        return not record.stake.debited

    async def summary(self, record: MinesRound) -> pb.PlayForm:
        return pb.PlayForm(
            start_time=timestamp(record.started_ms),
            players=[record.stake.player_id],
            state="not-started" if self.shuts_out(record) else _STATES[record.state],
            paid_in_cents=record.stake.debit_cents,
            paid_out_cents=None if record.state == "open" else record.payout_cents,
        )

    async def rounds(self, record: MinesRound, span: Span, after: int) -> AsyncIterator[tuple[int, pb.RoundRowForm]]:
        if after or self.shuts_out(record):
            return
        # From the player's own view, so that nothing shows here sooner than there.
        shown = views.round_form(self._house.vault, record)
        row = pb.RoundRowForm(
            time=shown.time,
            game=GAME,
            reference=record.key,
            nonce=shown.proof.nonce,
            player=record.stake.player_id,
            state=_STATES[record.state],
            stake_cents=record.stake.debit_cents,
            payout_cents=None if record.state == "open" else record.payout_cents,
            choices=f"mines {record.mine_count}; revealed {_listed(record.revealed) or 'nothing'}",
            outcome=f"mines at {_listed(shown.mine_positions)}" if shown.mine_positions else "",
            server_seed_hash=shown.proof.server_seed_hash,
            server_seed=shown.proof.server_seed,
            client_seed=shown.proof.client_seed,
        )
        yield 1, row

    async def recover(self) -> AsyncIterator[MinesRound]:
        house = self._house
        await renew(house.store, MinesPlayer, lambda player: replace(player, next_seed=new_seed(house.vault)))
        async for ended in end_staked_play(house, MinesRound, self._end_if_open):
            yield ended

    def _end_if_open(self, game: MinesRound) -> MinesRound:
        if not game.playable:
            return game
        game, now_ms = abandon(game), self._house.clock()
        return replace(game, stake=self._house.cashier.owe(game.stake, game.payout_cents, now_ms), review_ms=now_ms)


def _listed(tiles: Sequence[int]) -> str:
    return " ".join(map(str, tiles))


def open_desk(house: House) -> Desk[MinesRound]:
    return MinesDesk(house)
