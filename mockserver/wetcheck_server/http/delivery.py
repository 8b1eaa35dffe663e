"""Sends a response: at once, or with the delays and breaks of a `Delivery`."""

import asyncio
from email.utils import formatdate
from functools import lru_cache

from aiohttp import web

from wetcheck_server.encoded import Encoded, as_json
from wetcheck_server.turn import Delivery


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
            if not await _wait_before_frame(delivery, index, index == stall_at, deadline):
                dropped = True
                break
            due = max(due, loop.time())
        await asyncio.sleep(max(0, due - loop.time()))
        await response.write(frame)
        due += pause
    if dropped and request.transport:
        request.transport.close()
    return response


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
