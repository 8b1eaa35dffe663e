"""Plays one case, round by round."""

import asyncio
import contextlib
import time
from dataclasses import replace

from conformance.catalog.cases import Case
from conformance.catalog.made import UnstatedLimitError
from conformance.catalog.stories import Step
from conformance.drivers.driver import InexpressibleError
from conformance.drivers.outgoing import Outgoing
from conformance.drivers.wire import Tap
from conformance.operators.seat import new_marker
from conformance.running.attempt import Attempt
from conformance.running.conversation import Conversation
from conformance.running.played import Played, Transcript
from conformance.running.referee import Referee
from conformance.running.stage import Stage
from wetcheck.printable import one_line

# Where the scenario has arranged the capacity itself, busy is a fault once a freed slot has had time to show.
_SETTLE_SECONDS = 3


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
        if case.story.twin and not transcript.skipped and self._plan.mode != "none" and await self._twin() is False:
            transcript.undecided = f"the valid request of {case.story.twin.id} is refused too"
        return transcript.played(self._plan, self._stage.target.root, self._stage.redactor)

    async def _twin(self) -> bool | None:
        story = self._case.story.twin
        assert story
        key = (story.id, self._case.api, self._case.stream)
        if key not in self._stage.accepted:
            await Player(self._stage, Case(story, self._case.api, self._case.stream, "http")).play()
        return await asyncio.shield(self._stage.accepted[key])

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
