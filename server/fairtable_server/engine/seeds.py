"""Server seeds at rest, and client seeds as players type them."""

import re
from functools import lru_cache

import msgspec

from fairtable_server.core import fair
from fairtable_server.core.client_seeds import tidy_client_seed
from fairtable_server.core.errors import invalid
from fairtable_server.core.vault import Vault

# A seed that the server picked for the player would prove nothing more than a fixed one.
DEFAULT_CLIENT_SEED = "fairtable"
MAX_CLIENT_SEED_LENGTH = 64
# What could break or reorder the line that a seed is shown on. Any other text will do.
_UNSHOWABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Seed(msgspec.Struct, frozen=True, gc=False, cache_hash=True):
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
    if not typed:
        return ""
    # Normalising a long run of combining marks takes quadratic time.
    seed = tidy_client_seed(typed) if len(typed) <= 8 * MAX_CLIENT_SEED_LENGTH else typed
    if len(seed) > MAX_CLIENT_SEED_LENGTH:
        raise invalid(field, f"must be at most {MAX_CLIENT_SEED_LENGTH} characters")
    if _UNSHOWABLE.search(seed):
        raise invalid(field, "must not hold line breaks, control characters or text-direction marks")
    return seed
