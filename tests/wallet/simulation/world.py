"""Two replicas, a store, a wallet and a crowd. When the crowd has gone and the faults have stopped, the books."""

import asyncio
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import structlog
from fairtable_server.games.mines.records import MinesRound
from fairtable_server.games.roulette.records import RouletteSession

from fairtable_server.app.settings import Settings
from fairtable_server.core.vault import Vault
from fairtable_server.maintenance.audit import audit_store
from fairtable_server.tools.reference_platform.wallet import open_session
from fairtable_server.wallet.accounts import Account
from fairtable_server.wallet.ledger import LedgerEntry
from fairtable_server.wallet.stakes import credit_id, debit_id
from tests.support.server import SECRET_KEY, SECRETS
from tests.wallet.simulation.chance import Dice, now_ms, run_seeded
from tests.wallet.simulation.platform import TIMEOUT_SECONDS, FlakyPlatform
from tests.wallet.simulation.players import Gone, Visit
from tests.wallet.simulation.replica import Replica
from tests.wallet.simulation.store import MemoryStore

PLAYERS = 40
REPLICAS = 2
# Tokens expire before idle play is settled, so those credits come with a dead token.
TOKEN_SECONDS = 120
IDLE_SECONDS = 180
# Long enough for idle play to end, and for the slowest retry.
QUIET_SECONDS = IDLE_SECONDS + 180


@dataclass
class Result:
    # Empty if all is well.
    problems: list[str]
    played: Counter
    faults: Counter
    # What the wallet's own books say.
    debited_cents: int
    credited_cents: int
    rollbacks: int


def simulate(seed, rounds, *, on_platform=True):
    """A round is a Mines round, a whole roulette session or a poker game, whose start the player saw confirmed."""
    world = World(seed, rounds, on_platform)
    logging = structlog.get_config()
    structlog.configure([world.note_errors], cache_logger_on_first_use=False)
    try:
        return run_seeded(seed, world.run())
    finally:
        structlog.configure(**logging)


class World:
    def __init__(self, seed, rounds, on_platform):
        self.dice = Dice(seed)
        self.vault = Vault(SECRET_KEY)
        self.played = Counter()
        self.told_payouts = {}
        self._told_stakes = {}
        self._rounds_left = rounds
        self._problems = []
        self._store = MemoryStore()
        self._platform = FlakyPlatform(self.dice) if on_platform else None
        self._wallet_store = self._platform.store if self._platform else self._store
        self._replicas = {}
        self._settings = Settings(
            _env_file=None,
            **{name.lower(): secret for name, secret in SECRETS.items()},
            idle_hours=IDLE_SECONDS / 3600,
            platform_timeout_seconds=TIMEOUT_SECONDS,
            rate_limit_per_hour=10**9,
        )

    def new_wallet(self, cents):
        return self._wallet_store.apply(lambda tx: open_session(tx, cents, now_ms(), TOKEN_SECONDS * 1000))[1]

    def wants_more(self):
        return self._rounds_left > 0

    def began(self, what, reference=None, stake_cents=None):
        self._rounds_left -= 1
        self.played[what] += 1
        if reference:
            self._told_stakes[reference] = stake_cents

    def call(self, rpc, form, bearer):
        return self._replicas[self.dice.randrange(REPLICAS)].call(rpc, form, bearer)

    def note_errors(self, _, level, entry):
        if level not in ("debug", "info", "warning"):
            self._problems.append(f"the server logged an error: {entry} {sys.exception()!r}")
        raise structlog.DropEvent

    async def run(self):
        supervisors = [asyncio.create_task(self._keep_running(number)) for number in range(REPLICAS)]
        await asyncio.gather(*(self._keep_visiting() for _ in range(PLAYERS)))
        self.dice.faulty = False
        await asyncio.sleep(QUIET_SECONDS)
        for supervisor, replica in zip(supervisors, self._replicas.values(), strict=True):
            supervisor.cancel()
            await replica.stop()
        await audit_store(self._store, self.vault, lambda line: self._problems.append(f"audit: {line}"))
        return self._compare_books()

    async def _keep_running(self, number):
        while True:
            replica = self._replicas[number] = Replica(self._settings, self.dice, self._store, self._platform)
            await replica.died.wait()
            await replica.stop()
            await asyncio.sleep(self.dice.uniform(0.1, 2))

    async def _keep_visiting(self):
        while self.wants_more():
            with suppress(Gone):
                await Visit(self).play()

    def _compare_books(self):
        problems = self._problems
        ours = _movements(self._store)
        theirs, rollbacks = _standing(_movements(self._wallet_store)) if self._platform else (ours, 0)
        for name in sorted(ours.keys() | theirs.keys()):
            if ours.get(name) != theirs.get(name):
                problems.append(f"books differ: {name} is {ours.get(name)} here and {theirs.get(name)} on the platform")

        for told, name_of, sign in ((self._told_stakes, debit_id, -1), (self.told_payouts, credit_id, 1)):
            for reference, cents in told.items():
                if theirs.get(name_of(reference), ("", 0))[1] != sign * cents:
                    problems.append(f"player misled: {name_of(reference)} was not booked as {cents} cents")
        debits = Counter(movement for movement in theirs.values() if movement[1] < 0)
        problems += [f"debited twice: {movement}" for movement, count in debits.items() if count > 1]

        entries = self._wallet_store.records[LedgerEntry].values()
        expected = Counter({entry.player_id: entry.amount_cents for entry in entries if entry.movement == "funding"})
        for record in (*self._store.records[MinesRound].values(), *self._store.records[RouletteSession].values()):
            if (stake := record.stake) and stake.state == "settled":
                expected[stake.player_id] += stake.credit_cents - stake.debit_cents
            elif stake and stake.state != "void":
                problems.append(f"stranded: {record.key} is {stake.state}")
        for player_id, account in self._wallet_store.records[Account].items():
            if account.balance_cents != expected[player_id]:
                problems.append(f"wrong balance: {player_id} has {account.balance_cents}, not {expected[player_id]}")

        amounts = [cents for _, cents in theirs.values()]
        debited, credited = -sum(min(0, cents) for cents in amounts), sum(max(0, cents) for cents in amounts)
        return Result(problems, self.played, self.dice.faults, debited, credited, rollbacks)


def _movements(store):
    entries = store.records[LedgerEntry].values()
    return {entry.key: (entry.player_id, entry.amount_cents) for entry in entries if entry.movement != "funding"}


def _standing(movements):
    """The platform's movements by transaction id, less the debits that it rolled back, and how many those were."""
    net = {}
    for key, (player_id, cents) in movements.items():
        name = key.partition(":")[2]
        net[name] = (player_id, net.get(name, ("", 0))[1] + cents)
    standing = {name: movement for name, movement in net.items() if movement[1]}
    return standing, len(net) - len(standing)
