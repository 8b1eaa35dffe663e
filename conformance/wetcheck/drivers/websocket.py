"""A WebSocket of Open Responses. One turn on it is recorded as the streamed request that it stands for.

The request is a GET whose body is the message that we sent. Each message that came is the data of one event. The
status is 200, or that of the error that came first. A refused handshake has its own status, and no body.
"""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator

import aiohttp
from yarl import URL

from wetcheck.judge.values import Json, as_object, parse_or_none

_ENDS = ("response.completed", "response.incomplete", "response.failed")
# `response.failed` may follow an error, and must not be taken for the start of the next turn.
_AFTER_AN_ERROR_SECONDS = 0.5
_CLOSE_SECONDS = 1


class WebSocket:
    """It is opened by its first turn, and again if the server has closed it, as a server may after any turn."""

    def __init__(self) -> None:
        self._connection: aiohttp.ClientWebSocketResponse | None = None
        self.was_opened = False

    @property
    def is_open(self) -> bool:
        return self._connection is not None and not self._connection.closed

    async def aclose(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(connection.close(), _CLOSE_SECONDS)

    async def open(self, session: aiohttp.ClientSession, url: URL, headers: dict[str, str], max_bytes: int) -> None:
        """Raises WSServerHandshakeError if the server answers as plain HTTP."""
        self._connection = await session.ws_connect(url, headers=headers, max_msg_size=max_bytes)
        self.was_opened = True

    async def turn(self, message: bytes) -> AsyncIterator[tuple[int, bytes]]:
        """Each message that comes, as an event, with the status that the turn has if this one is its first."""
        assert self._connection
        try:
            await self._connection.send_frame(message, aiohttp.WSMsgType.TEXT)
            event: Json = {}
            while event.get("type") not in (*_ENDS, "error"):
                data = await self._receive()
                event = as_object(parse_or_none(data))
                yield _status(event), _as_event(data)
        except aiohttp.ClientError:
            await self.aclose()
            raise
        if event["type"] == "error":
            with contextlib.suppress(TimeoutError, aiohttp.ClientError):
                yield 200, _as_event(await self._receive(_AFTER_AN_ERROR_SECONDS))

    async def _receive(self, seconds: float | None = None) -> bytes:
        assert self._connection
        message = await self._connection.receive(seconds)
        if message.type == aiohttp.WSMsgType.TEXT:
            return str(message.data).encode()
        if message.type == aiohttp.WSMsgType.BINARY:
            return bytes(message.data)
        if message.type == aiohttp.WSMsgType.ERROR:
            raise aiohttp.ClientPayloadError(str(message.data))
        raise aiohttp.ServerDisconnectedError("the server closed the WebSocket")


def _status(event: Json) -> int:
    status = event.get("status")
    return status if event.get("type") == "error" and type(status) is int and 400 <= status < 600 else 200


def _as_event(data: bytes) -> bytes:
    return b"data: " + re.sub(rb"\r\n?|\n", b"\ndata: ", data) + b"\n\n"
