"""Chat Completions: the shape of a completion, and the reply that it holds."""

from typing import Any

from wetcheck.judge import answer, markup, usage
from wetcheck.judge.answer import Answer
from wetcheck.judge.breach_log import BreachLog, Description
from wetcheck.judge.judgement import Call, Finish, Reply
from wetcheck.judge.shape import (
    COUNT,
    NAME,
    NUMBER,
    OBJECT,
    SECONDS,
    STRING,
    Shape,
    array,
    enum,
    fields,
    kinds,
    nullable,
)
from wetcheck.judge.values import Json, as_count, as_object, as_objects, as_text, member
from wetcheck.judge.wire_format import ParsedRequest

_FINISH: dict[str, Finish] = {
    "stop": "stop",
    "length": "length",
    "tool_calls": "calls",
    "function_call": "calls",
    "content_filter": "filtered",
}
# Each type of call, and the member that holds its payload.
PAYLOADS = {"function": "arguments", "custom": "input"}

_ROUNDING = 1e-3

_TOKEN = {"token": STRING, "logprob": NUMBER, "bytes~": nullable(array({**COUNT, "maximum": 255, "title": "a byte"}))}
_TOKENS = array(fields({**_TOKEN, "top_logprobs": array(fields(_TOKEN))}))
_LOGPROBS = nullable(fields({"content?": _TOKENS, "refusal?": _TOKENS}))
_ENVELOPE = {
    "id": NAME,
    "created": SECONDS,
    "model": NAME,
    "system_fingerprint?": STRING,
    "service_tier?": STRING,
    "usage?": fields(
        {
            "prompt_tokens": COUNT,
            "completion_tokens": COUNT,
            "total_tokens": COUNT,
            "prompt_tokens_details?": fields({"cached_tokens?": COUNT, "audio_tokens?": COUNT}),
            "completion_tokens_details?": fields(
                {
                    f"{kind}_tokens?": COUNT
                    for kind in ("reasoning", "audio", "accepted_prediction", "rejected_prediction")
                }
            ),
        }
    ),
}
_CALL = kinds(
    {kind: {"id": STRING, kind: fields({"name": NAME, payload: STRING})} for kind, payload in PAYLOADS.items()},
    tag=enum(*PAYLOADS),
)
_MESSAGE = fields(
    {
        "role": enum("assistant"),
        "content~": nullable(STRING),
        "refusal~": nullable(STRING),
        "tool_calls?": array(_CALL),
        "annotations?": array(OBJECT),
    }
)
_CHOICE = fields({"index": COUNT, "message": _MESSAGE, "finish_reason": enum(*_FINISH), "logprobs?": _LOGPROBS})
_COMPLETION = Shape("chat.shape", fields({**_ENVELOPE, "object": enum("chat.completion"), "choices": array(_CHOICE)}))

_CALL_DELTA = fields(
    {
        "index": COUNT,
        "id?": STRING,
        "type?": enum(*PAYLOADS),
        **{f"{kind}?": fields({"name?": STRING, f"{payload}?": STRING}) for kind, payload in PAYLOADS.items()},
    }
)
_DELTA = fields({"role?": enum("assistant"), "content?": STRING, "refusal?": STRING, "tool_calls?": array(_CALL_DELTA)})
_CHUNK_CHOICE = fields(
    {"index": COUNT, "delta": _DELTA, "finish_reason~": nullable(enum(*_FINISH)), "logprobs?": _LOGPROBS}
)
CHUNK = Shape(
    "chat.shape", fields({**_ENVELOPE, "object": enum("chat.completion.chunk"), "choices": array(_CHUNK_CHOICE)})
)


def checked(shape: Shape, document: Any, holder: str, log: BreachLog) -> Json:
    """As `Shape.check`. Content that is a list of parts, as Mistral's is, breaks the shape and is still read."""
    found = shape.check(document, log)
    if found is not document:
        for choice, original in zip(
            found.get("choices", []), document["choices"] if "choices" in found else [], strict=True
        ):
            if holder in choice and (parts := as_objects(member(original, holder, "content"))):
                thoughts = [thought for part in parts for thought in as_objects(part.get("thinking"))]
                for name, pieces in (("content", parts), ("reasoning_content", thoughts)):
                    choice[holder][name] = "".join(as_text(piece.get("text")) for piece in pieces)
    return found


def read_body(document: Any, request: ParsedRequest, log: BreachLog) -> Reply:
    reply = read_reply(checked(_COMPLETION, document, "message", log), request, log)
    reply.document = document
    return reply


def read_reply(completion: Json, request: ParsedRequest, log: BreachLog) -> Reply:
    """`completion` has been through `Shape.check`, so the members that it has are of the right types."""
    choices = completion.get("choices", [])
    if "choices" in completion:
        _check_numbering(choices, request, log)
    answers = [_answer(choice, f"/choices/{place}", request, log) for place, choice in enumerate(choices)]
    usage.check_openai(completion, ("prompt_tokens", "completion_tokens"), answers, request, log)
    answer.check_model(completion.get("model"), request, log)
    first = next((each for each, choice in zip(answers, choices, strict=True) if not choice.get("index")), None)
    return (first or (answers[0] if answers else Answer(""))).reply(completion, completion.get("id"))


