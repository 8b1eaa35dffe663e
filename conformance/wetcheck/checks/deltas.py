"""Reads how much content a stream has carried so far. Unlike the judge, it needs no whole stream."""

from collections.abc import Iterator
from typing import Any, Literal

from wetcheck.checks.matching import at
from wetcheck.exchange import Response
from wetcheck.judge import framing
from wetcheck.judge.breach_log import BreachLog
from wetcheck.judge.values import Json, as_objects

Kind = Literal["text", "thinking", "arguments"]

_POINTERS: dict[Kind, tuple[str, ...]] = {
    "text": ("/choices/0/delta/content", "/delta/text", "/message/content"),
    "thinking": (
        "/choices/0/delta/reasoning",
        "/choices/0/delta/reasoning_content",
        "/delta/thinking",
        "/message/thinking",
    ),
    "arguments": ("/delta/partial_json",),
}
_RESPONSES_EVENTS: dict[str, Kind] = {
    "response.output_text.delta": "text",
    "response.reasoning_text.delta": "thinking",
    "response.reasoning_summary_text.delta": "thinking",
    "response.function_call_arguments.delta": "arguments",
}


def content(response: Response) -> dict[Kind, str]:
    """Without whitespace, which a gateway may move to a later event or change between JSON tokens."""
    found: dict[Kind, list[str]] = {kind: [] for kind in _POINTERS}
    for event in _events(response):
        for kind, piece in _pieces(event):
            found[kind] += piece.split() if isinstance(piece, str) else []
    return {kind: "".join(pieces) for kind, pieces in found.items()}


def _events(response: Response) -> Iterator[Json]:
    form = framing.form(response)
    if form == "lines":
        yield from framing.lines(response.body, BreachLog())
    elif form == "sse":
        yield from (event.data for event in framing.events(response.body, BreachLog()) if event.data)


def _pieces(event: Json) -> Iterator[tuple[Kind, Any]]:
    if named := _RESPONSES_EVENTS.get(str(event.get("type"))):
        yield named, event.get("delta")
    for kind, pointers in _POINTERS.items():
        # Some servers send the thinking under both of its names.
        yield kind, next(filter(None, (at(event, pointer) or None for pointer in pointers)), None)
    for call in as_objects(at(event, "/choices/0/delta/tool_calls")):
        yield "arguments", at(call, "/function/arguments")
