"""The registry: the games in this folder, and those that installed packages declare."""

import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from fairtable_server.core.errors import SetupError

if TYPE_CHECKING:
    from fairtable_server.engine.game import Game

# Each has `GAME` in its module `game`.
BUILT_IN = ("roulette", "mines", "dice", "video_poker", "poker")
ENTRY_POINT_GROUP = "fairtable.games"

# A name stands in URLs, keys and commands.
_NAME = re.compile(r"[a-z][a-z0-9-]{0,31}")


@cache
def installed_games() -> "dict[str, Game]":
    """By name. They load when they are first needed, so that `fairtable --help` is quick."""
    from importlib.metadata import entry_points

    from fairtable_server.engine.game import Game

    built_in = (import_module(f"{__name__}.{folder}.game").GAME for folder in BUILT_IN)
    games: dict[str, Game] = {game.name: game for game in built_in}
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        try:
            game = entry.load()
            if not isinstance(game, Game):
                raise SetupError("it must be a Game, such as an InstantGame or a RoundGame")
            if game.name != entry.name or not _NAME.fullmatch(game.name):
                raise SetupError("its name must be that of its entry point, in lower-case letters, digits and hyphens")
            if game.name in games:
                raise SetupError("another game has that name")
        except Exception as error:
            cause = error if isinstance(error, SetupError) else f"{type(error).__name__}: {error}"
            raise SetupError(f"The game plug-in {entry.name} ({entry.value}) is broken: {cause}.") from None
        games[game.name] = game
    return games
