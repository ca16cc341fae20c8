"""Server seeds at rest, and client seeds as players type them."""

import unicodedata
from functools import lru_cache

import msgspec

from fairtable.v1.common_pb2 import ProofForm
from fairtable_server.core import fair
from fairtable_server.core.errors import invalid
from fairtable_server.core.vault import Vault

# A seed that the server picked for the player would prove nothing more than a fixed one.
DEFAULT_CLIENT_SEED = "fairtable"
MAX_CLIENT_SEED_LENGTH = 64


class Seed(msgspec.Struct, frozen=True, gc=False):
    commitment: str
    sealed: bytes


def new_seed(vault: Vault) -> Seed:
    text = fair.new_server_seed()
    commitment = fair.commitment(text)
    return Seed(commitment, vault.seal(bytes.fromhex(text), commitment))


@lru_cache(1024)
def seed_text(vault: Vault, seed: Seed) -> str:
    return vault.unseal(seed.sealed, seed.commitment).hex()


def read_client_seed(typed: str, field: str = "client_seed") -> str:
    """Empty if the player gave none."""
    seed = unicodedata.normalize("NFC", typed.strip())
    if len(seed) > MAX_CLIENT_SEED_LENGTH or not seed.isprintable():
        raise invalid(field, f"must be at most {MAX_CLIENT_SEED_LENGTH} printable characters")
    return seed


def proof_form(seed: Seed, revealed: str | None, client_seed: str, nonce: int) -> ProofForm:
    return ProofForm(server_seed_hash=seed.commitment, server_seed=revealed, client_seed=client_seed, nonce=nonce)
