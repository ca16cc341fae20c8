"""Counts from a simulation, held against theory."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import erfc, exp, lgamma, log, log1p, sqrt
from statistics import NormalDist
from typing import NamedTuple

CONFIDENCE = 0.95
# A fair game trips one line in ten thousand.
ALARM_P_VALUE = 0.0001
# Below this many expected cases in a cell, the chi-squared distribution no longer describes the statistic.
LEAST_EXPECTED = 10
# Large shares find a gross error in few rounds, and small ones a slight error in many.
_PURSE_SHARES = [0.9 / 2**halvings for halvings in range(20)]


class Fit(NamedTuple):
    """A chi-squared test. Its `p_value` is None if there were too few rounds to tell."""

    name: str
    statistic: float
    degrees: int
    p_value: float | None
    # The rounds played, as a share of those that the test needs. It is 0 if nothing shows how many that is.
    enough: float = 0


class Estimate(NamedTuple):
    """A measured share, with its confidence interval. Its `p_value` and `enough` are as in Fit."""

    name: str
    measured: float
    low: float
    high: float
    theory: float
    p_value: float | None
    enough: float = 0
    # Whether the true p may be far less than `p_value`.
    is_bound: bool = False


def chi_squared_tail(statistic: float, degrees: int) -> float:
    """The chance of a statistic this large or larger. For whole degrees of freedom it is a finite sum."""
    if statistic <= 0:
        return 1.0
    half = statistic / 2
    odd = degrees % 2
    powers = (step + odd / 2 for step in range(degrees // 2))
    tail = odd * erfc(sqrt(half)) + sum(exp(power * log(half) - half - lgamma(power + 1)) for power in powers)
    return min(tail, 1.0)


def _pearson(name: str, counts: Sequence[int], expected: Sequence[float], scale: float = 1) -> Fit:
    degrees = len(counts) - 1
    enough = min(expected) / LEAST_EXPECTED
    if degrees == 0 or enough < 1:
        return Fit(name, 0, degrees, None, enough)
    statistic = scale * sum((count - mean) ** 2 / mean for count, mean in zip(counts, expected, strict=True))
    return Fit(name, statistic, degrees, chi_squared_tail(statistic, degrees), enough)


def even_fit(name: str, counts: Sequence[int], taken: int = 1) -> Fit:
    """Is every item equally likely, when each round takes `taken` different ones?

    Without replacement the counts vary less than independent draws would, by (n - taken) / (n - 1).
    Left uncorrected, the test would overlook bias.
    """
    items = len(counts)
    return _pearson(name, counts, [sum(counts) / items] * items, (items - 1) / (items - taken))


def weighted_fit(name: str, counts: Sequence[int], weights: Sequence[int]) -> Fit:
    """Do the counts follow the weights? The rarest cells are pooled until they are large enough to test."""
    unit = sum(counts) / sum(weights)
    cells = sorted(zip(weights, counts, strict=True), reverse=True)
    while len(cells) > 2 and cells[-1][0] * unit < LEAST_EXPECTED:
        (weight, count), (next_weight, next_count) = cells.pop(), cells.pop()
        cells = sorted([*cells, (weight + next_weight, count + next_count)], reverse=True)
    return _pearson(name, [count for _, count in cells], [weight * unit for weight, _ in cells])


def _mean_bound(counts: Mapping[Fraction, int], top: Fraction, theory: Fraction) -> float:
    """At least the chance that prizes whose mean is `theory` stray this far, however skewed they are.

    A gambler stakes a fixed share of a purse of 1 on each prize being over theory, or on its being under. If theory
    is right, the purse stays 1 on average, so it grows to k with a chance of at most 1 / k (Markov's inequality).
    Only the bet on under needs `top`, the highest prize, so that no round can empty the purse.
    """
    gaps = [(float(prize - theory), count) for prize, count in counts.items()]
    stakes = [share / scale for share in _PURSE_SHARES for scale in (float(theory), -float(max(top, theory)))]
    growth = max(sum(count * log1p(stake * gap) for gap, count in gaps) for stake in stakes)
    return exp(min(0, log(len(stakes)) - growth))


def _if_alarming(p_value: float) -> float | None:
    """Too few rounds to clear a game may be enough to show that it is wrong."""
    return p_value if p_value < ALARM_P_VALUE else None


def estimate_return(name: str, wins: int, rounds: int, prize: Fraction, theory: Fraction) -> Estimate:
    """For a bet that returns `prize` times its stake or nothing. Wilson's interval stays true for rare wins."""
    if rounds == 0:
        return Estimate(name, 0, 0, float(prize), float(theory), None)
    chance = float(theory / prize)
    fit = _pearson(name, (wins, rounds - wins), (rounds * chance, rounds * (1 - chance)))
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    middle = wins + z * z / 2
    spread = z * sqrt(wins * (rounds - wins) / rounds + z * z / 4)
    low, high = (prize * max(edge, 0) / (rounds + z * z) for edge in (middle - spread, middle + spread))
    estimate = Estimate(name, float(prize * wins / rounds), low, high, float(theory), fit.p_value, fit.enough)
    if fit.p_value is not None:
        return estimate
    bound = _mean_bound({prize: wins, Fraction(0): rounds - wins}, prize, theory)
    return estimate._replace(p_value=_if_alarming(bound), is_bound=True)


def estimate_mean(name: str, counts: Mapping[Fraction, int], top: Fraction, theory: Fraction) -> Estimate:
    """For a bet with any prizes up to `top`, as multiples of its stake. Only its interval assumes a normal curve."""
    rounds = sum(counts.values())
    mean = sum(prize * count for prize, count in counts.items()) / Fraction(rounds)
    error = sqrt(sum((prize - mean) ** 2 * count for prize, count in counts.items())) / rounds
    spread = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * error
    # As many rounds as a bet that paid only its top prize would need.
    enough = float(rounds * theory / max(top, theory) / LEAST_EXPECTED)
    bound = _mean_bound(counts, top, theory)
    p_value = bound if enough >= 1 else _if_alarming(bound)
    return Estimate(name, float(mean), max(0, mean - spread), mean + spread, float(theory), p_value, enough, True)


def estimate_prizes(name: str, counts: Mapping[Fraction, int], top: Fraction, theory: Fraction) -> Estimate:
    """Chooses the test by the prizes that came up. `top` may be an overestimate."""
    prizes = [prize for prize in counts if prize]
    prize = max(prizes, default=top)
    if len(prizes) <= 1 and prize > theory:
        estimate = estimate_return(name, counts.get(prize, 0), sum(counts.values()), prize, theory)
        is_alarming = estimate.p_value is not None and estimate.p_value < ALARM_P_VALUE
        # A higher prize that has not come up yet may explain a shortfall.
        if not (is_alarming and estimate.measured < theory and prize < top):
            return estimate
    return estimate_mean(name, counts, max(top, prize), theory)
