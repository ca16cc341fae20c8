"""Mines, as the engine runs it."""

from pathlib import Path

from fairtable_server.engine import Examples, RoundGame
from fairtable_server.games.mines.rules import MinesRules
from fairtable_server.games.mines.service import MinesServicer

_ROUND = {"roundId": "$roundId"}
_PLAYER = {"token": "$token"}
_EXAMPLES: Examples = {
    "MinesService.StartRound": {"One mine": _PLAYER | {"betAmount": 5, "mineCount": 1}},
    "MinesService.RevealTile": {"The middle tile": _ROUND | {"tileIndex": 12}},
    "MinesService.CashOut": {"The last round": _ROUND},
    "MinesService.GetCurrentRound": {"The last guest": _PLAYER},
    "MinesService.GetRound": {"The last round": _ROUND},
    "MinesService.ListRounds": {"The last guest": _PLAYER},
    "MinesService.GetPaytable": {"Five mines": {"mineCount": 5, "betAmount": 5}},
}

GAME = RoundGame("mines", MinesRules(), MinesServicer, examples=_EXAMPLES, page=Path(__file__).with_name("page"))
