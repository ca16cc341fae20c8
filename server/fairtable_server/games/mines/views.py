"""What a player is shown. Each view lists its fields, and the board only once the round is over."""

from fairtable.mines.v1 import mines_pb2 as pb
from fairtable_server.core.vault import Vault
from fairtable_server.engine.seeds import proof_form, seed_text
from fairtable_server.games.mines import rules
from fairtable_server.games.mines.records import GAME, MinesRound
from fairtable_server.runtime.paging import timestamp

ROUND_TOKEN = "round"
_STATES = {
    "open": pb.ROUND_STATE_OPEN,
    "lost": pb.ROUND_STATE_LOST,
    "paid": pb.ROUND_STATE_CASHED_OUT,
    "back": pb.ROUND_STATE_REFUNDED,
}


def round_id(vault: Vault, game: MinesRound) -> str:
    return vault.token(ROUND_TOKEN, game.key)


def _board(vault: Vault, over: MinesRound) -> tuple[str, list[int]]:
    if over.state == "open":
        raise RuntimeError("an open round's board is secret")
    seed = seed_text(vault, over.seed)
    return seed, sorted(rules.draw_mines(seed, over.client_seed, over.mine_count))


def started_form(vault: Vault, game: MinesRound) -> pb.StartedRoundForm:
    return pb.StartedRoundForm(
        ok=True,
        round_id=round_id(vault, game),
        grid_size=rules.TILES,
        mine_count=game.mine_count,
        new_balance_cents=game.stake.balance_after_debit_cents,
        server_seed_hash=game.seed.commitment,
    )


def revealed_form(vault: Vault, game: MinesRound, tile: int) -> pb.RevealedTileForm:
    """The answer that this tile got when it was turned over, whatever has happened since."""
    count = game.revealed.index(tile) + 1
    if count > game.safe_count:
        mines = _board(vault, game)[1]
        return pb.RevealedTileForm(
            ok=True,
            result=pb.TILE_RESULT_MINE,
            tile_index=tile,
            mine_positions=mines,
            round_id=round_id(vault, game),
        )
    form = pb.RevealedTileForm(
        ok=True,
        result=pb.TILE_RESULT_SAFE,
        tile_index=tile,
        multiplier_hundredths=rules.multiplier_hundredths(game.mine_count, count),
        potential_payout_cents=game.worth_cents(count),
        safe_revealed=count,
        total_safe=rules.TILES - game.mine_count,
    )
    if not game.must_cash_out(count):
        form.next_multiplier_hundredths = rules.multiplier_hundredths(game.mine_count, count + 1)
        return form
    stake = game.stake
    cash_out = pb.RevealedTileForm(
        mine_positions=_board(vault, game)[1],
        round_id=round_id(vault, game),
        payout_cents=game.payout_cents,
        new_balance_cents=stake.balance_after_credit_cents,
        xp=stake.xp,
        pending=game.pending,
    )
    form.MergeFrom(cash_out)
    return form


def payout_form(vault: Vault, paid: MinesRound) -> pb.PayoutForm:
    return pb.PayoutForm(
        ok=True,
        payout_cents=paid.payout_cents,
        multiplier_hundredths=rules.multiplier_hundredths(paid.mine_count, paid.safe_count),
        new_balance_cents=paid.stake.balance_after_credit_cents,
        xp=paid.stake.xp,
        pending=paid.pending,
        mine_positions=_board(vault, paid)[1],
    )


def round_form(vault: Vault, game: MinesRound) -> pb.RoundForm:
    stake = game.stake
    safe_count = game.safe_count
    is_open = game.state == "open"
    seed, mines = (None, None) if is_open else _board(vault, game)
    return pb.RoundForm(
        ok=True,
        game=GAME,
        round_id=round_id(vault, game),
        reference=game.key,
        state=_STATES[game.state],
        time=timestamp(game.started_ms),
        bet_amount_cents=stake.debit_cents,
        grid_size=rules.TILES,
        mine_count=game.mine_count,
        revealed=game.revealed,
        multiplier_hundredths=rules.multiplier_hundredths(game.mine_count, safe_count),
        next_multiplier_hundredths=rules.multiplier_hundredths(game.mine_count, safe_count + 1) if is_open else None,
        potential_payout_cents=game.worth_cents(safe_count) if is_open else None,
        payout_cents=None if is_open else game.payout_cents,
        max_payout_cents=game.max_payout_cents,
        mine_positions=mines,
        balance_cents=stake.balance_after_credit_cents if game.payout_cents else stake.balance_after_debit_cents,
        pending=game.pending,
        proof=proof_form(game.seed, seed, game.client_seed, rules.NONCE),
    )
