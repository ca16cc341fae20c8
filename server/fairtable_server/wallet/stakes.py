"""The wallet's side of a round or session, saved as its recovery point.

    debiting ──> held ──> crediting ──> settled
        │          └───────────────────────^  (nothing to pay)
        ├──> rolling_back ──> void
        └──────────────────────^              (a definite no)

Each step is a compare-and-set in a transaction, so a live request and recovery cannot both win.
"""

from typing import ClassVar, Literal

import msgspec
from msgspec.structs import replace

from fairtable_server.core.time import sortable
from fairtable_server.ports.store import Record
from fairtable_server.wallet.ledger import WalletName

StakeState = Literal["debiting", "held", "crediting", "settled", "rolling_back", "void"]


class Stake(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    wallet: WalletName
    player_id: str
    game: str
    state: StakeState
    debit_cents: int
    # The platform wants the token back with the credit.
    sealed_token: bytes = b""
    balance_after_debit_cents: int = 0
    credit_cents: int = 0
    balance_after_credit_cents: int | None = None
    xp: int | None = None
    # While the wallet owes an answer: since when, and when recovery may next take over.
    unsettled_since_ms: int | None = None
    retry_ms: int | None = None
    failed_attempts: int = 0
    last_failure: str = ""
    # A digest of PLATFORM_ID: a payout goes to the platform that took the stake, or waits.
    platform_id: str = ""

    @property
    def failed(self) -> bool:
        """The debit did not go through, so there never was a round to play."""
        return self.state in ("rolling_back", "void")

    @property
    def debited(self) -> bool:
        """The wallet confirmed the debit, so play began."""
        return self.state != "debiting" and not self.failed

    def at_rest(self, state: StakeState) -> "Stake":
        token = self.sealed_token if state == "held" else b""
        return replace(self, state=state, sealed_token=token, unsettled_since_ms=None, retry_ms=None, failed_attempts=0)


def debit_id(reference: str) -> str:
    return f"{reference}-debit"


def credit_id(reference: str) -> str:
    return f"{reference}-credit"


class Staked(Record, frozen=True):
    """A record that may hold a wallet's money, and that the `settle` job looks after. Its key is its reference."""

    indexes: ClassVar[tuple[str, ...]] = ("by_due", "by_unsettled")
    timelines: ClassVar[tuple[str, ...]] = ("key", "by_due", "by_unsettled")

    stake: Stake | None
    # When the game next wants to look at it: to count it, or to see whether it has gone idle.
    review_ms: int | None

    @property
    def by_due(self) -> str | None:
        due_ms = (self.stake and self.stake.retry_ms) or self.review_ms
        return None if due_ms is None else f"{sortable(due_ms)}/{self.key}"

    @property
    def by_unsettled(self) -> str | None:
        """Debits, credits and rollbacks that the wallet has failed to confirm, oldest first."""
        stake = self.stake
        if stake is None or not stake.failed_attempts or stake.unsettled_since_ms is None:
            return None
        return f"{sortable(stake.unsettled_since_ms)}/{self.key}"
