"""Plays one case: sends each round, has it checked, and keeps all the state between rounds."""

import asyncio
import contextlib
import time
from collections import defaultdict
from dataclasses import replace

from wetcheck.catalog.cases import Case
from wetcheck.catalog.drivers import RAW
from wetcheck.catalog.scenarios import Round, Scenario
from wetcheck.catalog.values import UnstatedLimitError
from wetcheck.checks import optional_fields
from wetcheck.checks.attempt import Attempt
from wetcheck.checks.round import CheckedRound, Earlier, check_round
from wetcheck.checks.upstream.round import check_relayed
from wetcheck.drivers.driver import InexpressibleError
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.drivers.trace import Trace
from wetcheck.drivers.websocket import WebSocket
from wetcheck.judge.judgement import Reply
from wetcheck.operators.dispatcher import new_marker
from wetcheck.play import case_record, sending, stalls, upstream
from wetcheck.play.case_record import CaseRecord, PlayedRound
from wetcheck.play.context import RunContext
from wetcheck.play.conversation import Conversation
from wetcheck.play.experiments import EXPERIMENTS, callers, long_prompt
from wetcheck.play.experiments.trials import Trials, Words
from wetcheck_io.printable import one_line

# If the scenario set the capacity itself, a busy answer is a fault. But a freed slot may take this long to be usable.
_SETTLE_SECONDS = 3
# A request that fails late is sent again, because our own machine may have been the slow one.
_LATE_FAILURE_TRIES = 3
# The token cap for a second try, after the usual one cut a reply off before its forced call.
MORE_TOKENS = 512


