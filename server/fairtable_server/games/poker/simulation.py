"""Poker for `fairtable simulate`: a seed a game."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from random import Random

from fairtable_server.core.cards import DECK_SIZE, HAND_SIZE
from fairtable_server.core.hands import Category, strength
from fairtable_server.core.statistics import Estimate, Fit, estimate_return, even_fit, weighted_fit
from fairtable_server.engine.simulation import CLIENT_SEED, Counts, server_seed
from fairtable_server.games.poker import rules

# How many of the 2,598,960 hands fall in each Category.
HAND_COUNTS = (1_302_540, 1_098_240, 123_552, 54_912, 10_200, 5_108, 3_744, 624, 36, 4)
_PLAYERS = ("one", "two")


def play(chance: Random, rounds: int) -> Counts:
    """Each player gives up zero to five cards without looking at them.

    So final hands should be as random as dealt ones, and neither seat should be the better one.
    """
    client_seed = rules.combined_client_seed([CLIENT_SEED] * len(rules.SEATS))
    counts: Counts = Counter()
    for _ in range(rounds):
        deck = rules.shuffle(server_seed(chance), client_seed)
        dealt = [rules.starting_hand(deck, seat) for seat in rules.SEATS]
        final = rules.ending_hands(deck, [hand[: chance.randrange(HAND_SIZE + 1)] for hand in dealt])
        for seat in rules.SEATS:
            counts["dealt", seat, strength(dealt[seat]).category] += 1
            counts["final", seat, strength(final[seat]).category] += 1
        counts.update((*deck, ("winner", rules.winning_seat(final))))
    return counts


def judge(counts: Counts) -> Iterator[Estimate | Fit]:
    """A game's hands depend on one another, so each has a test of its own."""
    wins, losses = (counts["winner", seat] for seat in rules.SEATS)
    yield estimate_return("Player one's share of the wins", wins, wins + losses, Fraction(1), Fraction(1, 2))
    yield even_fit("Cards drawn", [counts[card] for card in range(DECK_SIZE)], taken=rules.CARDS_DRAWN)
    for stage in ("dealt", "final"):
        for seat, player in enumerate(_PLAYERS):
            categories = [counts[stage, seat, category] for category in Category]
            yield weighted_fit(f"Categories of player {player}'s {stage} hand", categories, HAND_COUNTS)
