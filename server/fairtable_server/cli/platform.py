"""`fairtable platform`."""

from pathlib import Path

import click


def web_address(text: str) -> str:
    """An argument type: an http or https URL, without its last slash."""
    from pydantic import HttpUrl, ValidationError

    try:
        return str(HttpUrl(text.strip())).rstrip("/")
    except ValidationError:
        raise ValueError("must be a whole URL, such as http://localhost:3001") from None


def platform_secret() -> str:
    from fairtable_server.app.secrets import check_secrets, secret
    from fairtable_server.app.settings import load_settings

    settings = load_settings()
    check_secrets(settings, "PLATFORM_SECRET")
    return secret(settings, "PLATFORM_SECRET")


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Whoever can reach it gets free money.")
@click.option("--port", type=click.IntRange(1, 65535), default=3001, show_default=True)
@click.option(
    "--game-url",
    type=web_address,
    metavar="URL",
    default="http://localhost:3000",
    show_default=True,
    help="The game server that its launch page embeds.",
)
@click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default="data-platform/wallet",
    show_default=True,
    help="The platform's own data folder.",
)
def platform(host: str, port: int, game_url: str, data_dir: Path) -> None:
    """Serve a reference platform with a play-money wallet.

    It accepts calls that are signed with PLATFORM_SECRET.
    """
    import uvloop

    from fairtable_server.app.logs import configure_logs
    from fairtable_server.tools.reference_platform.serving import serve_platform

    def announce() -> None:
        click.echo(f"fairtable serves the reference platform on http://{host}:{port}")

    configure_logs("info")
    uvloop.run(serve_platform(host, port, data_dir, platform_secret(), game_url, announce))


COMMANDS = [platform]
