"""Anthropic's Messages: the shape of a Message, and the reply that it holds."""

from typing import Any

from wetcheck.judge import answer, markup, usage
from wetcheck.judge.answer import Answer
from wetcheck.judge.breach_log import BreachLog, Description, one_of
from wetcheck.judge.formats.messages import citations
from wetcheck.judge.judgement import Call, Finish, Reply
from wetcheck.judge.shape import (
    BOOLEAN,
    COUNT,
    NAME,
    OBJECT,
    STRING,
    Shape,
    array,
    enum,
    fields,
    is_misnamed,
    kinds,
    nullable,
)
from wetcheck.judge.values import Json, dump
from wetcheck.judge.wire_format import ParsedRequest

FINISH: dict[str, Finish | None] = {
    "end_turn": "stop",
    "tool_use": "calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "stop_sequence": "stop_sequence",
    "refusal": "filtered",
    "pause_turn": None,
    "server_timeout": None,
    "compaction": None,
    "schema_enforcement_failed": None,
}
INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")

_PLAIN_BLOCKS = {
    "text": {"text": STRING, "citations?": array(citations.CITATION)},
    "thinking": {"thinking": STRING, "signature": STRING},
    "redacted_thinking": {"data": STRING},
    "tool_use": {"id": STRING, "name": NAME, "input": OBJECT},
}
_HOSTED_TOOLS = (
    "web_search",
    "web_fetch",
    "code_execution",
    "bash_code_execution",
    "text_editor_code_execution",
    "tool_search",
    "advisor",
)
_RESULT = {"tool_use_id": NAME, "content": {"type": ["object", "array"], "title": "an object or an array"}}
# What the server does by itself, on the way to its answer.
_HOSTED_BLOCKS: dict[str, dict[str, Json]] = {
    "server_tool_use": {"id": NAME, "name": NAME, "input~": OBJECT},
    **{f"{tool}_tool_result": _RESULT for tool in _HOSTED_TOOLS},
    "mcp_tool_use": {"id": NAME, "name": NAME, "server_name": STRING, "input": OBJECT},
    "mcp_tool_result": {
        "tool_use_id": NAME,
        "is_error~": BOOLEAN,
        "content": {"type": ["string", "array"], "title": "a string or an array"},
    },
    "mcp_tool_listing": {"mcp_server_name": STRING, "tools": array(OBJECT)},
    "container_upload": {"file_id": NAME},
    "compaction": {"content?": STRING, "encrypted_content?": STRING},
    "fallback": {"from": OBJECT, "to": OBJECT},
}
BLOCKS = _PLAIN_BLOCKS | _HOSTED_BLOCKS
STOP = {"stop_reason~": nullable(enum(*FINISH)), "stop_sequence~": nullable(STRING)}
USAGE = {
    "output_tokens": COUNT,
    "cache_creation_input_tokens?": COUNT,
    "cache_read_input_tokens?": COUNT,
    "cache_creation?": fields({"ephemeral_5m_input_tokens": COUNT, "ephemeral_1h_input_tokens": COUNT}),
}
MESSAGE = {
    "id": NAME,
    "type": enum("message"),
    "role": enum("assistant"),
    "model": NAME,
    "content": array(kinds(BLOCKS)),
    "usage": fields({**USAGE, "input_tokens": COUNT}),
    **STOP,
}
_BODY = Shape("messages.shape", fields(MESSAGE))
_TOKEN_COUNT = Shape("count-tokens.shape", fields({"input_tokens": COUNT}))


def read_body(document: Any, request: ParsedRequest, log: BreachLog) -> Reply:
    message = _BODY.check(document, log)
    if message and document.get("stop_reason") is None:
        log.add("messages.stop-reason", "the Message has no stop_reason", "/stop_reason", one_of(FINISH), None)
    reply = read_reply(message, request, log, {})
    reply.document = document
    return reply


def read_token_count(document: Any, request: ParsedRequest, log: BreachLog) -> Reply:
    if _TOKEN_COUNT.check(document, log).get("input_tokens") == 0:
        log.add("usage.plausible", "the request is counted as empty", "/input_tokens", Description("more than 0"), 0)
    return Reply(document=document)


def read_reply(message: Json, request: ParsedRequest, log: BreachLog, arguments: dict[int, str | None]) -> Reply:
    """`message` has been through `Shape.check`. `arguments` has the streamed JSON text of each call, by block."""
    reason = message.get("stop_reason")
    found = Answer("/content", finish=FINISH.get(reason or ""), other="content" not in message)
    texts, thoughts = [], []
    for place, block in enumerate(message.get("content", [])):
        kind, where = block.get("type"), f"/content/{place}"
        if kind == "text":
            texts.append(block.get("text", ""))
        elif kind == "tool_use":
            text = arguments.get(place, dump(block["input"]) if "input" in block else None)
            found.calls[where] = Call(block.get("id", ""), block.get("name", ""), text)
        elif kind in ("thinking", "redacted_thinking"):
            thoughts.append(block.get("thinking", "") if kind == "thinking" else "")
            log.add("wetware.reply.no-reasoning", "the reply has a thinking block", where)
        else:
            found.other |= kind in _HOSTED_BLOCKS or not is_misnamed(block, _PLAIN_BLOCKS, where, log)
            answer.add_other_kind(kind, where, log)
    found.text, found.thinking = "".join(texts), "".join(thoughts)
    if found.calls or found.text:
        for place, block in enumerate(message.get("content", [])):
            if block.get("type") == "text" and block.get("text") == "" and found.whole:
                answer.add_empty_part("text block", f"/content/{place}", log)
    _check_stop(message, found, request, log)
    citations.check(message.get("content", []), request, log)
    answer.check(found, request, log)
    markup.check(found, request, log)
    answer.check_whole(found, reason, "/stop_reason", request, log)
    answer.check_model(message.get("model"), request, log)
    counts = message.get("usage", {})
    sent = sum(counts.get(name) or 0 for name in INPUT_COUNTS) if counts.get("input_tokens") is not None else None
    usage.check_counts(sent, counts.get("output_tokens"), [found], request, log)
    return found.reply(message, message.get("id"))


def _check_stop(message: Json, found: Answer, request: ParsedRequest, log: BreachLog) -> None:
    reason, sequence = message.get("stop_reason"), message.get("stop_sequence")
    if found.calls and reason == "end_turn":
        log.add("finish.calls", "a turn with calls has another stop_reason", "/stop_reason", "tool_use", reason)
    elif reason == "tool_use" and not found.calls and not found.other:
        log.add("finish.calls", "stop_reason speaks of calls, and there are none", "/stop_reason", "end_turn", reason)
    if reason == "stop_sequence":
        if sequence is None or (request.body and sequence not in request.stops):
            fault, offered = "stop_sequence is not one of the request's", one_of(map(dump, request.stops))
            log.add("messages.stop-sequence", fault, "/stop_sequence", offered, sequence)
    elif reason and sequence is not None:
        log.add("messages.stop-sequence", f"stop_sequence is set with {reason}", "/stop_sequence", None, sequence)
