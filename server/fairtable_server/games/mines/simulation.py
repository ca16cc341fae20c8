"""Mines for `fairtable simulate`: a seed a round."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from random import Random

from fairtable_server.core.money import MAX_CENTS
from fairtable_server.core.parameters import Parameter
from fairtable_server.core.statistics import Estimate, Fit, estimate_return, even_fit
from fairtable_server.engine.simulation import CLIENT_SEED, Counts, server_seed
from fairtable_server.games.mines import rules

PARAMETERS = (
    Parameter("mines", rules.MINE_COUNTS, "How many mines each board hides.", 5),
    Parameter("reveals", range(1, rules.TILES), "Cash out after this many tiles, or on clearing the board.", 3),
)
# Large enough that rounding a payout down to a cent does not show. No cap applies.
_STAKE_CENTS = 10_000_00


def _safe_count(mines: int, reveals: int) -> int:
    return min(reveals, rules.TILES - mines)


def play(chance: Random, rounds: int, mines: int, reveals: int) -> Counts:
    """The player turns tiles 0, 1, 2 and so on. Tiles picked at random would hide a biased board."""
    picked = frozenset(range(_safe_count(mines, reveals)))
    counts: Counts = Counter()
    for _ in range(rounds):
        board = rules.draw_mines(server_seed(chance), CLIENT_SEED, mines)
        counts.update((*board, "won" if picked.isdisjoint(board) else "lost"))
    return counts


def judge(counts: Counts, mines: int, reveals: int) -> Iterator[Estimate | Fit]:
    safe_count = _safe_count(mines, reveals)
    prize = Fraction(rules.payout_cents(_STAKE_CENTS, mines, safe_count, MAX_CENTS), _STAKE_CENTS)
    name = f"Return (mines {mines}, reveals {safe_count})"
    yield estimate_return(name, counts["won"], counts["won"] + counts["lost"], prize, rules.RETURN_TO_PLAYER)
    yield even_fit("Mine positions", [counts[tile] for tile in range(rules.TILES)], taken=mines)
