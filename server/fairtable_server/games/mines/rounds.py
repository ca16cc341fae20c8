"""A round's life, as transaction functions. Those that move money also say whether this call was first."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from fairtable_server.core.errors import Code, Refusal
from fairtable_server.core.ids import new_reference
from fairtable_server.core.time import DAY_MS
from fairtable_server.engine.house import House
from fairtable_server.engine.seeds import DEFAULT_CLIENT_SEED, new_seed, seed_text
from fairtable_server.engine.settlement import REVIEW_DELAY_MS
from fairtable_server.games.mines import rules, views
from fairtable_server.games.mines.records import GAME, MinesPlayer, MinesRound
from fairtable_server.ports.store import Transaction, require
from fairtable_server.runtime.request_ids import Request, request_id_reused
from fairtable_server.wallet.cashier import Holder
from fairtable_server.wallet.totals import Tally


class Order(msgspec.Struct, frozen=True, gc=False):
    """A request for a round."""

    holder: Holder
    request: Request
    stake_cents: int
    mine_count: int
    client_seed: str
    expected_commitment: str


def round_not_found() -> Refusal:
    return Refusal(Code.NOT_FOUND, "ROUND_NOT_FOUND", "names no round", field="round_id")


def begun(game: MinesRound | None) -> MinesRound:
    if game is None or not game.stake.debited:
        raise round_not_found()
    return game


def _round_over(game: MinesRound) -> Refusal:
    how = {"lost": "it hit a mine", "paid": "it was cashed out", "back": "it was left idle and refunded"}
    return Refusal(Code.FAILED_PRECONDITION, "ROUND_OVER", f"This round is over: {how[game.state]}.")


class Rounds:
    def __init__(self, house: House) -> None:
        self._house = house

    def seat(self, owner: str, tx: Transaction) -> MinesPlayer:
        """Saves a new player at once, so that the commitment they are shown is the one that is used."""
        if player := tx.get(MinesPlayer, owner):
            return player
        player = MinesPlayer(owner, new_seed(self._house.vault), DEFAULT_CLIENT_SEED)
        tx.put(player)
        return player

    def start(self, order: Order, tx: Transaction) -> tuple[MinesRound, bool]:
        house, holder = self._house, order.holder
        now_ms = house.clock()
        reference = new_reference(now_ms)
        tx.prefetch(
            (MinesPlayer, holder.owner),
            order.request.address,
            *house.cashier.reads_to_open(holder, reference),
        )

        def started_by(answer: bytes) -> MinesRound:
            return require(tx.get(MinesRound, answer.decode()))

        if answer := order.request.recall(tx, lambda answer: not started_by(answer).stake.failed):
            return started_by(answer), False
        house.policy.check_stake(order.stake_cents, "bet_amount_cents")
        player = self.seat(holder.owner, tx)
        if player.last_round:
            self._refuse_if_open(require(tx.get(MinesRound, player.last_round)))
        house.pauses.check(GAME, holder.player_id)
        if order.expected_commitment not in ("", player.next_seed.commitment):
            message = "is not the commitment for the next round. Fetch the current round to see it."
            raise Refusal(Code.FAILED_PRECONDITION, "SEED_CHANGED", message, field="server_seed_hash")

        game = MinesRound(
            key=reference,
            stake=house.cashier.open(tx, holder, GAME, reference, order.stake_cents, now_ms),
            review_ms=now_ms + min(REVIEW_DELAY_MS, house.policy.idle_ms),
            number=player.start_count + 1,
            started_ms=now_ms,
            active_ms=now_ms,
            mine_count=order.mine_count,
            max_payout_cents=house.policy.max_payout_cents,
            seed=player.next_seed,
            client_seed=order.client_seed or player.client_seed,
        )
        tx.put(game)
        tx.put(MinesPlayer(player.key, new_seed(house.vault), game.client_seed, reference, game.number))
        order.request.keep(tx, reference.encode())
        return game, True

    def _refuse_if_open(self, last: MinesRound) -> None:
        if last.playable:
            round_id = views.round_id(self._house.vault, last)
            message = f"This player already has an open round: {round_id}"
            raise Refusal(Code.ALREADY_EXISTS, "ROUND_ALREADY_OPEN", message, round_id=round_id)
        if last.stake.state == "debiting":
            message = "Another round of this player is just starting. Try again in a few seconds."
            raise Refusal(Code.ABORTED, "ROUND_STARTING", message)

    def reveal(self, reference: str, tile: int, request: str, tx: Transaction) -> MinesRound:
        game = begun(tx.get(MinesRound, reference))
        if request and (
            request == game.cash_out_request
            or (request in game.reveal_requests and game.revealed[game.reveal_requests.index(request)] != tile)
        ):
            raise request_id_reused()
        if tile in game.revealed:
            return game
        if game.state != "open":
            raise _round_over(game)

        now_ms = self._house.clock()
        mines = rules.draw_mines(seed_text(self._house.vault, game.seed), game.client_seed, game.mine_count)
        revealed = (*game.revealed, tile)
        game = replace(game, revealed=revealed, reveal_requests=(*game.reveal_requests, request), active_ms=now_ms)
        if tile in mines:
            game = replace(game, state="lost")
        elif game.must_cash_out(len(revealed)):
            game = replace(game, state="paid")
        tx.put(game)
        return game

    def cash_out(self, reference: str, request: str, tx: Transaction) -> tuple[MinesRound, bool]:
        game = begun(tx.get(MinesRound, reference))
        if request and request in game.reveal_requests:
            raise request_id_reused()
        if game.state == "paid":
            return self.pay(reference, tx)
        if game.state != "open":
            raise _round_over(game)
        if not game.revealed:
            raise Refusal(Code.FAILED_PRECONDITION, "NOTHING_REVEALED", "Reveal a tile before cashing out.")
        tx.put(replace(game, state="paid", cash_out_request=request, active_ms=self._house.clock()))
        return self.pay(reference, tx)

    def pay(self, reference: str, tx: Transaction) -> tuple[MinesRound, bool]:
        """Hands a cashed-out round's payout to the cashier, unless that has been done."""
        game = require(tx.get(MinesRound, reference))
        if game.stake.state != "held":
            return game, False
        stake = self._house.cashier.close(tx, game.stake, reference, game.payout_cents, self._house.clock())
        game = replace(game, stake=stake)
        tx.put(game)
        return game, True

    def review(self, game: MinesRound, now_ms: int) -> tuple[MinesRound, Sequence[Tally]]:
        """Settles and counts a finished round, ends an idle one, and puts off one that is being played."""
        if game.stake.failed:
            return replace(game, review_ms=None), ()
        if game.state == "open":
            idle_at_ms = game.active_ms + self._house.policy.idle_ms
            if now_ms < idle_at_ms:
                # The wait doubles, so a round that is left for a day costs a dozen writes.
                wait_ms = max(REVIEW_DELAY_MS, now_ms - game.started_ms)
                return replace(game, review_ms=min(idle_at_ms, now_ms + wait_ms)), ()
            game = abandon(game)
        stake = game.stake
        if stake.state == "held":
            stake = self._house.cashier.owe(stake, game.payout_cents, now_ms)
        tally = Tally(game.started_ms // DAY_MS, 1, stake.debit_cents, game.payout_cents)
        return replace(game, stake=stake, review_ms=None), () if game.state == "back" else (tally,)


def abandon(game: MinesRound) -> MinesRound:
    """Ends an open round without its player: cashed out as it stands, or refunded if nothing was revealed."""
    return replace(game, state="paid" if game.revealed else "back")
