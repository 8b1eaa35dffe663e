"""Links the findings of one case, where one of them only follows from another.

A baseline that lists a cause also excuses what follows from it. So a link needs a reason that holds on any server:
two findings are never linked only because they come together.
"""

import re
from collections.abc import Callable, Sequence
from fnmatch import translate
from typing import NamedTuple

from wetcheck.results import Finding


class Placed(NamedTuple):
    """A finding with what its own cause is made of."""

    finding: Finding
    fields: list[str]  # JSON pointers into the reply
    of_scenario: bool  # a scenario or the operator found it, and not the judge
    wrong_status: str | None


_Test = Callable[[Placed], object]


def _any_of(patterns: str) -> _Test:
    pattern = re.compile("|".join(map(translate, patterns.split())))
    return lambda one: pattern.match(one.finding.requirement)


def _either(*tests: _Test) -> _Test:
    return lambda one: any(test(one) for test in tests)


_SHAPE = _any_of("*.shape *.shape.strict errors.*.envelope errors.openai.fields")
_FORM = _any_of("*.stream.* chat.choices responses.status ollama.done reply.known-types sse.* http.*")
_CALLS = _any_of("tools.arguments.* tools.call-id tools.offered *.stream.input-json wetware.reply.arguments")
_UNREADABLE = _any_of("http.complete http.json sse.data sse.terminated")
_ENDING = _any_of("*.stream.end ollama.done chat.stream.finish chat.stream.done")
# If an SDK fails on a reply with one of these faults, something else is wrong too. Only ai_client misses the [DONE].
_SDKS_PUT_UP_WITH = _any_of("chat.stream.done chat.stream.id responses.stream.sequence responses.stream.event-name")
_PAYLOAD = re.compile(
    r".*/(choices|message|content|text|tool_calls|arguments|input|call_id|name|(content|output)/\*/type)"
)


def is_of_a_client(finding: Finding) -> bool:
    return finding.requirement.startswith(("sdk.", "client."))


def _compares_the_reply(one: Placed) -> bool:
    where = one.finding.where
    is_elsewhere = where.startswith(("header ", "operator", "error ")) or _compares_the_request(one)
    return one.of_scenario and not one.wrong_status and not is_elsewhere and not is_of_a_client(one.finding)


def _compares_the_request(one: Placed) -> bool:
    return one.finding.requirement == "operator.sees-request" or one.finding.where.startswith("the operator's")


def _compares_calls(one: Placed) -> bool:
    return _compares_the_reply(one) and "calls" in one.finding.where


def _lacks_the_end(one: Placed) -> bool:
    """Whether it misses something that a stream which stops early would have brought."""
    got, required = (one.finding.got or "").rstrip('"…'), one.finding.required or ""
    is_short = one.finding.where != "text" or required.startswith(got)
    return (_compares_the_reply(one) and is_short) or one.finding.requirement in ("usage.plausible", "chat.choices")


def _lacks_content(one: Placed) -> bool:
    is_empty = one.finding.got == "no call" or _ABOUT_CONTENT(one)
    return bool(is_empty) or _compares_the_reply(one)


def _spoils_the_payload(one: Placed) -> bool:
    return bool(_SHAPE(one)) and one.finding.harm != "cosmetic" and any(map(_PAYLOAD.fullmatch, one.fields))


def _stops_early(one: Placed) -> bool:
    return (
        bool(_ENDING(one))
        and re.search("stops before|never gets|ends without|too late|not marked", one.finding.message) is not None
    )


def _is_out_of_range(one: Placed) -> bool:
    return bool(_SHAPE(one)) and one.fields in (["/temperature"], ["/top_p"])


def _is_no_api_error(one: Placed) -> bool:
    return bool(_ABOUT_AN_ERROR(one)) and one.fields in ([""], ["/error/type"])


_ABOUT_CONTENT = _any_of("reply.not-empty output.json* finish.calls tools.call-id")
_ABOUT_AN_ERROR = _any_of("errors.*.envelope errors.*.type")
_OF_A_SERVED_MISTAKE = _any_of(
    "tools.choice.* tools.offered reply.not-empty usage.plausible responses.echo operator.* params.max-*"
)

