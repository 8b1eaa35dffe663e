"""Sends one request through a gateway while we act as its upstream, and notes what happens on both sides."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from email.utils import formatdate

from wetcheck.catalog.drivers import RAW
from wetcheck.catalog.language import Delivery, Json
from wetcheck.catalog.values import ValueBuilder
from wetcheck.checks import deltas
from wetcheck.checks.attempt import Attempt, Submitted
from wetcheck.checks.observations import HeldBack, Observations
from wetcheck.checks.round import CheckedRound
from wetcheck.exchange import Exchange
from wetcheck.operators import Seen
from wetcheck.operators.control import ControlOperator
from wetcheck.operators.transcript import Transcript
from wetcheck.play import later_request
from wetcheck.play.context import RunContext

# Something counts as missing after so many waits. One wait is a second of pauses, and then a later request that goes
# all the way through the gateway. So we wait longer for a slow gateway or machine, and stop as soon as the thing comes.
WAITS = 3
# Before it sends its head, a gateway may be pausing between retries.
WAITS_BEFORE_HEAD = 10
_PAUSES = (0.003, 0.007, 0.015, 0.025, *[0.05] * 5, *[0.1] * 7)
_ALL_EVENTS = 10**9
_SOON_SECONDS = 4
_CONTENT = ("text", "calls", "thinking", "refusal", "finish", "usage")


async def send(attempt: Attempt, context: RunContext, marker: str, planned: Json) -> None:
    attempt.observations = Observations(planned)
    await _Upstream(attempt, attempt.observations, context, marker).play()


async def exchange_for_evidence(attempt: Attempt, checked: CheckedRound, context: RunContext) -> Exchange | None:
    """What the upstream got and sent, if we are the upstream of a gateway."""
    if observations := attempt.observations:
        transcript = observations.transcript or next(reversed(observations.refused), None)
        return transcript.exchange if transcript else None
    if checked.breaches and attempt.seen and context.own_upstream:
        with contextlib.suppress(ConnectionError):  # the server keeps only recent transcripts
            return (await context.own_upstream.transcript(attempt.seen[-1].id)).exchange
    return None


class _Upstream:
    def __init__(self, attempt: Attempt, observations: Observations, context: RunContext, marker: str) -> None:
        assert context.dispatcher
        assert isinstance(context.dispatcher.operator, ControlOperator)
        self._attempt, self._observations, self._context, self._marker = attempt, observations, context, marker
        self._dispatcher, self._control = context.dispatcher, context.dispatcher.operator
        self._planned, self._trace = observations.planned, attempt.trace
        self._calling = asyncio.create_task(context.drivers[RAW].send(attempt.outgoing, "sync", attempt.trace))
        self._arriving = asyncio.create_task(self._dispatcher.next(marker))

    async def play(self) -> None:
        try:
            await asyncio.wait([self._calling, self._arriving], return_when=asyncio.FIRST_COMPLETED)
            if self._arriving.done():
                await self._answer(self._take_arrival())
            else:
                self._observations.refused = await self._dispatcher.ask(self._control.refused, self._marker)
            if self._calling.done() and not self._calling.cancelled():
                self._calling.result()
        finally:
            self._arriving.cancel()
            await self._stop_calling()

    def _take_arrival(self) -> Seen:
        self._attempt.seen.append(self._arriving.result())
        self._arriving = asyncio.create_task(self._dispatcher.next(self._marker))
        return self._attempt.seen[-1]

    async def _answer(self, seen: Seen) -> None:
        hang_up_after, stepped = self._planned.get("hang_up_after"), self._planned.get("stepped")
        if hang_up_after == 0:
            await self._hang_up()
            await self._submit(seen, None)
        elif not await self._submit(seen, hang_up_after or (0 if stepped else None)):
            await self._stop_calling()
            await self._look()
        elif hang_up_after:
            await self._until_received(await self._when_at_rest())
            await self._hang_up()
            await self._step(_ALL_EVENTS)
        else:
            if stepped:
                await (self._step_to_the_head() if stepped == "head" else self._step_through())
            await self._wait_for_end()
            await self._look()

    async def _submit(self, seen: Seen, steps: int | None) -> bool:
        content = {key: self._planned[key] for key in _CONTENT if key in self._planned}
        delivery = {key: self._planned[key] for key in Delivery.__struct_fields__ if key in self._planned}
        delivery = ValueBuilder({}, {"soon": formatdate(time.time() + _SOON_SECONDS, usegmt=True)}, {}, {}).fill(
            delivery
        )
        rejection = await self._dispatcher.submit(seen, content | {"delivery": delivery | {"steps": steps}})
        self._attempt.submitted.append(Submitted(content, False, rejection))
        return rejection is None

    async def _step_through(self) -> None:
        """Each event is sent only once the caller has the content of those before it."""
        while (transcript := await self._when_at_rest()).state == "held":
            self._observations.held_back = await self._until_received(transcript)
            await self._step(_ALL_EVENTS if self._observations.held_back or self._calling.done() else 1)

    async def _step_to_the_head(self) -> None:
        """A gateway may wait for the first event, since that can be an error. The rest waits for the caller's head."""

        async def has_head() -> bool:
            return self._calling.done() or bool(self._trace.response.status)

        await self._when_at_rest()
        await self._step(1)
        await self._wait(has_head, WAITS)
        self._observations.is_head_held = not await has_head()
        await self._step(_ALL_EVENTS)

    async def _until_received(self, transcript: Transcript) -> HeldBack | None:
        sent = deltas.content(transcript.response)

        def missing() -> HeldBack | None:
            got = deltas.content(self._trace.so_far)
            return next(
                (HeldBack(kind, sent[kind], got[kind]) for kind in sent if len(got[kind]) < len(sent[kind])), None
            )

        async def has_come() -> bool:
            return self._calling.done() or not missing()

        await self._wait(has_come, WAITS)
        return missing()

    async def _hang_up(self) -> None:
        self._attempt.hung_up = True
        await self._stop_calling()

        async def has_ended() -> bool:
            if (await self._look()).state in ("caller-left", "complete"):
                return True
            if self._planned.get("stepped"):
                await self._step(1)
            return False

        await self._wait(has_ended, WAITS)

    async def _wait_for_end(self) -> None:
        """A gateway may retry, and then gets the same answer again. We wait as long as anything moves."""

        async def has_moved() -> bool:
            is_content = any(chunk[:1] != b":" and b"ping" not in chunk for chunk in self._trace.chunks[pieces:])
            return self._calling.done() or self._arriving.done() or is_content

        while not self._calling.done():
            pieces = len(self._trace.chunks)
            await asyncio.wait(
                [self._calling, self._arriving], timeout=_PAUSES[-1], return_when=asyncio.FIRST_COMPLETED
            )
            self._trace.progressed = time.monotonic()
            if self._arriving.done():
                await self._submit(self._take_arrival(), None)
            elif not await has_moved() and (await self._look()).state != "sending":
                await self._wait(has_moved, WAITS)
                if not (self._trace.response.status or self._observations.is_too_slow):
                    await self._wait(has_moved, WAITS_BEFORE_HEAD - WAITS)
                if not await has_moved():
                    self._observations.left_waiting = True
                    return

    async def _wait(self, holds: Callable[[], Awaitable[bool]], waits: int) -> None:
        for _ in range(waits):
            for pause in _PAUSES:
                if await self._check_then_pause(holds, pause):
                    return
            overtaking = asyncio.create_task(later_request.send(self._context, self._attempt.outgoing))
            try:
                while not overtaking.done():
                    if await self._check_then_pause(holds, _PAUSES[-1]):
                        return
            finally:
                overtaking.cancel()
            if overtaking.result().ending == "timeout":
                self._observations.is_too_slow = not await holds()
                return
        await holds()

    async def _check_then_pause(self, holds: Callable[[], Awaitable[bool]], pause: float) -> bool:
        self._trace.progressed = time.monotonic()  # the time is ours, and does not count for --timeout
        if await holds():
            return True
        await asyncio.sleep(pause)
        return False

    async def _when_at_rest(self) -> Transcript:
        self._trace.progressed = time.monotonic()
        while (transcript := await self._look()).state == "sending" and not self._calling.done():
            await asyncio.sleep(_PAUSES[0])
        return transcript

    async def _look(self) -> Transcript:
        transcript = await self._dispatcher.ask(self._control.transcript, self._attempt.seen[-1].id)
        self._observations.transcript = transcript
        return transcript

    async def _step(self, events: int) -> None:
        await self._dispatcher.ask(self._control.step, self._attempt.seen[-1].id, events)

    async def _stop_calling(self) -> None:
        self._calling.cancel()
        await asyncio.wait([self._calling])
