"""The audit's machinery, and its checks of the wallets. Each game adds its own in `games/<game>/books.py`.

It holds one page of records at a time. It may read a store that is changing, so a check reads a record before
the records that it accounts for, and a record that differs is read again before anything is reported.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, field

import msgspec

from fairtable_server.core import fair
from fairtable_server.core.batches import batches
from fairtable_server.core.money import format_cents
from fairtable_server.core.time import DAY_MS, iso_day
from fairtable_server.core.vault import Vault
from fairtable_server.engine.seeds import Seed, seed_text
from fairtable_server.ports.store import R, Record, Store, scan_pages
from fairtable_server.wallet.accounts import Account
from fairtable_server.wallet.ledger import LedgerEntry, owner_key
from fairtable_server.wallet.stakes import Stake, Staked, credit_id, debit_id
from fairtable_server.wallet.totals import DayTotal, Tally

_CHECKS_AT_ONCE = 16
_MAX_READINGS = 5
_MAX_DIFFERENCES_PER_RECORD = 10
_TOTALS = ("rounds", "stake_cents", "payout_cents")


class Counted(msgspec.Struct, frozen=True, gc=False):
    """Play that the day totals must hold."""

    game: str
    tally: Tally


class Unsettled(msgspec.Struct, frozen=True, gc=False):
    """A wallet call that is still to be confirmed. Recovery sees to it, so it is no difference."""

    description: str


# Text is a difference. It must give away no seed and no outcome of play that is still open.
Findings = AsyncIterator[str | Counted | Unsettled]


@dataclass
class Summary:
    differences: int = 0
    unsettled: int = 0
    # By kind of record.
    checked: Counter[str] = field(default_factory=Counter)
    # By wallet and movement.
    moved_cents: Counter[tuple[str, str]] = field(default_factory=Counter)


def differs(what: str, stored_cents: int, source: str, expected_cents: int) -> str:
    return f"{what} is {format_cents(stored_cents)}, but {source} {format_cents(expected_cents)}"


class Audit:
    def __init__(self, store: Store, vault: Vault, report: Callable[[str], None]) -> None:
        self.store = store
        self.summary = Summary()
        self.vault = vault
        self._report = report
        self._staked_kinds: dict[str, type[Staked]] = {}
        self._counted: Counter[tuple[str, str, str]] = Counter()

    async def each(self, kind: type[R], check: Callable[["Audit", R], Findings], game: str = "") -> None:
        """Checks every record of a kind. With `game`, this is the kind that its ledger entries must point to."""
        if game and issubclass(kind, Staked):
            self._staked_kinds[game] = kind
        async for page in scan_pages(self.store, kind):
            self.summary.checked[kind.kind_name] += len(page)
            for batch in batches(page, _CHECKS_AT_ONCE):
                await asyncio.gather(*(self._check(record, check) for record in batch))

    def open_seed(self, seed: Seed) -> str:
        """Raises a ValueError, which counts as a difference, unless the seed is the one that was committed to."""
        text = seed_text(self.vault, seed)
        if fair.commitment(text) != seed.commitment:
            raise ValueError("its seed does not match its commitment")
        return text

    async def stake(self, record: Staked, owed_cents: int | None) -> Findings:
        """Checks a stake against the ledger, and against the payout that the game recomputed: None while in play."""
        if (stake := record.stake) is None:
            return
        ids = (debit_id(record.key), credit_id(record.key))
        for difference in _against_ledger(stake, *await self.store.get_many(LedgerEntry, ids)):
            yield difference
        if stake.state in ("crediting", "settled"):
            if owed_cents is None:
                yield "it was paid out while still in play"
            elif stake.credit_cents != owed_cents:
                yield differs("its payout", stake.credit_cents, "its play comes to", owed_cents)
        if stake.state in ("debiting", "rolling_back"):
            yield _unsettled(stake, "debit" if stake.state == "debiting" else "rollback", stake.debit_cents)
        elif stake.state != "settled" and owed_cents:
            yield _unsettled(stake, "credit", owed_cents)
        due_ms = record.review_ms if stake.state == "held" else stake.retry_ms
        if due_ms is None and stake.state not in ("settled", "void"):
            yield f"its stake is {stake.state} and stranded: no job will come back to it"

    async def wallets(self) -> None:
        """Run after the games, which say where their stakes are."""
        await self.each(Account, _check_account)
        await self.each(LedgerEntry, Audit._check_entry)

    async def day_totals(self) -> Counter[tuple[str, str, str]]:
        totals: Counter[tuple[str, str, str]] = Counter()
        async for page in scan_pages(self.store, DayTotal):
            for total in page:
                totals.update({(total.day, total.game, name): getattr(total, name) for name in _TOTALS})
        return totals

    async def compare_day_totals(self, before: Counter[tuple[str, str, str]]) -> None:
        """Totals only grow, so the play that was read must lie between the totals from before it and after it."""
        after = await self.day_totals()
        for key in sorted({*after, *self._counted}):
            if not before[key] <= self._counted[key] <= after[key]:
                day, game, name = key
                show = str if name == "rounds" else format_cents
                found = f"{show(after[key])}, but the play comes to {show(self._counted[key])}"
                self._difference(f"DayTotal {day}/{game}", f"its {name.removesuffix('_cents')} total is {found}")

    async def _check(self, record: R, check: Callable[["Audit", R], Findings]) -> None:
        for _ in range(_MAX_READINGS):
            differences, others = await self._findings(check(self, record))
            if not differences or (again := await self.store.get(type(record), record.key)) in (record, None):
                break
            record = again or record
        for difference in differences:
            self._difference(_name(record), difference)
        for finding in others:
            if isinstance(finding, Unsettled):
                self.summary.unsettled += 1
                self._report(f"UNSETTLED {_name(record)}: {finding.description}")
            else:
                day = iso_day(finding.tally.day * DAY_MS)
                for name in _TOTALS:
                    self._counted[day, finding.game, name] += getattr(finding.tally, name)

    async def _findings(self, findings: Findings) -> tuple[list[str], list[Counted | Unsettled]]:
        differences: list[str] = []
        others: list[Counted | Unsettled] = []
        try:
            async for finding in findings:
                if not isinstance(finding, str):
                    others.append(finding)
                elif len(differences) < _MAX_DIFFERENCES_PER_RECORD:
                    differences.append(finding)
        except (ValueError, LookupError, ArithmeticError) as error:
            differences.append(f"it cannot be recomputed: {error}")
        return differences, others

    async def _check_entry(self, entry: LedgerEntry) -> Findings:
        """An entry's amount is checked from its account and its stake. This finds one that has neither."""
        self.summary.moved_cents[entry.wallet, entry.movement] += abs(entry.amount_cents)
        if entry.wallet == "built-in":
            account = await self.store.get(Account, entry.player_id)
            if account is None or not 1 <= entry.number <= account.entry_count:
                yield "no account counts it"
        if entry.movement == "funding":
            return
        kind = self._staked_kinds.get(entry.game)
        record = await self.store.get(kind, entry.reference) if kind else None
        its_id = (debit_id if entry.movement == "debit" else credit_id)(entry.reference)
        if record is None or record.stake is None or entry.key != its_id:
            yield f"no round or session accounts for this {entry.movement} of {format_cents(abs(entry.amount_cents))}"

    def _difference(self, subject: str, difference: str) -> None:
        self.summary.differences += 1
        self._report(f"DIFFERENCE {subject}: {difference}")


