"""Judges each round of a case: the wire, the status, the relay and the expectations."""

from collections.abc import Iterator

from wetcheck.catalog.cases import Case
from wetcheck.catalog.scenarios import INFERENCE, Round
from wetcheck.checks import expectations, fidelity
from wetcheck.checks.expectations import Observed
from wetcheck.exchange import Api
from wetcheck.judge import judge
from wetcheck.judge.judgement import Breach, Reply
from wetcheck.play.attempt import Attempt
from wetcheck.play.case_result import Transcript
from wetcheck.play.context import RunContext
from wetcheck.play.conversation import Conversation
from wetcheck_io.printable import one_line

# A server may close the connection while a body of this size is still being sent, before we can read its refusal.
_LARGE_BODY = 64 * 1024


class Referee:
    def __init__(self, context: RunContext, case: Case, transcript: Transcript) -> None:
        self._context, self._plan, self._case, self._transcript = context, context.plan, case, transcript
        self._requirement = case.scenario.covers[0]
        self._previous: Reply | None = None
        self.first_accepted: bool | None = None

    def judge_round(self, attempt: Attempt, conversation: Conversation) -> bool:
        """Whether the conversation can go on."""
        transcript, trace, round_, api = self._transcript, attempt.trace, attempt.round_, attempt.outgoing.api
        if trace.request is None:
            return False
        judgement = judge(trace.exchange, self._plan.limits)
        reply = judgement.reply
        transcript.begin_round(trace, reply)
        transcript.add(attempt.breaches)
        if attempt.hung_up or not trace.response.status:
            return self._judge_unanswered(attempt)
        seen = attempt.seen[0] if attempt.seen and self._context.dispatcher and self._context.dispatcher.sees else None
        observed = Observed(trace.response, reply, self._previous, seen, self._plan.scripted)
        if self._could_not_judge(attempt, observed, judgement.breaches):
            return False
        # How long a model may take is our choice, and no requirement.
        if trace.response.ending != "timeout" or self._plan.scripted:
            transcript.add(judgement.breaches)
        if trace.response.ending in ("timeout", "oversize"):
            transcript.stop = f"{self._case.id}: {trace.problem}"
            return False
        is_replay = any({"ids", "call_ids"} & {*expect.same} for expect in round_.expects) or self._may_replay(attempt)
        transcript.add(self._context.run_judge.judge(judgement, replay=is_replay))
        is_sound = not any(self._plan.grader.level(breach.requirement) == "must" for breach in judgement.breaches)
        if not self._judge_status(attempt, observed):
            return False
        if attempt.view and (is_sound or attempt.view.raised) and not trace.problem:
            transcript.add(fidelity.to_library_user(attempt.outgoing, attempt.view, trace.response.status, reply))
        if reply.document is None and not is_sound:
            return False
        transcript.add(self._operator_breaches(attempt, observed))
        if self._model_went_its_own_way(attempt, reply):
            return False
        self._judge_expectations(round_, conversation, observed, api)
        self._previous = reply
        if trace.response.status == 200 and reply.error is None and round_.wants_operator(api):
            conversation.answered(api, reply, attempt.view.document if attempt.view else None)
        # A reply that is not well formed may still be replayable, and later rounds may find other faults.
        return is_sound or bool(reply.text or reply.calls) or round_.fails(api)

    def _may_replay(self, attempt: Attempt) -> bool:
        """What counts as a replay is the target's choice, so only the scenario's own requirement is at stake."""
        return self._previous is not None and "idempotency-key" in attempt.trace.exchange.request.headers

    def _judge_unanswered(self, attempt: Attempt) -> bool:
        transcript, trace, round_ = self._transcript, attempt.trace, attempt.round_
        if round_.operator == "caller-hangs-up" and attempt.hung_up:
            return True
        if attempt.seen and not round_.wants_operator(attempt.outgoing.api):
            transcript.add(
                [
                    Breach(
                        self._requirement, "the request was accepted", "status", None, "a refusal", "a waiting request"
                    )
                ]
            )
        elif attempt.hung_up:
            self._note_acceptance(True)
        elif trace.response.ending == "cut":
            if round_.fails(attempt.outgoing.api) and len(trace.exchange.request.body) > _LARGE_BODY:
                transcript.undecided = "the connection closed before the refusal could be read"
            else:
                transcript.add([Breach("http.answered", one_line(trace.problem))])
        elif round_.operator == "silent":
            transcript.add([Breach(self._requirement, f"the request did not end: {trace.problem}")])
        else:
            unseen = ", and the operator never saw the request" if self._plan.scripted and not attempt.seen else ""
            transcript.stop = f"{self._case.id}: {trace.problem}{unseen}"
        return False

    def _could_not_judge(self, attempt: Attempt, observed: Observed, breaches: list[Breach]) -> bool:
        transcript, target, status = self._transcript, self._context.target, observed.response.status
        is_valid = attempt.round_.wants_operator(attempt.outgoing.api)
        if self._plan.mode == "offline" and is_valid and status in (200, 503):
            if status == 200:
                transcript.stop = "somebody is online, although --operator offline says not"
                return True
            self._note_acceptance(True)
            transcript.add(breaches)
            scenario = self._case.scenario
            if (
                scenario.needs_script
                or len(scenario.rounds) > 1
                or attempt.round_.expects
                or attempt.round_.submissions
            ):
                transcript.undecided = "it got as far as 503, and no reply was judged (--operator offline)"
            return True
        if attempt.found_target_busy and not self._case.scenario.entry.given:
            transcript.blocked = f"the target stayed busy or offline ({observed.status_line})"
            if self._plan.mode == "offline" and status == 503 and attempt.round_.fails(attempt.outgoing.api):
                transcript.blocked = "an invalid request got as far as 503; with an operator it may still be refused"
            return True
        asks_for_model = (attempt.outgoing.body or {}).get("model") == target.model
        if status == 404 and is_valid and asks_for_model and target.listed and not target.lists_model:
            transcript.stop = target.lacks_model
            return True
        return False

    def _judge_status(self, attempt: Attempt, observed: Observed) -> bool:
        expect = attempt.round_.status_expect(attempt.outgoing.api)
        requirement = (expect and expect.requirement) or self._requirement
        breach = expectations.status_breach(expect, requirement, observed)
        self._note_acceptance(breach is None)
        if breach:
            self._transcript.add([breach])
            is_charged = self._plan.grader.level(requirement) == "must" and not self._plan.profile.gap(requirement)
            if observed.response.status >= 500 and observed.response.status not in (501, 503) and not is_charged:
                self._transcript.add(
                    [Breach("errors.no-5xx", "the server failed", "status", None, "2xx or 4xx", observed.status_line)]
                )
        return breach is None

    def _note_acceptance(self, accepted: bool) -> None:
        if self.first_accepted is None:
            self.first_accepted = accepted

    def _operator_breaches(self, attempt: Attempt, observed: Observed) -> Iterator[Breach]:
        dispatcher, reply, times = self._context.dispatcher, observed.reply, len(attempt.seen)
        if dispatcher is None:
            return
        succeeded = observed.response.status < 300 and reply.error is None
        if not attempt.round_.wants_operator(attempt.outgoing.api):
            if times:
                requirement = self._requirement if succeeded else "operator.not-notified"
                yield Breach(requirement, "the request reached the operator", "operator")
        elif times > 1 or (succeeded and not times):
            requirement = self._requirement if not times and self._may_replay(attempt) else fidelity.SEES
            yield Breach(requirement, f"the operator saw the request {times} times", "operator", None, "1", str(times))
        elif succeeded and attempt.accepted is None and not attempt.breaches:
            yield Breach(fidelity.DELIVERED, "the caller got a reply that the operator did not submit", "operator")
        elif succeeded and attempt.accepted:
            if observed.seen:
                yield from fidelity.to_operator(attempt.outgoing, observed.seen, self._plan.profile.gap)
            body = attempt.outgoing.body or {}
            if body.get("logit_bias") and not self._plan.profile.human:
                return  # the bias chooses the words
            has_stop = any(name in body or name in body.get("options", {}) for name in ("stop", "stop_sequences"))
            # Whether a reply may be cut off at all is for the judge to say.
            yield from fidelity.to_caller(attempt.accepted, reply, may_be_cut=has_stop or reply.finish == "length")

    def _model_went_its_own_way(self, attempt: Attempt, reply: Reply) -> bool:
        round_, rounds = attempt.round_, self._case.scenario.rounds
        if self._plan.scripted or not round_.wants_operator(attempt.outgoing.api) or reply.error:
            return False
        wanted_calls = "calls" in attempt.submissions[-1]
        if wanted_calls and not reply.calls:
            self._transcript.undecided = "the model made no call"
        elif reply.calls and not wanted_calls and round_ is not rounds[-1]:
            self._transcript.undecided = "the model made a call where the scenario has text"
        elif (
            round_ is not rounds[-1]
            and (reply.finish == "length" if reply.calls else not reply.text)
            and attempt.outgoing.api in INFERENCE
        ):
            self._transcript.undecided = "the model's reply is empty or cut off"
        return bool(self._transcript.undecided)

    def _judge_expectations(self, round_: Round, conversation: Conversation, observed: Observed, api: Api) -> None:
        for expect in conversation.expects(round_, api):
            requirement = expect.requirement or self._requirement
            if expect.provided and (unmet := next(expectations.breaches(expect.provided, requirement, observed), None)):
                self._transcript.undecided = f"it cannot be told: {unmet.where} is {unmet.got}"
            else:
                self._transcript.add(expectations.breaches(expect, requirement, observed))
