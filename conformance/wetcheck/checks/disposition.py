"""What a round means for the rest of its case, and the situations in which a round cannot be checked."""

from dataclasses import dataclass

from wetcheck.checks.attempt import Attempt, RunFacts


@dataclass(frozen=True)
class Disposition:
    """Each text is a reason for the user, and is empty if it does not apply."""

    goes_on: bool = False  # whether the case's next round can be played
    inconclusive: str = ""  # the case cannot show whether the target conforms
    blocked: str = ""  # the target kept the round from being judged, as by staying busy
    stop: str = ""  # the whole run must stop
    needs_more_tokens: bool = False  # the round is to be sent again, with a higher token cap


def found_target_offline(attempt: Attempt, facts: RunFacts) -> bool:
    """Whether a valid request got the 503 that `--operator offline` expects."""
    return facts.mode == "offline" and attempt.wants_operator and attempt.trace.response.status == 503


def when_offline(attempt: Attempt) -> Disposition:
    scenario, round_ = attempt.scenario, attempt.round_
    if scenario.needs_script or len(scenario.rounds) > 1 or round_.expects or round_.submissions:
        return Disposition(inconclusive="it got as far as 503, and no reply was judged (--operator offline)")
    return Disposition()


def when_not_ready(attempt: Attempt, facts: RunFacts, status_line: str) -> Disposition | None:
    """None, unless the target is not in the state that the run needs. That is no breach."""
    status, target = attempt.trace.response.status, facts.target
    if facts.mode == "offline" and attempt.wants_operator and status == 200:
        return Disposition(stop="somebody is online, although --operator offline says not")
    if attempt.found_target_busy and not attempt.scenario.entry.given:
        if facts.mode == "offline" and status == 503 and attempt.must_fail:
            return Disposition(blocked="an invalid request got as far as 503; with an operator it may still be refused")
        return Disposition(blocked=f"the target stayed busy or offline ({status_line})")
    asks_for_model = (attempt.outgoing.body or {}).get("model") == target.model
    if status == 404 and attempt.wants_operator and asks_for_model and target.listed and not target.lists_model:
        return Disposition(stop=target.lacks_model)
    return None
