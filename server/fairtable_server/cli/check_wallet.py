"""`fairtable check-wallet`."""

import click

from fairtable_server.cli.platform import platform_secret, web_address


@click.command("check-wallet")
@click.argument("url", type=web_address)
@click.option("--token", default="", help="A test player's token.  [default: a new player from POST /session]")
@click.option("--expired-token", default="", help="An expired token of the same player, to check late credits.")
def check_wallet(url: str, token: str, expired_token: str) -> None:
    """Name the promises that the wallet at URL breaks, and exit with 1 if there are any.

    Calls are signed with PLATFORM_SECRET. It moves the test player's whole balance and then puts it back, so
    nobody else may use that player meanwhile.
    """
    import uvloop

    from fairtable_server.tools.wallet_check import run

    if expired_token and not token:
        raise click.UsageError("--expired-token needs --token, a live token of the same player.")
    if broken := uvloop.run(run.check_wallet(url, platform_secret(), click.echo, token.strip(), expired_token.strip())):
        raise SystemExit(f"This wallet breaks the contract: {', '.join(broken)}.")
    click.echo("This wallet kept every promise that was checked.")


COMMANDS = [check_wallet]
