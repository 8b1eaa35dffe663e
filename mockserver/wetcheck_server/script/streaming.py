"""Turns a provider's whole body into the stream that it would have sent. The reverse of `assembling`."""

from collections.abc import Iterator

from msgspec.json import encode

from wetcheck_server.apis.codec import event_stream, named_event
from wetcheck_server.apis.ollama_models import line_stream
from wetcheck_server.encoded import Encoded
from wetcheck_server.wire_format import Json

# For each kind of item or part on Responses: the field that is streamed, and the name of its events.
_STREAMED = {
    "output_text": ("text", "output_text"),
    "refusal": ("refusal", "refusal"),
    "reasoning_text": ("text", "reasoning_text"),
    "summary_text": ("text", "reasoning_summary_text"),
    "function_call": ("arguments", "function_call_arguments"),
    "custom_tool_call": ("input", "custom_tool_call_input"),
}


def stream(path: str, body: Json, with_usage: bool) -> Encoded:
    if path.endswith("/completions"):
        chunks = [b"data: %b\n\n" % encode(chunk) for chunk in _chunks(body, with_usage)]
        return event_stream([*chunks, b"data: [DONE]\n\n"])
    if path.endswith("/responses"):
        events = enumerate(_response_events(body))
        return event_stream([named_event(event | {"sequence_number": number}) for number, event in events])
    if path.endswith("/messages"):
        return event_stream(list(map(named_event, _message_events(body))))
    return line_stream(_ollama_lines(body))


def _chunks(body: Json, with_usage: bool) -> Iterator[Json]:
    head = {name: value for name, value in body.items() if name != "usage"}
    if head.get("object") == "chat.completion":
        head["object"] = "chat.completion.chunk"
    for choice in map(dict, body["choices"]):
        if message := choice.pop("message", None):
            calls = [call | {"index": index} for index, call in enumerate(message.get("tool_calls") or ())]
            # The SDK's accumulator would count log probabilities in a choice's first chunk twice.
            opening = {"index": choice.get("index", 0), "logprobs": None, "finish_reason": None}
            delta = {name: value for name, value in message.items() if name not in ("role", "tool_calls")}
            yield head | {"choices": [opening | {"delta": {"role": message.get("role", "assistant")}}]}
            said = {"delta": delta | ({"tool_calls": calls} if calls else {}), "logprobs": choice.get("logprobs")}
            yield head | {"choices": [opening | said]}
            choice |= {"delta": {}, "logprobs": None}
        yield head | {"choices": [choice]}
    if with_usage:
        yield head | {"choices": [], "usage": body.get("usage")}


def _response_events(body: Json) -> Iterator[Json]:
    for name in ("created", "in_progress"):
        yield {"type": f"response.{name}", "response": body | {"status": "in_progress", "output": [], "usage": None}}
    for index, item in enumerate(body["output"]):
        lists = {name: [] for name in ("content", "summary") if isinstance(item.get(name), list)}  # type: ignore[var-annotated]
        begun = _emptied(item) | lists | ({"status": "in_progress"} if "status" in item else {})
        yield {"type": "response.output_item.added", "output_index": index, "item": begun}
        place = {"item_id": item.get("id"), "output_index": index}
        yield from _text_events(item, place)
        for name in lists:
            kind = "content_part" if name == "content" else "reasoning_summary_part"
            for number, part in enumerate(item[name]):
                within = place | {f"{name}_index": number}
                yield {"type": f"response.{kind}.added", **within, "part": _emptied(part)}
                yield from _text_events(part, within)
                yield {"type": f"response.{kind}.done", **within, "part": part}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": f"response.{'incomplete' if body.get('status') == 'incomplete' else 'completed'}", "response": body}


def _emptied(part: Json) -> Json:
    return part | {_STREAMED[part["type"]][0]: ""} if part["type"] in _STREAMED else part


def _text_events(part: Json, place: Json) -> Iterator[Json]:
    if part["type"] in _STREAMED:
        field, name = _STREAMED[part["type"]]
        logprobs = {"logprobs": part.get("logprobs") or []} if name == "output_text" else {}
        called = {"name": part["name"]} if part["type"] == "function_call" else {}
        yield {"type": f"response.{name}.delta", **place, "delta": part[field], **logprobs}
        yield {"type": f"response.{name}.done", **place, field: part[field], **logprobs, **called}


def _message_events(body: Json) -> Iterator[Json]:
    ending = {name: body.get(name) for name in ("stop_reason", "stop_sequence")}
    usage = body.get("usage") or {}
    opening: Json = body | dict.fromkeys(ending) | {"content": [], "usage": usage | {"output_tokens": 0}}
    yield {"type": "message_start", "message": opening}
    for index, block in enumerate(body["content"]):
        begun, deltas = dict(block), []
        for name in ("text", "thinking", "signature"):
            if isinstance(block.get(name), str):
                begun[name] = ""
                deltas.append({"type": f"{name}_delta", name: block[name]})
        if "input" in block:
            begun["input"] = {}
            deltas.append({"type": "input_json_delta", "partial_json": encode(block["input"]).decode()})
        yield {"type": "content_block_start", "index": index, "content_block": begun}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": ending, "usage": usage}
    yield {"type": "message_stop"}


def _ollama_lines(body: Json) -> list[Json]:
    said = {name: body[name] for name in ("message", "response", "thinking", "logprobs") if name in body}
    head = {name: body[name] for name in ("model", "created_at") if name in body}
    nothing = {"message": {"role": "assistant", "content": ""}} if "message" in body else {"response": ""}
    return [head | said | {"done": False}, {name: body[name] for name in body if name not in said} | nothing]
