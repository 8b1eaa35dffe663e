"""Responses: the shape of a Response, and the reply that it holds."""

from typing import Any

from wetcheck.judge import answer, markup, usage
from wetcheck.judge.answer import Answer
from wetcheck.judge.breach_log import BreachLog, Description
from wetcheck.judge.formats.responses import echo, hosted
from wetcheck.judge.judgement import ApiError, Call, Reply
from wetcheck.judge.shape import (
    BOOLEAN,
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
    is_misnamed,
    kinds,
    nullable,
    strictly,
)
from wetcheck.judge.values import Json, as_text, member
from wetcheck.judge.wire_format import ParsedRequest

# Each type of call, and the member that holds its payload.
PAYLOADS = {"function_call": "arguments", "custom_tool_call": "input"}

_TIME = {**SECONDS, "type": ["number"], "title": "a Unix time in seconds"}
_EFFORT = strictly(enum("none", "minimal", "low", "medium", "high", "xhigh", "max"))
_CUT_BY = strictly(
    enum("max_output_tokens", "content_filter", "max_messages", "steered", "reasoning_deadline_exceeded")
)
_STATUS = enum("in_progress", "completed", "incomplete")
_MESSAGE_PARTS = {
    "output_text": {"text": STRING, "annotations": array(fields({"type": NAME})), "logprobs?": array(OBJECT)},
    "refusal": {"refusal": STRING},
}
_REASONING_PARTS = {"reasoning_text": {"text": STRING}, "summary_text": {"text": STRING}}
PART = kinds(_MESSAGE_PARTS | _REASONING_PARTS, tag=enum(*_MESSAGE_PARTS, *_REASONING_PARTS))
_CALL = {"id~": NAME, "call_id": STRING, "name": NAME, "namespace?": STRING, "status?": _STATUS}
_ITEMS: dict[str, dict[str, Json]] = {
    "message": {
        "id": NAME,
        "role": enum("assistant"),
        "status": _STATUS,
        "content": array(kinds(_MESSAGE_PARTS, tag=enum(*_MESSAGE_PARTS))),
    },
    "reasoning": {
        "id": NAME,
        "summary": array(fields({"type": enum("summary_text"), "text": STRING})),
        "content?": array(fields({"type": enum("reasoning_text"), "text": STRING})),
        "encrypted_content?": STRING,
        "status?": _STATUS,
    },
    **{kind: {**_CALL, payload: STRING} for kind, payload in PAYLOADS.items()},
}
ITEMS = _ITEMS | hosted.ITEMS
ITEM = kinds(ITEMS)
_TOOLS = {
    "function": {"name": NAME, "description?": STRING, "parameters~": nullable(OBJECT), "strict?": BOOLEAN},
    "custom": {"name": NAME, "description?": STRING, "format?": OBJECT},
}
RESPONSE = fields(
    {
        "id": NAME,
        "object": enum("response"),
        "created_at": _TIME,
        "completed_at?": _TIME,
        "model": NAME,
        "status~": enum("completed", "failed", "in_progress", "cancelled", "queued", "incomplete"),
        "output": array(ITEM),
        "error~": nullable(fields({"code": STRING, "message": STRING})),
        "incomplete_details~": nullable(fields({"reason~": _CUT_BY})),
        "instructions~": {"type": ["string", "array", "null"], "items": OBJECT, "title": "a string, an array or null"},
        "metadata~": nullable(OBJECT),
        "temperature~": nullable({**NUMBER, "minimum": 0, "title": "a number from 0 up"}),
        "top_p~": nullable({**NUMBER, "minimum": 0, "maximum": 1, "title": "a number from 0 to 1"}),
        "tools": array(kinds({**_TOOLS, "namespace": {"name": NAME, "tools": array(kinds(_TOOLS))}})),
        "tool_choice": {
            **kinds({"function": {"name": NAME}, "custom": {"name": NAME}}),
            "type": ["string", "object"],
            "pattern": "^(none|auto|required)$",
            "title": '"none", "auto", "required" or an object',
        },
        "parallel_tool_calls": BOOLEAN,
        "text?": fields(
            {"format?": fields({"type": enum("text", "json_object", "json_schema")}), "verbosity?": STRING}
        ),
        "reasoning?": fields({"effort?": _EFFORT, "summary?": STRING}),
        "truncation?": enum("auto", "disabled"),
        **{f"{name}?": BOOLEAN for name in ("store", "background")},
        **{f"{name}?": COUNT for name in ("max_output_tokens", "max_tool_calls", "top_logprobs")},
        **{f"{name}?": STRING for name in ("previous_response_id", "service_tier", "user", "safety_identifier")},
        "usage?": fields(
            {
                "input_tokens": COUNT,
                "output_tokens": COUNT,
                "total_tokens": COUNT,
                "input_tokens_details": fields({"cached_tokens": COUNT, "cache_write_tokens~": COUNT}),
                "output_tokens_details": fields({"reasoning_tokens": COUNT}),
            }
        ),
    }
)
_BODY = Shape("responses.shape", RESPONSE)


