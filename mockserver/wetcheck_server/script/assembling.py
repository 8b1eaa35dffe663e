"""Puts a provider's stream together into the body that it would have sent without streaming."""

from collections.abc import Callable
from contextlib import suppress

import msgspec

from ai_client.core.framing import Lines, Ndjson, ServerSentEvents
from wetcheck_server.wire_format import Json

FRAMINGS: dict[str, type[ServerSentEvents | Ndjson]] = {
    "text/event-stream": ServerSentEvents,
    "application/x-ndjson": Ndjson,
}
_DECODER = msgspec.json.Decoder(float_hook=msgspec.Raw)  # keeps each number as it was written
_SENT_WHOLE = ("role", "id", "type", "name", "format", "finish_reason", "native_finish_reason")
_UNFINISHED = "the reply is unfinished"


def whole(path: str, content_type: str, body: bytes) -> Json:
    """Raises ValueError for a reply that is broken, unfinished or an error."""
    try:
        framing = FRAMINGS.get(content_type)
        # The line breaks end a last event that the upstream left open.
        texts = [data for _, data in framing().frames(Lines().feed(body + b"\n\n\n"))] if framing else [body]
        events = [_DECODER.decode(text) for text in texts if text != b"[DONE]"]
        if any(event.get("error") or event.get("type") == "error" for event in events):
            raise ValueError("the reply holds an error")
        return _ASSEMBLERS[path.rpartition("/")[2]](events, b"[DONE]" in texts) if framing else events[0]
    except (LookupError, TypeError, AttributeError, RecursionError, msgspec.DecodeError) as error:
        raise ValueError(f"the reply has an unexpected shape: {error!r}") from None


def _add(total: Json, piece: Json) -> None:
    for name, new in piece.items():
        old = total.get(name)
        if not old or name in _SENT_WHOLE or not isinstance(new, str | list | dict):
            total[name] = new if new or old is None else old
        elif isinstance(new, dict):
            _add(old, new)
        elif type(old) is type(new):
            total[name] += new
        elif new:  # Mistral changes between text and a list of parts
            total[name] = [*_as_parts(old), *_as_parts(new)]


def _as_parts(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _completion(events: list[Json], closed: bool) -> Json:
    body: Json = {}
    choices: dict[int, Json] = {}
    for event in events:
        body |= {name: value for name, value in event.items() if value is not None}
        for choice in event.get("choices") or ():
            _add(choices.setdefault(choice.get("index") or 0, {}), choice)
    if not choices or not (closed or all(choice.get("finish_reason") for choice in choices.values())):
        raise ValueError(_UNFINISHED)
    for choice in choices.values():
        if "delta" in choice:
            choice["message"] = message = {"role": "assistant", "content": None, **choice.pop("delta")}
            if pieces := message.get("tool_calls"):
                message["tool_calls"] = _calls(pieces)
    kind = str(body.get("object", "chat.completion")).removesuffix(".chunk")
    return body | {"object": kind, "choices": [choices[index] for index in sorted(choices)]}


def _calls(pieces: list[Json]) -> list[Json]:
    calls: list[Json] = []
    latest: dict[int | None, Json] = {}
    for piece in pieces:
        call = latest.get(index := piece.pop("index", None))
        # Some servers give every call the same index, or none.
        if call is None or (piece.get("id") and call.get("id") and piece["id"] != call["id"]):
            calls.append(call := {})
            latest[index] = call
        _add(call, piece)
    return calls


def _response(events: list[Json], closed: bool) -> Json:
    ended = [
        event["response"] for event in events if event.get("type") in ("response.completed", "response.incomplete")
    ]
    if not ended:
        raise ValueError(_UNFINISHED)
    # Some servers leave the output out of the last event.
    items = [event["item"] for event in events if event.get("type") == "response.output_item.done"]
    return {**ended[-1], "output": ended[-1].get("output") or items}


def _message(events: list[Json], closed: bool) -> Json:
    message: Json = {}
    blocks: dict[int, Json] = {}
    for event in events:
        kind = event.pop("type")
        if kind == "message_start":
            message = event["message"]
        elif kind == "content_block_start":
            blocks[event["index"]] = event["content_block"]
        elif kind == "content_block_delta":
            delta = {name: value for name, value in event["delta"].items() if name != "type"}
            _add(blocks[event["index"]], {"citations": [delta["citation"]]} if "citation" in delta else delta)
        elif kind == "message_delta":
            counts = {name: count for name, count in (event.pop("usage", None) or {}).items() if count is not None}
            message |= event.pop("delta") | event | {"usage": (message.get("usage") or {}) | counts}
    if not message.get("stop_reason"):
        raise ValueError(_UNFINISHED)
    for block in blocks.values():
        with suppress(msgspec.DecodeError):  # a block has no arguments, or the token limit cut them
            block["input"] = _DECODER.decode(block.pop("partial_json", ""))
    return message | {"content": [*(message.get("content") or ()), *blocks.values()]}


def _ollama(events: list[Json], closed: bool) -> Json:
    if not events[-1].get("done"):
        raise ValueError(_UNFINISHED)
    said: Json = {}
    for event in events:
        _add(said, {name: event[name] for name in ("message", "response", "thinking", "logprobs") if name in event})
    return events[-1] | said


# By the last part of the endpoint's path.
_ASSEMBLERS: dict[str, Callable[[list[Json], bool], Json]] = {
    "completions": _completion,
    "responses": _response,
    "messages": _message,
    "chat": _ollama,
    "generate": _ollama,
}
