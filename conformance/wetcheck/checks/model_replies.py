"""A model cannot be told what to answer. What it chooses to say is no fault of its server."""

from wetcheck.checks.attempt import Attempt
from wetcheck.checks.matching import at, shown
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.judge.formats import INFERENCE
from wetcheck.judge.judgement import Breach, Reply
from wetcheck.outcome import tokens

_LIMIT_FIELDS = ("/max_tokens", "/max_completion_tokens", "/max_output_tokens", "/options/num_predict")
_REFUSAL_FIELDS = ("/choices/0/message/refusal", "/output/0/content/0/refusal", "/output/1/content/0/refusal")
# Few tokens of English are longer. It bounds a reply's tokens if the target does not count them.
_CHARACTERS_IN_A_TOKEN = 8


def why_it_shows_nothing(attempt: Attempt, reply: Reply) -> str:
    """Empty if the reply is near enough to the scenario's to go on."""
    wanted_calls, finishes = "calls" in attempt.submissions[-1], _expected_finishes(attempt)
    if _declined(reply) and "filtered" not in finishes:
        return "the model declined to answer"
    if wanted_calls and not reply.calls:
        return "the model made no call"
    if reply.finish == "stop" and finishes == {"length"} and not _may_have_reached_limit(attempt, reply):
        return "the model ended its reply before the token limit"
    if attempt.round_ is attempt.scenario.rounds[-1]:
        return ""
    if reply.calls and not wanted_calls:
        return "the model made a call where the scenario has text"
    is_unusable = reply.finish == "length" if reply.calls else not reply.text
    return "the model's reply is empty or cut off" if is_unusable and attempt.outgoing.api in INFERENCE else ""


def has_cap_on_forced_call(outgoing: Outgoing) -> bool:
    return outgoing.send.get("tool_choice") not in (None, "auto", "none") and bool(outgoing.send.get("max_tokens"))


def ran_out_before_forced_call(attempt: Attempt, reply: Reply) -> bool:
    """Whether our own token cap cut the reply off, so that the call which the request forces might still have come."""
    is_cut_off = reply.finish == "length" and "length" not in _expected_finishes(attempt)
    return has_cap_on_forced_call(attempt.outgoing) and is_cut_off and not reply.calls


def prose_in_place_of_call(attempt: Attempt, reply: Reply) -> list[Breach]:
    """For a reply that had room for the forced call. Text that begins like a call may still be one that was cut off."""
    if not ran_out_before_forced_call(attempt, reply) or reply.text.lstrip()[:1] in ("", "{", "[", "<"):
        return []
    requirement = (
        "tools.choice.required" if attempt.outgoing.send["tool_choice"] == "required" else "tools.choice.named"
    )
    message = "the reply is prose although a call is required, also with more tokens to answer in"
    return [Breach(requirement, message, required="a call", got=shown(reply.text))]


def _expected_finishes(attempt: Attempt) -> set[str]:
    stated = [expect.finish for expect in attempt.expects if expect.finish]
    return {finish for each in stated for finish in ([each] if isinstance(each, str) else each)}


def _declined(reply: Reply) -> bool:
    return reply.finish == "filtered" or any(_is_text(at(reply.document, field)) for field in _REFUSAL_FIELDS)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value)


def _may_have_reached_limit(attempt: Attempt, reply: Reply) -> bool:
    limits = (at(attempt.outgoing.body, field) for field in _LIMIT_FIELDS)
    limit = next((each for each in limits if isinstance(each, int)), 0)
    return (tokens.written(reply) or len(reply.text + reply.thinking) // _CHARACTERS_IN_A_TOKEN) >= limit
