"""The draw as Stake's verifiers state it, byte by byte and in floats. It shares no code with the server."""

import hashlib
import hmac
from itertools import count
from math import floor

SUITS = ("diamond", "heart", "spade", "club")
RANKS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace")
CARD_IDS = [f"{suit}_{rank}" for rank in RANKS for suit in SUITS]


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def _bytes(server_seed, client_seed, nonce):
    for block in count():
        yield from hmac.new(server_seed.encode(), f"{client_seed}:{nonce}:{block}".encode(), hashlib.sha256).digest()


def draw(server_seed, client_seed, nonce, population, how_many):
    stream = _bytes(server_seed, client_seed, nonce)
    taken = []
    for _ in range(how_many):
        fraction = sum(next(stream) / 256 ** (place + 1) for place in range(4))
        left = [item for item in range(population) if item not in taken]
        taken.append(left[floor(fraction * len(left))])
    return taken


def pocket(server_seed, client_seed, nonce):
    return draw(server_seed, client_seed, nonce, 37, 1)[0]
