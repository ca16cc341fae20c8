"""Page sizes and opaque page tokens."""

import base64

from google.protobuf.timestamp_pb2 import Timestamp

from fairtable.contract import MAX_PAGE_SIZE
from fairtable_server.core.errors import invalid
from fairtable_server.core.vault import Vault
from fairtable_server.ports.store import LAST_CHARACTER, R, Store

DEFAULT_PAGE_SIZE = 20


def read_page_size(asked: int, most: int = MAX_PAGE_SIZE) -> int:
    if asked < 0:
        raise invalid("page_size", "must not be negative")
    return min(asked or DEFAULT_PAGE_SIZE, most)


def timestamp(time_ms: int) -> Timestamp:
    return Timestamp(seconds=time_ms // 1000, nanos=time_ms % 1000 * 1_000_000)


class Pager:
    def __init__(self, store: Store, vault: Vault) -> None:
        self._store = store
        self._vault = vault

    def token(self, listing: str, position: str) -> str:
        """Good for the same `listing` alone."""
        return base64.urlsafe_b64encode(self._vault.seal(position.encode(), f"page {listing}")).decode().strip("=")

    def position(self, listing: str, page_token: str) -> str:
        """Empty for the first page."""
        if not (page_token := page_token.strip()):
            return ""
        try:
            return self._vault.unseal(base64.urlsafe_b64decode(page_token + "=="), f"page {listing}").decode()
        except ValueError:
            raise invalid("page_token", "does not come from this list") from None

    async def newest_first(
        self, kind: type[R], index: str, prefix: str, page_size: int, page_token: str
    ) -> tuple[list[R], str]:
        """One page of an index, backwards, and the next page's token."""
        size = read_page_size(page_size)
        listing = f"{kind.kind_name} {index} {prefix}"
        before = self.position(listing, page_token) or LAST_CHARACTER
        found = await self._store.scan(kind, index, prefix=prefix, before=before, descending=True, limit=size + 1)
        more = len(found) > size
        return found[:size], self.token(listing, getattr(found[size - 1], index)) if more else ""
