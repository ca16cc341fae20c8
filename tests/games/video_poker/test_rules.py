from collections import Counter
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from math import factorial, prod
from random import Random

from fairtable_server.games.video_poker.paytable import PRIZES, coefficient, pay_class
from fairtable_server.games.video_poker.rules import VideoPokerRules
from fairtable_server.games.video_poker.strategy import best_play


def test_the_pay_classes_of_all_hands():
    # Four of the thirteen ranks make a paying pair.
    high_pairs = 1_098_240 * 4 // 13
    counts = Counter(map(pay_class, combinations(range(52), 5)))
    assert counts.total() == 2_598_960
    assert {name: (count, PRIZES.get(name, 0)) for name, count in counts.items()} == {
        "royal flush": (4, 800),
        "straight flush": (36, 50),
        "four of a kind": (624, 25),
        "full house": (3_744, 9),
        "flush": (5_108, 6),
        "straight": (10_200, 4),
        "three of a kind": (54_912, 3),
        "two pair": (123_552, 2),
        "jacks or better": (high_pairs, 1),
        "nothing": (1_302_540 + 1_098_240 - high_pairs, 0),
    }


def test_a_pair_of_jacks_pays_and_a_pair_of_tens_does_not():
    """A card is 4 * rank + suit, and a ten has rank 8."""
    assert [coefficient((4 * rank, 4 * rank + 1, 0, 5, 10)) for rank in range(7, 13)] == [0, 0, 1, 1, 1, 1]


def hands_up_to_suits():
    """One hand of each kind that differs by more than the names of its suits, and how many there are like it."""

    def suits_holding(sizes):
        if not sizes:
            yield ()
            return
        alike = sizes.count(sizes[0])
        for first in combinations_with_replacement(combinations(range(13), sizes[0]), alike):
            for rest in suits_holding(sizes[alike:]):
                yield first + rest

    for sizes in combinations_with_replacement(range(6), 4):
        for suits in suits_holding(sizes) if sum(sizes) == 5 else ():
            hand = tuple(4 * rank + suit for suit, ranks in enumerate(suits) for rank in ranks)
            yield hand, 24 // prod(map(factorial, Counter(suits).values()))


def test_the_best_play_returns_the_published_share():
    hands = dict(hands_up_to_suits())
    assert (len(hands), sum(hands.values())) == (134_459, 2_598_960)
    worths = Counter()
    for hand, count in hands.items():
        worths[best_play(hand)[1]] += count
    exact = sum(worth * count for worth, count in worths.items()) / 2_598_960
    assert round(exact, 6) == Fraction("0.995439")
    assert round(exact, 4) == VideoPokerRules.return_to_player


def test_the_worth_of_the_best_play_is_the_mean_over_its_draws():
    chance, checked = Random(1), 0
    while checked < 12:
        hand = tuple(chance.sample(range(52), 5))
        given_up, worth = best_play(hand)
        if len(given_up) <= 3:
            kept = tuple(set(hand) - set(given_up))
            paid = [coefficient(kept + drawn) for drawn in combinations(set(range(52)) - set(hand), len(given_up))]
            assert worth == Fraction(sum(paid), len(paid))
            checked += 1
