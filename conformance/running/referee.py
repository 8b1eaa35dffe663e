"""Judges each round of a case: the wire, the status, the relay and the expectations."""

from collections.abc import Iterator

from conformance.catalog.cases import Case
from conformance.catalog.stories import INFERENCE, Step
from conformance.exchange import Api
from conformance.judge import judge
from conformance.judge.judgement import Breach, Reply
from conformance.running import expectations, relay
from conformance.running.attempt import Attempt
from conformance.running.conversation import Conversation
from conformance.running.expectations import Observed
from conformance.running.played import Transcript
from conformance.running.stage import Stage
from wetcheck.printable import one_line

# A server may close the connection while a body of this size is still being sent, before we can read its refusal.
_LARGE_BODY = 64 * 1024


class Referee:
    def __init__(self, stage: Stage, case: Case, transcript: Transcript) -> None:
        self._stage, self._plan, self._case, self._transcript = stage, stage.plan, case, transcript
        self._requirement = case.story.covers[0]
        self._previous: Reply | None = None
        self.first_accepted: bool | None = None

    def judge_round(self, attempt: Attempt, conversation: Conversation) -> bool:
        """Whether the conversation can go on."""
        transcript, tap, step, api = self._transcript, attempt.tap, attempt.step, attempt.outgoing.api
        if tap.request is None:
            return False
        judgement = judge(tap.exchange, self._plan.limits)
        reply = judgement.reply
        transcript.begin_round(tap, reply)
        transcript.add(attempt.breaches)
        if attempt.hung_up or not tap.response.status:
            return self._judge_unanswered(attempt)
        seen = attempt.seen[0] if attempt.seen and self._stage.seat and self._stage.seat.sees else None
        observed = Observed(tap.response, reply, self._previous, seen, self._plan.scripted)
        if self._could_not_judge(attempt, observed, judgement.breaches):
            return False
        # How long a model may take is our choice, and no requirement.
        if tap.response.ending != "timeout" or self._plan.scripted:
            transcript.add(judgement.breaches)
        if tap.response.ending in ("timeout", "oversize"):
            transcript.stop = f"{self._case.id}: {tap.trouble}"
            return False
        is_replay = any({"ids", "call_ids"} & {*expect.same} for expect in step.expects) or self._may_replay(attempt)
        transcript.add(self._stage.run_judge.judge(judgement, replay=is_replay))
        is_sound = not any(self._plan.grader.level(breach.requirement) == "must" for breach in judgement.breaches)
        if not self._judge_status(attempt, observed):
            return False
        if attempt.view and (is_sound or attempt.view.raised) and not tap.trouble:
            transcript.add(relay.to_library_user(attempt.outgoing, attempt.view, tap.response.status, reply))
        if reply.document is None and not is_sound:
            return False
        transcript.add(self._operator_breaches(attempt, observed))
        if self._model_went_its_own_way(attempt, reply):
            return False
        self._judge_expectations(step, conversation, observed, api)
        self._previous = reply
        if tap.response.status == 200 and reply.error is None and step.wants_operator(api):
            conversation.answered(api, reply, attempt.view.document if attempt.view else None)
        # A reply that is not well formed may still be replayable, and later rounds may find other faults.
        return is_sound or bool(reply.text or reply.calls) or step.fails(api)

    def _may_replay(self, attempt: Attempt) -> bool:
        """What counts as a replay is the target's choice, so only the scenario's own requirement is at stake."""
        return self._previous is not None and "idempotency-key" in attempt.tap.exchange.request.headers

    def _judge_unanswered(self, attempt: Attempt) -> bool:
        transcript, tap, step = self._transcript, attempt.tap, attempt.step
        if step.operator == "caller-hangs-up" and attempt.hung_up:
            return True
        if attempt.seen and not step.wants_operator(attempt.outgoing.api):
            transcript.add(
                [
                    Breach(
                        self._requirement, "the request was accepted", "status", None, "a refusal", "a waiting request"
                    )
                ]
            )
        elif attempt.hung_up:
            self._note_acceptance(True)
        elif tap.response.ending == "cut":
            if step.fails(attempt.outgoing.api) and len(tap.exchange.request.body) > _LARGE_BODY:
                transcript.undecided = "the connection closed before the refusal could be read"
            else:
                transcript.add([Breach("http.answered", one_line(tap.trouble))])
        elif step.operator == "silent":
            transcript.add([Breach(self._requirement, f"the request did not end: {tap.trouble}")])
        else:
            unseen = ", and the operator never saw the request" if self._plan.scripted and not attempt.seen else ""
            transcript.stop = f"{self._case.id}: {tap.trouble}{unseen}"
        return False

    def _could_not_judge(self, attempt: Attempt, observed: Observed, breaches: list[Breach]) -> bool:
        transcript, target, status = self._transcript, self._stage.target, observed.response.status
        is_valid = attempt.step.wants_operator(attempt.outgoing.api)
        if self._plan.mode == "offline" and is_valid and status in (200, 503):
            if status == 200:
                transcript.stop = "somebody is online, although --operator offline says not"
                return True
            self._note_acceptance(True)
            transcript.add(breaches)
            story = self._case.story
            if story.needs_script or len(story.steps) > 1 or attempt.step.expects or attempt.step.submissions:
                transcript.undecided = "it got as far as 503, and no reply was judged (--operator offline)"
            return True
        if attempt.found_target_busy and not self._case.story.scenario.given:
            transcript.blocked = f"the target stayed busy or offline ({observed.status_line})"
            if self._plan.mode == "offline" and status == 503 and attempt.step.fails(attempt.outgoing.api):
                transcript.blocked = "an invalid request got as far as 503; with an operator it may still be refused"
            return True
        asks_for_model = (attempt.outgoing.body or {}).get("model") == target.model
        if status == 404 and is_valid and asks_for_model and target.listed and not target.lists_model:
            transcript.stop = target.lacks_model
            return True
        return False

    def _judge_status(self, attempt: Attempt, observed: Observed) -> bool:
        expect = attempt.step.status_expect(attempt.outgoing.api)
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
        seat, reply, times = self._stage.seat, observed.reply, len(attempt.seen)
        if seat is None:
            return
        succeeded = observed.response.status < 300 and reply.error is None
        if not attempt.step.wants_operator(attempt.outgoing.api):
            if times:
                requirement = self._requirement if succeeded else "operator.not-notified"
                yield Breach(requirement, "the request reached the operator", "operator")
        elif times > 1 or (succeeded and not times):
            requirement = self._requirement if not times and self._may_replay(attempt) else relay.SEES
            yield Breach(requirement, f"the operator saw the request {times} times", "operator", None, "1", str(times))
        elif succeeded and attempt.accepted is None and not attempt.breaches:
            yield Breach(relay.DELIVERED, "the caller got a reply that the operator did not submit", "operator")
        elif succeeded and attempt.accepted:
            if observed.seen:
                yield from relay.to_operator(attempt.outgoing, observed.seen, self._plan.profile.gap)
            body = attempt.outgoing.body or {}
            if body.get("logit_bias") and not self._plan.profile.human:
                return  # the bias chooses the words
            has_stop = any(name in body or name in body.get("options", {}) for name in ("stop", "stop_sequences"))
            # Whether a reply may be cut off at all is for the judge to say.
            yield from relay.to_caller(attempt.accepted, reply, may_be_cut=has_stop or reply.finish == "length")

    def _model_went_its_own_way(self, attempt: Attempt, reply: Reply) -> bool:
        step, steps = attempt.step, self._case.story.steps
        if self._plan.scripted or not step.wants_operator(attempt.outgoing.api) or reply.error:
            return False
        wanted_calls = "calls" in attempt.submissions[-1]
        if wanted_calls and not reply.calls:
            self._transcript.undecided = "the model made no call"
        elif reply.calls and not wanted_calls and step is not steps[-1]:
            self._transcript.undecided = "the model made a call where the scenario has text"
        elif (
            step is not steps[-1]
            and (reply.finish == "length" if reply.calls else not reply.text)
            and attempt.outgoing.api in INFERENCE
        ):
            self._transcript.undecided = "the model's reply is empty or cut off"
        return bool(self._transcript.undecided)

    def _judge_expectations(self, step: Step, conversation: Conversation, observed: Observed, api: Api) -> None:
        for expect in conversation.expects(step, api):
            requirement = expect.requirement or self._requirement
            if expect.provided and (unmet := next(expectations.breaches(expect.provided, requirement, observed), None)):
                self._transcript.undecided = f"it cannot be told: {unmet.where} is {unmet.got}"
            else:
                self._transcript.add(expectations.breaches(expect, requirement, observed))
