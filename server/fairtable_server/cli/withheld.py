"""The commands that decide on money which a restore withheld."""

import click

from fairtable_server.cli.calling import Server, calls_server, print_json


@click.command()
@click.argument("quoted", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Everything that is still withheld.")
@calls_server
def release(server: Server, quoted: tuple[str, ...], everything: bool) -> None:
    """Send credits and rollbacks that a restore withheld.

    ID is a reference or a transaction id, as `fairtable unsettled` lists them.
    """
    if bool(quoted) == everything:
        raise click.UsageError("Give either some IDs or --all.")
    if everything:
        plays = (play for page in server.pages("admin.ListUnsettled", page_size=100) for play in page["plays"])
        quoted = tuple(play["reference"] for play in plays if play["wallet"]["withheld"])
    for each in quoted:
        click.echo(f"Released {server.call('admin.ResolveWithheld', id=each, resolution='release')['reference']}")


@click.command("settle-by-hand")
@click.argument("quoted", metavar="ID")
@click.option("--note", required=True, help="Why, for the log of actions.")
@calls_server
def settle_by_hand(server: Server, quoted: str, note: str) -> None:
    """Record that a withheld credit or rollback was paid some other way, or is not owed. It is never sent."""
    print_json(server.call("admin.ResolveWithheld", id=quoted, resolution="settled_by_hand", note=note))


COMMANDS = [release, settle_by_hand]
