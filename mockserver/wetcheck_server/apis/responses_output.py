"""Responses: a reply as one object, or as the events that build it."""

from msgspec import Raw
from msgspec.json import encode
from msgspec.structs import astuple

from wetcheck_server import tokens
from wetcheck_server.apis.codec import DONE, TEXT_PLACEHOLDER, event_stream, named_event
from wetcheck_server.encoded import Encoded
from wetcheck_server.ids import IdSource
from wetcheck_server.turn import Call, Reply, Turn
from wetcheck_server.wire_format import Json

_INCOMPLETE = {"length": {"reason": "max_output_tokens"}, "content_filter": {"reason": "content_filter"}}
_PLAIN_TEXT = {"type": "text"}
_NUMBER_PLACEHOLDER = Raw(b"%d")
_BEGUN: dict[str, Json] = {
    "message": {"status": "in_progress", "content": ()},
    "reasoning": {"summary": ()},
    "compaction": {},
    "function_call": {"status": "in_progress", "arguments": ""},
    "custom_tool_call": {"status": "in_progress", "input": ""},
}


def resource(turn: Turn, reply: Reply, ids: IdSource, output: list[Json] | None = None) -> Json:
    """`output` replaces the items that the reply would give."""
    options, now, usual = turn.options, ids.now(), turn.persona.replies["response"]
    incomplete = _INCOMPLETE.get(reply.finish)
    status = "incomplete" if incomplete else "completed"
    choice = options.get("tool_choice", "auto")
    response = {
        "id": ids.id("resp_"),
        "object": "response",
        "created_at": now,
        "completed_at": None if incomplete else now,
        "status": status,
        "error": None,
        "incomplete_details": incomplete,
        "model": turn.model,
        "output": _output(turn, reply, status, ids) if output is None else output,
        "instructions": options.get("instructions"),
        "max_output_tokens": turn.max_tokens,
        "parallel_tool_calls": turn.parallel_tool_calls,
        "previous_response_id": options.get("previous_response_id"),
        "reasoning": {"effort": turn.effort, "summary": None},
        "store": options.get("store", turn.continuation is not None),
        "background": options.get("background", False),
        "temperature": options.get("temperature"),
        "top_p": options.get("top_p"),
        "text": {"format": options["text"]["format"] if turn.json_output else _PLAIN_TEXT},
        "tool_choice": {"type": choice["type"], "name": turn.named_tool} if turn.named_tool else choice,
        "tools": options.get("tools", ()),
        "truncation": "disabled",
        "metadata": options.get("metadata", {}),
        "usage": usage(turn, reply) if turn.persona.has("usage") else None,
    }
    if usual:
        response |= usual
        _repeat_settings(turn, response, usual)
    return response


def unfinished(response: Json, status: str) -> Json:
    return response | {"status": status, "output": (), "usage": None, "completed_at": None, "incomplete_details": None}


def stream(turn: Turn, reply: Reply, response: Json, body: bytes) -> Encoded:
    """`body` is the response, encoded."""
    opening = Raw(encode(unfinished(response, "in_progress")))
    frames: list[bytes] = []
    if response["background"]:
        _add(frames, {"type": "response.created", "response": unfinished(response, "queued")})
        _add(frames, {"type": "response.queued", "response": unfinished(response, "queued")})
    else:
        _add(frames, {"type": "response.created", "response": opening})
    _add(frames, {"type": "response.in_progress", "response": opening})
    for index, item in enumerate(response["output"]):
        _add_item(frames, item, index, reply)
    _add(frames, {"type": f"response.{response['status']}", "response": Raw(body)})
    if turn.persona.has("open_responses"):
        frames.append(DONE)
    return event_stream(frames)


def _repeat_settings(turn: Turn, response: Json, usual: Json) -> None:
    """A vendor's response states each setting: as the request had it, or with its usual value."""
    options = turn.options
    for name in options:
        if name in usual:
            response[name] = options[name]
    if response.get("service_tier") == "auto":
        response["service_tier"] = "default"
    if conversation := options.get("conversation"):
        response["conversation"] = {"id": conversation} if isinstance(conversation, str) else conversation
    if summary := options.get("reasoning", {}).get("summary"):
        response["reasoning"]["summary"] = "detailed" if summary == "auto" else summary
    text = response["text"]
    text["verbosity"] = options.get("text", {}).get("verbosity") or "medium"
    if turn.output_schema:
        given = {name: value for name, value in text["format"].items() if value is not None}
        text["format"] = {"description": None, "strict": False} | given
        if turn.persona.has("open_responses"):
            text["format"] |= {"name": given.get("name", ""), "schema": None}


