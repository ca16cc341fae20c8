"""Which platform the settings mean. Players and money belong to the platform that they came from.

A platform is known by its PLATFORM_URL until it is given a PLATFORM_ID. The store remembers every name under which it
has been served, so an id may be set before a move or after it.
"""

from typing import NamedTuple

import msgspec

from fairtable_server.core.ids import digest
from fairtable_server.ports.store import Record, Store, Transaction
from fairtable_server.wallet.ledger import owner_key

PLATFORMS_KEY = "platforms"


class KnownPlatform(msgspec.Struct, frozen=True):
    # Digests of its addresses and its id.
    names: tuple[str, ...]
    # Whether it has been served under a PLATFORM_ID. Another id at the same address is then another platform.
    has_id: bool = False


class KnownPlatforms(Record, frozen=True):
    """A platform's number is its place in the list. One that turned out to be another is left without names."""

    kind_name = "KnownPlatforms"

    key: str = PLATFORMS_KEY
    platforms: tuple[KnownPlatform, ...] = ()


class PlatformIdentity(NamedTuple):
    # What new stakes are marked with.
    name: str
    # Stakes that bear any of these are this platform's.
    names: frozenset[str]
    number: int = 0


def platform_name(url_or_id: str) -> str:
    return digest(url_or_id.rstrip("/").lower())[:16]


def recognise(tx: Transaction, url: str, platform_id: str) -> PlatformIdentity:
    stored = tx.get(KnownPlatforms, PLATFORMS_KEY) or KnownPlatforms()
    known = list(stored.platforms)
    address, name = platform_name(url), platform_name(platform_id or url)

    def find(wanted: str) -> int | None:
        return next((number for number, each in reversed(list(enumerate(known))) if wanted in each.names), None)

    number, at_address = find(name), find(address)
    names = {name}
    if at_address is None:
        names.add(address)
    elif not known[at_address].has_id:
        # It was served here without an id, so this id names that same platform.
        names.update(known[at_address].names)
        known[at_address] = KnownPlatform(())
        number = at_address if number is None else number
    if number is None:
        number = len(known)
        known.append(KnownPlatform(()))
    names.update(known[number].names)
    known[number] = KnownPlatform(tuple(sorted(names)), known[number].has_id or bool(platform_id))
    if tuple(known) != stored.platforms:
        tx.put(KnownPlatforms(platforms=tuple(known)))
    return PlatformIdentity(name, frozenset(names), number)


async def wallet_owners(store: Store, player: str) -> list[str]:
    """Who this name could be: on the built-in wallet, and on each platform that the store has been served on."""
    known = await store.get(KnownPlatforms, PLATFORMS_KEY)
    numbers = range(len(known.platforms) if known else 0)
    return [owner_key("built-in", player.lower()), *(owner_key("platform", player, number) for number in numbers)]
