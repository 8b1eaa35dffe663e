"""Reads a provider's reply, plain or streamed, into a Reply.

ai_client's accumulators do not fit here: they parse a call's arguments, and a recording keeps their exact text.
"""

from collections.abc import Callable
from typing import Any

import msgspec

from ai_client.core.framing import Lines, Ndjson, ServerSentEvents
from wetcheck_server.turn import Call, Finish, Reply

Events = list[dict[str, Any]]

_FRAMINGS: dict[str, type[ServerSentEvents | Ndjson]] = {
    "text/event-stream": ServerSentEvents,
    "application/x-ndjson": Ndjson,
}
_FINISHES: dict[str | None, Finish] = {
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"), "length"),
    **dict.fromkeys(("content_filter", "refusal"), "content_filter"),
}


def read_reply(api: str, content_type: str, body: bytes) -> Reply:
    """Raises ValueError for a reply that is broken, unfinished or an error."""
    try:
        events = _events(content_type, body)
        if any(event.get("error") for event in events):
            raise ValueError("the reply holds an error")
        return _READERS[api](events)
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"the reply has an unexpected shape: {error!r}") from None


def _events(content_type: str, body: bytes) -> Events:
    framing = _FRAMINGS.get(content_type)
    # The line breaks end a last event that the upstream left open.
    frames = framing().frames(Lines().feed(body + b"\n\n\n")) if framing else [(b"", body)]
    return [msgspec.json.decode(data) for _, data in frames if data != b"[DONE]"]


def _joined(parts: Events, *names: str) -> str | None:
    return "".join(next((part[name] for name in names if part.get(name)), "") for part in parts) or None


def _finish(reasons: list[str | None]) -> Finish:
    if not any(reasons):
        raise ValueError("the reply is unfinished")
    return _FINISHES.get(next(filter(None, reversed(reasons))), "stop")


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def _chat(events: Events) -> Reply:
    choices = [choice for event in events for choice in event.get("choices") or () if not choice.get("index")]
    parts = [choice.get("message") or choice.get("delta") or {} for choice in choices]
    functions: dict[int, Events] = {}
    for part in parts:
        for position, call in enumerate(part.get("tool_calls") or ()):
            index = call.get("index", position) if len(parts) > 1 else position
            functions.setdefault(index, []).append(call.get("function") or {})
    return Reply(
        _joined(parts, "content"),
        [Call(_joined(pieces, "name") or "", _joined(pieces, "arguments") or "{}") for pieces in functions.values()],
        _joined(parts, "reasoning_content", "reasoning"),
        _joined(parts, "refusal"),
        _finish([choice.get("finish_reason") for choice in choices]),
    )


def _responses(events: Events) -> Reply:
    response = events[-1].get("response", events[-1])
    if response.get("status") not in ("completed", "incomplete"):
        raise ValueError("the reply is unfinished")
    # Some servers leave the output out of the last event.
    items = response.get("output") or [e["item"] for e in events if e.get("type") == "response.output_item.done"]
    parts = [part for item in items if item["type"] == "message" for part in item["content"]]
    thoughts = [item.get("summary") or item.get("content") or [] for item in items if item["type"] == "reasoning"]
    return Reply(
        _joined(parts, "text"),
        [
            Call(item["name"], item.get("arguments"), "", item.get("input"), item.get("namespace"))
            for item in items
            if item["type"] in ("function_call", "custom_tool_call")
        ],
        _joined([part for thought in thoughts for part in thought], "text"),
        _joined(parts, "refusal"),
        _FINISHES.get((response.get("incomplete_details") or {}).get("reason"), "stop"),
    )


def _messages(events: Events) -> Reply:
    blocks: dict[int, Events] = {index: [block] for index, block in enumerate(events[0].get("content", ()))}
    for event in events:
        if event.get("type") in ("content_block_start", "content_block_delta"):
            blocks.setdefault(event["index"], []).append(event.get("content_block") or event["delta"])
    parts = [part for block in blocks.values() for part in block]
    return Reply(
        _joined(parts, "text"),
        [
            Call(block[0]["name"], _joined(block, "partial_json") or _json(block[0].get("input") or {}))
            for block in blocks.values()
            if block[0]["type"] == "tool_use"
        ],
        _joined(parts, "thinking"),
        finish=_finish([event.get("delta", event).get("stop_reason") for event in events]),
    )


def _ollama(events: Events) -> Reply:
    parts = [event.get("message") or {} for event in events]
    functions = [call["function"] for part in parts for call in part.get("tool_calls") or ()]
    return Reply(
        _joined(parts, "content"),
        [Call(function["name"], _json(function.get("arguments") or {})) for function in functions],
        _joined(parts, "thinking"),
        finish=_finish([event.get("done_reason", "stop") for event in events if event.get("done")]),
    )


_READERS: dict[str, Callable[[Events], Reply]] = {
    "chat": _chat,
    "responses": _responses,
    "messages": _messages,
    "ollama": _ollama,
}
