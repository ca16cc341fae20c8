"""Reading records by key."""

from collections.abc import Iterable

from fairtable_server.adapters.datastore.connection import Connection
from fairtable_server.adapters.datastore.entities import Stored, fits, read_stored, stored_value, write_key
from fairtable_server.ports.store import Address

MAX_KEYS_PER_LOOKUP = 1000


class Reader:
    """With `transactional`, its first lookup begins a transaction, which saves a round trip.

    `previous` is the transaction that this one repeats. Naming it keeps its place in the queue for locks.
    """

    def __init__(self, connection: Connection, *, transactional: bool = False, previous: bytes = b"") -> None:
        self._connection = connection
        self._options = {"read_write": {"previous_transaction": previous}} if transactional else None
        self.transaction = b""

    def read(self, addresses: Iterable[Address]) -> dict[Address, Stored | None]:
        found: dict[Address, Stored | None] = dict.fromkeys(addresses)
        named = {(kind.kind_name, stored_value(kind, "key", key)): (kind, key) for kind, key in found}
        # Nothing can be stored under a name that does not fit.
        wanted = [path for path in named if fits(path[1])]
        while wanted:
            within = {"transaction": self.transaction} if self.transaction else {"new_transaction": self._options}
            request = self._connection.request("Lookup", read_options=within)
            for path in wanted[:MAX_KEYS_PER_LOOKUP]:
                write_key(request.keys.add(), self._connection.partition, named[path][0], path[1])
            reply = self._connection.call("Lookup", request)
            self.transaction = self.transaction or reply.transaction
            for result in reply.found:
                element = result.entity.key.path[0]
                address = named[element.kind, element.name]
                found[address] = read_stored(address[0], result.entity)
            wanted[:MAX_KEYS_PER_LOOKUP] = [(key.path[0].kind, key.path[0].name) for key in reply.deferred]
        return found

    def begin(self) -> bytes:
        """For a transaction that may have read nothing."""
        if not self.transaction:
            request = self._connection.request("BeginTransaction", transaction_options=self._options)
            self.transaction = self._connection.call("BeginTransaction", request).transaction
        return self.transaction

    def abandon(self) -> None:
        if self.transaction:
            self._connection.abandon(self.transaction)
