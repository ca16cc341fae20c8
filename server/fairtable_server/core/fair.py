"""The commit-and-reveal scheme behind all chance. docs/fairness.md describes it for players."""

import hashlib
import secrets
import struct
from functools import lru_cache

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

_SHA256 = SHA256()
_WORDS_PER_BLOCK = 8
_words = struct.Struct(f">{_WORDS_PER_BLOCK}I").unpack


def new_server_seed() -> str:
    return secrets.token_hex(32)


def commitment(server_seed: str) -> str:
    return hashlib.sha256(server_seed.encode()).hexdigest()


@lru_cache(1024)
def _keyed(server_seed: str) -> HMAC:
    """Keying is two thirds of the work of a block, and a seed in play is drawn from again and again."""
    return HMAC(server_seed.encode(), _SHA256)


class Chance:
    """The random numbers of one round. The three seed values fix them all."""

    __slots__ = ("_client_seed", "_nonce", "_server_seed", "_used", "_words")

    def __init__(self, server_seed: str, client_seed: str, nonce: int) -> None:
        self._server_seed = server_seed
        self._client_seed = client_seed
        self._nonce = nonce
        self._words: tuple[int, ...] = ()
        self._used = 0

    def word(self) -> int:
        """The next whole number from 0 to 2**32 - 1."""
        used = self._used
        if used == len(self._words):
            block = _keyed(self._server_seed).copy()
            block.update(f"{self._client_seed}:{self._nonce}:{used // _WORDS_PER_BLOCK}".encode())
            self._words += _words(block.finalize())
        self._used = used + 1
        return self._words[used]

    def below(self, population: int) -> int:
        """One item of `range(population)`."""
        return self.word() * population >> 32

    def take(self, population: int, count: int) -> list[int]:
        """`count` different items of `range(population)`, in the order drawn."""
        remaining, word = list(range(population)), self.word
        return [remaining.pop(word() * left >> 32) for left in range(population, population - count, -1)]


def draw(server_seed: str, client_seed: str, nonce: int, population: int, count: int) -> list[int]:
    return Chance(server_seed, client_seed, nonce).take(population, count)
