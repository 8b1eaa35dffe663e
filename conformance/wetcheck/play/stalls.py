"""Tells a request that stalls from a target that has stopped answering. Only the second ends the run."""

from dataclasses import replace

from wetcheck.checks.attempt import Attempt
from wetcheck.checks.disposition import Disposition
from wetcheck.checks.round import CheckedRound
from wetcheck.judge.judgement import Breach
from wetcheck.play import later_request
from wetcheck.play.context import RunContext
from wetcheck.play.symptoms import is_whole_response

REQUIREMENT = "http.ends"
# Each stall costs a whole timeout, so a run puts up with only so much.
MOST_SECONDS = 600


async def reconsidered(attempt: Attempt, checked: CheckedRound, context: RunContext) -> CheckedRound:
    """For a round that timed out. It still stops the run, unless a later request is answered."""
    trace = attempt.trace
    context.stalled_seconds += trace.seconds
    if context.stalled_seconds > MOST_SECONDS or not await _answers_others(attempt, context):
        return checked
    if attempt.accepted_submission is None:  # a model may just be slow
        reason = f"a request stalled while the target answered others: {trace.problem}"
        return replace(checked, breaches=[], disposition=Disposition(blocked=reason))
    message = "the reply was submitted, but its response stalls while a later request is answered"
    breach = Breach(REQUIREMENT, message, "end", None, "a whole response", trace.problem)
    return replace(checked, breaches=[breach], disposition=Disposition())


async def _answers_others(attempt: Attempt, context: RunContext) -> bool:
    if attempt.scenario.entry.experiment == "long-prompt":  # it makes its own allowance for a slow reader
        return False
    if not attempt.could_reach_operator:
        return await context.target_is_well()
    needs_no_person = context.facts.sees_requests or not context.plan.may_reach_a_person
    return needs_no_person and is_whole_response(await later_request.send(context, attempt.outgoing))
