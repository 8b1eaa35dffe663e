"""Reads the text and the calls out of what a client library returned, as its caller would."""

from collections import defaultdict
from typing import Any, NamedTuple

from wetcheck.catalog.language import Json
from wetcheck.drivers.driver import View
from wetcheck.exchange import Api


class Said(NamedTuple):
    text: str
    calls: list[tuple[str, Any]]  # the name, and the arguments or the custom input


def said(api: Api, view: View) -> Said | None:
    """None for an API whose replies hold no text."""
    if api not in _READERS:
        return None
    from_document, from_events = _READERS[api]
    return from_events(view.events) if view.document is None else from_document(view.document)


def _chat(document: Json) -> Said:
    message = document["choices"][0]["message"]
    calls = [call.get("function") or call["custom"] for call in message.get("tool_calls") or []]
    return Said(
        message.get("content") or "", [(call["name"], call.get("arguments", call.get("input"))) for call in calls]
    )


def _chat_events(chunks: list[Json]) -> Said:
    choices = [choice for chunk in chunks for choice in chunk.get("choices") or [] if not choice.get("index")]
    deltas = [choice.get("delta") or {} for choice in choices]
    calls: defaultdict[int, list[Json]] = defaultdict(list)
    for call in (call for delta in deltas for call in delta.get("tool_calls") or []):
        calls[call.get("index") or 0].append(call.get("function") or {})
    joined = [(_joined(pieces, "name"), _joined(pieces, "arguments")) for _, pieces in sorted(calls.items())]
    return Said(_joined(deltas, "content"), joined)


def _responses(document: Json) -> Said:
    parts = [part for item in document["output"] if item["type"] == "message" for part in item["content"]]
    calls = [item for item in document["output"] if item["type"] in ("function_call", "custom_tool_call")]
    return Said(_joined(parts, "text"), [(call["name"], call.get("arguments", call.get("input"))) for call in calls])


def _responses_events(events: list[Json]) -> Said:
    items = [event["item"] for event in events if event["type"] == "response.output_item.done"]
    deltas = [event for event in events if event["type"] == "response.output_text.delta"]
    return Said(_joined(deltas, "delta"), _responses({"output": items}).calls)


def _messages(document: Json) -> Said:
    blocks = document.get("content") or []
    calls = [(block["name"], block.get("input")) for block in blocks if block["type"] == "tool_use"]
    return Said(_joined([block for block in blocks if block["type"] == "text"], "text"), calls)


def _messages_events(events: list[Json]) -> Said:
    pieces: defaultdict[int, list[Json]] = defaultdict(list)
    for event in events:
        if event["type"] in ("content_block_start", "content_block_delta"):
            pieces[event.get("index") or 0].append(event.get("content_block") or event["delta"])
    calls = [
        (block[0]["name"], _joined(block, "partial_json") or block[0].get("input"))
        for block in pieces.values()
        if block[0]["type"] == "tool_use"
    ]
    return Said("".join(_joined(block, "text") for block in pieces.values()), calls)


def _joined(pieces: list[Json], key: str) -> str:
    return "".join(piece.get(key) or "" for piece in pieces)


_READERS = {
    "chat": (_chat, _chat_events),
    "responses": (_responses, _responses_events),
    "messages": (_messages, _messages_events),
}
