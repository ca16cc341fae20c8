"""The audit of a whole store."""

from collections.abc import Callable

from fairtable_server.adapters.sqlite.inspection import faults_in_file
from fairtable_server.app.secrets import secret, with_secrets
from fairtable_server.app.settings import Settings
from fairtable_server.app.stores import open_store, store_file
from fairtable_server.core.errors import Refusal, SetupError
from fairtable_server.core.vault import Vault
from fairtable_server.engine.audit import Audit, Summary
from fairtable_server.games import GAMES, game_module
from fairtable_server.maintenance.offline import all_kinds
from fairtable_server.ports.store import RecordDamaged, Store
from fairtable_server.runtime.damage import find_damage
from fairtable_server.runtime.store_header import read_header


async def audit_store(store: Store, vault: Vault, report: Callable[[str], None]) -> Summary:
    """Reads and never writes. `report` gets a line for each difference and each unsettled transaction."""
    audit = Audit(store, vault, report)
    totals_before = await audit.day_totals()
    for game in GAMES:
        await game_module(game, "books").audit_books(audit)
    await audit.wallets()
    await audit.compare_day_totals(totals_before)
    return audit.summary


async def audit_configured_store(settings: Settings, report: Callable[[str], None]) -> Summary:
    store = open_store(settings, read_only=True)
    try:
        vault = Vault(secret(settings := with_secrets(settings), "SECRET_KEY"))
        header = await read_header(store)
        if header is None:
            raise SetupError("No server has used this store. Give the server's own settings.")
        header.check_state("backup", "moved")
        header.check_key(vault)
        summary = Summary()
        try:
            summary = await audit_store(store, vault, report)
        except RecordDamaged as refusal:
            report(f"The check of the books stopped at {refusal.kind_name} {refusal.key}.")
        unread = [kind for kind in all_kinds(settings, store) if kind.kind_name not in summary.checked]
        damage = [str(note) for note in await find_damage(store, unread)]
        for line in damage + ([] if settings.uses_datastore else faults_in_file(store_file(settings))):
            report(line)
            summary.differences += 1
        return summary
    except Refusal as refusal:
        raise SetupError(refusal.message.partition(" Try again")[0]) from None
    finally:
        await store.close()
