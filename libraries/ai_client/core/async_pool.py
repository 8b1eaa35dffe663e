"""`pool` for asyncio."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import cast

import httpx2

from ai_client.core.http1 import ResponseParser, serialized
from ai_client.core.pool import BasePool, failing_as, is_readable, time_left


class AsyncConnection(asyncio.Protocol):
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._arrived: deque[bytes | Exception] = deque()
        self._ready = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        if self._arrived:  # The caller is behind, so let the server wait.
            self._transport.pause_reading()
        self._arrived.append(data)
        self._ready.set()

    def connection_lost(self, error: Exception | None) -> None:
        self._arrived.append(error or b"")
        self._ready.set()

    def write(self, data: bytes) -> None:
        if not self._transport.is_closing():  # Otherwise the next read tells why.
            self._transport.write(data)

    async def read(self) -> bytes:
        with failing_as(httpx2.ReadTimeout, httpx2.ReadError):
            async with asyncio.timeout(time_left()):
                if not self._arrived:
                    self._ready.clear()
                    self._transport.resume_reading()
                    await self._ready.wait()
            if isinstance(arrival := self._arrived.popleft(), Exception):
                raise arrival
            return arrival

    def is_usable(self) -> bool:
        if self._loop is not asyncio.get_running_loop() or self._arrived or self._transport.is_closing():
            return False
        sock = self._transport.get_extra_info("socket")
        return not (sock is None or self._transport.get_write_buffer_size() or is_readable(sock.fileno()))

    def close(self) -> None:
        with suppress(RuntimeError):  # Its loop is gone if the client outlived one `asyncio.run`.
            self._transport.abort()


class AsyncPool(BasePool[AsyncConnection], httpx2.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        parser = ResponseParser(request.method)
        connection = self.take() or await self._connect(request.extensions["timeout"]["connect"])
        try:
            connection.write(serialized(request))
            while not parser.status and parser.needs_data():
                parser.feed(await connection.read())
        except BaseException:
            connection.close()
            raise
        return httpx2.Response(parser.status, headers=parser.headers, stream=_Body(self, connection, parser))

    async def aclose(self) -> None:
        self.close()
        await asyncio.sleep(0)  # The loop closes the sockets on its next turn.

    async def _connect(self, timeout: float) -> AsyncConnection:
        with failing_as(httpx2.ConnectTimeout, httpx2.ConnectError):
            async with asyncio.timeout(timeout):
                loop = asyncio.get_running_loop()
                return (await loop.create_connection(AsyncConnection, self.host, self.port, ssl=self.tls))[1]


class _Body(httpx2.AsyncByteStream):
    def __init__(self, pool: AsyncPool, connection: AsyncConnection, parser: ResponseParser) -> None:
        self._pool, self._connection, self._parser = pool, connection, parser

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while True:
            while self._parser.needs_data():
                self._parser.feed(await self._connection.read())
            if not (data := self._parser.take_body()):
                return
            yield data

    async def aclose(self) -> None:
        self._pool.release(self._connection, self._parser)
