"""`fairtable verify`. It needs no server, no settings and no data folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from fairtable_server.cli.per_game import PerGame, with_parameters
from fairtable_server.core import fair
from fairtable_server.core.client_seeds import tidy_client_seed
from fairtable_server.games import installed_games

if TYPE_CHECKING:
    from fairtable_server.engine.game import Game
    from fairtable_server.engine.verify.verdicts import Verdict

FAILED, UNREADABLE, INCOMPLETE = 1, 2, 3
_HEX_64 = re.compile(r"[0-9a-fA-F]{64}")
_COMMITMENT = ("--commitment", "--server-seed-hash")


class _Unreadable(click.ClickException):
    exit_code = UNREADABLE


def _commitment(typed: str) -> str:
    if not _HEX_64.fullmatch(typed := typed.strip()):
        raise ValueError("must be 64 hex characters")
    return typed.lower()


def _seed(typed: str) -> str:
    """Encoding it refuses an argument that was not valid text."""
    return tidy_client_seed(typed).encode().decode()


def _server_seed(typed: str) -> str:
    if _HEX_64.fullmatch(seed := _seed(typed)):
        return seed.lower()
    if not seed:
        raise ValueError("must not be empty")
    click.echo("Warning: this server seed is not 64 hex characters, as fairtable's are.", err=True)
    return seed


def _draw_of(game: "Game") -> click.Command:
    @click.command(game.name, help=f"Recompute a {game.name} draw. The last line holds it and nothing else.")
    @click.option("--server-seed", type=_server_seed, metavar="HEX", required=True, help="The revealed seed.")
    @click.option("--client-seed", type=_seed, metavar="TEXT", required=True, help="As the round's proof gives it.")
    @click.option("--nonce", type=click.IntRange(0), required=True, help="As the round's proof gives it.")
    @click.option(*_COMMITMENT, type=_commitment, metavar="HEX", help="Fail unless the seed has this SHA-256.")
    def command(server_seed: str, client_seed: str, nonce: int, commitment: str | None, **parameters: int) -> None:
        due = fair.commitment(server_seed)
        if commitment not in (None, due):
            raise click.ClickException(f"The commitment is not the SHA-256 of this server seed, which is {due}")
        click.echo(f"Commitment: {due}{' (matches)' if commitment else ''}")
        click.echo(game.show_draw(fair.Chance(server_seed, client_seed, nonce), parameters))

    return with_parameters(command, game.draw_parameters)


def _report(game: "Game", form: Any, verdicts: "Sequence[Verdict]") -> Iterator[str]:
    """A line for each fault, and one for all the rounds that have the same obstacle or note."""
    from fairtable.spelling import json_name

    def field_name(match: re.Match[str]) -> str:
        return json_name(form.DESCRIPTOR.file, match[1])

    def spelled(text: str) -> str:
        plain = re.sub(r"`([\w.]+)`", field_name, text)
        # A round's name comes from the file, and must not be able to write to the terminal.
        return plain if plain.isprintable() else repr(plain)[1:-1]

    shared = defaultdict(list)
    for verdict in verdicts:
        for fault in verdict.faults:
            yield spelled(f"FAILED {game.name} {verdict.name}: {fault}")
        if verdict.obstacle and not verdict.faults:
            shared["NOT VERIFIABLE", verdict.obstacle].append(verdict.name)
        if verdict.note and not verdict.faults:
            shared["NOTE", verdict.note].append(verdict.name)
    for (heading, text), names in shared.items():
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        yield spelled(f"{heading} {game.name} {', '.join(names[:5])}{more}: {text}")


@click.command("file")
@click.argument("files", metavar="FILE...", type=click.File("rb", lazy=True), nargs=-1, required=True)
@click.option(
    *_COMMITMENT,
    "commitments",
    type=_commitment,
    metavar="HEX",
    multiple=True,
    help="One that you noted before play. Fail unless a saved round has it. May be repeated.",
)
def check_files(files: Sequence[BinaryIO], commitments: Sequence[str]) -> None:
    """Check saved rounds, history pages and exports. The word `file` may be left out."""
    from fairtable_server.cli.saved.play import SavedPlay

    saved = SavedPlay()
    for file in files:
        try:
            with file:
                saved.read(file.read())
        except ValueError as error:
            raise _Unreadable(f"{file.name}: {error}") from None

    outcomes: Counter[str] = Counter()
    unseen = set(commitments)
    for game, form, verdicts in saved.verdicts():
        for line in _report(game, form, verdicts):
            click.echo(line)
        outcomes.update("failed" if each.faults else "held up" if each.obstacle else "verified" for each in verdicts)
        unseen.difference_update(each.commitment for each in verdicts)
    for commitment in sorted(unseen):
        click.echo(f"FAILED commitment {commitment}: no saved round has it")
    failed = outcomes["failed"] + len(unseen)
    click.echo(f"{outcomes['verified']} verified, {failed} failed, {outcomes['held up']} not verifiable")
    if failed or outcomes["held up"] or not outcomes["verified"]:
        raise SystemExit(FAILED if failed else INCOMPLETE)


class _GameOrFiles(PerGame):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0].lower() not in (*self.list_commands(ctx), *ctx.help_option_names):
            if "--server-seed" in (argument.partition("=")[0] for argument in args):
                raise click.UsageError(f"Name the game first: {', '.join(installed_games())}.", ctx)
            args = ["file", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_GameOrFiles, for_game=_draw_of, commands=[check_files], subcommand_metavar="GAME [OPTIONS] | FILE...")
def verify() -> None:
    """Check a draw, or saved rounds, offline.

    Given a GAME, it recomputes one draw from its seeds. Given FILEs (or - for standard input), it checks the
    rounds and history pages saved in them, from HTTP or from grpcurl, and the rounds that `fairtable show` and
    `fairtable export rounds` print.

    Exit status: 0 all verified, 1 a check failed, 2 unreadable input, 3 none failed but not all could be verified.
    """


COMMANDS = [verify]
