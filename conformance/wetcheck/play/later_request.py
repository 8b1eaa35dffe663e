"""A plain request that is sent while we wait for another. If it overtakes that one, that one is not merely slow."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from wetcheck.catalog.drivers import RAW
from wetcheck.drivers.outgoing import Outgoing, compose
from wetcheck.drivers.trace import Trace
from wetcheck.exchange import Response
from wetcheck.operators.dispatcher import Dispatcher, new_marker
from wetcheck.play.context import RunContext
from wetcheck.play.notice import NOTICE

_TOKENS = 16  # the least that every API takes


async def send(context: RunContext, like: Outgoing) -> Response:
    """Sends it on the API of `like`, and as a stream if that is one."""
    dispatcher, marker, trace = context.dispatcher, new_marker(), Trace()
    fields = {"model": context.target.model, "history": [{"user": f"Are you there? [{marker}. {NOTICE}]"}]}
    cap = {} if dispatcher else {"max_tokens": _TOKENS}
    outgoing = compose(like.api, fields | cap, like.stream, context.target.key, context.plan.profile)
    async with _answering(dispatcher, marker) if dispatcher else contextlib.nullcontext():
        await context.drivers[RAW].send(outgoing, "sync", trace)
    return trace.response


@contextlib.asynccontextmanager
async def _answering(dispatcher: Dispatcher, marker: str) -> AsyncIterator[None]:
    async def answer_each() -> None:
        while True:
            await dispatcher.submit(await dispatcher.next(marker), {"text": "Yes."})

    with dispatcher.watching(marker):
        task = asyncio.create_task(answer_each())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)
