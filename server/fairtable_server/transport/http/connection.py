"""One HTTP/1.1 connection: its requests, answered in order, and how long its caller may keep us waiting."""

import asyncio
import time
from email.utils import formatdate
from functools import lru_cache
from http import HTTPStatus

from fairtable_server.core.errors import Refusal
from fairtable_server.transport.gate import READ_SECONDS
from fairtable_server.transport.http.face import HttpFace, Reply
from fairtable_server.transport.http.parsing import MAX_HEADER_BYTES, Request, RequestParser
from fairtable_server.transport.http.socket_end import SocketEnd
from fairtable_server.transport.pacing import let_other_replies_be_made
from fairtable_server.transport.stragglers import Stragglers

# A load balancer answers 502 if we close a connection just as it sends on it. Google's keeps them for 600 seconds.
KEEP_ALIVE_SECONDS = 620
MAX_IDLE_CONNECTIONS = 4096
# With the limits of size, this bounds their memory.
MAX_UNFINISHED_REQUESTS = 1024


class Waits:
    """What connections wait for. Each kind has its own bound, so that a crowd of one cannot push out another."""

    def __init__(self) -> None:
        self.first_request = Stragglers(MAX_IDLE_CONNECTIONS, READ_SECONDS)
        self.next_request = Stragglers(MAX_IDLE_CONNECTIONS, KEEP_ALIVE_SECONDS)
        self.rest_of_request = Stragglers(MAX_UNFINISHED_REQUESTS, READ_SECONDS)


class Connection:
    def __init__(self, face: HttpFace, waits: Waits, end: SocketEnd, peer: str) -> None:
        self._face = face
        self._waits = waits
        self._end = end
        self._parser = RequestParser()
        self._idle = self._stopping = False
        self.task = asyncio.create_task(self._serve(peer))

    async def _serve(self, peer: str) -> None:
        end, parser, transport = self._end, self._parser, self._end.transport
        idle = self._waits.first_request
        try:
            while True:
                if parser.whole:
                    # It came with the one before. Other connections get their turn first.
                    await asyncio.sleep(0)
                elif not (parser.arriving or parser.refusal):
                    if self._stopping:
                        break
                    self._idle = True
                    parser.feed(await idle.wait(end.read(parser.room)))
                    if not (parser.whole or parser.arriving or parser.refusal):
                        await idle.wait(self._read_past_blank_lines())
                    self._idle = False
                if not parser.whole:
                    await self._read_the_rest()
                    if not parser.whole:
                        break
                request = parser.whole.popleft()
                reply = await self._face.respond(
                    request.method, request.path, request.query, request.headers, request.body, peer
                )
                keep_alive = request.keep_alive and not self._stopping
                await let_other_replies_be_made()
                self._write(reply, request.method, keep_alive)
                idle = self._waits.next_request
                if transport.get_write_buffer_size():
                    await idle.wait(end.drain())
                if not keep_alive:
                    await self._let_the_last_reply_arrive()
                    break
        except (OSError, EOFError, Refusal):
            # The caller has gone, or has been silent for too long.
            pass
        finally:
            if transport.get_write_buffer_size():
                transport.abort()
            transport.close()

    def stop(self) -> None:
        """A request that has begun to arrive is still answered."""
        self._stopping = True
        if self._idle:
            self.task.cancel()

    async def _read_past_blank_lines(self) -> None:
        parser = self._parser
        while not (parser.whole or parser.arriving or parser.refusal):
            await self._read()

    async def _read_the_rest(self) -> None:
        parser, rest = self._parser, self._waits.rest_of_request
        request = parser.arriving or Request()
        try:
            if not request.head_is_whole:
                await rest.wait(self._read_a_head(request))
            if not parser.whole:
                await rest.wait(self._read_a_body(request))
        except Refusal as refusal:
            self._write(
                self._face.refuse(refusal, request.method, request.path, request.headers), request.method, False
            )
            if refusal is parser.refusal:
                await rest.wait(self._discard_the_rest())

    async def _read_a_head(self, request: Request) -> None:
        while not request.head_is_whole:
            await self._read()

    async def _read_a_body(self, request: Request) -> None:
        if request.wants_continue and not self._parser.refusal:
            self._end.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        while not self._parser.whole:
            await self._read()

    async def _read(self) -> None:
        if self._parser.refusal:
            raise self._parser.refusal
        self._parser.feed(await self._end.read(self._parser.room))

    async def _let_the_last_reply_arrive(self) -> None:
        parser = self._parser
        if parser.whole or parser.arriving or parser.refusal or self._end.has_unread:
            await self._waits.rest_of_request.wait(self._discard_the_rest())

    async def _discard_the_rest(self) -> None:
        """Closing over unread bytes resets the connection, and the caller may then never see our reply."""
        transport = self._end.transport
        if not transport.is_closing() and transport.can_write_eof():
            transport.write_eof()
        while await self._end.read(MAX_HEADER_BYTES):
            pass

    def _write(self, reply: Reply, method: str, keep_alive: bool) -> None:
        status, headers, body = reply
        start = _head_start(status, tuple(headers), keep_alive, int(time.time()))
        head = start + b"\r\n" if status in (204, 304) else b"%bcontent-length: %d\r\n\r\n" % (start, len(body))
        self._end.write(head if method == "HEAD" else head + body)


@lru_cache(64)
def _head_start(status: int, headers: tuple[tuple[str, str], ...], keep_alive: bool, seconds: int) -> bytes:
    """Within a second, most replies begin alike."""
    ours = (("connection", "keep-alive" if keep_alive else "close"), ("date", formatdate(seconds, usegmt=True)))
    lines = "".join([f"{name}: {value}\r\n" for name, value in (*headers, *ours)])
    return f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\n{lines}".encode()
