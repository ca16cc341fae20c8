"""What the entry point names."""

from pathlib import Path

from fairtable_limbo.rules import LimboRules
from fairtable_limbo.service import LimboServicer
from fairtable_server.engine import Examples, InstantGame

_PLAYER = {"token": "$token"}
_BET = {"betAmount": 5, "target": 2}
_EXAMPLES: Examples = {
    "LimboService.Play": {"Double or nothing": _PLAYER | _BET},
    "LimboService.GetNextBet": {"The last guest": _PLAYER},
    "LimboService.RotateSeed": {"The last guest": _PLAYER},
    "LimboService.ListBets": {"The last guest": _PLAYER},
    "LimboService.GetPaytable": {"Double or nothing": _BET},
}

GAME = InstantGame("limbo", LimboRules(), LimboServicer, examples=_EXAMPLES, page=Path(__file__).with_name("page"))
