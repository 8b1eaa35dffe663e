"""Sends one request while the operator does their part, and notes in the attempt what happens."""

import asyncio

import msgspec

from wetcheck.catalog.cases import Client
from wetcheck.catalog.language import Json
from wetcheck.checks import deltas
from wetcheck.checks.attempt import Attempt, Submitted
from wetcheck.drivers.driver import Driver
from wetcheck.operators.dispatcher import Dispatcher
from wetcheck.play import unattended
from wetcheck.play.context import RunContext

_LOOK_SECONDS, _SECONDS_TO_BEGIN = 0.02, 0.3


async def send(attempt: Attempt, driver: Driver, client: Client, context: RunContext, marker: str) -> None:
    dispatcher = context.dispatcher
    sending = asyncio.create_task(driver.send(attempt.outgoing, client, attempt.trace))
    operating = None
    if dispatcher and (dispatcher.sees_requests or attempt.wants_operator):
        operating = asyncio.create_task(_operate(attempt, dispatcher, marker, bool(context.own_upstream)))
    elif context.plan.mode == "none" and attempt.could_reach_operator:
        operating = asyncio.create_task(_hang_up_if_accepted(attempt, context))
    elif attempt.round_.operator == "caller-hangs-up":
        operating = asyncio.create_task(_hang_up_in_the_middle(attempt))
    try:
        if operating:
            await asyncio.wait([sending, operating], return_when=asyncio.FIRST_COMPLETED)
            if attempt.seen:
                await operating
            elif operating.done():
                operating.result()
            operating.cancel()
        if not attempt.hung_up or sending.done():
            attempt.view, attempt.hung_up = await sending, False
    finally:
        for task in filter(None, (sending, operating)):
            task.cancel()
    if dispatcher and dispatcher.sees_requests:
        attempt.seen += await dispatcher.unclaimed(marker, look_again=not attempt.seen)


async def _hang_up_if_accepted(attempt: Attempt, context: RunContext) -> None:
    await unattended.until_accepted(attempt.trace, context.plan.timeouts[0], context.target_is_well)
    attempt.hung_up = True


async def _hang_up_in_the_middle(attempt: Attempt) -> None:
    """At a stream's first content. A plain reply shows no progress, so there we give the model a moment to begin."""
    await asyncio.sleep(_LOOK_SECONDS if attempt.outgoing.stream else _SECONDS_TO_BEGIN)
    while attempt.outgoing.stream and not any(deltas.content(attempt.trace.so_far).values()):
        await asyncio.sleep(_LOOK_SECONDS)
    attempt.hung_up = True


async def _operate(attempt: Attempt, dispatcher: Dispatcher, marker: str, is_upstream: bool) -> None:
    attempt.seen.append(await dispatcher.next(marker))
    if attempt.round_.operator == "caller-hangs-up":
        attempt.hung_up = True
    elif not attempt.wants_operator:
        # The request should not have reached the operator. An answer frees its slot, and shows what the caller gets.
        rejection = await dispatcher.submit(attempt.seen[0], {"text": "This request was not expected."})
        attempt.hung_up = rejection is not None
    elif attempt.round_.operator != "silent":
        # The server keeps a transcript of its response only if the submission has a delivery.
        await _submit_each(attempt, dispatcher, {"delivery": {}} if is_upstream else {})


async def _submit_each(attempt: Attempt, dispatcher: Dispatcher, more: Json) -> None:
    for planned in attempt.submissions:
        received = None
        if planned.get("after"):
            await asyncio.sleep(planned["after"])
            if attempt.trace.chunks:
                received = msgspec.structs.replace(attempt.trace.response, body=b"".join(attempt.trace.chunks))
        content: Json = {key: planned[key] for key in ("text", "calls") if key in planned}
        rejection = await dispatcher.submit(attempt.seen[0], content | more)
        attempt.submitted.append(Submitted(content, bool(planned.get("refused")), rejection, received))
        if rejection is None:
            return
        if not planned.get("refused"):
            attempt.hung_up = True  # No reply will come.
            return
