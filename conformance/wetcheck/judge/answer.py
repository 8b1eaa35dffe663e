"""Checks an answer against its request, whatever the wire format."""

import json
import math
import re
from functools import lru_cache
from typing import Any

import jsonschema_rs
from msgspec import Struct

from wetcheck.judge.breach_log import NOTHING, BreachLog, Description, one_of
from wetcheck.judge.framing import check_names
from wetcheck.judge.judgement import Call, Finish, Reply
from wetcheck.judge.values import dump, parse
from wetcheck.judge.wire_format import ParsedRequest

_REPLACEMENT = "\ufffd"


class Answer(Struct):
    """One choice, Response or Message. A reply has several only if the request asks for `n` choices."""

    where: str
    text: str = ""
    thinking: str = ""
    calls: dict[str, Call] = {}  # by JSON pointer
    finish: Finish | None = None
    other: bool = False  # it holds what is neither text nor a call: a refusal, audio, a hosted tool's work
    commentary_ends: int = 0  # the text before this place announces the answer, and is not part of it
    used_up_limit: bool = False  # it used up its token limit, whatever its finish says

    @property
    def whole(self) -> bool:
        """Whether the model got to the end of what it had to say."""
        return self.finish in ("stop", "calls") and not self.used_up_limit

    def reply(self, document: Any, *ids: str | None) -> Reply:
        calls = list(self.calls.values())
        named = dict.fromkeys(filter(None, (*ids, *(call.id for call in calls))))
        return Reply(self.text, calls, self.thinking, self.finish, None, list(named), document)


def check(answer: Answer, request: ParsedRequest, log: BreachLog) -> None:
    _check_choice(answer, request, log)
    _check_ids(answer, request, log)
    for where, call in answer.calls.items():
        _check_call(call, where, answer, request, log)
    _check_text(answer, request, log)
    if answer.thinking and not request.format.has_thinking_blocks:
        log.add("wetware.reply.no-reasoning", "the reply has reasoning", answer.where, got=answer.thinking)
    if answer.calls and answer.text:
        log.add("wetware.reply.text-or-calls", "the reply has both text and calls", answer.where, got=answer.text)
    if len(answer.calls) > (limit := request.limits.get("calls", math.inf)):
        most = Description(f"at most {limit}")
        log.add("wetware.reply.call-limit", "the reply has too many calls", answer.where, most, len(answer.calls))


def check_model(model: str | None, request: ParsedRequest, log: BreachLog) -> None:
    log.same("wetware.reply.model", "the reply names another model", "/model", request.body.get("model"), model)


def check_whole(answer: Answer, reason: str | None, where: str, request: ParsedRequest, log: BreachLog) -> None:
    """Checks that the reply was not cut off. `reason` is the finish reason as the API names it."""
    was_asked_for = (
        answer.finish == "length" and request.format.limit_may_cut and (request.token_limit or not request.body)
    )
    if reason and answer.finish not in ("stop", "calls", "stop_sequence") and not was_asked_for:
        log.add("wetware.reply.whole", "the reply does not end normally", where, Description("a normal end"), reason)


def add_empty_part(what: str, where: str, log: BreachLog) -> None:
    """An empty part breaks clients that take the first part, or that send the reply back in a history."""
    log.add("reply.replayable", f"the reply has an empty {what}", where, Description("some content, or no such part"))


def add_other_kind(kind: str | None, where: str, log: BreachLog) -> None:
    if kind:
        log.add("wetware.reply.text-or-calls", "the reply holds what is neither text nor a call", where, got=kind)


def _check_choice(answer: Answer, request: ParsedRequest, log: BreachLog) -> None:
    names = [call.name for call in answer.calls.values()]
    declined = not names and answer.whole and not answer.other

    def breach(requirement: str, message: str, required: str) -> None:
        got = Description("calls to " + ", ".join(names) if names else "no call")
        log.add(requirement, message, answer.where, Description(required), got)

    if request.choice == "none" and names:
        breach("tools.choice.none", "a tool was called although the tool choice is none", "no call")
    elif request.choice == "required" and declined:
        breach("tools.choice.required", "no tool was called although one is required", "at least one call")
    elif request.choice == "named":
        in_namespace = any(call.namespace not in (None, call.name) for call in answer.calls.values())
        if declined or in_namespace or set(names) - {request.named, ""}:
            breach("tools.choice.named", "the reply does not obey the named tool choice", f"a call to {request.named}")
        elif len(names) > 1:
            breach("wetware.reply.named-once", "the named tool was called more than once", "one call")
    if request.allowed is not None and set(names) - {*request.allowed, ""}:
        breach("tools.choice.allowed", "a tool that is not allowed was called", one_of(request.allowed))
    if not request.parallel and len(names) > 1:
        breach("tools.parallel.off", "several tools were called although parallel calls are off", "at most one call")


