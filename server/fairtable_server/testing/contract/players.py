"""One player of the game under test. Each shape of game says how money goes in, and how play ends."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from fairtable.attempts import new_request_id
from fairtable_server.testing.api import Json, Refused, at_once
from fairtable_server.testing.contract.casino import BALANCE, Casino
from fairtable_server.testing.platform import player_of

# Bets are drawn from the server's own seeds. At one win in ten, this many all lose once in 10^13 runs.
MOST_PLAYS = 300


class Player(ABC):
    def __init__(self, casino: Casino, usual_stake: Decimal, balance: int = BALANCE) -> None:
        self.casino = casino
        self.usual_stake = usual_stake
        self.token = casino.open_wallet(balance)
        self.name = player_of(self.token)
        # Its successful payments in, by request id.
        self.payments: dict[str, Json] = {}
        # Every reply and error, with its RPC.
        self.seen: list[tuple[str, Json]] = []
        # More than one sends each change that often at once, over both faces, and then once more.
        self.copies = 1

    @abstractmethod
    def _pay_in(self, stake: Decimal, request_id: str) -> Json:
        """Makes the call that debits the wallet."""

    @abstractmethod
    def finish(self, paid_in: Json) -> Json:
        """Plays on until the wallet has been asked for any payout. Returns the last reply."""

    @abstractmethod
    def history(self) -> list[Json]:
        """Pages of it, with whatever seeds are revealed."""

    def reveal(self) -> None:
        """Makes the seeds of finished play show in the history."""
        return

    def open_play(self, moves: int = 0) -> Json:
        """Pays in, and stops with a seed still in use: if the game allows, after so many moves."""
        return self.pay_in()

    def look_around(self) -> list[tuple[str, Any]]:
        """What the player has been sent, with the history and all that the operator can look up, each by its source."""
        self.history()
        plays = self.plays()
        lookups = [self.casino.admin("LookUp", id=play["reference"]) for play in plays]
        rows = self.casino.listed("ExportRounds", "rounds", since=min(play["startTime"] for play in plays))
        own = [row for row in rows if row["player"] == self.name]
        return [*self.seen, ("GetPlayer", plays), ("LookUp", lookups), ("ExportRounds", own)]

    def pay_in(self, stake: Decimal | None = None, request_id: str = "") -> Json:
        request_id = request_id or new_request_id()
        reply = self.payments[request_id] = self._pay_in(stake or self.usual_stake, request_id)
        return reply

    def play(self, stake: Decimal | None = None) -> Json:
        return self.finish(self.pay_in(stake))

    def play_until_paid(self, stake: Decimal | None = None) -> Json:
        """The last reply of the first play that the wallet owes anything for."""
        for _ in range(MOST_PLAYS):
            reply = self.play(stake)
            if self.casino.admin("GetPlayer", player=self.name, pageSize=1)["plays"][0].get("paidOut"):
                return reply
        raise AssertionError(f"{MOST_PLAYS} plays paid nothing: choose a bet that wins at least one time in ten")

    def call(self, rpc: str, /, bearer: str | None = None, **fields: Any) -> Json:
        try:
            reply: Json = self.casino.http.call(rpc, bearer, **fields)
        except Refused as refused:
            self.seen.append((refused.reason, {"message": refused.message, **refused.metadata}))
            raise
        self.seen.append((rpc, reply))
        return reply

    def change(self, rpc: str, /, bearer: str | None = None, **fields: Any) -> Json:
        """A call with a request id."""
        fields.setdefault("requestId", new_request_id())
        if self.copies == 1:
            return self.call(rpc, bearer, **fields)
        faces = (self.casino.http, self.casino.grpc)
        racing = at_once([partial(faces[copy % 2].call, rpc, bearer, **fields) for copy in range(self.copies)])
        reply = self.call(rpc, bearer, **fields)
        assert racing == [reply] * self.copies, f"a repeat of {rpc} got another answer"
        return reply

    def records(self) -> list[Json]:
        """The history's, newest first."""
        lists = (value for page in self.history() for value in page.values() if isinstance(value, list))
        return [record for items in lists for record in items if isinstance(record, dict) and "proof" in record]

    def plays(self) -> list[Json]:
        """As the operator's lookup lists them."""
        plays = self.casino.listed("GetPlayer", "plays", player=self.name)
        return [play for play in plays if play["state"] != "not-started"]

    def rows(self) -> list[Json]:
        return [row for play in self.plays() for row in self.casino.listed("LookUp", "rounds", id=play["reference"])]

    def movements(self) -> list[tuple[str, Decimal]]:
        return self.casino.movements(self.token, self.name)


class WalletPlayer(Player):
    """For a game whose bets are on the wallet itself. `bet` gives the RPC and the fields of a stake."""

    def __init__(
        self, casino: Casino, usual_stake: Decimal, balance: int, bet: Callable[[Decimal], tuple[str, Json]]
    ) -> None:
        super().__init__(casino, usual_stake, balance)
        self._bet = bet

    @abstractmethod
    def next_draw(self) -> tuple[str, int]:
        """The commitment and the nonce of the next bet."""

    def _pay_in(self, stake: Decimal, request_id: str) -> Json:
        rpc, fields = self._bet(stake)
        return self.change(rpc, token=self.token, requestId=request_id, **fields)
