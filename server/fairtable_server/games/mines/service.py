"""MinesService."""

from functools import cache, partial

from fairtable.mines.v1 import mines_pb2 as pb
from fairtable.v1.common_pb2 import ReturnForm
from fairtable_server.core.errors import Refusal, invalid
from fairtable_server.engine.house import House
from fairtable_server.engine.seeds import read_client_seed
from fairtable_server.games.mines import rules, views
from fairtable_server.games.mines.records import GAME, MinesPlayer, MinesRound
from fairtable_server.games.mines.rounds import Order, Rounds, begun, round_not_found
from fairtable_server.ports.rpc import Call
from fairtable_server.ports.store import Transaction
from fairtable_server.runtime.request_ids import fingerprint, read_request_id


def _check_mine_count(mine_count: int) -> None:
    if mine_count not in rules.MINE_COUNTS:
        raise invalid("mine_count", "must be 1 to 24")


@cache
def _ladder(mine_count: int) -> pb.LadderForm:
    safe_counts = range(1, rules.TILES - mine_count + 1)
    multipliers = [rules.multiplier_hundredths(mine_count, safe_count) for safe_count in safe_counts]
    return pb.LadderForm(mine_count=mine_count, multipliers_hundredths=multipliers)


class MinesServicer:
    descriptor = pb.DESCRIPTOR.services_by_name["MinesService"]

    def __init__(self, house: House, rounds: Rounds) -> None:
        self._house = house
        self._rounds = rounds

    async def StartRound(self, form: pb.StartRoundForm, call: Call) -> pb.StartedRoundForm:
        house = self._house
        _check_mine_count(form.mine_count)
        asked = (form.bet_amount_cents, form.mine_count, read_client_seed(form.client_seed))
        commitment = form.server_seed_hash.strip().lower()
        holder = await house.cashier.identify(form.token or call.bearer, to_debit=True)
        request = house.request_ids.request(holder.owner, form.request_id, fingerprint("start", *asked, commitment))
        await house.pauses.refresh()
        game, first = await house.store.run(partial(self._rounds.start, Order(holder, request, *asked, commitment)))
        return views.started_form(house.vault, await house.cashier.finish(game, first=first))

    async def RevealTile(self, form: pb.RevealTileForm, call: Call) -> pb.RevealedTileForm:
        house = self._house
        reference = self._reference(form.round_id)
        tile = form.tile_index
        if not 0 <= tile < rules.TILES:
            raise invalid("tile_index", "must be 0 to 24")
        game = await house.store.run(partial(self._rounds.reveal, reference, tile, read_request_id(form.request_id)))
        if game.pending and game.revealed[-1] == tile:
            game = await self._pay(game)
        return views.revealed_form(house.vault, game, tile)

    async def _pay(self, paid: MinesRound) -> MinesRound:
        try:
            paid, first = await self._house.store.run(partial(self._rounds.pay, paid.key))
            return await self._house.cashier.finish(paid, first=first)
        except Refusal:
            # The reveal stands, so it is answered. The `settle` job pays.
            return paid

    async def CashOut(self, form: pb.CashOutForm, call: Call) -> pb.PayoutForm:
        house = self._house
        cash_out = partial(self._rounds.cash_out, self._reference(form.round_id), read_request_id(form.request_id))
        game, first = await house.store.run(cash_out)
        return views.payout_form(house.vault, await house.cashier.finish(game, first=first))

    async def GetCurrentRound(self, form: pb.WalletTokenForm, call: Call) -> pb.CurrentRoundForm:
        house = self._house
        holder = await house.cashier.identify(form.token or call.bearer)

        def read(tx: Transaction) -> tuple[MinesPlayer, MinesRound | None]:
            player = self._rounds.seat(holder.owner, tx)
            return player, tx.get(MinesRound, player.last_round) if player.last_round else None

        player, last = await house.store.run(read)
        return pb.CurrentRoundForm(
            ok=True,
            balance_cents=holder.balance_cents,
            limits=house.policy.limits_form(),
            round=views.round_form(house.vault, last) if last and last.playable else None,
            next_server_seed_hash=player.next_seed.commitment,
            client_seed=player.client_seed,
        )

    async def GetRound(self, form: pb.RoundIdForm, call: Call) -> pb.RoundForm:
        game = await self._house.store.get(MinesRound, self._reference(form.round_id))
        return views.round_form(self._house.vault, begun(game))

    async def ListRounds(self, form: pb.ListRoundsForm, call: Call) -> pb.RoundForms:
        house = self._house
        holder = await house.cashier.identify(form.token or call.bearer)
        games, next_page_token = await house.pager.newest_first(
            MinesRound, "by_player", f"{holder.owner}/", form.page_size, form.page_token
        )
        forms = [views.round_form(house.vault, game) for game in games]
        return pb.RoundForms(ok=True, game=GAME, rounds=forms, next_page_token=next_page_token)

    async def GetPaytable(self, form: pb.GetPaytableForm, call: Call) -> pb.PaytableForm:
        if form.HasField("mine_count"):
            _check_mine_count(form.mine_count)
        numerator, denominator = rules.RETURN_TO_PLAYER.as_integer_ratio()
        return pb.PaytableForm(
            ok=True,
            limits=self._house.policy.limits_form(),
            grid_size=rules.TILES,
            ladders=map(_ladder, [form.mine_count] if form.mine_count else rules.MINE_COUNTS),
            return_to_player=ReturnForm(numerator=numerator, denominator=denominator),
        )

    def _reference(self, round_id: str) -> str:
        if reference := self._house.vault.subject(views.ROUND_TOKEN, round_id.strip()):
            return reference
        raise round_not_found()
