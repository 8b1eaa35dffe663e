"""Responses: a reply as one object, or as the events that build it."""

from typing import Any

from msgspec import Raw
from msgspec.json import encode

from mockserver import tokens
from mockserver.apis import codec
from mockserver.apis.envelopes import json_wire
from mockserver.mint import Mint
from mockserver.turn import Call, Reply, Turn
from mockserver.wire import Wire

Json = dict[str, Any]

_INCOMPLETE = {"length": {"reason": "max_output_tokens"}, "content_filter": {"reason": "content_filter"}}
_PLAIN_TEXT = {"type": "text"}


def write(turn: Turn, reply: Reply, mint: Mint) -> Wire:
    options, now = turn.options, mint.now()
    incomplete = _INCOMPLETE.get(reply.finish)
    status = "incomplete" if incomplete else "completed"
    choice = options.get("tool_choice", "auto")
    response = {
        "id": mint.id("resp_"),
        "object": "response",
        "created_at": now,
        "completed_at": None if incomplete else now,
        "status": status,
        "error": None,
        "incomplete_details": incomplete,
        "model": turn.model,
        "output": (output := _output(reply, status, mint)),
        "instructions": options.get("instructions"),
        "max_output_tokens": turn.max_tokens,
        "parallel_tool_calls": turn.parallel_tool_calls,
        "previous_response_id": None,
        "reasoning": {"effort": turn.effort, "summary": None},
        "store": options.get("store", False),
        "background": False,
        "temperature": options.get("temperature"),
        "top_p": options.get("top_p"),
        "text": {"format": options["text"]["format"] if turn.json_output else _PLAIN_TEXT},
        "tool_choice": {"type": choice["type"], "name": turn.named_tool} if turn.named_tool else choice,
        "tools": options.get("tools", ()),
        "truncation": "disabled",
        "metadata": options.get("metadata", {}),
        "usage": _usage(turn, reply) if turn.persona.has("usage") else None,
    }
    if not turn.stream:
        return json_wire(response)
    opening = response | {"status": "in_progress", "output": (), "usage": None}
    opening["completed_at"] = opening["incomplete_details"] = None
    encoded = Raw(encode(opening))
    events: list[Json] = [
        {"type": "response.created", "response": encoded},
        {"type": "response.in_progress", "response": encoded},
    ]
    for index, item in enumerate(output):
        events += _item_events(item, index, reply)
    events.append({"type": f"response.{status}", "response": response})
    for number, event in enumerate(events):
        event["sequence_number"] = number
    return codec.event_stream(codec.named_events(events))


def _output(reply: Reply, status: str, mint: Mint) -> list[Json]:
    items: list[Json] = []
    if reply.thinking:
        summary = [{"type": "summary_text", "text": reply.thinking}]
        items.append({"id": mint.id("rs_"), "type": "reasoning", "summary": summary})
    if reply.text or not reply.calls:
        part: Json = {"type": "output_text", "text": reply.text or "", "annotations": (), "logprobs": ()}
        if reply.refusal is not None:
            part = {"type": "refusal", "refusal": reply.refusal}
        message = {"id": mint.id("msg_"), "type": "message", "status": status, "role": "assistant", "content": [part]}
        items.append(message)
    for call in reply.calls:
        items.append(_call(call, mint))
    return items


def _call(call: Call, mint: Mint) -> Json:
    item: Json
    if call.input is None:
        item = {"id": mint.id("fc_"), "type": "function_call", "arguments": call.arguments or ""}
    else:
        item = {"id": mint.id("ctc_"), "type": "custom_tool_call", "input": call.input}
    item |= {"status": "completed", "call_id": call.id, "name": call.name}
    return item | {"namespace": call.namespace} if call.namespace else item


def _item_events(item: Json, index: int, reply: Reply) -> list[Json]:
    kind = item["type"]
    at: Json = {"item_id": item["id"], "output_index": index}
    if kind == "message":
        part, at["content_index"] = item["content"][0], 0
        begun = {**item, "status": "in_progress", "content": ()}
        if part["type"] == "refusal":
            inner = _part_events("content_part", "refusal", "refusal", part, at, at, reply)
        else:
            inner = _part_events("content_part", "output_text", "text", part, at, {**at, "logprobs": ()}, reply)
    elif kind == "reasoning":
        at["summary_index"] = 0
        begun = {**item, "summary": ()}
        inner = _part_events(
            "reasoning_summary_part", "reasoning_summary_text", "text", item["summary"][0], at, at, reply
        )
    elif kind == "function_call":
        begun = {**item, "status": "in_progress", "arguments": ""}
        inner = _text_events("function_call_arguments", "arguments", item["arguments"], at, reply)
        inner[-1]["name"] = item["name"]
    else:
        begun = {**item, "status": "in_progress", "input": ""}
        inner = _text_events("custom_tool_call_input", "input", item["input"], at, reply)
    return [
        {"type": "response.output_item.added", "output_index": index, "item": begun},
        *inner,
        {"type": "response.output_item.done", "output_index": index, "item": item},
    ]


def _part_events(wrapper: str, stem: str, field: str, part: Json, at: Json, text_at: Json, reply: Reply) -> list[Json]:
    return [
        {"type": f"response.{wrapper}.added", **at, "part": {**part, field: ""}},
        *_text_events(stem, field, part[field], text_at, reply),
        {"type": f"response.{wrapper}.done", **at, "part": part},
    ]


def _text_events(stem: str, field: str, text: str, at: Json, reply: Reply) -> list[Json]:
    delta = f"response.{stem}.delta"
    events = [{"type": delta, **at, "delta": piece} for piece in tokens.pieces(text, reply)]
    events.append({"type": f"response.{stem}.done", **at, field: text})
    return events


def _usage(turn: Turn, reply: Reply) -> Json:
    given, made = tokens.prompt_tokens(turn), tokens.reply_tokens(turn, reply)
    return {
        "input_tokens": given,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": made,
        "output_tokens_details": {"reasoning_tokens": tokens.count(len((reply.thinking or "").encode()))},
        "total_tokens": given + made,
    }
