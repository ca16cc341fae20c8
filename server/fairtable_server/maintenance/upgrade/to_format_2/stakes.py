"""Format 1 kept the players of all platforms together, and left a debit that was rolled back out of the ledger."""

import math
from dataclasses import dataclass

from msgspec.structs import replace

from fairtable_server.core.vault import Vault
from fairtable_server.maintenance.upgrade.to_format_2.old_records import MinesRound, RouletteSession
from fairtable_server.maintenance.upgrade.to_format_2.rewriting import get_if_sound
from fairtable_server.office.actions import OperatorAction
from fairtable_server.ports.store import Store, Transaction, scan_pages
from fairtable_server.runtime.damage import any_damaged
from fairtable_server.wallet.ledger import LedgerEntry, Movement
from fairtable_server.wallet.platforms import PLATFORMS_KEY, KnownPlatform, KnownPlatforms
from fairtable_server.wallet.stakes import Stake, credit_id, debit_id, rollback_id

_DECLINES = ("INVALID_TOKEN", "INSUFFICIENT_FUNDS", "ROLLED_BACK")


async def list_platforms(store: Store, _: Vault) -> None:
    """The platform of the newest stake gets the number 0, under which a player's keys are those of format 1."""
    if await store.get(KnownPlatforms, PLATFORMS_KEY):
        return
    newest_ms: dict[str, int] = {}
    for pages in (scan_pages(store, MinesRound), scan_pages(store, RouletteSession)):
        async for page in pages:
            for old in page:
                if (stake := old.stake) and stake.wallet == "platform":
                    newest_ms[stake.platform_id] = max(old.started_ms, newest_ms.get(stake.platform_id, 0))
    names = sorted(newest_ms, key=newest_ms.__getitem__, reverse=True)

    def save(tx: Transaction) -> None:
        if names and tx.get(KnownPlatforms, PLATFORMS_KEY) is None:
            tx.put(KnownPlatforms(platforms=tuple(KnownPlatform((name,)) for name in names)))

    await store.run(save)


@dataclass(frozen=True)
class Stakes:
    # The platforms' names, in the order of their numbers.
    platforms: list[str]
    last_restore_ms: float

    @classmethod
    async def of(cls, store: Store) -> "Stakes":
        known = await store.get(KnownPlatforms, PLATFORMS_KEY) or KnownPlatforms()
        restored_ms = 0
        async for page in scan_pages(store, OperatorAction):
            restored_ms = max([restored_ms, *(done.time_ms for done in page if done.action == "restore")])
        unknown = await any_damaged(store, OperatorAction)
        return cls([each.names[0] for each in known.platforms], math.inf if unknown else restored_ms)

    def numbered(self, stake: Stake) -> Stake:
        if stake.wallet != "platform":
            return stake
        return replace(stake, platform_number=self.platforms.index(stake.platform_id))

    def convert(self, tx: Transaction, old: MinesRound | RouletteSession, stake: Stake, game: str) -> Stake:
        """Also brings the stake's ledger entries up to date."""
        stake = self.numbered(stake)

        def enter(key: str, movement: Movement, cents: int) -> None:
            # Format 1 did not note when the rollback was confirmed.
            entry = LedgerEntry(key, "platform", stake.player_id, movement, cents, 0, old.started_ms, game, old.key)
            tx.put(replace(entry, platform_number=stake.platform_number, rolled_back=True))

        if self._was_rolled_back(stake, old.started_ms):
            enter(debit_id(old.key), "debit", -stake.debit_cents)
            enter(rollback_id(old.key), "rollback", stake.debit_cents)
        elif stake.platform_number:
            for key in (debit_id(old.key), credit_id(old.key)):
                if booked := get_if_sound(tx, LedgerEntry, key):
                    tx.put(replace(booked, platform_number=stake.platform_number))
        return stake

    def _was_rolled_back(self, stake: Stake, started_ms: int) -> bool:
        """A stake also became void when its debit was declined, or was in flight in a backup that was restored."""
        if stake.state != "void" or stake.last_failure in _DECLINES:
            return False
        # With no failure noted, the server died during the debit. Either recovery or a restore voided it.
        return bool(stake.last_failure) or started_ms > self.last_restore_ms