def _output(turn: Turn, reply: Reply, status: str, ids: IdSource) -> list[Json]:
    items: list[Json] = []
    if reply.thinking:
        summary = [{"type": "summary_text", "text": reply.thinking}]
        items.append({"id": ids.id("rs_"), "type": "reasoning", "summary": summary})
        if "reasoning.encrypted_content" in turn.options.get("include", ()):
            items[0]["encrypted_content"] = ids.id("reasoning.")
    if reply.text or not reply.calls:
        part: Json = {"type": "output_text", "text": reply.text or "", "annotations": (), "logprobs": ()}
        if reply.refusal is not None:
            part = {"type": "refusal", "refusal": reply.refusal}
        message = {"id": ids.id("msg_"), "type": "message", "status": status, "role": "assistant", "content": [part]}
        items.append(message)
    for call in reply.calls:
        items.append(_call(call, ids))
    return items


def _call(call: Call, ids: IdSource) -> Json:
    item: Json
    if call.input is None:
        item = {"id": ids.id("fc_"), "type": "function_call", "arguments": call.arguments or ""}
    else:
        item = {"id": ids.id("ctc_"), "type": "custom_tool_call", "input": call.input}
    item |= {"status": "completed", "call_id": call.id, "name": call.name}
    return item | {"namespace": call.namespace} if call.namespace else item


def _add(frames: list[bytes], event: Json) -> None:
    event["sequence_number"] = len(frames)
    frames.append(named_event(event))


def _add_item(frames: list[bytes], item: Json, index: int, reply: Reply) -> None:
    kind = item["type"]
    at: Json = {"item_id": item["id"], "output_index": index}
    _add(frames, {"type": "response.output_item.added", "output_index": index, "item": item | _BEGUN[kind]})
    if kind == "message":
        part, at["content_index"] = item["content"][0], 0
        if part["type"] == "refusal":
            _add_part(frames, "content_part", "refusal", "refusal", part, at, at, reply)
        else:
            _add_part(frames, "content_part", "output_text", "text", part, at, {**at, "logprobs": ()}, reply)
    elif kind == "reasoning":
        part, at["summary_index"] = item["summary"][0], 0
        _add_part(frames, "reasoning_summary_part", "reasoning_summary_text", "text", part, at, at, reply)
    elif kind == "function_call":
        _add_text(frames, "function_call_arguments", "arguments", item["arguments"], at, reply, name=item["name"])
    elif kind == "custom_tool_call":
        _add_text(frames, "custom_tool_call_input", "input", item["input"], at, reply)
    _add(frames, {"type": "response.output_item.done", "output_index": index, "item": item})


def _add_part(
    frames: list[bytes], wrapper: str, stem: str, field: str, part: Json, at: Json, text_at: Json, reply: Reply
) -> None:
    _add(frames, {"type": f"response.{wrapper}.added", **at, "part": {**part, field: ""}})
    _add_text(frames, stem, field, part[field], text_at, reply)
    _add(frames, {"type": f"response.{wrapper}.done", **at, "part": part})


def _add_text(frames: list[bytes], stem: str, field: str, text: str, at: Json, reply: Reply, **last: str) -> None:
    form = named_event(
        {"type": f"response.{stem}.delta", **at, "delta": TEXT_PLACEHOLDER, "sequence_number": _NUMBER_PLACEHOLDER}
    )
    frames += [form % (encode(piece), number) for number, piece in enumerate(tokens.pieces(text, reply), len(frames))]
    _add(frames, {"type": f"response.{stem}.done", **at, field: text, **last})


def usage(turn: Turn, reply: Reply) -> Json:
    thought = tokens.count(len((reply.thinking or "").encode()))
    given, made, cached, written = tokens.prompt_tokens(turn), tokens.reply_tokens(turn, reply), 0, 0
    if reply.usage:
        given, made, cached, written, thought = astuple(reply.usage)
    return {
        "input_tokens": given,
        "input_tokens_details": {"cached_tokens": cached, "cache_write_tokens": written},
        "output_tokens": made,
        "output_tokens_details": {"reasoning_tokens": thought},
        "total_tokens": given + made,
    }