class Player:
    def __init__(self, context: RunContext, case: Case, words: Words | None = None) -> None:
        """`words` are given if this is one trial of an experiment."""
        self._words = words
        self._context, self._plan, self._case = context, context.plan, case
        self._via = case.via
        self._marker = new_marker()
        self._rounds: list[PlayedRound] = []
        self._last_reply: Reply | None = None
        self._websockets: defaultdict[str, WebSocket] = defaultdict(WebSocket)  # by the scenario's name for each

    async def play(self) -> CaseRecord:
        case, context, began = self._case, self._context, time.monotonic()
        key = (case.scenario.id, case.api, case.stream)
        acceptance, skipped, inconclusive = None, "", ""
        if not case.scenario.is_variant and key not in context.accepted:
            acceptance = context.accepted[key] = asyncio.get_running_loop().create_future()
        try:
            await self._play_rounds()
        except (UnstatedLimitError, InexpressibleError) as reason:
            skipped = one_line(str(reason))
        finally:
            if acceptance:
                known = (each.checked.status_as_expected for each in self._rounds)
                acceptance.set_result(next((each for each in known if each is not None), None))
            for websocket in self._websockets.values():
                await websocket.aclose()
        if case.scenario.twin and not skipped:
            inconclusive = await self._why_refusal_proves_nothing(case.scenario.twin)
        record = case_record.from_rounds(
            context, case, self._via, self._rounds, skipped=skipped, inconclusive=inconclusive
        )
        record.result.seconds = round(time.monotonic() - began, 3)
        return record

    async def _why_refusal_proves_nothing(self, twin: Scenario) -> str:
        """A refusal counts only if the target accepts the twin, which is the same request without the invalid part."""
        if self._plan.mode == "none":
            # The twin would notify a person. So the list of models is the only sign that it could succeed.
            is_unknown = self._plan.profile.human and not self._context.target.lists_model
            return f"the target does not list the model `{self._context.target.model}`" if is_unknown else ""
        key = (twin.id, self._case.api, self._case.stream)
        if key not in self._context.accepted:
            await Player(self._context, Case(twin, self._case.api, self._case.stream, RAW)).play()
        is_refused = await asyncio.shield(self._context.accepted[key]) is False
        return f"the valid request of {twin.id} is refused too" if is_refused else ""

    async def _play_rounds(self) -> None:
        if (name := self._case.scenario.entry.experiment) and self._words is None:
            self._rounds = await EXPERIMENTS[name].run(Trials(self._context, self._case, self._play_trial))
            return
        conversation = Conversation(self._case, self._plan, self._context.target, self._marker, self._words)
        dispatcher, goes_on = self._context.dispatcher, True
        with dispatcher.watching(self._marker) if dispatcher else contextlib.nullcontext():
            for round_ in self._case.scenario.rounds:
                if round_.lift or round_.given:
                    await self._context.conditions.enter(round_.given)
                if goes_on or round_.always:
                    goes_on = await self._play_round(round_, conversation) and goes_on

    async def _play_trial(self, case: Case, words: Words) -> PlayedRound:
        trial = Player(self._context, case, words)
        await trial._play_rounds()
        return trial._rounds[0]

    async def _play_round(self, round_: Round, conversation: Conversation) -> bool:
        """Returns whether the next round can be played."""
        attempt = await self._send_with_retries(round_, conversation.request(round_), conversation)
        if attempt.trace.request is None:
            return False
        if self._plan.mode == "none" and attempt.hung_up and not attempt.trace.response.status:
            # A request that was lost on the way looks like one that waits for a person. But it is not lost twice.
            again = await self._send_with_retries(round_, attempt.outgoing, conversation)
            attempt = attempt if again.trace.response.status == 429 else again  # the first may still take the capacity
        checked = self._check(attempt)
        if checked.disposition.needs_more_tokens:
            outgoing = conversation.with_more_tokens(attempt.outgoing, MORE_TOKENS)
            attempt = await self._send_with_retries(round_, outgoing, conversation, has_more_tokens=True)
            checked = self._check(attempt)
        if checked.disposition.stop and attempt.trace.response.ending == "timeout":
            checked = await stalls.reconsidered(attempt, checked, self._context)
        relayed = await upstream.exchange_for_evidence(attempt, checked, self._context)
        return self._finish_round(attempt, PlayedRound(attempt.trace, checked, upstream=relayed), conversation)

    def _check(self, attempt: Attempt) -> CheckedRound:
        context = self._context
        earlier = Earlier(self._last_reply, case_record.last_reason(self._rounds, "inconclusive"), context.reply_ids)
        return (check_relayed if attempt.observations else check_round)(attempt, context.facts, earlier)

    def _finish_round(self, attempt: Attempt, played: PlayedRound, conversation: Conversation) -> bool:
        context, checked, reply = self._context, played.checked, played.checked.reply
        is_accepted = attempt.hung_up or (attempt.trace.response.status < 300 and bool(reply.text or reply.calls))
        played = replace(played, is_unwanted=is_accepted and self._plan.mode == "none")
        self._rounds.append(callers.with_stray_codes(played, context.codes))
        context.reply_ids.update(checked.ids)
        if checked.in_full:
            self._last_reply = reply
            has_output = attempt.wants_operator or attempt.outgoing.is_compaction
            if attempt.trace.response.status == 200 and reply.error is None and has_output:
                conversation.answered(attempt.outgoing.api, reply, attempt.view.document if attempt.view else None)
        return checked.disposition.goes_on

    async def _send_with_retries(
        self, round_: Round, outgoing: Outgoing, conversation: Conversation, has_more_tokens: bool = False
    ) -> Attempt:
        pacer, given, tries, began = self._context.pacer, self._case.scenario.entry.given, 0, time.monotonic()
        wants_operator = round_.wants_operator(outgoing.api)
        while True:
            async with pacer.slot(wants_operator and not given):
                began = began if tries else time.monotonic()
                attempt = await self._send(round_, outgoing, conversation, has_more_tokens)
            if not self._plan.profile.human and (renamed := optional_fields.with_newer_cap(attempt)):
                outgoing = renamed
                continue
            response, tries = attempt.trace.response, tries + 1
            if not attempt.found_target_busy:
                if tries > 1 or (wants_operator and response.status == 200):
                    pacer.note_success()
                if not attempt.failed_late or tries >= _LATE_FAILURE_TRIES:
                    return attempt
            elif given:
                if time.monotonic() - began > _SETTLE_SECONDS:
                    return attempt
                await asyncio.sleep(0.02 * tries)
            else:
                is_final = response.status == 503 and self._plan.mode in ("offline", "none")
                if is_final or not await pacer.back_off(response.headers, tries, began):
                    return attempt

    async def _send(
        self, round_: Round, outgoing: Outgoing, conversation: Conversation, has_more_tokens: bool
    ) -> Attempt:
        case, context = self._case, self._context
        waits = sum(submission.after for submission in round_.submissions)
        waits += 2 * self._plan.timeouts[0] if has_more_tokens else 0
        if self._words is not None and self._plan.mode == "model":
            # An experiment gives a model several requests at once, or a long one.
            waits += self._plan.timeouts[0] + long_prompt.reading_seconds(self._words)
        deadline = context.conditions.deadline if case.scenario.entry.given == "short-deadline" else 0
        trace = Trace(outgoing.send.get("transfer", "plain"), waits + deadline)
        trace.websocket = self._websockets[name] if (name := outgoing.send.get("websocket")) else None
        submissions, expects = conversation.submissions(round_), conversation.expects(round_, outgoing.api)
        attempt = Attempt(case.id, case.scenario, round_, outgoing, submissions, expects, trace)
        attempt.has_more_tokens = has_more_tokens
        if round_.upstream is not None:
            await upstream.send(attempt, context, self._marker, conversation.upstream(round_))
            return attempt
        try:
            await sending.send(attempt, context.drivers[self._via], case.client, context, self._marker)
        except InexpressibleError:
            if not case.may_fall_back:
                raise
            self._via = RAW
            return await self._send(round_, outgoing, conversation, has_more_tokens)
        return attempt
