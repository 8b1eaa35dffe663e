"""Checks one round that has an `upstream` block. Like `checks.round`, it is a pure function."""

import dataclasses
from collections.abc import Iterator

from msgspec.structs import replace

from wetcheck.checks import disposition, expectations, fidelity
from wetcheck.checks.attempt import Attempt, RunFacts
from wetcheck.checks.disposition import Disposition
from wetcheck.checks.expectations import Observed
from wetcheck.checks.matching import parsed
from wetcheck.checks.observations import Observations
from wetcheck.checks.round import CheckedRound, Earlier
from wetcheck.checks.upstream import abilities, failure, reply, request, usage
from wetcheck.checks.upstream.failure import Side
from wetcheck.drivers.dialects.shared_fields import role_of
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.exchange import Exchange
from wetcheck.judge import judge
from wetcheck.judge.judgement import Breach, Reply
from wetcheck.operators.transcript import Transcript
from wetcheck_io.printable import one_line


def check_relayed(attempt: Attempt, facts: RunFacts, earlier: Earlier) -> CheckedRound:
    return dataclasses.replace(_check(attempt, facts, earlier), was_relayed=bool(attempt.seen))


def _check(attempt: Attempt, facts: RunFacts, earlier: Earlier) -> CheckedRound:
    observations, fails = attempt.observations, attempt.round_.upstream_fails
    assert observations
    caller, transcript = _side(attempt.trace.exchange, attempt.trace.response.ending == "cut"), observations.transcript
    got = caller.judgement.reply
    observed = Observed(attempt.trace.response, got, earlier.reply, attempt.seen[-1] if attempt.seen else None, True)
    if transcript is None:
        return _never_arrived(attempt, facts, observations, observed)
    if observations.is_too_slow:
        return CheckedRound(got, [], Disposition(inconclusive="the gateway answered no other request in time either"))
    if attempt.hung_up:
        return _after_hang_up(attempt, transcript)
    breaches = list(_request(attempt, facts, transcript))
    if attempt.accepted_submission is None:
        reason = f"the upstream could not give the scenario's reply: {attempt.submitted[-1].rejection}"
        return CheckedRound(got, breaches, Disposition(inconclusive=one_line(reason, 300)))
    if "decode content-encoding" in attempt.trace.problem and "install" in attempt.trace.problem.lower():
        return CheckedRound(got, breaches, Disposition(inconclusive=one_line(attempt.trace.problem)))
    upstream = _side(transcript.exchange, transcript.state == "dropped")
    if observations.left_waiting or attempt.trace.response.ending == "timeout":
        message = "the caller is left waiting after the upstream's response has ended"
        requirement = failure.TOLD if fails else attempt.requirement
        breaches.append(Breach(requirement, message, "end", None, "an end", "an open connection"))
    elif fails:
        breaches += _failed(attempt, upstream, caller)
    elif wrong_status := expectations.status_breach(None, attempt.requirement, observed):
        breaches.append(wrong_status)
    else:
        breaches += _succeeded(attempt, observations, transcript, upstream, caller)
        seen = replace(attempt.seen[-1], request=_as_json(transcript))
        observed = Observed(observed.response, got, earlier.reply, seen, True)
        unmet, inconclusive = expectations.check_all(attempt.expects, attempt.requirement, observed)
        goes_on = Disposition(bool(got.text or got.calls), inconclusive)
        return CheckedRound(got, breaches + unmet, goes_on, True, in_full=True)
    if fails:
        breaches += expectations.check_all(attempt.expects, attempt.requirement, observed)[0]
    return CheckedRound(got, breaches, Disposition(goes_on=fails))


def _side(exchange: Exchange, is_cut: bool) -> Side:
    response = replace(exchange.response, ending="complete")
    return Side(response, judge(replace(exchange, response=response)), is_cut)


def _as_json(transcript: Transcript) -> dict[str, object]:
    return {
        "path": transcript.request.url,
        "headers": transcript.request.headers,
        "body": parsed(transcript.request.body),
    }


def _never_arrived(attempt: Attempt, facts: RunFacts, observations: Observations, observed: Observed) -> CheckedRound:
    got, status = observed.reply, observed.response.status
    if observed.response.ending == "timeout":
        return CheckedRound(
            got, [], Disposition(stop=f"{attempt.case_id}: {attempt.trace.problem}, and the upstream saw nothing")
        )
    if not_ready := disposition.when_not_ready(attempt, facts, observed.status_line):
        return CheckedRound(got, [], not_ready)
    refused = observations.refused[-1] if observations.refused else None
    if refused and refused.api == attempt.outgoing.api:
        message = "a valid request is changed into one that the upstream refuses"
        breach = Breach(attempt.requirement, message, "request", None, "the request as it was", refused.refusal)
        return CheckedRound(got, [breach], Disposition())
    is_refused = status in (400, 413, 422) or (status == 200 and got.error is not None)
    # A refusal loses nothing in silence, and other scenarios check what a gateway must accept.
    # It may also rest an upstream that has just failed.
    if is_refused or attempt.round_.upstream_fails:
        return CheckedRound(
            got, [], Disposition(inconclusive=f"the upstream never got the request ({observed.status_line})")
        )
    unasked = Breach(fidelity.SEES, "the upstream never got the request", "operator", None, "1", "0")
    return CheckedRound(
        got, [expectations.status_breach(None, attempt.requirement, observed) or unasked], Disposition()
    )


