"""Checks one round of a case. It is a pure function: the player applies its result."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

from wetcheck.checks import console, disposition, error_causes, expectations, fidelity, model_replies, optional_features
from wetcheck.checks.attempt import Attempt, RunFacts
from wetcheck.checks.disposition import Disposition
from wetcheck.checks.expectations import Observed
from wetcheck.checks.optional_parts import not_offered
from wetcheck.judge import judge, markup, repeated_ids
from wetcheck.judge.judgement import Breach, Judgement, Reply
from wetcheck.outcome.grading import Grader
from wetcheck_io.printable import one_line

# A server may close the connection while a body of this size is still being sent, before we can read its refusal.
_LARGE_BODY = 64 * 1024
# These compare what the answerer said with what the request allows.
_OF_THE_ANSWER = (
    "output.",
    "params.",
    "tools.choice.",
    "tools.parallel.",
    "tools.arguments.",
    "wetware.reply.arguments",
)


@dataclass(frozen=True)
class Earlier:
    """What came before the round."""

    reply: Reply | None = None  # of the case's last round that was checked in full
    inconclusive: str = ""  # why the case is inconclusive already
    ids: Container[str] = ()  # of all the replies of the run


@dataclass(frozen=True)
class CheckedRound:
    reply: Reply
    breaches: list[Breach]
    disposition: Disposition
    status_as_expected: bool | None = None  # None if the round does not show it
    ids: tuple[str, ...] = ()  # that later replies must not repeat
    was_relayed: bool = False  # whether the request reached us as the upstream of a gateway
    in_full: bool = False  # whether every check ran, so that later rounds can build on the reply


def check_round(attempt: Attempt, facts: RunFacts, earlier: Earlier) -> CheckedRound:
    judgement = judge(attempt.trace.exchange, facts.limits, facts.grader.profile.open_responses)
    if facts.grader.profile.open_responses and (lack := not_offered(attempt, judgement.reply, earlier.reply)):
        return CheckedRound(judgement.reply, [lack], Disposition(), status_as_expected=False)
    # An invalid request allows no answer. And where the scenario gives none, our operator's text heeds no request.
    if attempt.must_fail or (facts.scripted and not attempt.round_.submissions and console.constrains_answer(attempt)):
        judgement.breaches = [each for each in judgement.breaches if not each.requirement.startswith(_OF_THE_ANSWER)]
    # Serving an invalid request is mere laxness for such a server, and no document says what that reply looks like.
    if attempt.must_fail and facts.grader.profile.compatible and attempt.trace.response.status == 200:
        ledger = facts.grader.ledger
        judgement.breaches = [
            one for one in judgement.breaches if ledger[one.requirement].requirement.harm == "exposes"
        ]
        attempt = replace(attempt, view=None)
    if facts.scripted and markup.holds_markup(str(attempt.submissions)):
        judgement.breaches = [each for each in judgement.breaches if each.requirement != markup.REQUIREMENT]
    if reason := optional_features.why_translation_hides_it(attempt):
        return CheckedRound(judgement.reply, [], Disposition(inconclusive=reason))
    seen = attempt.seen[0] if attempt.seen and facts.sees_requests else None
    observed = Observed(attempt.trace.response, judgement.reply, earlier.reply, seen, facts.scripted)
    if attempt.hung_up or not observed.response.status:
        checked = _unanswered(attempt, facts, judgement.reply)
    else:
        checked = _unusable(attempt, facts, judgement, observed) or _answered(
            attempt, facts, earlier, judgement, observed
        )
    return replace(checked, breaches=[*console.submission_breaches(attempt), *_lateness(attempt), *checked.breaches])


def _lateness(attempt: Attempt) -> Iterator[Breach]:
    if attempt.failed_late:
        status = attempt.trace.response.status
        required, got = f"{status} at once", f"{status} after {attempt.trace.seconds:.0f} s"
        yield Breach(attempt.requirement, "the request waited before it failed", required=required, got=got)


def _unanswered(attempt: Attempt, facts: RunFacts, reply: Reply) -> CheckedRound:
    """No response came, or we hung up before its end."""
    trace, operator = attempt.trace, attempt.round_.operator
    if operator == "caller-hangs-up" and attempt.hung_up:
        return CheckedRound(reply, [], Disposition(goes_on=True))
    if (attempt.seen or attempt.hung_up) and not attempt.wants_operator:
        breach = Breach(
            attempt.requirement, "the request was accepted", "status", None, "a refusal", "a waiting request"
        )
    elif attempt.hung_up:
        reason = console.why_rejection_shows_nothing(attempt)
        return CheckedRound(reply, [], Disposition(inconclusive=reason), status_as_expected=True)
    elif trace.response.ending == "cut":
        if attempt.must_fail and len(trace.exchange.request.body) > _LARGE_BODY:
            reason = "the connection closed before the refusal could be read"
            return CheckedRound(reply, [], Disposition(inconclusive=reason))
        breach = Breach("http.answered", one_line(trace.problem))
    elif operator == "silent":
        breach = Breach(attempt.requirement, f"the request did not end: {trace.problem}")
    else:
        unseen = ", and the operator never saw the request" if facts.scripted and not attempt.seen else ""
        return CheckedRound(reply, [], Disposition(stop=f"{attempt.case_id}: {trace.problem}{unseen}"))
    return CheckedRound(reply, [breach], Disposition())


def _unusable(attempt: Attempt, facts: RunFacts, judgement: Judgement, observed: Observed) -> CheckedRound | None:
    """None, unless the response cannot be compared with the scenario."""
    reply, ending = judgement.reply, observed.response.ending
    if disposition.found_target_offline(attempt, facts):
        return CheckedRound(reply, judgement.breaches, disposition.when_offline(attempt), status_as_expected=True)
    if not_ready := disposition.when_not_ready(attempt, facts, observed.status_line):
        return CheckedRound(reply, [], not_ready)
    if ending in ("timeout", "oversize"):
        # No requirement says how fast a model must be, so a reply that we stopped waiting for breaks none.
        breaches = [] if ending == "timeout" and not facts.scripted else judgement.breaches
        return CheckedRound(reply, breaches, Disposition(stop=f"{attempt.case_id}: {attempt.trace.problem}"))
    return None


def _answered(
    attempt: Attempt, facts: RunFacts, earlier: Earlier, judgement: Judgement, observed: Observed
) -> CheckedRound:
    reply, ids = judgement.reply, tuple(judgement.reply.ids)
    # A replay is the stored reply to an earlier request with the same idempotency key, so it repeats that reply's ids.
    may_replay = earlier.reply is not None and "idempotency-key" in attempt.trace.exchange.request.headers
    must_replay = any({"ids", "call_ids"} & {*expect.same} for expect in attempt.round_.expects)
    breaches = judgement.breaches + ([] if may_replay or must_replay else repeated_ids(reply, earlier.ids))
    if wrong_status := list(_status_breaches(attempt, facts.grader, observed)):
        return CheckedRound(reply, breaches + wrong_status, Disposition(), False, ids)

    status = observed.response.status
    is_refused = 400 <= status < 500 and not attempt.wants_operator and not attempt.scenario.entry.given
    if is_refused and error_causes.is_for_another_reason(attempt, reply.error, facts.target.model):
        reason = f"the refusal is for another reason than the scenario's ({observed.status_line})"
        return CheckedRound(reply, breaches, Disposition(blocked=reason), None, ids)

    is_well_formed = not any(facts.grader.level(breach.requirement) == "must" for breach in judgement.breaches)
    if attempt.view and (is_well_formed or attempt.view.raised) and not attempt.trace.problem:
        breaches += fidelity.to_library_user(attempt.outgoing, attempt.view, status, reply)
    if reply.document is None and not is_well_formed:
        return CheckedRound(reply, breaches, Disposition(), True, ids)

    if facts.scripted:
        breaches += console.delivery_breaches(attempt, observed, facts.grader.profile, may_replay)
    elif attempt.wants_operator and not reply.error:
        if attempt.has_more_tokens:
            breaches += model_replies.prose_in_place_of_call(attempt, reply)
        again = not attempt.has_more_tokens and model_replies.ran_out_before_forced_call(attempt, reply)
        if reason := model_replies.why_it_shows_nothing(attempt, reply) or earlier.inconclusive:
            return CheckedRound(reply, breaches, Disposition(inconclusive=reason, needs_more_tokens=again), True, ids)

    unmet, inconclusive = expectations.check_all(attempt.expects, attempt.requirement, observed)
    # A malformed reply may still be usable as history, and later rounds may find other faults.
    goes_on = is_well_formed or bool(reply.text or reply.calls) or attempt.must_fail
    return CheckedRound(reply, breaches + unmet, Disposition(goes_on, inconclusive), True, ids, in_full=True)


def _status_breaches(attempt: Attempt, grader: Grader, observed: Observed) -> Iterator[Breach]:
    expect, status = attempt.round_.status_expect(attempt.outgoing.api), observed.response.status
    requirement = (expect and expect.requirement) or attempt.requirement
    if breach := expectations.status_breach(expect, requirement, observed):
        yield breach
        # A crash must fail the case even where the scenario's own requirement would not.
        fails_case = grader.level(requirement) == "must" and not grader.profile.gap(requirement)
        if status >= 500 and status not in (501, 503) and not fails_case:
            yield Breach("errors.no-5xx", "the server failed", "status", None, "2xx or 4xx", observed.status_line)
