"""The audit of Mines: every round is played again from its seed."""

from fairtable_server.core.time import DAY_MS
from fairtable_server.engine.audit import Audit, Counted, Findings
from fairtable_server.games.mines import rules
from fairtable_server.games.mines.records import GAME, MinesRound
from fairtable_server.wallet.totals import Tally


async def audit_books(audit: Audit) -> None:
    await audit.each(MinesRound, _check_round, GAME)


async def _check_round(audit: Audit, game: MinesRound) -> Findings:
    mines = rules.draw_mines(audit.open_seed(game.seed), game.client_seed, game.mine_count)
    hits = [tile for tile in game.revealed if tile in mines]
    if hits != list(game.revealed[-1:] if game.state == "lost" else ()) or (game.state == "lost" and not hits):
        yield f"it is {game.state}, which does not follow from its seed and its tiles"
    if len(set(game.revealed) & set(range(rules.TILES))) != len(game.revealed):
        yield "it counts a tile twice, or one that is not on the board"
    if (game.state == "paid" and not game.revealed) or (game.state == "back" and game.revealed):
        yield "a round is cashed out after a reveal, and refunded only before one"
    began = game.stake.debited
    if not began and (game.revealed or game.state != "open"):
        yield "it was played without a confirmed debit"

    async for finding in audit.stake(game, None if game.state == "open" else game.payout_cents):
        yield finding
    if game.state in ("lost", "paid") and game.review_ms is None:
        yield Counted(GAME, Tally(game.started_ms // DAY_MS, 1, game.stake.debit_cents, game.payout_cents))
