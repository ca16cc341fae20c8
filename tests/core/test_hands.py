from collections import Counter
from itertools import combinations

import pytest
import treys

from fairtable_server.core.cards import CARD_BY_ID, CARD_IDS
from fairtable_server.core.hands import CATEGORY_NAMES, rank_of, strength
from fairtable_server.games.poker import rules

SHORT_NAMES = [rank + suit for rank in "23456789TJQKA" for suit in "dhsc"]


def cards(text):
    return tuple(map(SHORT_NAMES.index, text.split()))


def test_all_hands_are_ordered_as_treys_orders_them():
    evaluator = treys.Evaluator()
    theirs = (evaluator.evaluate(list(hand), []) for hand in combinations(map(treys.Card.new, SHORT_NAMES), 5))
    pairs = Counter(zip(map(strength, combinations(range(52), 5)), theirs, strict=True))

    assert pairs.total() == 2_598_960
    assert len({ours for ours, _ in pairs}) == 7462
    # Treys counts from 1 for the best hand.
    assert [score for _, score in sorted(pairs, reverse=True)] == list(range(1, 7463))
    hands = Counter()
    for (ours, _), count in pairs.items():
        hands[CATEGORY_NAMES[ours.category]] += count
    assert hands == {
        "high card": 1_302_540,
        "pair": 1_098_240,
        "two pair": 123_552,
        "three of a kind": 54_912,
        "straight": 10_200,
        "flush": 5_108,
        "full house": 3_744,
        "four of a kind": 624,
        "straight flush": 36,
        "royal flush": 4,
    }


@pytest.mark.parametrize(
    ("one", "two", "winner"),
    [
        ("Ah 2d 3s 4c 5h", "2h 3d 4s 5c 6h", 1),
        ("Ah 2d 3s 4c 5h", "Ks Kd Kc Qh Jh", 0),
        ("Ah Ad 9s 5c 3h", "As Ac 9d 5h 2h", 0),
        ("Kh Kd 4s 4c 2h", "Ks Kc 4d 4h 3h", 1),
        ("As Ks Qs Js Ts", "Td Jd Qd Kd Ad", None),
    ],
)
def test_showdowns(one, two, winner):
    assert rules.winning_seat([cards(one), cards(two)]) == winner


def test_straights_do_not_wrap():
    assert rank_of(cards("Qh Kd As 2c 3h")) == "high card"


def test_cards_are_numbered_by_rank_then_suit():
    assert CARD_IDS[:5] == ("diamond_two", "heart_two", "spade_two", "club_two", "diamond_three")
    assert CARD_BY_ID["club_ace"] == 51


def test_replacements_come_off_the_deck_in_turn():
    deck = tuple(range(20))
    assert rules.ending_hands(deck, [(3, 1), (5, 6, 9)]) == [(0, 2, 4, 10, 11), (7, 8, 12, 13, 14)]
    assert rules.ending_hands(deck, [(), deck[5:10]]) == [deck[:5], deck[10:15]]
    assert rules.ending_hands(deck, [deck[:5], deck[5:10]]) == [deck[10:15], deck[15:]]
