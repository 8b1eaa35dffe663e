"""Tells a person who sees one of our requests that it is a test."""

from dataclasses import replace
from typing import Any

from wetcheck.drivers.outgoing import Outgoing

NOTICE = "This is an automated test by wetcheck, and needs no answer."
# Where the APIs keep a conversation, and the members that lead from there to its text.
_CONVERSATIONS = ("messages", "input", "instructions", "system")
_TOWARDS_TEXT = ("content", "text")


def added(outgoing: Outgoing, marker: str, label: str) -> Outgoing:
    """For a request that the scenario wrote in an API's own words. `label` holds the marker and the notice."""
    raw, body = outgoing.send.get("raw"), outgoing.body or {}
    if isinstance(raw, str) and NOTICE not in raw:
        return replace(outgoing, send=outgoing.send | {"raw": raw.replace(marker, f"{marker} {NOTICE}", 1)})
    if raw is None and NOTICE not in str([body.get(name) for name in _CONVERSATIONS]):
        for name in _CONVERSATIONS:
            if (labelled := _labelled(body.get(name), label)) is not None:
                return replace(outgoing, body=body | {name: labelled})
    return outgoing


def _labelled(value: Any, label: str) -> Any:
    """None if the value holds no text."""
    if isinstance(value, str):
        return f"{value} {label}" if value else None
    if isinstance(value, list):
        for index, item in enumerate(value):
            if (labelled := _labelled(item, label)) is not None:
                return [*value[:index], labelled, *value[index + 1 :]]
    elif isinstance(value, dict):
        for name in _TOWARDS_TEXT:
            if (labelled := _labelled(value.get(name), label)) is not None:
                return value | {name: labelled}
    return None
