"""Sends a response: in one write, or slowly and badly where a reply asks for that."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from email.utils import formatdate
from functools import lru_cache

from aiohttp import web
from msgspec import Struct

from wetcheck_server.apis.envelopes import json_wire
from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError
from wetcheck_server.hooks import Fault


class Delivery(Struct, kw_only=True, frozen=True):
    """Times are in seconds. Each `*_after` counts the events that go out first, and always falls before the last.

    A reply that is not streamed takes the same time; it is dropped or stalled in mid-body, and `error` replaces it.
    """

    first_token: float = 0
    tokens_per_second: float | None = None
    stall_after: int | None = None
    stall: float | None = None
    """How long the stall lasts. Without it, until the caller hangs up or the deadline passes."""
    drop_after: int | None = None
    error_after: int = 2
    error: ApiError | None = None
    gate: Callable[[int], Awaitable[None]] | None = None
    """Awaited before each event, with its index. If it outlasts the deadline, the connection is dropped."""
    faults: Sequence[Fault] = ()


def at_once(encoded: Encoded) -> web.StreamResponse:
    return web.Response(status=encoded.status, headers=encoded.headers, body=b"".join(encoded.frames))


def json_response(value: object) -> web.StreamResponse:
    return at_once(json_wire(value))


class InOneWrite(web.StreamResponse):
    """A reply of our own making, to an HTTP/1.1 caller who keeps the connection.

    aiohttp's general response costs as much as all our validation, and nothing that it works out is needed here.
    """

    keep_alive = True

    def __init__(self, encoded: Encoded, date: str) -> None:
        self._encoded = encoded
        self._date = date

    async def prepare(self, request: web.BaseRequest) -> None:
        body = b"".join(self._encoded.frames)
        headers = "\r\n".join(map(": ".join, self._encoded.headers.items()))
        head = f"HTTP/1.1 200 OK\r\n{headers}\r\nContent-Length: {len(body)}\r\nDate: {self._date}\r\n\r\n"
        await request.writer.write(head.encode() + body)

    async def write_eof(self, data: bytes = b"") -> None:
        pass


@lru_cache(maxsize=1)
def http_date(second: int) -> str:
    return formatdate(second, usegmt=True)


async def slowly(
    request: web.BaseRequest, encoded: Encoded, delivery: Delivery, tokens: int, deadline: float
) -> web.StreamResponse:
    frames, dropped = encoded.frames, encoded.drop
    pause = 1 / delivery.tokens_per_second if delivery.tokens_per_second else 0
    response = web.StreamResponse(status=encoded.status, headers=encoded.headers)
    await asyncio.sleep(delivery.first_token + (0 if encoded.streamed else pause * tokens))
    if not encoded.streamed:
        body = b"".join(frames)
        # A dropped body must fall short of its announced length, or the caller could not tell.
        response.content_length = len(body) + dropped
        frames, pause = [body[: len(body) // 2], body[len(body) // 2 :]], 0
    last = len(frames) - 1
    stall_at = None if delivery.stall_after is None else min(delivery.stall_after, last)
    if delivery.drop_after is not None:
        frames, dropped = frames[: min(delivery.drop_after, last)], True

    await response.prepare(request)
    loop = asyncio.get_running_loop()
    due = loop.time()
    for index, frame in enumerate(frames):
        if index == stall_at or delivery.gate:
            if not await _hold_back(delivery, index, index == stall_at, deadline):
                dropped = True
                break
            due = max(due, loop.time())
        await asyncio.sleep(max(0, due - loop.time()))
        await response.write(frame)
        due += pause
    if dropped and request.transport:
        request.transport.close()
    return response


async def _hold_back(delivery: Delivery, index: int, stalls: bool, deadline: float) -> bool:
    """False if the deadline passed first."""
    try:
        async with asyncio.timeout(deadline):
            if stalls:
                await (asyncio.Event().wait() if delivery.stall is None else asyncio.sleep(delivery.stall))
            if delivery.gate:
                await delivery.gate(index)
    except TimeoutError:
        return False
    return True