def _name(record: Record) -> str:
    return f"{record.kind_name} {record.key}"


def _unsettled(stake: Stake, movement: str, cents: int) -> Unsettled:
    failures = f", after {stake.failed_attempts} tries ({stake.last_failure})" if stake.failed_attempts else ""
    return Unsettled(f"{movement} of {format_cents(cents)} for {stake.player_id!r}{failures}")


def _against_ledger(stake: Stake, debit: LedgerEntry | None, credit: LedgerEntry | None) -> Iterator[str]:
    debited_cents = stake.debit_cents if stake.state in ("held", "crediting", "settled") else 0
    credited_cents = stake.credit_cents if stake.state == "settled" else 0
    for movement, entry, cents, balance_cents in (
        ("debit", debit, -debited_cents, stake.balance_after_debit_cents),
        ("credit", credit, credited_cents, stake.balance_after_credit_cents or 0),
    ):
        booked_cents = entry.amount_cents if entry else 0
        if booked_cents != cents:
            yield differs(f"its confirmed {movement}", cents, "the ledger has", booked_cents)
        elif entry and (entry.wallet, entry.player_id, entry.movement) != (stake.wallet, stake.player_id, movement):
            yield f"its {movement} is booked to another player, or as something else"
        elif entry and entry.balance_cents != balance_cents:
            yield differs(f"the balance after its {movement}", balance_cents, "the ledger has", entry.balance_cents)


async def _check_account(audit: Audit, account: Account) -> Findings:
    balance_cents = count = drift_cents = 0
    prefix = f"{owner_key('built-in', account.key)}/"
    async for page in scan_pages(audit.store, LedgerEntry, "by_owner", prefix=prefix):
        # Later entries were booked after the account was read.
        for entry in (entry for entry in page if entry.number <= account.entry_count):
            count += 1
            balance_cents += entry.amount_cents
            if entry.balance_cents - balance_cents not in (0, drift_cents):
                drift_cents = entry.balance_cents - balance_cents
                yield differs(
                    f"the balance after {entry.key}", entry.balance_cents, "its entries come to", balance_cents
                )
            if balance_cents < 0:
                yield f"{entry.key} overdraws it"
    if count != account.entry_count:
        yield f"it counts {account.entry_count} ledger entries, but there are {count}"
    if account.balance_cents != balance_cents:
        yield differs("its balance", account.balance_cents, "the ledger comes to", balance_cents)
