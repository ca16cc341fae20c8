"""`fairtable audit`."""

from pathlib import Path

import click

from fairtable_server.cli.options import data_dir_option
from fairtable_server.core.money import format_cents


@click.command()
@data_dir_option
def audit(data_dir: Path | None) -> None:
    """Recompute the books, and exit with 1 on any difference.

    Balances are recomputed from the ledger, and payouts from the rounds and their seeds. It changes nothing, and
    a server may be running.
    """
    import uvloop

    from fairtable_server.app.settings import load_settings
    from fairtable_server.maintenance.audit import audit_configured_store

    summary = uvloop.run(audit_configured_store(load_settings(data_dir=data_dir), click.echo))
    checked = ", ".join(f"{count:,} {kind}" for kind, count in summary.checked.items())
    click.echo(f"Records checked: {checked or 'none'}.")
    for (wallet, movement), cents in sorted(summary.moved_cents.items()):
        click.echo(f"Total {movement} on the {wallet} wallet: {format_cents(cents)}")
    click.echo(f"Unsettled transactions: {summary.unsettled:,}.")
    if summary.differences:
        raise SystemExit(f"The books do not add up. Differences: {summary.differences:,}.")
    click.echo("The books add up.")


COMMANDS = [audit]
