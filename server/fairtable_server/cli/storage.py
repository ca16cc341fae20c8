"""`fairtable backup`, `restore` and `migrate`, which work on the data folder itself."""

from collections.abc import Coroutine
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import click

from fairtable_server.cli.options import data_dir_option
from fairtable_server.core.errors import Refusal, SetupError
from fairtable_server.core.money import format_cents

T = TypeVar("T")


def _run(work: Coroutine[Any, Any, T]) -> T:
    import asyncio

    from fairtable_server.app.logs import configure_logs

    configure_logs("error")
    try:
        return asyncio.run(work)
    except Refusal as refusal:
        raise SetupError(f"{refusal.message.partition(' Try again')[0]} It is safe to run this again.") from None
    except OSError as error:
        raise SetupError(f"{error}. It is safe to run this again.") from None


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@data_dir_option
def backup(file: Path, data_dir: Path | None) -> None:
    """Copy the embedded store to FILE, while the server runs."""
    from fairtable_server.app.settings import load_settings
    from fairtable_server.maintenance.backup import back_up

    _run(back_up(load_settings(data_dir=data_dir), file))
    click.echo(f"Wrote {file}. It holds no secrets and cannot be restored without SECRET_KEY: keep that separately.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Set aside the store that is in the data folder.")
@data_dir_option
def restore(file: Path, replace: bool, data_dir: Path | None) -> None:
    """Put the backup FILE in place, with its open play ended and JWT_SECRET retired."""
    from fairtable_server.app.settings import load_settings
    from fairtable_server.maintenance import restore as restoring

    settings = load_settings(data_dir=data_dir)
    done = _run(restoring.restore(settings, file, replace_store=replace))
    taken = done.backed_up_ms and f" as of {datetime.fromtimestamp(done.backed_up_ms // 1000, UTC):%Y-%m-%dT%H:%M:%SZ}"
    click.echo(f"Restored {settings.data_dir}{taken or ''}. Open sessions, rounds and games ended: {done.ended_count}.")
    if done.old_store:
        click.echo(f"The store that was there is kept in {done.old_store}.")
    successor = "The server keeps a new one in secrets.json" if done.jwt_secret_is_generated else "Set a new one"
    click.echo(f"JWT_SECRET is retired. {successor}; whoever issues tokens needs it too.")
    if carried := ", ".join(f"{what}: {count}" for what, count in sorted(done.carried.counts.items()) if count):
        click.echo(f"Carried over from after the backup: {carried}.")
    for unread in done.carried.unread:
        kept = unread.parent if unread.exists() and unread.parent != settings.data_dir else done.old_store
        click.echo(f"The store in {kept} is damaged or has another SECRET_KEY, and was not read in full.")
    for name in done.carried.still_to_erase:
        click.echo(f"WARNING: {name} was erased after the backup, and a damaged record kept that from being repeated.")
    if not done.replaced_store_was_read:
        click.echo(
            "WARNING: what was revoked after the backup cannot be known. Wallet and poker tokens that were replaced "
            "since then may work again, and pauses, erasures and unsubscribes may be undone. Repeat them."
        )
    click.echo("Repeat the fundings that came after the backup.")
    if done.forfeited:
        click.echo("These rounds won nothing as they stood, and their players could not finish. Return each stake:")
    for play in done.forfeited:
        loss = f"on the {play.wallet.name} wallet forfeited {format_cents(play.paid_in_cents)}"
        click.echo(f"  {play.game} {play.reference}: {play.players[0]} {loss}")
    if done.to_reconcile:
        click.echo("Reconcile these with the platform or the token's issuer, who may have seen a later outcome:")
    for play in done.to_reconcile:
        if play.token_id:
            note = f"jti {play.token_id} ended at {format_cents(play.paid_out_cents)}, with no receipt"
        elif play.wallet.withheld:
            movement = "credit" if play.wallet.state == "crediting" else "rollback"
            note = f"its {movement} of {format_cents(play.wallet.amount_cents)} is withheld"
        else:
            note = "ended with nothing to pay"
        click.echo(f"  {play.game} {play.reference}: {note}")
    if any(play.wallet.withheld for play in done.to_reconcile):
        click.echo("Nothing withheld is sent until you run `fairtable release` or `fairtable settle-by-hand` for it.")


@click.command()
@data_dir_option
def migrate(data_dir: Path | None) -> None:
    """Move the embedded store to the Datastore that the settings name, and seal it here."""
    from fairtable_server.app.settings import load_settings
    from fairtable_server.maintenance import migration

    settings = load_settings(data_dir=data_dir)
    _run(migration.migrate(settings, lambda kind, count: click.echo(f"{count:>10} {kind}")))
    click.echo(f"Datastore holds the store, and {settings.data_dir} is sealed.")
    click.echo("Serve it under the same SECRET_KEY and JWT_SECRET, which Datastore does not keep.")


COMMANDS = [backup, restore, migrate]
