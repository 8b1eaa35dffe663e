"""A response taken apart into JSON values, so that a fault can edit it, and put together again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import Any

import msgspec

from wetcheck_server.encoded import Encoded
from wetcheck_server.hooks import Exchange

# Decimals keep the numbers of an echoed schema exact.
_DECODER = msgspec.json.Decoder(float_hook=Decimal)
_ENCODER = msgspec.json.Encoder(decimal_format="number")
_FRAME = re.compile(rb"(?:event: (?P<name>[^\n]*)\n)?(?P<before>data: )?(?P<json>.*?)(?P<after>\n*)\Z", re.DOTALL)


@dataclass
class Event:
    """One frame, or a whole body. `data` is bytes where it is not JSON, such as `[DONE]`."""

    data: Any
    name: str | None = None
    before: bytes = b"data: "
    after: bytes = b"\n\n"

    @classmethod
    def read(cls, frame: bytes) -> "Event":
        parts = _FRAME.match(frame)
        assert parts
        try:
            data = _DECODER.decode(parts["json"])
        except (msgspec.DecodeError, UnicodeDecodeError):
            data = parts["json"]
        return cls(data, (parts["name"] or b"").decode() or None, parts["before"] or b"", parts["after"])

    def frame(self) -> bytes:
        data = self.data if isinstance(self.data, bytes) else _ENCODER.encode(self.data)
        return (f"event: {self.name}\n".encode() if self.name else b"") + self.before + data + self.after

    def matches(self, selector: str) -> bool:
        """A selector is a glob over event names, `[DONE]`, or a path to a value that is not null or empty."""
        if selector == "[DONE]":
            return bool(self.data == b"[DONE]")
        if selector.startswith("/"):
            return any(parent[key] not in (None, "") for parent, key in places(self.data, selector))
        return fnmatchcase(self.name or "", selector)


@dataclass
class EditableResponse:
    exchange: Exchange
    encoded: Encoded
    events: list[Event]

    @classmethod
    def read(cls, exchange: Exchange, encoded: Encoded) -> "EditableResponse":
        return cls(exchange, encoded, [Event.read(frame) for frame in encoded.frames])

    def finished(self) -> Encoded:
        self.encoded.frames = [event.frame() for event in self.events]
        return self.encoded

    def places(self, path: str) -> list[tuple[Any, Any]]:
        """`path` may start with a glob over event names: `*.done/item/id`."""
        names, slash, rest = path.partition("/")
        chosen = (event for event in self.events if event.matches(names or "*"))
        return [place for event in chosen for place in places(event.data, slash + rest)]

    def values(self, path: str) -> list[Any]:
        return [parent[key] for parent, key in self.places(path)]


def places(value: Any, path: str) -> Iterator[tuple[Any, Any]]:
    """Each container and key that a path leads to. A step is a key, an index, `*`, or `**` for any depth."""
    step, slash, rest = path[1:].partition("/")
    keys: Any = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    if step == "**":
        yield from places(value, slash + rest)
    for key in keys:
        if step == "**":
            yield from places(value[key], path)
        elif step in ("*", str(key)):
            yield from places(value[key], slash + rest) if rest else [(value, key)]
