"""The contract of an InstantGame."""

from functools import partial

from fairtable_server.testing.api import Json
from fairtable_server.testing.contract.casino import BALANCE, Casino, pages
from fairtable_server.testing.contract.players import WalletPlayer
from fairtable_server.testing.contract.wallet_bets import WalletContract


class InstantPlayer(WalletPlayer):
    def finish(self, paid_in: Json) -> Json:
        return paid_in

    def history(self) -> list[Json]:
        return pages(partial(self.call, "ListBets", token=self.token))

    def reveal(self) -> None:
        self.change("RotateSeed", token=self.token)

    def next_draw(self) -> tuple[str, int]:
        reply = self.call("GetNextBet", token=self.token)
        return reply["serverSeedHash"], reply["nextNonce"]


class InstantContract(WalletContract):
    """A subclass gives `game` and `bet`."""

    def new_player(self, casino: Casino, balance: int = BALANCE) -> InstantPlayer:
        return InstantPlayer(casino, self.stake, balance, self.bet)

    def test_a_bet_is_answered_as_it_is_paid(self, built_in: Casino) -> None:
        player = self.new_player(built_in)
        for _ in range(5):
            player.play()
        player.play_until_paid()
        paid = [row["payout"] for row in sorted(player.rows(), key=lambda row: row["nonce"])]
        answered = [reply.get("payout") for reply in player.payments.values()]
        assert answered == paid, "a reply shows another payout than was paid"
