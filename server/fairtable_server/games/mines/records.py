"""What Mines stores. The board is never stored: it follows from the sealed seed."""

from typing import Literal

from fairtable_server.engine.seeds import Seed
from fairtable_server.games.mines import rules
from fairtable_server.ports.store import Record
from fairtable_server.wallet.ledger import owner_key
from fairtable_server.wallet.stakes import Stake, Staked

GAME = "mines"

# Of one length, so that the size of a write does not depend on what a tile hid.
RoundState = Literal["open", "lost", "paid", "back"]


class MinesRound(Staked, frozen=True):
    """Its state is open, lost, paid (cashed out) or back (refunded). If its stake failed, it never began.

    A reveal changes this record alone, by the same number of bytes and in none of its index values, whatever
    the tile hid. So neither contention nor a full disk can fail one outcome and let the other through.
    That is why the stake of a round that a reveal ends stays held until a later transaction.
    """

    kind_name = "MinesRound"
    indexes = (*Staked.indexes, "by_player")
    secret_until_durable = True

    stake: Stake
    # Counts the player's starts from 1.
    number: int
    started_ms: int
    active_ms: int
    mine_count: int
    max_payout_cents: int
    seed: Seed
    client_seed: str
    state: RoundState = "open"
    revealed: tuple[int, ...] = ()
    # The request id's digest for each revealed tile, and for the cash-out. Empty where none was given.
    reveal_requests: tuple[str, ...] = ()
    cash_out_request: str = ""

    @property
    def playable(self) -> bool:
        return self.state == "open" and self.stake.state == "held"

    @property
    def safe_count(self) -> int:
        return len(self.revealed) - (self.state == "lost")

    def worth_cents(self, safe_count: int) -> int:
        return rules.payout_cents(self.stake.debit_cents, self.mine_count, safe_count, self.max_payout_cents)

    @property
    def payout_cents(self) -> int:
        if self.state == "back":
            return self.stake.debit_cents
        return self.worth_cents(self.safe_count) if self.state == "paid" else 0

    @property
    def pending(self) -> bool:
        """It has a payout that the wallet has not accepted yet."""
        return self.state in ("paid", "back") and self.stake.state != "settled"

    def must_cash_out(self, safe_count: int) -> bool:
        return rules.must_cash_out(self.stake.debit_cents, self.mine_count, safe_count, self.max_payout_cents)

    @property
    def by_player(self) -> str | None:
        stake = self.stake
        return f"{owner_key(stake.wallet, stake.player_id)}/{self.number:09d}" if stake.debited else None


class MinesPlayer(Record, frozen=True):
    """Keyed by owner. Only a start writes it, so `last_round` may be long over."""

    kind_name = "MinesPlayer"

    next_seed: Seed
    client_seed: str
    last_round: str = ""
    start_count: int = 0


KINDS = (MinesRound, MinesPlayer)
