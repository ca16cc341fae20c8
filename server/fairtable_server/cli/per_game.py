"""A command with one subcommand for each game, made only when it is called or listed."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from fairtable_server.core.parameters import Parameter
from fairtable_server.games import installed_games

if TYPE_CHECKING:
    from fairtable_server.engine.game import Game


class PerGame(click.Group):
    def __init__(self, *args: Any, for_game: Callable[["Game"], click.Command], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._for_game = for_game

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*installed_games(), *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        game = installed_games().get(cmd_name)
        return self._for_game(game) if game else self.commands.get(cmd_name)


def with_parameters(command: click.Command, parameters: Iterable[Parameter]) -> click.Command:
    for name, allowed, help_text, default in parameters:
        presence: dict[str, Any] = {"required": True} if default is None else {"default": default, "show_default": True}
        numbers = click.IntRange(allowed[0], allowed[-1])
        command.params.append(click.Option([f"--{name}"], type=numbers, help=help_text, **presence))
    return command
