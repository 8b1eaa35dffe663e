"""Plays one case, round by round."""

import asyncio
import contextlib
import time
from dataclasses import replace

from conformance.catalog.cases import Case
from conformance.catalog.made import UnstatedLimitError
from conformance.catalog.stories import Step, Story
from conformance.drivers.driver import InexpressibleError
from conformance.drivers.outgoing import Outgoing
from conformance.drivers.wire import Tap
from conformance.judge.judgement import Breach
from conformance.operators.seat import new_marker
from conformance.running.attempt import Attempt
from conformance.running.conversation import Conversation
from conformance.running.played import Played, Transcript
from conformance.running.referee import Referee
from conformance.running.stage import Stage
from wetcheck.printable import one_line

# Where the scenario has arranged the capacity itself, busy is a fault once a freed slot has had time to show.
_SETTLE_SECONDS = 3
# An offline or full target fails a request at once. Our own machine may be the slow one, so we try several times.
AT_ONCE_SECONDS, _AT_ONCE_TRIES = 3.0, 3


class Player:
    def __init__(self, stage: Stage, case: Case) -> None:
        self._stage, self._plan, self._case = stage, stage.plan, case
        self._requirement = case.story.covers[0]
        self._marker = new_marker()
        self._transcript = Transcript(case)
        self._referee = Referee(stage, case, self._transcript)

    async def play(self) -> Played:
        case, transcript = self._case, self._transcript
        key = (case.story.id, case.api, case.stream)
        announced = None
        if not case.story.is_variant and key not in self._stage.accepted:
            announced = self._stage.accepted[key] = asyncio.get_running_loop().create_future()
        try:
            await self._play_rounds()
        except (UnstatedLimitError, InexpressibleError) as reason:
            transcript.skipped = one_line(str(reason))
        finally:
            if announced:
                announced.set_result(self._referee.first_accepted)
        if case.story.twin and not transcript.skipped:
            transcript.undecided = await self._why_refusal_shows_nothing(case.story.twin) or transcript.undecided
        return transcript.played(self._plan, self._stage.target.root, self._stage.redactor)

    async def _why_refusal_shows_nothing(self, twin: Story) -> str:
        if self._plan.mode == "none":
            # The valid request would page a person, so the list of models is the only sign that it could succeed.
            is_unknown = self._plan.profile.human and not self._stage.target.lists_model
            return f"the target does not list the model `{self._stage.target.model}`" if is_unknown else ""
        key = (twin.id, self._case.api, self._case.stream)
        if key not in self._stage.accepted:
            await Player(self._stage, Case(twin, self._case.api, self._case.stream, "http")).play()
        is_refused = await asyncio.shield(self._stage.accepted[key]) is False
        return f"the valid request of {twin.id} is refused too" if is_refused else ""

    async def _play_rounds(self) -> None:
        conversation = Conversation(self._case, self._plan, self._stage.target, self._marker)
        seat, goes_on = self._stage.seat, True
        with seat.watching(self._marker) if seat else contextlib.nullcontext():
            for step in self._case.story.steps:
                if step.lift or step.given:
                    await self._stage.conditions.enter(step.given)
                if goes_on or step.always:
                    attempt = await self._send_patiently(step, conversation.request(step), conversation)
                    goes_on = self._referee.judge_round(attempt, conversation) and goes_on

    async def _send_patiently(self, step: Step, outgoing: Outgoing, conversation: Conversation) -> Attempt:
        pacer, given, tries, began = self._stage.pacer, self._case.story.scenario.given, 0, time.monotonic()
        wants_operator = step.wants_operator(outgoing.api)
        while True:
            async with pacer.slot(wants_operator and not given):
                began = began if tries else time.monotonic()
                attempt = await self._send(step, outgoing, conversation)
            status, tries = attempt.tap.response.status, tries + 1
            if not attempt.found_target_busy:
                if tries > 1 or (wants_operator and status == 200):
                    pacer.got_through()
                if given and status in (429, 503) and attempt.tap.seconds > AT_ONCE_SECONDS:
                    if tries < _AT_ONCE_TRIES:
                        continue
                    message, got = "the request waited before it failed", f"{status} after {attempt.tap.seconds:.0f} s"
                    attempt.breaches.append(Breach(self._requirement, message, required=f"{status} at once", got=got))
                return attempt
            if given:
                if time.monotonic() - began > _SETTLE_SECONDS:
                    return attempt
                await asyncio.sleep(0.02 * tries)
                continue
            is_final = status == 503 and self._plan.mode in ("offline", "none")
            if is_final or not await pacer.waited(attempt.tap.response.headers.get("retry-after"), tries, began):
                return attempt

    async def _send(self, step: Step, outgoing: Outgoing, conversation: Conversation) -> Attempt:
        waits = sum(submission.after for submission in step.submissions)
        deadline = self._stage.conditions.deadline if self._case.story.scenario.given == "short-deadline" else 0
        tap = Tap(outgoing.send.get("transfer", "plain"), waits + deadline)
        attempt = Attempt(step, outgoing, conversation.submissions(step), self._requirement, tap)
        try:
            await attempt.make(self._stage.drivers[self._case.via], self._case.client, self._stage.seat, self._marker)
        except InexpressibleError:
            if not self._case.may_fall_back:
                raise
            self._case = replace(self._case, via="http")
            self._transcript.via = "http"
            return await self._send(step, outgoing, conversation)
        return attempt
