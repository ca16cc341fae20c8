"""What a game tells the operator: `games/<name>/desk.py` has `open_desk(house) -> Desk`."""

from collections.abc import AsyncIterator, Sequence
from fractions import Fraction
from typing import NamedTuple, Protocol

from fairtable.admin.v1 import admin_pb2 as pb
from fairtable_server.ports.store import R, Record

# The last time that both a reference and `sortable` can spell.
END_OF_TIME_MS = 10**13 - 1


class Span(NamedTuple):
    """From one time, up to but not including another."""

    since_ms: int = 0
    until_ms: int = END_OF_TIME_MS


class IndexRange(NamedTuple):
    """The records whose values in one index start alike."""

    kind: type[Record]
    index_name: str
    prefix: str = ""


class Desk(Protocol[R]):
    """Nothing that it returns holds a credential, or anything that is still hidden from a player."""

    game: str
    # Its sessions, rounds or games, keyed by reference.
    kind: type[R]
    # None for a game without money.
    return_to_player: Fraction | None
    # For records that hold many rounds: the index, by key, of those that were played after their first day.
    overnight_index: str | None

    async def reference_for(self, quoted: str) -> str | None:
        """The reference behind an id that a player or a token's issuer holds."""

    async def ranges(self, player: str) -> Sequence[IndexRange]:
        """The player's play, oldest first, as records whose keys start with its reference."""

    async def summary(self, record: R) -> pb.PlayForm: ...

    def rounds(self, record: R, span: Span, after: int) -> AsyncIterator[tuple[int, pb.RoundRowForm | None]]:
        """Its rounds that are numbered above `after`, from 1. None stands for work that found no round to show."""

    def shuts_out(self, record: R) -> bool:
        """Whether exports leave it out: it is play money, or it never began."""

    def recover(self) -> AsyncIterator[R]:
        """After a restore: ends all open play and yields it, and replaces every seed that is yet to be used."""
