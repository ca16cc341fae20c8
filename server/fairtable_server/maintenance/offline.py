"""What backup, restore and migrate share: they work on a store's file, with no server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fairtable_server.adapters.sqlite.store import SqliteStore
from fairtable_server.app.settings import Settings
from fairtable_server.core.errors import SetupError
from fairtable_server.ports.store import Store
from fairtable_server.runtime.store_header import StoreHeader, read_header


def require_embedded(settings: Settings) -> None:
    if settings.uses_datastore:
        raise SetupError("These settings select Datastore, and this command is for the embedded store.")


@asynccontextmanager
async def opened(file: Path) -> AsyncIterator[tuple[Store, StoreHeader]]:
    """For a file that no other process writes to."""
    store = SqliteStore(file)
    try:
        if (header := await read_header(store)) is None:
            raise SetupError("This file is not a fairtable store.")
        yield store, header
    finally:
        await store.close()
