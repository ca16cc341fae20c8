"""What five cards are worth."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

_ACE = 12
_FIVE = 3
_WHEEL = (_ACE, _FIVE, 2, 1, 0)


class Category(IntEnum):
    HIGH_CARD = 0
    PAIR = 1
    TWO_PAIR = 2
    THREE_OF_A_KIND = 3
    STRAIGHT = 4
    FLUSH = 5
    FULL_HOUSE = 6
    FOUR_OF_A_KIND = 7
    STRAIGHT_FLUSH = 8
    ROYAL_FLUSH = 9


CATEGORY_NAMES = tuple(category.name.lower().replace("_", " ") for category in Category)

_CATEGORY_BY_GROUP_SIZES: dict[tuple[int, ...], Category] = {
    (2, 1, 1, 1): Category.PAIR,
    (2, 2, 1): Category.TWO_PAIR,
    (3, 1, 1): Category.THREE_OF_A_KIND,
    (3, 2): Category.FULL_HOUSE,
    (4, 1): Category.FOUR_OF_A_KIND,
}


class Strength(NamedTuple):
    """The greater one wins, and equal ones tie."""

    category: Category
    # The ranks that decide within the category, the weightiest first.
    ranks: tuple[int, ...]


def strength(hand: Sequence[int]) -> Strength:
    a, b, c, d, e = sorted(hand)
    return _strength((e // 4, d // 4, c // 4, b // 4, a // 4), a % 4 == b % 4 == c % 4 == d % 4 == e % 4)


@cache
def _strength(falling_ranks: tuple[int, ...], suited: bool) -> Strength:
    """There are only 7,462 different arguments."""
    groups = sorted(((falling_ranks.count(rank), rank) for rank in set(falling_ranks)), reverse=True)
    sizes, ranks = zip(*groups, strict=True)
    if sizes in _CATEGORY_BY_GROUP_SIZES:
        return Strength(_CATEGORY_BY_GROUP_SIZES[sizes], ranks)
    if ranks != _WHEEL and ranks[0] - ranks[4] != 4:
        return Strength(Category.FLUSH if suited else Category.HIGH_CARD, ranks)
    top = _FIVE if ranks == _WHEEL else ranks[0]
    if not suited:
        return Strength(Category.STRAIGHT, (top,))
    return Strength(Category.ROYAL_FLUSH if top == _ACE else Category.STRAIGHT_FLUSH, (top,))


def rank_of(hand: Sequence[int]) -> str:
    """What players call the hand, such as "two pair"."""
    return CATEGORY_NAMES[strength(hand).category]