def read_body(document: Any, request: ParsedRequest, log: BreachLog) -> Reply:
    response = _BODY.check(document, log)
    echo.check(response, "", request, log)
    reply = read_reply(response, request, log)
    reply.document = document
    return reply


def read_reply(response: Json, request: ParsedRequest, log: BreachLog) -> Reply:
    """`response` has been through `Shape.check`, so the members that it has are of the right types."""
    found = _answer(response, log)
    if request.token_limit:
        found.used_up_limit = member(response, "usage", "output_tokens") == request.token_limit[1]
    _check_status(response, request, log)
    for place, item in enumerate(response.get("output", []) if found.calls and found.whole else []):
        if item.get("type") == "message" and all(part.get("text") == "" for part in item.get("content", [{}])):
            answer.add_empty_part("message", f"/output/{place}", log)
    ids = [as_text(each.get("id")) for each in (response, *response.get("output", []))]
    seen = set()
    for identity in filter(None, ids):
        if identity in seen:
            log.add("ids.unique", "two items share an id", "/output", Description("an id of its own"), identity)
        seen.add(identity)
    answer.check(found, request, log)
    markup.check(found, request, log)
    answer.check_whole(found, found.finish and response.get("status"), "/status", request, log)
    answer.check_model(response.get("model"), request, log)
    usage.check_openai(response, ("input_tokens", "output_tokens"), [found], request, log)
    reply = found.reply(response, *ids)
    if error := response.get("error"):
        reply.error = ApiError(error.get("message", ""), code=error.get("code"))
    return reply


def _answer(response: Json, log: BreachLog) -> Answer:
    found = Answer("/output", other="output" not in response)
    texts, thoughts = [], []
    for place, item in enumerate(response.get("output", [])):
        kind, where = item.get("type"), f"/output/{place}"
        if kind == "message":
            parts = item.get("content", [{}])
            texts += [part.get("text", "") for part in parts if part.get("type") == "output_text"]
            if item.get("phase") == "commentary":
                found.commentary_ends = sum(map(len, texts))
            found.other |= any(part.get("type") != "output_text" for part in parts)
            if any(part.get("type") == "refusal" for part in parts):
                answer.add_other_kind("refusal", f"{where}/content", log)
        elif kind == "reasoning":
            thoughts += [part.get("text", "") for part in item.get("content") or item.get("summary", [])]
            if item.get("encrypted_content"):
                log.add("wetware.reply.no-reasoning", "the reply has encrypted reasoning", where)
        elif kind in PAYLOADS:
            payload = {PAYLOADS[kind]: item.get(PAYLOADS[kind])}
            namespace = item.get("namespace") or None
            found.calls[where] = Call(item.get("call_id", ""), item.get("name", ""), namespace=namespace, **payload)
        else:
            found.other |= kind in hosted.ITEMS or not is_misnamed(item, _ITEMS, where, log)
            answer.add_other_kind(kind, where, log)
    found.text, found.thinking = "".join(texts), "".join(thoughts)
    status = response.get("status") or "completed"
    if status == "completed":
        found.finish = "calls" if found.calls else "stop"
    elif status == "incomplete":
        filtered = (response.get("incomplete_details") or {}).get("reason") == "content_filter"
        found.finish = "filtered" if filtered else "length"
    return found


def _check_status(response: Json, request: ParsedRequest, log: BreachLog) -> None:
    status = response.get("status")
    if status is None:
        return
    if status in ("in_progress", "queued", "cancelled") and request.body and not request.body.get("background"):
        finished = Description("completed, incomplete or failed")
        log.add("responses.status", "the Response is not finished", "/status", finished, status)
    for name, due in (("error", "failed"), ("incomplete_details", "incomplete")):
        if status == due and response.get(name) is None:
            log.add(
                "responses.status", f"the status is {due}, without {name}", f"/{name}", Description("an object"), None
            )
        elif status != due and any((response.get(name) or {}).values()):
            log.add("responses.status", f"the status does not fit {name}", "/status", due, status)
    for place, item in enumerate(response.get("output", []) if status == "completed" else []):
        if item.get("type") in ("message", *PAYLOADS) and item.get("status") not in (None, "completed"):
            message = "a completed Response has an unfinished item"
            log.add("responses.status", message, f"/output/{place}/status", "completed", item["status"])
