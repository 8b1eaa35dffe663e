"""A request with `background`: its caller gets an id at once, and asks for the reply later."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from msgspec.structs import replace

from wetcheck_server.apis.codec import Codec
from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError, script_error
from wetcheck_server.hooks import Exchange
from wetcheck_server.operators.auto import Takeover
from wetcheck_server.runtime.state import ServerState
from wetcheck_server.turn import Turn

MAX_RUNNING = 1000


async def start(
    state: ServerState, codec: Codec, exchange: Exchange, turn: Turn, work: Coroutine[Any, Any, Encoded | Takeover]
) -> Encoded | Takeover:
    """An operator that answers or fails without waiting does so within the request."""
    if len(state.in_background) >= MAX_RUNNING:
        work.close()
        message = f"{MAX_RUNNING} background responses are running already."
        raise ApiError(429, message, "rate_limit_exceeded", retry_after=1)
    task = asyncio.create_task(work)
    state.in_background.add(task)
    task.add_done_callback(state.in_background.discard)
    task.add_done_callback(lambda task: turn.continuation and turn.continuation.release())
    await asyncio.sleep(0)
    if task.done():
        return task.result()

    def report_failure(task: asyncio.Task[Encoded | Takeover]) -> None:
        if task.cancelled() or (task.exception() is None and isinstance(task.result(), Encoded)):
            return
        error = task.exception()
        if not isinstance(error, ApiError):
            error = script_error(f"The background response failed: {error or 'it cannot be forwarded'}")
        assert turn.continuation
        turn.continuation.fail(turn, error)
        for observer in state.observers:
            observer(replace(exchange, error=error.with_traceback(None), status=error.status))

    task.add_done_callback(report_failure)
    return codec.queue(turn, state.ids, task.cancel)
