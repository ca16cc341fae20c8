"""Cards on the wire, the same in every card game."""

from fairtable.poker.v1.poker_pb2 import CardForm
from fairtable_server.core.cards import CARD_IDS, DECK_SIZE, Cards, rank_name, suit_name

_FORMS = [CardForm(name=rank_name(card), suit=suit_name(card), card_id=CARD_IDS[card]) for card in range(DECK_SIZE)]


def card_forms(cards: Cards) -> list[CardForm]:
    return [_FORMS[card] for card in cards]