# Each pair is a fault, and what follows from it in the same exchange.
_LINKS: list[tuple[_Test, _Test]] = [
    # Statuses
    (_any_of("http.status errors.before-stream wetware.errors.status"), lambda one: one.wrong_status),
    (lambda one: one.wrong_status, _any_of("errors.no-5xx")),
    (lambda one: one.wrong_status and (one.finding.got or "").startswith("5"), _is_no_api_error),
    (lambda one: one.wrong_status == "accepted", _either(_OF_A_SERVED_MISTAKE, _is_out_of_range)),
    # A reply that cannot be read
    (_any_of("sse.terminated"), _any_of("sse.data")),
    (_UNREADABLE, _either(_ENDING, _lacks_content, _lacks_the_end, _any_of("responses.stream.sum"))),
    (_any_of("messages.stream.order"), _any_of("messages.stream.end messages.stream.overlap usage.plausible")),
    (_any_of("messages.stream.order"), lambda one: one.of_scenario and one.fields[0].startswith("/usage")),
    (_any_of("http.content-type"), lambda one: _compares_the_reply(one) and one.finding.got in ('""', "[]", "nothing")),
    (_stops_early, _lacks_the_end),
    (_either(_spoils_the_payload, _any_of("chat.choices sse.field")), _lacks_content),
    (_any_of("chat.stream.finish"), _any_of("finish.calls")),
    (
        _any_of("responses.stream.item-id"),
        lambda one: one.finding.requirement == "responses.stream.final" and one.fields == ["/output/*/id"],
    ),
    # One demand, made twice
    (_any_of("wetware.stream.no-done"), _any_of("stream.no-done")),
    (_any_of("wetware.reply.arguments"), _any_of("tools.arguments.*")),
    (_any_of("tools.choice.none tools.choice.required tools.choice.named"), _any_of("field.tool_choice")),
    (_any_of("params.max-* params.cut-off"), _any_of("field.max_* ollama.num_predict")),
    (_any_of("params.cut-off"), lambda one: one.finding.where == "text" and _lacks_the_end(one)),
    (_any_of("params.stop"), _any_of("field.stop")),
    (_any_of("messages.stop-sequence"), _any_of("finish.stop-sequence")),
    (_any_of("params.n"), _any_of("field.n")),
    (_any_of("params.logprobs"), _any_of("field.*logprobs")),
    (_any_of("params.include-usage usage.reported"), _any_of("usage.counted")),
    (_any_of("output.json*"), _any_of("field.json_* field.text.format ollama.chat.format")),
    (_any_of("embeddings.count"), _compares_the_reply),
    (_either(_CALLS, _any_of("wetware.reply.named-once")), _compares_calls),
    (_any_of("responses.stream.final wetware.reply.text-or-calls"), _any_of("operator.reply-delivered")),
    (_any_of("operator.reply-delivered"), lambda one: _compares_the_reply(one) and not one.fields[0]),
    (lambda one: one.finding.message.startswith("the console accepted"), _compares_the_reply),
    (_any_of("operator.sees-request"), _compares_the_request),
]


def link(placed: Sequence[Placed]) -> None:
    """Gives a finding that follows from another that one's cause."""
    for origin, other in ((a, b) for a in placed for b in placed if a.finding.exchange == b.finding.exchange):
        if _is_about_the_same_field(origin, other):
            _follow(other, origin, placed)
    for is_origin, follows in _LINKS:
        for origin in filter(is_origin, placed):
            for other in placed:
                if other.finding.exchange == origin.finding.exchange and follows(other):
                    _follow(other, origin, placed)
    for one in placed:
        if origins := _origins_elsewhere(one, placed):
            _follow(one, min(origins, key=lambda each: (each.finding.level != "must", not _SHAPE(each))), placed)


def _is_about_the_same_field(origin: Placed, other: Placed) -> bool:
    """A field that is missing or of the wrong type cannot have the right value."""
    is_first = (_SHAPE(origin) and not _SHAPE(other)) or (other.of_scenario and not origin.of_scenario)
    whole_error = "errors." in origin.finding.requirement and other.finding.where.startswith("error ")
    # A cosmetic fault is in every reply, and must not take over the harm of a real one.
    return (
        bool(is_first)
        and (origin.finding.harm != "cosmetic" or whole_error)
        and any(
            (field or (whole_error and _SHAPE(origin))) and f"{inner}/".startswith(f"{field}/")
            for field in origin.fields
            for inner in other.fields
        )
    )


def _origins_elsewhere(one: Placed, placed: Sequence[Placed]) -> list[Placed]:
    exchange = one.finding.exchange
    if is_of_a_client(one.finding):
        # It comes only through that client. With the cause of the fault on the wire, all drivers find the same causes.
        can_upset = _either(_SHAPE, _FORM, _CALLS)
        suspects = [each for each in placed if each.finding.exchange == exchange and can_upset(each)]
        is_official = one.finding.requirement.startswith("sdk.") and "Incomplete" not in (one.finding.got or "")
        suspects = [each for each in suspects if not (is_official and _SDKS_PUT_UP_WITH(each))]
        return [each for each in suspects if each.finding.harm in ("breaks", "corrupts")]
    if one.wrong_status == "refused":
        # A later request replays the earlier reply, and is refused if that was malformed.
        is_malformed = _either(_CALLS, _spoils_the_payload, _any_of("sse.field operator.reply-delivered"))
        return [each for each in placed if each.finding.exchange < exchange and is_malformed(each)]
    return []


def _follow(one: Placed, origin: Placed, placed: Sequence[Placed]) -> None:
    if one.finding.follows or one.finding.requirement == origin.finding.requirement:
        return
    cause, harm = one.finding.cause, origin.finding.harm
    if cause != origin.finding.cause:
        for finding in (each.finding for each in placed if each.finding.cause == cause):
            finding.cause, finding.follows = origin.finding.cause, True
            # A crash is as bad as it is, whatever led to it. And no harm is cosmetic if something follows from it.
            if harm != "cosmetic" and not is_of_a_client(finding) and finding.requirement != "errors.no-5xx":
                finding.harm = harm
