"""What five cards pay at Jacks or Better."""

from collections.abc import Sequence

from fairtable_server.core.cards import RANK_NAMES
from fairtable_server.core.hands import CATEGORY_NAMES, Category, strength

# As multiples of the stake, the best first.
PRIZES = {
    "royal flush": 800,
    "straight flush": 50,
    "four of a kind": 25,
    "full house": 9,
    "flush": 6,
    "straight": 4,
    "three of a kind": 3,
    "two pair": 2,
    "jacks or better": 1,
}
_JACK = RANK_NAMES.index("jack")


def pay_class(hand: Sequence[int]) -> str:
    category, ranks = strength(hand)
    if category > Category.PAIR:
        return CATEGORY_NAMES[category]
    return "jacks or better" if category == Category.PAIR and ranks[0] >= _JACK else "nothing"


def coefficient(hand: Sequence[int]) -> int:
    return PRIZES.get(pay_class(hand), 0)
