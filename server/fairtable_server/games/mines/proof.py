"""Mines for `fairtable verify`."""

from collections.abc import Iterable, Iterator

from fairtable.mines.v1 import mines_pb2 as pb
from fairtable_server.core.parameters import Parameter
from fairtable_server.engine.verdicts import (
    SEED_VALUES,
    Draw,
    Verdict,
    amount_differs,
    commitment_faults,
    differs,
    single_use_verdicts,
)
from fairtable_server.games.mines import rules

PARAMETERS = (Parameter("mines", rules.MINE_COUNTS, "How many mines the board hides."),)
FORMS = (pb.RoundForms, pb.RoundForm)
_TILES = frozenset(range(rules.TILES))


def draw(server_seed: str, client_seed: str, nonce: int, mines: int) -> Draw:
    explanation = "The mines in the order drawn, on tiles 0 to 24, row by row"
    return Draw(explanation, rules.draw_mines(server_seed, client_seed, mines, nonce))


def check(forms: Iterable[pb.RoundForms | pb.RoundForm]) -> list[Verdict]:
    games = (game for form in forms for game in (form.rounds if isinstance(form, pb.RoundForms) else [form]))
    return single_use_verdicts(map(_verdict, games))


def _verdict(game: pb.RoundForm) -> Verdict:
    is_open = game.state == pb.ROUND_STATE_OPEN
    faults = list(_shape_faults(game)) or list(_open_faults(game) if is_open else _finished_faults(game))
    obstacle = "the round is open, so its seed is not revealed yet" if is_open else ""
    return Verdict(f"round {game.reference}", game.proof.server_seed_hash, faults, obstacle)


def _shape_faults(game: pb.RoundForm) -> Iterator[str]:
    """What must hold before the rules can be applied at all."""
    yield from differs("game", repr(game.game), repr("mines"), "this is a round of")
    yield from differs("grid_size", game.grid_size, rules.TILES, "the board's tiles number")
    if game.state == pb.ROUND_STATE_UNSPECIFIED:
        yield "`state` is missing"
    if game.mine_count not in rules.MINE_COUNTS:
        yield f"`mine_count` is {game.mine_count}, but must be 1 to 24"
    if len(_TILES.intersection(game.revealed)) != len(game.revealed):
        yield "`revealed` holds a tile twice, or one that is not on the board"
    if not 0 < game.bet_amount_cents <= game.max_payout_cents:
        yield "`bet_amount_cents` must be above 0 and at most `max_payout_cents`"
    # A server that could choose the nonce could choose the board.
    yield from differs("proof.nonce", game.proof.nonce, rules.NONCE, "every round is drawn with")


def _open_faults(game: pb.RoundForm) -> Iterator[str]:
    if game.proof.server_seed or game.mine_positions or game.HasField("payout_cents"):
        yield "`state` is open, but the round shows `proof.server_seed`, `mine_positions` or `payout_cents`"


def _finished_faults(game: pb.RoundForm) -> Iterator[str]:
    proof, mine_count = game.proof, game.mine_count
    if not proof.server_seed:
        yield "`proof.server_seed` is withheld, though `state` says that the round is over"
        return
    yield from commitment_faults(proof)
    mines = sorted(rules.draw_mines(proof.server_seed, proof.client_seed, mine_count))
    yield from differs("mine_positions", list(game.mine_positions), mines, f"for `mine_count`, {SEED_VALUES} draw")

    safe_count = next((count for count, tile in enumerate(game.revealed) if tile in mines), len(game.revealed))
    lost = safe_count < len(game.revealed)
    stake_cents, cap_cents = game.bet_amount_cents, game.max_payout_cents
    if len(game.revealed) > safe_count + 1:
        yield f"`revealed` goes on after the mine on tile {game.revealed[safe_count]}"
    elif len(game.revealed) > 1 and rules.must_cash_out(stake_cents, mine_count, len(game.revealed) - 1, cap_cents):
        yield "`revealed` goes on after the board was cleared or `bet_amount_cents` had won `max_payout_cents`"

    if lost:
        state, payout_cents, story = pb.ROUND_STATE_LOST, 0, "holds a mine"
    elif safe_count:
        payout_cents = rules.payout_cents(stake_cents, mine_count, safe_count, cap_cents)
        state, story = pb.ROUND_STATE_CASHED_OUT, "holds safe tiles alone"
    else:
        state, payout_cents, story = pb.ROUND_STATE_REFUNDED, stake_cents, "is empty"
    if game.state != state:
        yield f"`state` does not fit `revealed`, which {story}"
    multiplier = rules.multiplier_hundredths(mine_count, safe_count)
    source = "`mine_count` and `revealed` give"
    yield from amount_differs("multiplier_hundredths", game.multiplier_hundredths, multiplier, source)
    source = f"`bet_amount_cents`, `max_payout_cents`, {source}"
    yield from amount_differs("payout_cents", game.payout_cents, payout_cents, source)
    for field in ("potential_payout_cents", "next_multiplier_hundredths"):
        if getattr(game, field):
            yield f"`{field}` is stated, though `state` says that the round is over"