def _check_numbering(choices: list[Json], request: ParsedRequest, log: BreachLog) -> None:
    wanted = as_count(request.body.get("n")) or 1
    if len(choices) != wanted and (request.body or not choices):
        requirement = "params.n" if wanted > 1 and choices else "chat.choices"
        log.add(requirement, "the number of choices is not what was asked for", "/choices", wanted, len(choices))
    else:
        indexes = sorted(choice.get("index", place) for place, choice in enumerate(choices))
        log.same("chat.choices", "the choices are misnumbered", "/choices", list(range(len(choices))), indexes)


def _answer(choice: Json, where: str, request: ParsedRequest, log: BreachLog) -> Answer:
    message, reason = choice.get("message", {}), choice.get("finish_reason")
    found = Answer(where, message.get("content") or "", finish=_FINISH.get(reason or ""))
    found.thinking = thinking(message)
    found.other = not message or any(map(message.get, ("refusal", "audio", "function_call")))
    for place, call in enumerate(message.get("tool_calls") or []):
        # A call without its type breaks the shape, and is still read.
        kind = call.get("type") or "function"
        details = {name: value for name, value in as_object(call.get(kind)).items() if isinstance(value, str)}
        payload = {PAYLOADS[kind]: details.get(PAYLOADS[kind])}
        identity = call["id"] if isinstance(call.get("id"), str) else ""
        found.calls[f"{where}/message/tool_calls/{place}"] = Call(identity, details.get("name", ""), **payload)
    if message.get("tool_calls") == [] and found.finish != "calls":
        answer.add_empty_part("list of calls", f"{where}/message/tool_calls", log)
    pointer = f"{where}/finish_reason"
    if found.calls and reason in ("stop", "function_call"):
        # OpenAI itself ends a forced call with "stop".
        if request.choice not in ("named", "required") or reason != "stop":
            log.add("finish.calls", "a turn with calls has another finish reason", pointer, "tool_calls", reason)
        found.finish = "calls"
    elif found.finish == "calls" and not found.calls and message and not message.get(reason):
        log.add("finish.calls", "the finish reason speaks of calls, and there are none", pointer, "stop", reason)
    if tokens := (choice.get("logprobs") or {}).get("content"):
        _check_tokens(tokens, found, request, log)
    elif request.body.get("logprobs") is True and found.text:
        required = Description("one entry for each token")
        log.add("params.logprobs", "the choice has no log probabilities", f"{where}/logprobs", required, None)
    answer.check(found, request, log)
    markup.check(found, request, log)
    answer.check_whole(found, reason, pointer, request, log)
    if message.get("refusal"):
        answer.add_other_kind("refusal", f"{where}/message/refusal", log)
    return found


def _token_bytes(entry: Json, where: str, log: BreachLog) -> bytes:
    token, listed = entry.get("token", ""), entry.get("bytes")
    piece: bytes = token.encode() if listed is None else bytes(byte for byte in listed if type(byte) is int)
    # A token that is part of a character is spelled with escapes or replacement characters.
    if "\ufffd" not in (text := piece.decode(errors="replace")) or not token.replace("\ufffd", "").isascii():
        log.same("chat.logprobs", "a token is not its bytes", f"{where}/token", text, token)
    if (logprob := entry.get("logprob", 0)) > _ROUNDING:
        log.add("chat.logprobs", "a logprob is positive", f"{where}/logprob", Description("at most 0"), logprob)
    return piece


def _check_tokens(tokens: list[Json], found: Answer, request: ParsedRequest, log: BreachLog) -> None:
    where, spelled, most = f"{found.where}/logprobs/content", bytearray(), as_count(request.body.get("top_logprobs"))
    for place, entry in enumerate(tokens):
        spelled += _token_bytes(entry, f"{where}/{place}", log)
        others, at = entry.get("top_logprobs", []), f"{where}/{place}/top_logprobs"
        for rank, other in enumerate(others):
            _token_bytes(other, f"{at}/{rank}", log)
        if most and "top_logprobs" in entry and not 0 < len(others) <= most:
            log.add("chat.logprobs", "the number of alternatives is not what was asked for", at, most, len(others))
    # The tokens of a stop sequence, of calls and of thinking may be listed too.
    if not (request.stops or found.calls or found.thinking):
        log.same(
            "chat.logprobs", "the tokens do not spell the text", where, found.text, spelled.decode(errors="replace")
        )


def thinking(message: Json) -> str:
    """OpenAI defines no member for it. Compatible servers use one of two."""
    found = message.get("reasoning_content") or message.get("reasoning")
    return found if isinstance(found, str) else ""