def _check_ids(answer: Answer, request: ParsedRequest, log: BreachLog) -> None:
    seen, form = set(), request.format.call_id_pattern
    for where, call in answer.calls.items():
        if not call.id:
            if form:
                log.add("tools.call-id", "a call has no id to answer it by", where, Description("an id"), NOTHING)
        elif call.id in seen:
            log.add("tools.call-id", "two calls share an id", where, Description("an id of its own"), call.id)
        elif call.id in request.past_calls:
            log.add(
                "tools.call-id.fresh", "a call has the id of an earlier one", where, Description("a new id"), call.id
            )
        elif form and not re.fullmatch(form, call.id):
            message = "a call has an id that the API's vendor refuses in a history"
            log.add("reply.replayable", message, where, Description(f"a match of {form.removeprefix('(?s)')}"), call.id)
        seen.add(call.id)


def _check_call(call: Call, where: str, answer: Answer, request: ParsedRequest, log: BreachLog) -> None:
    tool = request.tools.get((call.namespace or "", call.name))
    if tool is None and call.name and not request.other_tools:
        offered = one_of(".".join(filter(None, key)) for key in list(request.tools)[:20])
        got = Description(".".join(filter(None, (call.namespace, call.name))))
        log.add("tools.offered", "a call names a tool that the request does not offer", where, offered, got)
    elif tool and (call.arguments if tool.custom else call.input) is not None:
        kinds = [Description("a custom call"), Description("a function call")]
        log.add("tools.offered", "a call is not of its tool's kind", where, *kinds[:: 1 if tool.custom else -1])
        return
    if call.input == "":
        log.add("wetware.reply.custom-input", "a custom call's input is empty", where)
    if call.arguments is None or not answer.whole:
        return
    if mismatch := _mismatch(call.arguments, tool.schema if tool else None, object_only=True):
        level = "tools.arguments.strict" if tool and tool.strict else "tools.arguments.valid"
        for requirement in (level, "wetware.reply.arguments"):
            log.add(requirement, "a call's arguments do not fit its tool", where, mismatch, Description(call.arguments))
        return
    check_names(call.arguments, log, where)
    if number := _unbounded_number(call.arguments):
        log.add(
            "wetware.reply.numbers", "a number in a call's arguments is out of bounds", where, got=Description(number)
        )


def _check_text(answer: Answer, request: ParsedRequest, log: BreachLog) -> None:
    texts = [answer.text, *(call.arguments or call.input or "" for call in answer.calls.values())]
    damaged = next((text for text in texts if _REPLACEMENT in text), None)
    if damaged and answer.whole and _REPLACEMENT not in dump(request.body):
        near = damaged[max(0, damaged.index(_REPLACEMENT) - 40) :]
        log.add("reply.text-intact", "the reply has a character that was lost in decoding", answer.where, got=near)
    if stop := next((stop for stop in request.stops if stop in answer.text), None):
        before = answer.text.partition(stop)[0]
        log.add("params.stop", "the text runs past a stop sequence", answer.where, before, answer.text)
    # Where a stop sequence is reported as a normal end, the text may have been cut by one.
    if not answer.whole or answer.calls or answer.other or (request.stops and not request.format.reports_stop_sequence):
        return
    kind = request.output_format.get("type")
    if kind in ("json_object", "json_schema"):
        text = answer.text[answer.commentary_ends :] or answer.text
        if mismatch := _mismatch(text, None, object_only=kind == "json_object"):
            log.add("output.json", "the text is not the JSON that was asked for", answer.where, mismatch, text)
        elif mismatch := _mismatch(text, request.output_format.get("schema"), object_only=False):
            requirement = (
                "output.json-schema" if request.output_format.get("strict") is True else "output.json-schema.loose"
            )
            log.add(requirement, "the text does not fit the schema", answer.where, mismatch, Description(text))
    elif not answer.text and answer.finish == "stop":
        log.add("reply.not-empty", "the reply ends normally and holds nothing", answer.where)


def _mismatch(text: str, schema: Any, object_only: bool) -> Description | None:
    """What the JSON text would have to be, if it is not."""
    try:
        value = parse(text)
    except ValueError as error:
        return Description(f"JSON ({error})")
    if object_only and not isinstance(value, dict):
        return Description("a JSON object")
    validator = _validator(dump(schema)) if isinstance(schema, dict) else None
    if validator is None or validator.is_valid(value):
        return None
    try:
        validator.validate(value)
    except jsonschema_rs.ValidationError as error:
        return Description(f"a fit at /{'/'.join(map(str, error.instance_path))}, where {error.message}")
    return None


@lru_cache(maxsize=256)
def _validator(schema: str) -> jsonschema_rs.Validator | None:
    """None for a schema that is malformed or refers to a URL: nothing is ever fetched."""
    try:
        return jsonschema_rs.validator_for(json.loads(schema), validate_formats=False, offline=True)
    except (ValueError, jsonschema_rs.ReferencingError):
        return None


def _unbounded_number(arguments: str) -> str | None:
    numbers: list[str] = []
    json.loads(arguments, parse_int=numbers.append, parse_float=numbers.append)
    for number in numbers:
        exponent = number.lower().partition("e")[2]
        if len(number) > 128 or abs(int(exponent or 0)) > 308 or math.isinf(float(number)):
            return number
    return None
