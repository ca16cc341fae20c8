"""Roulette, as the engine runs it."""

from pathlib import Path

from fairtable_server.engine import Examples
from fairtable_server.engine.shapes import SessionGame
from fairtable_server.games.roulette.admin_service import RouletteAdminServicer
from fairtable_server.games.roulette.rules import RouletteRules
from fairtable_server.games.roulette.service import RouletteServicer

_BETS = [{"betAmount": 10, "betType": 25}, {"betAmount": 0.5, "betType": "even"}, {"betAmount": 1, "betType": [17, 20]}]
_EXAMPLES: Examples = {
    "RouletteService.CreateSession": {"Play money": {"gameMode": "testing", "balance": 1000}},
    "RouletteService.Spin": {"Three bets": {"bets": _BETS}, "A forced win": {"bets": _BETS, "winningNumber": 25}},
    "RouletteService.Autoplay": {"Ten spins": {"bets": _BETS, "spinCount": 10, "stopOnLoss": 50}},
    "RouletteAdminService.GetReceipt": {"By jti": {"tokenId": "token-1"}},
    "RouletteAdminService.VoidToken": {"By jti": {"tokenId": "token-1"}},
}

GAME = SessionGame(
    "roulette",
    RouletteRules(),
    RouletteServicer,
    admin_servicer=RouletteAdminServicer,
    examples=_EXAMPLES,
    page=Path(__file__).with_name("page"),
)
