"""Sends a response: at once, or with the delays and breaks of a `Delivery`."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from email.utils import formatdate
from functools import lru_cache

from aiohttp import web
from msgspec.structs import replace

from wetcheck_server.encoded import Encoded, as_json
from wetcheck_server.turn import Delivery, Progress

# Without a pause, the caller would get several pieces in one read.
_SPLIT_SECONDS = 0.003
# Inside a character, an escape, a field's name, `[DONE]` and the JSON, and on both sides of a line's end.
_AWKWARD_PLACE = re.compile(rb'(?=[\x80-\xbf\r\n])|(?<=[\\\r\n])|(?<=\nda)|(?<=\nev)|(?<=data:)|(?<=\[DO)|(?<="del)')


def at_once(encoded: Encoded) -> web.StreamResponse:
    return web.Response(status=encoded.status, headers=encoded.headers, body=b"".join(encoded.frames))


def json_response(value: object) -> web.StreamResponse:
    return at_once(as_json(value))


@lru_cache(maxsize=1)
def http_date(second: int) -> str:
    return formatdate(second, usegmt=True)


async def slowly(
    request: web.BaseRequest, encoded: Encoded, delivery: Delivery, tokens: int, deadline: float
) -> web.StreamResponse:
    progress = delivery.progress or Progress()
    progress.state = "sending"
    try:
        return await _send(request, encoded, delivery, tokens, deadline, progress)
    except (asyncio.CancelledError, ConnectionError):
        if progress.state in ("sending", "held") and all(relay.tells_of_hang_up for relay in encoded.relays):
            progress.state = "caller-left"
        raise


async def _send(
    request: web.BaseRequest, encoded: Encoded, delivery: Delivery, tokens: int, deadline: float, progress: Progress
) -> web.StreamResponse:
    pause = 1 / delivery.tokens_per_second if delivery.tokens_per_second else 0
    await asyncio.sleep(delivery.first_token + (0 if encoded.streamed else pause * tokens))
    pause = max(pause if encoded.streamed else 0, _SPLIT_SECONDS if delivery.split else 0)
    frames, dropped = _frames(encoded, delivery), encoded.drop or delivery.drop_after is not None
    stall_at = (
        None if delivery.stall_after is None else min(delivery.stall_after, len(frames) - (delivery.drop_after is None))
    )
    progress.status, progress.headers = encoded.status, encoded.headers
    response = _head(encoded, is_chunked=encoded.streamed or isinstance(delivery.split, int))
    if encoded.status and not any(relay.holds_head for relay in encoded.relays):
        await response.prepare(request)
    loop = asyncio.get_running_loop()
    due = loop.time()
    for index, frame in enumerate(frames):
        if index == stall_at or delivery.gate:
            if not await _wait_before_frame(delivery, index, index == stall_at, deadline):
                dropped = True
                break
            due = max(due, loop.time())
        await asyncio.sleep(max(0, due - loop.time()))
        progress.body += frame
        for relay in encoded.relays:
            frame = relay.piece(frame)
        if frame:
            await response.prepare(request)  # does nothing if the head is sent already
            await response.write(frame)
        due = (loop.time() if delivery.split else due) + pause
    progress.state, rest = "dropped" if dropped else "complete", b""
    for relay in encoded.relays if encoded.status else ():
        passed = relay.piece(rest)
        last, dropped = relay.end(dropped)
        rest = passed + last
    if rest:
        await response.prepare(request)
        await response.write(rest)
    if dropped and request.transport:
        request.transport.close()
    return response


async def as_messages(
    send: Callable[[bytes], Awaitable[None]], encoded: Encoded, delivery: Delivery, deadline: float
) -> bool:
    """Sends a stream's events on a WebSocket, which has no way to split one. False if the stream is broken off."""
    await asyncio.sleep(delivery.first_token)
    for index, frame in enumerate(_frames(encoded, replace(delivery, split=None))):
        if not await _wait_before_frame(delivery, index, index == delivery.stall_after, deadline):
            return False
        await send(frame)
        await asyncio.sleep(1 / delivery.tokens_per_second if delivery.tokens_per_second else 0)
    return delivery.drop_after is None


def _head(encoded: Encoded, is_chunked: bool) -> web.StreamResponse:
    status, headers = encoded.status, encoded.headers
    for relay in encoded.relays:
        status, headers = relay.head(status, dict(headers))
    response = web.StreamResponse(status=status or 500, headers=headers)
    if not (is_chunked or encoded.relays):
        # A dropped body must fall short of its announced length, or the caller could not tell.
        response.content_length = sum(map(len, encoded.frames)) + encoded.drop
    return response


def _frames(encoded: Encoded, delivery: Delivery) -> list[bytes]:
    frames = encoded.frames
    if frames and not encoded.streamed:
        body = b"".join(frames)
        frames = [body[: len(body) // 2], body[len(body) // 2 :]]
    if delivery.drop_after is not None:
        frames = frames[: min(delivery.drop_after, len(frames) - 1)]
    if delivery.split is None:
        return frames
    body = b"".join(frames)
    if delivery.split == "awkward":
        return list(filter(None, _AWKWARD_PLACE.split(body)))
    return [body[start : start + delivery.split] for start in range(0, len(body), delivery.split)]


async def _wait_before_frame(delivery: Delivery, index: int, stalls: bool, deadline: float) -> bool:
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
