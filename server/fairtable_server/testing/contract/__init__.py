"""The game contract, as pytest classes. docs/writing-a-game.md says how a game subclasses one."""

from fairtable_server.testing.contract.instant import InstantContract
from fairtable_server.testing.contract.rounds import RoundContract

__all__ = ["InstantContract", "RoundContract"]
