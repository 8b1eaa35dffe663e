"""Joins each caller's connection to one of its own upstream.

Bytes are passed on, not parsed and written again. So the caller sees the server's own headers, chunks and broken
connections. Of a request, only the path's prefix and the Host header change.
"""

import asyncio
import contextlib
import re
import socket
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from http import HTTPStatus

import httptools
import msgspec

from wetcheck.drivers.connecting import why_it_failed
from wetcheck.proxy import access
from wetcheck.proxy.copies import Copy, RequestReader, ResponseReader
from wetcheck.proxy.upstream import Upstream

MAX_HEAD_BYTES = _READ_BYTES = 256 * 1024
# Many clients hang up at a stream's last event, a moment before its body ends.
_LINGER_SECONDS = 0.25
_HOST = re.compile(rb"\r\nhost:[^\r]*", re.IGNORECASE)
_UPGRADE = re.compile(rb"\r\n(?:upgrade|http2-settings):[^\r]*", re.IGNORECASE)
_WEBSOCKET = re.compile(rb"\r\nupgrade: *websocket", re.IGNORECASE)


def bind(port: int) -> socket.socket:
    return socket.create_server(("127.0.0.1", port))


@dataclass
class Proxy:
    upstream: Upstream
    hand_out: Callable[[Copy], None]
    # A redirect would take a client that we started to a server that the user did not name.
    passes_redirects: bool = True
    _serving: "dict[asyncio.Task[None], _Connection]" = field(default_factory=dict, init=False)

    @contextlib.asynccontextmanager
    async def listening(self, listener: socket.socket | None = None) -> AsyncIterator[str]:
        """Gives the proxy's URL. At the end, exchanges that are still under way are handed out as they are."""
        serving, listener = self._serving, listener or bind(0)

        def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            connection = _Connection(self, reader, writer)
            task = asyncio.create_task(connection.serve())
            serving[task] = connection
            task.add_done_callback(serving.pop)

        server = await asyncio.start_server(accept, sock=listener, limit=MAX_HEAD_BYTES, backlog=1024)
        try:
            yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        finally:
            server.close()
            for task in serving:
                task.cancel()
            await asyncio.gather(*serving, return_exceptions=True)

    async def settled(self, seconds: float) -> None:
        """Waits up to `seconds` for the exchanges that are under way."""
        for _ in range(int(seconds * 100)):
            if any(connection.responses.waiting for connection in self._serving.values()):
                await asyncio.sleep(0.01)


class _Connection:
    def __init__(self, proxy: Proxy, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._proxy, self._from_caller, self._to_caller = proxy, reader, writer
        self.responses = ResponseReader(proxy.hand_out)
        self._to_server: asyncio.StreamWriter | None = None
        self._answering: asyncio.Task[None] | None = None

    async def serve(self) -> None:
        try:
            try:
                while await self._pass_request():
                    pass
            except (httptools.HttpParserError, httptools.HttpParserUpgrade, asyncio.LimitOverrunError):
                self._refuse(400, "The proxy takes HTTP/1.1 without TLS. Give its URL to your client as the base URL.")
            except (OSError, EOFError):
                if self._answering and self.responses.waiting:
                    await asyncio.wait([self._answering], timeout=_LINGER_SECONDS)
        finally:
            self.responses.end("left")
            self._to_caller.close()
            if self._answering and self._to_server:
                self._answering.cancel()
                self._to_server.close()

    async def _pass_request(self) -> bool:
        """Returns whether another request may follow."""
        upstream, head = self._proxy.upstream, await self._from_caller.readuntil(b"\r\n\r\n")
        if head.isspace():
            return True  # HTTP allows empty lines before a request
        # An offer of HTTP/2 is not passed on, because only HTTP/1.1 can be judged.
        plain_head, is_websocket = _UPGRADE.sub(b"", head.lstrip()), bool(_WEBSOCKET.search(head))
        reading = RequestReader(plain_head)
        if reason := access.why_refused(reading.path, reading.headers):
            return self._refuse(403, reason)
        request, path = reading.copy.exchange.request, upstream.path(reading.path)
        request.url = upstream.origin + path
        try:
            to_server = self._to_server or await self._connect()
        except OSError as error:
            reading.copy.missing = f"cannot reach {upstream.origin}: {why_it_failed(error) or 'no answer'}"
            self._proxy.hand_out(reading.copy)
            return self._refuse(502, reading.copy.missing)
        self.responses.waiting.append(reading.copy)
        data = self._readdressed(head if is_websocket else plain_head, reading.path, path)
        left = int(reading.headers.get("content-length", 0))
        while data and not to_server.is_closing():
            to_server.write(data)
            if reading.is_whole and not is_websocket:
                return True
            await to_server.drain()
            data = await self._from_caller.read(min(left, _READ_BYTES) if left > 0 else _READ_BYTES)
            left -= len(data)
            if not is_websocket:
                reading.feed(data)
        raise EOFError

    def _readdressed(self, head: bytes, asked: str, path: str) -> bytes:
        upstream = self._proxy.upstream
        head = _HOST.sub(b"", head.replace(asked.encode("latin-1"), upstream.additions.url(path).encode("latin-1"), 1))
        added = f"\r\nHost: {upstream.additions.headers.get('host', upstream.host)}"
        for name in upstream.additions.replaced_headers:
            head = re.sub(rb"(?i)\r\n%b:[^\r]*" % re.escape(name).encode(), b"", head)
        added += "".join(f"\r\n{name}: {value}" for name, value in upstream.additions.headers.items() if name != "host")
        return head.replace(b"\r\n", f"{added}\r\n".encode(), 1)

    async def _connect(self) -> asyncio.StreamWriter:
        from_server, self._to_server = await self._proxy.upstream.connect()
        self._answering = asyncio.create_task(self._pass_responses(from_server))
        return self._to_server

    async def _pass_responses(self, from_server: asyncio.StreamReader) -> None:
        responses, to_caller = self.responses, self._to_caller
        try:
            while data := await from_server.read(_READ_BYTES):
                responses.feed(data)
                if not self._proxy.passes_redirects and responses.may_redirect:
                    break
                if not to_caller.is_closing():
                    to_caller.write(data)
                    with contextlib.suppress(OSError):
                        await to_caller.drain()
            responses.end("closed")
        except OSError:
            responses.end("cut")
        to_caller.close()

    def _refuse(self, status: int, message: str) -> bool:
        body = msgspec.json.encode({"error": {"message": f"wetcheck proxy: {message}", "type": "proxy_error"}})
        head = f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\nContent-Type: application/json\r\n"
        if not self._to_caller.is_closing():
            self._to_caller.write(f"{head}Content-Length: {len(body)}\r\nConnection: close\r\n\r\n".encode() + body)
        return False
