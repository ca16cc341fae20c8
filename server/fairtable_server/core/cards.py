"""The 52 cards. A card is the number `4 * rank + suit`, as the fair draw gives it."""

RANK_NAMES = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace")
SUIT_NAMES = ("diamond", "heart", "spade", "club")
DECK_SIZE = 52

Cards = tuple[int, ...]


def rank_name(card: int) -> str:
    return RANK_NAMES[card // 4]


def suit_name(card: int) -> str:
    return SUIT_NAMES[card % 4]


CARD_IDS = tuple(f"{suit_name(card)}_{rank_name(card)}" for card in range(DECK_SIZE))
CARD_BY_ID = {card_id: card for card, card_id in enumerate(CARD_IDS)}
