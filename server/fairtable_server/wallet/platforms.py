"""Which platform the settings mean. Players and money belong to the platform that they came from.

A platform is known by its PLATFORM_URL until it is given a PLATFORM_ID. The store remembers every name under which it
has been served, so an id may be set before a move or after it. Platforms that turn out to be one are merged.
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
    # The numbers of the platforms that turned out to be this one. What was played there stays under those numbers.
    merged: tuple[int, ...] = ()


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
    merged: tuple[int, ...] = ()


def platform_name(url_or_id: str) -> str:
    return digest(url_or_id.rstrip("/").lower())[:16]


def recognise(tx: Transaction, url: str, platform_id: str) -> PlatformIdentity:
    stored = tx.get(KnownPlatforms, PLATFORMS_KEY) or KnownPlatforms()
    known = list(stored.platforms)

    def find(wanted: str) -> int | None:
        return next((number for number, each in reversed(list(enumerate(known))) if wanted in each.names), None)

    # A name that the store knows is taken whole, since a URL may hold a comma.
    listed = [platform_id] if find(platform_name(platform_id)) is not None else platform_id.split(",")
    ids = [platform_name(each.strip()) for each in listed if each.strip()]
    address = platform_name(url)
    at_address = find(address)
    # If it was served here without an id, these ids name that same platform.
    wanted = ids if ids and at_address is not None and known[at_address].has_id else [*ids, address]
    number, *others = list(dict.fromkeys(found for found in map(find, wanted) if found is not None)) or [len(known)]
    if number == len(known):
        known.append(KnownPlatform(()))
    names, merged = {*wanted, *known[number].names}, known[number].merged
    for other in others:
        names.update(known[other].names)
        merged += (other, *known[other].merged)
        known[other] = KnownPlatform(())
    known[number] = KnownPlatform(tuple(sorted(names)), known[number].has_id or bool(ids), merged)
    if tuple(known) != stored.platforms:
        tx.put(KnownPlatforms(platforms=tuple(known)))
    return PlatformIdentity(wanted[0], frozenset(names), number, merged)


async def wallet_owners(store: Store, player: str) -> list[str]:
    """Who this name could be: on the built-in wallet, and on each platform that the store has been served on."""
    known = await store.get(KnownPlatforms, PLATFORMS_KEY)
    numbers = range(len(known.platforms) if known else 0)
    return [owner_key("built-in", player.lower()), *(owner_key("platform", player, number) for number in numbers)]
