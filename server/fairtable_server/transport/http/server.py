"""The web server under the HTTP face: Granian, embedded in our event loop, with limits on what it reads."""

from typing import Any

from granian.constants import HTTPModes, Interfaces, SSLProtocols
from granian.http import HTTP1Settings
from granian.rsgi import RSGIProtocolClosed, RSGIReadError, Scope
from granian.server.embed.asyncio import Server

from fairtable_server.core.errors import Code, Refusal
from fairtable_server.transport.gate import MAX_REQUEST_BYTES, READ_SECONDS
from fairtable_server.transport.http.face import HttpFace
from fairtable_server.transport.listening import Tls
from fairtable_server.transport.stragglers import Stragglers

# Requests whose body is still arriving. With the size limit, this bounds their memory.
MAX_UNFINISHED_BODIES = 1024
MAX_HEADER_BYTES = 32 * 1024


class HttpServer:
    def __init__(self, face: HttpFace, address: str, port: int, tls: Tls | None) -> None:
        self._face = face
        self._stragglers = Stragglers(MAX_UNFINISHED_BODIES, READ_SECONDS)
        self._server = Server(
            self._handle,
            address,
            port,
            interface=Interfaces.RSGI,
            http=HTTPModes.http1,
            websockets=False,
            backlog=4096,
            backpressure=4096,
            backpressure_response=429,
            http1_settings=HTTP1Settings(header_read_timeout=READ_SECONDS * 1000, max_buffer_size=MAX_HEADER_BYTES),
            log_enabled=False,
            ssl_cert=tls.certificate_file if tls else None,
            ssl_key=tls.key_file if tls else None,
            ssl_protocol_min=SSLProtocols.tls12,
        )

    async def serve(self) -> None:
        """Returns after `stop`, once the requests in hand are answered."""
        await self._server.serve()

    def stop(self) -> None:
        self._server.stop()  # type: ignore[no-untyped-call]

    async def _handle(self, scope: Scope, protocol: Any) -> None:
        headers: Any = scope.headers
        try:
            if "transfer-encoding" in headers:
                body = await self._stragglers.wait(_read_chunks(protocol))
            elif (length := int(headers.get("content-length", 0))) > MAX_REQUEST_BYTES:
                raise _too_large()
            else:
                body = await self._stragglers.wait(protocol.read()) if length else b""
        except Refusal as refusal:
            status, reply_headers, reply = self._face.refuse(refusal, scope.method, scope.path, headers)
            reply_headers.append(("connection", "close"))
        except (RSGIReadError, RSGIProtocolClosed):
            return
        else:
            status, reply_headers, reply = await self._face.respond(
                scope.method, scope.path, scope.query_string, headers, body, scope.client
            )
        protocol.write_bytes(status, reply_headers, reply)


async def _read_chunks(protocol: Any) -> bytes:
    body = bytearray()
    async for chunk in protocol.reader():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise _too_large()
    return bytes(body)


def _too_large() -> Refusal:
    message = f"The request's body is larger than {MAX_REQUEST_BYTES // 1024} KiB."
    return Refusal(Code.INVALID_ARGUMENT, "REQUEST_TOO_LARGE", message)
