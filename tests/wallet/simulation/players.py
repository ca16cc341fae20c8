"""Players who repeat themselves, retry, walk away, and remember what they were told."""

import asyncio

from fairtable_server.games.mines.views import ROUND_TOKEN
from fairtable_server.games.roulette.tokens import issue_token

from fairtable.mines.v1 import mines_pb2 as mines
from fairtable.poker.v1 import poker_pb2 as poker
from fairtable.roulette.v1 import roulette_pb2 as roulette
from fairtable_server.core.errors import Code, Refusal
from tests.support.server import JWT_SECRET
from tests.wallet.simulation.chance import START_SECONDS

CENTURY_SECONDS = 100 * 365 * 86400
# The refusals that a player who plays by the rules can meet, beside those that say to try again.
FINAL_REFUSALS = {"INVALID_TOKEN", "INSUFFICIENT_FUNDS", "ROUND_ALREADY_OPEN", "ROUND_OVER", "SESSION_ENDED"}


class Gone(Exception):
    """The player has left, and what they had open is for the house to settle."""


class Visit:
    def __init__(self, world):
        self._world, self._dice = world, world.dice
        self._token = world.new_wallet(self._dice.randrange(20_00, 200_00))
        # No two of a player's requests stake the same amount, so a request that was applied twice shows.
        self._stakes = self._dice.sample(range(10, 20_00), 12)
        self._poker_seats = []

    async def play(self):
        games = (self._mines, self._buy_in, self._jwt_session, self._poker)
        while self._stakes and self._world.wants_more():
            await self._dice.choices(games, (60, 25, 5, 10))[0](self._stakes.pop())

    async def _ask(self, rpc, form, bearer=""):
        dice = self._dice
        if "request_id" in form.DESCRIPTOR.fields_by_name:
            form.request_id = dice.randbytes(16).hex()
        replies = []
        while not replies or dice.fault("players: requests repeated after their answer", 0.03):
            await asyncio.sleep(dice.uniform(0, 1))
            if not replies and dice.fault("players: walk-aways", 0.01):
                raise Gone
            if dice.fault("players: requests sent twice at once", 0.05):
                answers = await asyncio.gather(*(self._world.call(rpc, form, bearer) for _ in range(2)))
            else:
                answers = [await self._world.call(rpc, form, bearer)]
            refusals = [answer for answer in answers if isinstance(answer, Refusal)]
            replies += [answer for answer in answers if answer is not None and answer not in refusals]
            final = {refusal.reason for refusal in refusals if refusal.code not in (Code.UNAVAILABLE, Code.ABORTED)}
            assert final <= FINAL_REFUSALS, (rpc, refusals)
            if final and not replies:
                raise Gone
        settled = [reply for reply in replies if not getattr(reply, "pending", False)]
        if "request_id" in form.DESCRIPTOR.fields_by_name:
            assert all(reply == settled[0] for reply in settled), f"{rpc} gave a repeat another answer: {settled}"
        if len(settled) < len(replies):
            self._world.played["payouts answered as pending"] += 1
        return replies[-1]

    async def _mines(self, cents):
        world, dice = self._world, self._dice
        mine_count = dice.choice((1, 3, 5, 12, 24))
        start = mines.StartRoundForm(token=self._token, bet_amount_cents=cents, mine_count=mine_count)
        round_id = (await self._ask("MinesService.StartRound", start)).round_id
        reference = world.vault.subject(ROUND_TOKEN, round_id)
        world.began("Mines rounds", reference, cents)
        for tile in dice.sample(range(25), dice.randint(1, 3)):
            reply = await self._ask("MinesService.RevealTile", mines.RevealTileForm(round_id=round_id, tile_index=tile))
            if reply.mine_positions:
                break
        else:
            reply = await self._ask("MinesService.CashOut", mines.CashOutForm(round_id=round_id))
        world.told_payouts[reference] = reply.payout_cents

    async def _buy_in(self, cents):
        form = roulette.CreateSessionForm(game_mode="GAME_MODE_NORMAL", wallet_token=self._token, buy_in_cents=cents)
        session = await self._ask("RouletteService.CreateSession", form)
        self._world.began("roulette buy-ins", session.reference, cents)
        self._world.told_payouts[session.reference] = await self._spin_and_end(session)

    async def _jwt_session(self, cents):
        token = issue_token(JWT_SECRET, cents, START_SECONDS, CENTURY_SECONDS)
        form = roulette.CreateSessionForm(game_mode="GAME_MODE_NORMAL", token=token)
        session = await self._ask("RouletteService.CreateSession", form)
        self._world.began("roulette JWT sessions")
        await self._spin_and_end(session)

    async def _spin_and_end(self, session):
        dice, balance_cents = self._dice, session.balance_cents
        for _ in range(dice.randint(0, 3)):
            if balance_cents < 10:
                break
            on = dice.choice(({"number": dice.randrange(37)}, {"parity": "PARITY_ODD"}, {"parity": "PARITY_EVEN"}))
            bet = roulette.BetForm(bet_amount_cents=dice.randint(10, min(balance_cents, 20_00)), **on)
            spin = await self._ask("RouletteService.Spin", roulette.SpinForm(bets=[bet]), session.session_id)
            balance_cents += spin.win_sum_cents - bet.bet_amount_cents
            assert spin.balance_cents == balance_cents, "a spin was applied twice, or not at all"
        ended = await self._ask("RouletteService.EndSession", roulette.SessionActionForm(), session.session_id)
        assert ended.end_balance_cents == balance_cents
        return balance_cents

    async def _poker(self, _):
        while len(self._poker_seats) < 2:
            name = f"player-{self._dice.randbytes(8).hex()}"
            form = poker.UserForm(name=name, email=f"{name}@example.com")
            self._poker_seats.append(await self._ask("PokerService.CreateUser", form))
        one, two = self._poker_seats
        game = await self._ask(
            "PokerService.NewGame", poker.NewGameForm(player_one=one.name, player_two=two.name), one.token
        )
        self._world.began("poker games")
        for player in (one, two):
            seat = {"player": player.name, "game_urlsafe_key": game.game_urlsafe_key}
            if self._dice.random() < 0.1:
                await self._ask("PokerService.CancelGame", poker.CancelGameForm(**seat), player.token)
                return
            hand = await self._ask("PokerService.GetUserHand", poker.PlayerGameForm(**seat), player.token)
            cards = [card.card_id for card in hand.cards[: self._dice.randint(0, 5)]]
            await self._ask(
                "PokerService.MakeMove", poker.PlayerMoveForm(card_ids_to_exchange=cards, **seat), player.token
            )
