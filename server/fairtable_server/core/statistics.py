"""Counts from a simulation, held against theory."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import erfc, exp, lgamma, log, sqrt
from statistics import NormalDist
from typing import NamedTuple

CONFIDENCE = 0.95
# Below this many expected cases in a cell, the chi-squared distribution no longer describes the statistic.
LEAST_EXPECTED = 10


class Fit(NamedTuple):
    """A chi-squared test. Its `p_value` is None if there were too few rounds to tell."""

    name: str
    statistic: float
    degrees: int
    p_value: float | None


class Estimate(NamedTuple):
    """A measured share, with its confidence interval. Its `p_value` is as in Fit."""

    name: str
    measured: float
    low: float
    high: float
    theory: float
    p_value: float | None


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
    if degrees == 0 or min(expected) < LEAST_EXPECTED:
        return Fit(name, 0, degrees, None)
    statistic = scale * sum((count - mean) ** 2 / mean for count, mean in zip(counts, expected, strict=True))
    return Fit(name, statistic, degrees, chi_squared_tail(statistic, degrees))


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
    while len(cells) > 1 and cells[-1][0] * unit < LEAST_EXPECTED:
        (weight, count), (next_weight, next_count) = cells.pop(), cells.pop()
        cells = sorted([*cells, (weight + next_weight, count + next_count)], reverse=True)
    return _pearson(name, [count for _, count in cells], [weight * unit for weight, _ in cells])


def estimate_return(name: str, wins: int, rounds: int, prize: Fraction, theory: Fraction) -> Estimate:
    """For a bet that returns `prize` times its stake or nothing. Wilson's interval stays true for rare wins."""
    chance = float(theory / prize)
    p_value = _pearson(name, (wins, rounds - wins), (rounds * chance, rounds * (1 - chance))).p_value
    if rounds == 0:
        return Estimate(name, 0, 0, float(prize), float(theory), None)
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    middle = wins + z * z / 2
    spread = z * sqrt(wins * (rounds - wins) / rounds + z * z / 4)
    low, high = (prize * max(edge, 0) / (rounds + z * z) for edge in (middle - spread, middle + spread))
    return Estimate(name, float(prize * wins / rounds), low, high, float(theory), p_value)


def estimate_mean(name: str, counts: Mapping[Fraction, int], top: Fraction, theory: Fraction) -> Estimate:
    """For a bet with many prizes, as multiples of its stake. Until its `top` prize has come up often enough, the
    mean is too lopsided for the normal curve, so nothing is claimed."""
    rounds = sum(counts.values())
    mean = sum(prize * count for prize, count in counts.items()) / Fraction(rounds)
    error = sqrt(sum((prize - mean) ** 2 * count for prize, count in counts.items())) / rounds
    spread = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * error
    p_value = erfc(abs(mean - theory) / error / sqrt(2)) if counts.get(top, 0) >= LEAST_EXPECTED else None
    return Estimate(name, float(mean), max(0, mean - spread), mean + spread, float(theory), p_value)
