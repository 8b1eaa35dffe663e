"""Checks the operator's side of a round: what the console showed, accepted and delivered."""

from collections.abc import Iterator

import msgspec

from wetcheck.catalog.profile import Profile
from wetcheck.checks import fidelity
from wetcheck.checks.attempt import Attempt
from wetcheck.checks.expectations import Observed
from wetcheck.checks.matching import nodes, shown
from wetcheck.judge import judge
from wetcheck.judge.judgement import Breach
from wetcheck.operators import Seen
from wetcheck_io.printable import one_line

_FORMAT_FIELDS = ("response_format", "text", "output_config", "format")


def constrains_answer(attempt: Attempt) -> bool:
    """Whether the request rules plain text out, by a forced call or by a format."""
    body = attempt.outgoing.body or {}
    choice = body.get("tool_choice")
    is_forced = (choice.get("type") if isinstance(choice, dict) else choice) not in (None, "auto", "none")
    return is_forced or "json" in str([body.get(name) for name in _FORMAT_FIELDS])


def why_rejection_shows_nothing(attempt: Attempt) -> str:
    if attempt.submitted and not attempt.round_.submissions and constrains_answer(attempt):
        return "the request rules plain text out, and the scenario has no `operator` to say what to submit"
    has_added_tool = attempt.seen and attempt.seen[0].tools and not (attempt.outgoing.body or {}).get("tools")
    if has_added_tool and constrains_answer(attempt):
        return "the gateway asks for the JSON through a tool of its own, and the scenario's operator submits text"
    return ""


def submission_breaches(attempt: Attempt) -> Iterator[Breach]:
    requirement = attempt.requirement
    for submitted in attempt.submitted:
        if submitted.received_before:
            reply = judge(msgspec.structs.replace(attempt.trace.exchange, response=submitted.received_before)).reply
            if reply.text or reply.calls:
                message = "the caller received content before the operator had submitted it"
                yield Breach(requirement, message, required="nothing", got=shown(reply.text))
        if submitted.rejection is None and submitted.must_be_rejected:
            message = "the console accepted a submission that it must reject"
            yield Breach(requirement, message, "operator", None, "a rejection", shown(submitted.content))
        elif submitted.rejection is not None and not submitted.must_be_rejected:
            if why_rejection_shows_nothing(attempt):
                continue
            message = f"the console rejected a valid submission: {one_line(submitted.rejection, 200)}"
            yield Breach(requirement, message, "operator", None, shown(submitted.content), "a rejection")


def delivery_breaches(attempt: Attempt, observed: Observed, profile: Profile, may_replay: bool) -> Iterator[Breach]:
    """A valid request reaches the operator once, and the operator's reply reaches the caller. Others never arrive."""
    reply, times, submission = observed.reply, len(attempt.seen), attempt.accepted_submission
    succeeded = observed.response.status < 300 and reply.error is None
    if not attempt.wants_operator:
        if times and not attempt.outgoing.is_compaction:  # a model may be asked for the summary
            requirement = attempt.requirement if succeeded else "operator.not-notified"
            yield Breach(requirement, "the request reached the operator", "operator")
    elif times > 1 or (succeeded and not times):
        # The target decides what counts as a replay, so an unwanted one breaks only the scenario's own requirement.
        requirement = attempt.requirement if not times and may_replay else fidelity.SEES
        yield Breach(requirement, f"the operator saw the request {times} times", "operator", None, "1", str(times))
    elif succeeded and submission is None and not any(submission_breaches(attempt)):
        yield Breach(fidelity.DELIVERED, "the caller got a reply that the operator did not submit", "operator")
    elif succeeded and submission:
        if observed.seen:
            yield from fidelity.to_operator(attempt.outgoing, observed.seen, profile.gap)
            yield from _failed_results(attempt, observed.seen)
        body = attempt.outgoing.body or {}
        if body.get("logit_bias") and not profile.human:
            return  # The bias changes the words, so they need not be the operator's.
        has_stop = any(name in body or name in body.get("options", {}) for name in ("stop", "stop_sequences"))
        # The judge checks whether the reply was allowed to be cut off.
        yield from fidelity.to_caller(submission, reply, may_be_cut=has_stop or reply.finish == "length")


def _failed_results(attempt: Attempt, seen: Seen) -> Iterator[Breach]:
    """Only if the console names the caller's API. Another API has no such mark, and an adapter may not report it."""
    if seen.api == attempt.outgoing.api and attempt.outgoing.body and not any(each.is_error for each in seen.messages):
        has_results = any(message.call_id for message in seen.messages)
        if has_results and any(at.endswith("/is_error") and value for at, value in nodes(attempt.outgoing.body)):
            message = "the operator does not see that a tool result is an error"
            yield Breach("operator.failed-result", message, "history", None, "is_error", "a plain result")
