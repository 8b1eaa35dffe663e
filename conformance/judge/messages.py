"""Anthropic's Messages: the shapes, and the meaning of a Message."""

from typing import Any

from conformance.judge import citations, turn, usage
from conformance.judge.asked import Asked
from conformance.judge.judgement import Call, Finish, Reply
from conformance.judge.notes import Notes, Words, one_of
from conformance.judge.shape import (
    COUNT,
    NAME,
    OBJECT,
    STRING,
    Shape,
    array,
    fields,
    is_misnamed,
    kinds,
    nullable,
    word,
)
from conformance.judge.turn import Turn
from conformance.judge.values import Json, dump

FINISH: dict[str, Finish | None] = {
    "end_turn": "stop",
    "tool_use": "calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "stop_sequence": "stop_sequence",
    "refusal": "filtered",
    "pause_turn": None,
    "compaction": None,
    "schema_enforcement_failed": None,
}
INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")

BLOCKS = {
    "text": {"text": STRING, "citations?": array(citations.CITATION)},
    "thinking": {"thinking": STRING, "signature": STRING},
    "redacted_thinking": {"data": STRING},
    "tool_use": {"id": STRING, "name": NAME, "input": OBJECT},
}
STOP = {"stop_reason~": nullable(word(*FINISH)), "stop_sequence~": nullable(STRING)}
USAGE = {
    "output_tokens": COUNT,
    "cache_creation_input_tokens?": COUNT,
    "cache_read_input_tokens?": COUNT,
    "cache_creation?": fields({"ephemeral_5m_input_tokens": COUNT, "ephemeral_1h_input_tokens": COUNT}),
}
MESSAGE = {
    "id": NAME,
    "type": word("message"),
    "role": word("assistant"),
    "model": NAME,
    "content": array(kinds(BLOCKS)),
    "usage": fields({**USAGE, "input_tokens": COUNT}),
    **STOP,
}
_BODY = Shape("messages.shape", fields(MESSAGE))
_TOKEN_COUNT = Shape("count-tokens.shape", fields({"input_tokens": COUNT}))


def body(document: Any, asked: Asked, notes: Notes) -> Reply:
    message = _BODY.check(document, notes)
    if message and document.get("stop_reason") is None:
        notes.add("messages.stop-reason", "the Message has no stop_reason", "/stop_reason", one_of(FINISH), None)
    reply = meaning(message, asked, notes, {})
    reply.document = document
    return reply


def token_count(document: Any, asked: Asked, notes: Notes) -> Reply:
    if _TOKEN_COUNT.check(document, notes).get("input_tokens") == 0:
        notes.add("usage.plausible", "the request is counted as empty", "/input_tokens", Words("more than 0"), 0)
    return Reply(document=document)


def meaning(message: Json, asked: Asked, notes: Notes, arguments: dict[int, str | None]) -> Reply:
    """Of a Message whose members, where present, have the right types. `arguments` are as streamed, by block."""
    reason = message.get("stop_reason")
    found = Turn("/content", finish=FINISH.get(reason or ""), other="content" not in message)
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
            notes.add("wetware.reply.no-reasoning", "the reply has a thinking block", where)
        else:
            found.other |= not is_misnamed(block, BLOCKS, where, notes)
            turn.note_other_kind(kind, where, notes)
    found.text, found.thinking = "".join(texts), "".join(thoughts)
    if found.calls or found.text:
        for place, block in enumerate(message.get("content", [])):
            if block.get("type") == "text" and block.get("text") == "" and found.whole:
                turn.note_empty("text block", f"/content/{place}", notes)
    _check_stop(message, found, asked, notes)
    citations.check(message.get("content", []), asked, notes)
    turn.check(found, asked, notes)
    turn.check_whole(found, reason, "/stop_reason", asked, notes)
    turn.check_model(message.get("model"), asked, notes)
    counts = message.get("usage", {})
    sent = sum(counts.get(name) or 0 for name in INPUT_COUNTS) if counts.get("input_tokens") is not None else None
    usage.check_counts(sent, counts.get("output_tokens"), [found], asked, notes)
    return found.reply(message, message.get("id"))


def _check_stop(message: Json, found: Turn, asked: Asked, notes: Notes) -> None:
    reason, sequence = message.get("stop_reason"), message.get("stop_sequence")
    if found.calls and reason == "end_turn":
        notes.add("finish.calls", "a turn with calls has another stop_reason", "/stop_reason", "tool_use", reason)
    elif reason == "tool_use" and not found.calls and not found.other:
        notes.add("finish.calls", "stop_reason speaks of calls, and there are none", "/stop_reason", "end_turn", reason)
    if reason == "stop_sequence":
        if sequence is None or (asked.body and sequence not in asked.stops):
            fault, offered = "stop_sequence is not one of the request's", one_of(map(dump, asked.stops))
            notes.add("messages.stop-sequence", fault, "/stop_sequence", offered, sequence)
    elif reason and sequence is not None:
        notes.add("messages.stop-sequence", f"stop_sequence is set with {reason}", "/stop_sequence", None, sequence)