def _after_hang_up(attempt: Attempt, transcript: Transcript) -> CheckedRound:
    if transcript.state == "complete":
        return CheckedRound(Reply(), [], Disposition(inconclusive="the upstream's response ended before it could tell"))
    message = "the upstream's request goes on after the caller has hung up"
    breach = Breach(attempt.requirement, message, "hang-up", None, "a closed connection", "an open connection")
    return CheckedRound(Reply(), [] if transcript.state == "caller-left" else [breach], Disposition(goes_on=True))


def _request(attempt: Attempt, facts: RunFacts, transcript: Transcript) -> Iterator[Breach]:
    arrives, sent = next((expect for expect in attempt.expects if expect.arrives), None), attempt.trace.exchange.request
    if arrives or attempt.accepted_submission is None:
        outgoing = _as_the_upstream_can_take_it(attempt.outgoing, transcript.api)
        yield from fidelity.to_operator(outgoing, attempt.seen[-1], facts.grader.profile.gap)
    if arrives:
        requirement = arrives.requirement or attempt.requirement
        yield from request.swapped_results(requirement, attempt.outgoing.send["history"], attempt.seen[-1])
        yield from request.losses(requirement, attempt.outgoing.api, sent, transcript)
    if arrives and arrives.arrives == "exactly":
        yield from request.additions(attempt.outgoing.api, sent, transcript, attempt.seen[-1])


def _as_the_upstream_can_take_it(outgoing: Outgoing, upstream_api: str) -> Outgoing:
    """Leaves out of the history what may arrive in another place. `request.losses` checks that it arrives at all."""
    history = outgoing.send["history"]
    if not abilities.of(upstream_api).has_later_instructions:
        first = next((index for index, entry in enumerate(history) if "user" in entry), 0)
        history = history[:first] + [
            entry for entry in history[first:] if role_of(entry) not in ("system", "developer")
        ]
    call_ids = [entry["call_id"] for entry in history if "result" in entry]
    if call_ids != [call.get("id") for entry in history for call in entry.get("calls", [])]:
        history = [entry for entry in history if "result" not in entry]  # they may be put in the order of their calls
    return dataclasses.replace(outgoing, send=outgoing.send | {"history": history})


def _own_wire_breaches(upstream: Side, caller: Side) -> list[Breach]:
    """A gateway may pass on what the upstream did wrong."""
    passed_on = {breach.requirement for breach in upstream.judgement.breaches}
    return [breach for breach in caller.judgement.breaches if breach.requirement not in passed_on]


def _failed(attempt: Attempt, upstream: Side, caller: Side) -> Iterator[Breach]:
    got, submission = caller.judgement.reply, attempt.accepted_submission or {}
    if upstream.judgement.reply.finish and not got.error and not any(fidelity.to_caller(submission, got, False)):
        return  # The upstream said that it had finished, and the gateway made up for the damage.
    yield from failure.breaches(upstream, caller, len(attempt.seen))
    if upstream.error and caller.error and not caller.is_cut:
        yield from _own_wire_breaches(upstream, caller)


def _succeeded(
    attempt: Attempt, observations: Observations, transcript: Transcript, upstream: Side, caller: Side
) -> Iterator[Breach]:
    sent, got = upstream.judgement.reply, caller.judgement.reply
    if attempt.trace.problem:
        yield Breach(attempt.requirement, one_line(attempt.trace.problem), "end", None, "a whole response", "a part")
        return
    content = list(reply.content(attempt, transcript, sent, got))
    # A gateway that misreads the upstream's bytes breaks its own stream too. That would hide the cause.
    if not any(breach.requirement in reply.OF_DELIVERY for breach in content):
        yield from _own_wire_breaches(upstream, caller)
    if (times := len(attempt.seen)) > 1:
        yield Breach(fidelity.SEES, f"the operator saw the request {times} times", "operator", None, "1", str(times))
    yield from content
    if observations.planned.get("stepped"):
        yield from reply.timing(attempt, observations, transcript, got)
    if stated := observations.planned.get("usage"):
        yield from usage.breaches(stated, transcript.api, sent.document, attempt.outgoing.api, got.document)
