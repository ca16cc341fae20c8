"""The best play, worked out exactly, for `fairtable simulate`.

For any cards it is quick to look up what all the hands that contain them pay together. Taking away the hands that also
contain a discarded card, by inclusion and exclusion, leaves what the hands that can be drawn pay.
"""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement
from math import comb, prod

from fairtable_server.core.cards import DECK_SIZE, HAND_SIZE, Cards
from fairtable_server.games.video_poker.paytable import coefficient

# A hold is a set of places in the hand, as bits.
_HOLDS = range(1 << HAND_SIZE)
_DRAWS = [comb(DECK_SIZE - HAND_SIZE, HAND_SIZE - hold.bit_count()) for hold in _HOLDS]


@cache
def _sums() -> tuple[Counter[Cards], Counter[Cards]]:
    """By the ranks of some cards: what the hands that contain them pay, suits aside, and what flushes add to that."""
    plain: Counter[Cards] = Counter()
    flushes: Counter[Cards] = Counter()
    for ranks in combinations_with_replacement(range(13), HAND_SIZE):
        if ranks[0] == ranks[-1]:
            continue
        pays = coefficient([4 * rank + place % 4 for place, rank in enumerate(ranks)])
        extra = coefficient([4 * rank for rank in ranks]) - pays if len(set(ranks)) == HAND_SIZE else 0
        for some in {some for size in range(HAND_SIZE + 1) for some in combinations(ranks, size)}:
            ways = prod(comb(4 - some.count(rank), ranks.count(rank) - some.count(rank)) for rank in set(ranks))
            plain[some] += pays * ways
            flushes[some] += extra * (1 if some else 4)
    return plain, flushes


def best_play(hand: Cards) -> tuple[Cards, Fraction]:
    """The cards to give up, and what the hand then pays on average, as a multiple of the stake."""
    plain, flushes = _sums()
    cards = sorted(hand)
    ranks: list[Cards] = [()]
    suits = [0]
    for card in cards:
        ranks += [(*held, card // 4) for held in ranks]
        suits += [held | 1 << card % 4 for held in suits]
    pays = [
        plain[some] + (flushes[some] if seen.bit_count() <= 1 else 0) for some, seen in zip(ranks, suits, strict=True)
    ]
    for place in range(HAND_SIZE):
        for hold in _HOLDS:
            if not hold >> place & 1:
                pays[hold] -= pays[hold | 1 << place]
    best = max(_HOLDS, key=lambda hold: pays[hold] / _DRAWS[hold])
    given_up = tuple(card for place, card in enumerate(cards) if not best >> place & 1)
    return given_up, Fraction(pays[best], _DRAWS[best])
