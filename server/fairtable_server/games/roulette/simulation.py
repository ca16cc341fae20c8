"""Roulette for `fairtable simulate`: sessions of one seed each, with a nonce a spin."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from random import Random

from fairtable_server.core.statistics import Estimate, Fit, estimate_return, even_fit
from fairtable_server.engine.simulation import CLIENT_SEED, Counts, server_seed
from fairtable_server.games.roulette import rules

PARAMETERS = ()
_SESSION_SPINS = 1000
_STAKE_CENTS = 100
_BETS: tuple[rules.BetType, ...] = (0, 17, "odd", "even")
_POCKETS = range(rules.POCKETS)


def play(chance: Random, rounds: int) -> Counts:
    """Counts each pocket, and each pair of pockets. Pairs do not overlap, so they are independent."""
    counts: Counts = Counter()
    for first in range(0, rounds, _SESSION_SPINS):
        seed = server_seed(chance)
        nonces = range(1, min(_SESSION_SPINS, rounds - first) + 1)
        pockets = [rules.draw_pocket(seed, CLIENT_SEED, nonce) for nonce in nonces]
        counts.update(pockets)
        counts.update(zip(pockets[::2], pockets[1::2], strict=False))
    return counts


def judge(counts: Counts) -> Iterator[Estimate | Fit]:
    spins = [counts[pocket] for pocket in _POCKETS]
    for on in _BETS:
        layout = rules.Layout([rules.Bet(_STAKE_CENTS, on)])
        payouts = [layout.payout_cents(pocket) for pocket in _POCKETS]
        wins = sum(count for count, payout in zip(spins, payouts, strict=True) if payout)
        prize = Fraction(max(payouts), _STAKE_CENTS)
        yield estimate_return(f"Return of a bet on {on}", wins, sum(spins), prize, rules.RETURN_TO_PLAYER)
    yield even_fit("Pockets", spins)
    yield even_fit("Pairs of successive pockets", [counts[first, second] for first in _POCKETS for second in _POCKETS])
