"""What a game's offline commands ask for, beyond what every game's do."""

from typing import NamedTuple


class Parameter(NamedTuple):
    """A whole number. It becomes an option, and one of the Options that the game's methods get."""

    name: str
    allowed: range
    help: str
    # None makes it required.
    default: int | None = None
