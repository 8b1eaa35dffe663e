"""A plain request through a gateway. If it overtakes an earlier one, that one is not merely slow."""

import asyncio

from wetcheck.catalog.drivers import RAW
from wetcheck.drivers.outgoing import Outgoing, compose
from wetcheck.drivers.sender import Trace
from wetcheck.operators.dispatcher import Dispatcher, new_marker
from wetcheck.play.context import RunContext


async def is_answered(context: RunContext, like: Outgoing) -> bool:
    """Sends it on the API of `like`, and as a stream if that is one. Any response will do, if it ends in time."""
    dispatcher, marker, trace = context.dispatcher, new_marker(), Trace()
    assert dispatcher
    send = {"model": context.target.model, "history": [{"user": f"Are you there? [{marker}]"}]}
    outgoing = compose(like.api, send, like.stream, context.target.key, context.plan.profile)
    with dispatcher.watching(marker):
        answering = asyncio.create_task(_answer_each(dispatcher, marker))
        try:
            await context.drivers[RAW].send(outgoing, "sync", trace)
        finally:
            answering.cancel()
            await asyncio.gather(answering, return_exceptions=True)
    return trace.response.ending != "timeout"


async def _answer_each(dispatcher: Dispatcher, marker: str) -> None:
    while True:
        await dispatcher.submit(await dispatcher.next(marker), {"text": "Yes."})
