"""The reference platform's life: start, and serve until a signal."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path

from aiohttp import web

from fairtable_server.adapters.sqlite.store import SqliteStore
from fairtable_server.app.data_folder import hold_data_folder
from fairtable_server.tools.reference_platform.routes import ReferencePlatform
from fairtable_server.transport.listening import free_address

FILE_NAME = "platform.sqlite3"


async def serve_platform(
    host: str, port: int, folder: Path, secret: str, game_url: str, announce: Callable[[], None]
) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    async with AsyncExitStack() as stack:
        address = free_address(host, port, "--port")
        stack.enter_context(hold_data_folder(folder))
        store = SqliteStore(folder / FILE_NAME)
        stack.push_async_callback(store.close)
        runner = web.AppRunner(ReferencePlatform(store, secret, game_url).application(), access_log=None)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, address, port).start()
        announce()
        await stopping.wait()
