"""Our end of one connection, as bytes. It does what asyncio's streams would, at a third of their cost a request."""

import asyncio
from collections.abc import Callable
from typing import cast

# Reading pauses while this much is waiting to be parsed.
_MAX_UNREAD_BYTES = 64 * 1024


class SocketEnd(asyncio.Protocol):
    transport: asyncio.Transport

    def __init__(self, on_open: Callable[["SocketEnd"], None]) -> None:
        self._on_open = on_open
        self._loop = asyncio.get_running_loop()
        self._waiter: asyncio.Future[None] | None = None
        self._paused = False
        self._unread = b""
        # The caller will send nothing more.
        self._ended = False

    def _changed(self) -> asyncio.Future[None]:
        """Done when bytes arrive, the last reply has left, or the connection ends."""
        self._waiter = self._loop.create_future()
        return self._waiter

    @property
    def has_unread(self) -> bool:
        return bool(self._unread)

    async def read(self, most: int) -> bytes:
        """Raises EOFError once there is no more."""
        while not self._unread:
            if self._ended:
                raise EOFError
            await self._changed()
        data, self._unread = self._unread[:most], self._unread[most:]
        if self._paused and not self._unread and not self.transport.is_closing():
            self._paused = False
            self.transport.resume_reading()
        return data

    def write(self, data: bytes) -> None:
        if self.transport.is_closing():
            raise EOFError
        self.transport.write(data)

    async def drain(self) -> None:
        while self.transport.get_write_buffer_size() and not self.transport.is_closing():
            await self._changed()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast("asyncio.Transport", transport)
        # So that resume_writing is called when the last byte has left.
        self.transport.set_write_buffer_limits(0)
        self._on_open(self)

    def data_received(self, data: bytes) -> None:
        self._unread += data
        if len(self._unread) > _MAX_UNREAD_BYTES and not self._paused:
            self._paused = True
            self.transport.pause_reading()
        self._wake()

    def eof_received(self) -> bool:
        """A caller that has only stopped sending still gets its replies. TLS has no such half."""
        self._ended = True
        self._wake()
        return self.transport.get_extra_info("sslcontext") is None

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended = True
        self._wake()

    def resume_writing(self) -> None:
        self._wake()

    def _wake(self) -> None:
        if (waiter := self._waiter) is not None and not waiter.done():
            waiter.set_result(None)
