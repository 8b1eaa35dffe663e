"""Plays one case, round by round."""

import asyncio
import contextlib
import time
from dataclasses import replace

from wetcheck.catalog.cases import Case
from wetcheck.catalog.scenarios import Round, Scenario
from wetcheck.catalog.values import UnstatedLimitError
from wetcheck.drivers.driver import InexpressibleError
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.drivers.sender import Trace
from wetcheck.judge.judgement import Breach
from wetcheck.operators.dispatcher import new_marker
from wetcheck.play.attempt import Attempt
from wetcheck.play.case_result import Played, Transcript
from wetcheck.play.context import RunContext
from wetcheck.play.conversation import Conversation
from wetcheck.play.referee import Referee
from wetcheck_io.printable import one_line

# Where the scenario has arranged the capacity itself, busy is a fault once a freed slot has had time to show.
_SETTLE_SECONDS = 3
# An offline or full target fails a request at once. Our own machine may be the slow one, so we try several times.
AT_ONCE_SECONDS, _AT_ONCE_TRIES = 3.0, 3


class Player:
    def __init__(self, context: RunContext, case: Case) -> None:
        self._context, self._plan, self._case = context, context.plan, case
        self._requirement = case.scenario.covers[0]
        self._marker = new_marker()
        self._transcript = Transcript(case)
        self._referee = Referee(context, case, self._transcript)

    async def play(self) -> Played:
        case, transcript = self._case, self._transcript
        key = (case.scenario.id, case.api, case.stream)
        announced = None
        if not case.scenario.is_variant and key not in self._context.accepted:
            announced = self._context.accepted[key] = asyncio.get_running_loop().create_future()
        try:
            await self._play_rounds()
        except (UnstatedLimitError, InexpressibleError) as reason:
            transcript.skipped = one_line(str(reason))
        finally:
            if announced:
                announced.set_result(self._referee.first_accepted)
        if case.scenario.twin and not transcript.skipped:
            transcript.undecided = await self._why_refusal_shows_nothing(case.scenario.twin) or transcript.undecided
        return transcript.played(self._plan, self._context.target.root, self._context.redactor)

    async def _why_refusal_shows_nothing(self, twin: Scenario) -> str:
        if self._plan.mode == "none":
            # The valid request would page a person, so the list of models is the only sign that it could succeed.
            is_unknown = self._plan.profile.human and not self._context.target.lists_model
            return f"the target does not list the model `{self._context.target.model}`" if is_unknown else ""
        key = (twin.id, self._case.api, self._case.stream)
        if key not in self._context.accepted:
            await Player(self._context, Case(twin, self._case.api, self._case.stream, "http")).play()
        is_refused = await asyncio.shield(self._context.accepted[key]) is False
        return f"the valid request of {twin.id} is refused too" if is_refused else ""

    async def _play_rounds(self) -> None:
        conversation = Conversation(self._case, self._plan, self._context.target, self._marker)
        dispatcher, goes_on = self._context.dispatcher, True
        with dispatcher.watching(self._marker) if dispatcher else contextlib.nullcontext():
            for round_ in self._case.scenario.rounds:
                if round_.lift or round_.given:
                    await self._context.conditions.enter(round_.given)
                if goes_on or round_.always:
                    attempt = await self._send_patiently(round_, conversation.request(round_), conversation)
                    goes_on = self._referee.judge_round(attempt, conversation) and goes_on

    async def _send_patiently(self, round_: Round, outgoing: Outgoing, conversation: Conversation) -> Attempt:
        pacer, given, tries, began = self._context.pacer, self._case.scenario.entry.given, 0, time.monotonic()
        wants_operator = round_.wants_operator(outgoing.api)
        while True:
            async with pacer.slot(wants_operator and not given):
                began = began if tries else time.monotonic()
                attempt = await self._send(round_, outgoing, conversation)
            status, tries = attempt.trace.response.status, tries + 1
            if not attempt.found_target_busy:
                if tries > 1 or (wants_operator and status == 200):
                    pacer.got_through()
                if given and status in (429, 503) and attempt.trace.seconds > AT_ONCE_SECONDS:
                    if tries < _AT_ONCE_TRIES:
                        continue
                    message, got = (
                        "the request waited before it failed",
                        f"{status} after {attempt.trace.seconds:.0f} s",
                    )
                    attempt.breaches.append(Breach(self._requirement, message, required=f"{status} at once", got=got))
                return attempt
            if given:
                if time.monotonic() - began > _SETTLE_SECONDS:
                    return attempt
                await asyncio.sleep(0.02 * tries)
                continue
            is_final = status == 503 and self._plan.mode in ("offline", "none")
            if is_final or not await pacer.waited(attempt.trace.response.headers.get("retry-after"), tries, began):
                return attempt

    async def _send(self, round_: Round, outgoing: Outgoing, conversation: Conversation) -> Attempt:
        waits = sum(submission.after for submission in round_.submissions)
        deadline = self._context.conditions.deadline if self._case.scenario.entry.given == "short-deadline" else 0
        trace = Trace(outgoing.send.get("transfer", "plain"), waits + deadline)
        attempt = Attempt(round_, outgoing, conversation.submissions(round_), self._requirement, trace)
        try:
            await attempt.make(
                self._context.drivers[self._case.via], self._case.client, self._context.dispatcher, self._marker
            )
        except InexpressibleError:
            if not self._case.may_fall_back:
                raise
            self._case = replace(self._case, via="http")
            self._transcript.via = "http"
            return await self._send(round_, outgoing, conversation)
        return attempt
