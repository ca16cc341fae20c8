"""The operator's pause switches. They are cached, so that no bet's transaction reads them."""

import time

from fairtable_server.core.errors import Code, Refusal
from fairtable_server.core.players import fold_name
from fairtable_server.ports.store import Record, Store

CACHE_SECONDS = 2
SWITCHES_KEY = "pauses"


class PauseSwitches(Record, frozen=True):
    kind_name = "PauseSwitches"

    key: str = SWITCHES_KEY
    everything: bool = False
    games: tuple[str, ...] = ()
    # Wallet player ids, JWT subjects and poker names, as `fold_name` gives them.
    players: tuple[str, ...] = ()


class Pauses:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._switches = PauseSwitches()
        self._players: frozenset[str] = frozenset()
        self._stale_at = 0.0

    def remember(self, switches: PauseSwitches) -> None:
        self._switches = switches
        self._players = frozenset(switches.players)
        self._stale_at = time.monotonic() + CACHE_SECONDS

    async def refresh(self) -> None:
        """Awaited before a transaction that calls `check`. App Engine gives no CPU for a timer to do it."""
        stale_at = self._stale_at
        if time.monotonic() >= stale_at:
            switches = await self._store.get(PauseSwitches, SWITCHES_KEY)
            if self._stale_at == stale_at:
                self.remember(switches or PauseSwitches())

    def check(self, game: str, player: str) -> None:
        """Refuses new play. Called after the replay lookup, so that a retry still gets its first answer."""
        switches = self._switches
        if switches.everything or game in switches.games:
            raise Refusal(Code.FAILED_PRECONDITION, "PLAY_PAUSED", f"The operator has paused {game}.")
        if self._players and fold_name(player) in self._players:
            raise Refusal(Code.FAILED_PRECONDITION, "PLAYER_PAUSED", "The operator has paused this player.")
