"""The few edits that faults are made of. An edit that finds nothing to change changes nothing."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from wetcheck_server.encoded import JSON
from wetcheck_server.faults.editable import EditableResponse, Event

Edit = Callable[[EditableResponse], None]


def numbered(path: str, new: Callable[[Any, int], Any]) -> Edit:
    """`new` gets the old value, and how many were changed before it."""

    def edit(response: EditableResponse) -> None:
        for count, (parent, key) in enumerate(response.places(path)):
            if parent[key] is not None:
                parent[key] = new(parent[key], count)

    return edit


def change(path: str, new: Callable[[Any], Any]) -> Edit:
    return numbered(path, lambda old, _: new(old))


def put(path: str, value: Any) -> Edit:
    """Replaces a value that is there and is not null."""
    return change(path, lambda _: deepcopy(value))


def fill(path: str, value: Any) -> Edit:
    """Replaces a null."""

    def edit(response: EditableResponse) -> None:
        for parent, key in response.places(path):
            if parent[key] is None:
                parent[key] = deepcopy(value)

    return edit


def remove(*paths: str) -> Edit:
    def edit(response: EditableResponse) -> None:
        for path in paths:
            for parent, key in reversed(response.places(path)):
                del parent[key]

    return edit


def whole(new: Callable[[Any], Any]) -> Edit:
    """Replaces the body, or each event."""

    def edit(response: EditableResponse) -> None:
        for event in response.events:
            if isinstance(event.data, dict):
                event.data = new(event.data)

    return edit


def rearrange(new: Callable[[list[Event]], list[Event]]) -> Edit:
    """Sequence numbers are corrected afterwards, so that a gap is not a second, easier fault to find."""

    def edit(response: EditableResponse) -> None:
        response.events = new(response.events)
        numbered("/sequence_number", lambda _, count: count)(response)

    return edit


def drop(*selectors: str) -> Edit:
    return rearrange(lambda events: [event for event in events if not any(map(event.matches, selectors))])


def at_first(selector: str, new: Callable[[Event, list[Event]], list[Event]]) -> Edit:
    """Replaces the first event that matches, and the rest after it."""

    def rearranged(events: list[Event]) -> list[Event]:
        at = next((index for index, event in enumerate(events) if event.matches(selector)), None)
        return events if at is None else events[:at] + new(events[at], events[at + 1 :])

    return rearrange(rearranged)


def repeat(selector: str) -> Edit:
    return at_first(selector, lambda event, rest: [event, deepcopy(event), *rest])


def postpone(selector: str) -> Edit:
    """Swaps an event with the one after it."""
    return at_first(selector, lambda event, rest: [*rest[:1], event, *rest[1:]])


def append(frame: bytes) -> Edit:
    return rearrange(lambda events: [*events, Event.read(frame)])


def when(path: str, value: Any, *edits: Edit) -> Edit:
    """Edits only a response that has this value."""

    def edit(response: EditableResponse) -> None:
        if value in response.values(path):
            for inner in edits:
                inner(response)

    return edit


def header(name: str, value: str | None) -> Edit:
    def edit(response: EditableResponse) -> None:
        others = {key: old for key, old in response.encoded.headers.items() if key.lower() != name.lower()}
        response.encoded.headers = others if value is None else others | {name: value}

    return edit


def status(new: int) -> Edit:
    def edit(response: EditableResponse) -> None:
        response.encoded.status = new

    return edit


def instead(new_status: int, body: Any, content_type: str = JSON) -> Edit:
    def edit(response: EditableResponse) -> None:
        response.events = [Event(deepcopy(body), before=b"", after=b"")]
        response.encoded.status, response.encoded.streamed = new_status, False
        header("Content-Type", content_type)(response)

    return edit


def error_response(new_status: int, message: str) -> Edit:
    """A well-formed OpenAI error."""
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": None}
    return instead(new_status, {"error": error})
