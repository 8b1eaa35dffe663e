"""Server-sent events in every legal framing. An event that no fault changes keeps its bytes."""

import codecs
import re
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

from .documents import Object, parse, serialize
from .exchange import BrokenUpstreamError, Reply

EVENT_END = re.compile(rb"(?:\r\n|\r(?!\n)|\n){2}")


@dataclass(frozen=True)
class Event:
    raw: bytes

    @property
    def data(self) -> Object:
        """A fresh copy of the event's JSON. It is empty for a comment and for `[DONE]`."""
        lines = self.raw.removeprefix(codecs.BOM_UTF8).splitlines()
        return parse(b"\n".join(line.removeprefix(b"data:") for line in lines if line.startswith(b"data:")))


def encode_event(data: Object) -> bytes:
    # Responses and Messages name each event after its type. A chunk of Chat Completions has neither.
    name = f"event: {data['type']}\n".encode() if "type" in data else b""
    return name + b"data: " + serialize(data) + b"\n\n"


async def read_events(reply: Reply) -> AsyncIterator[Event]:
    buffer = b""
    broken = None
    try:
        async for piece in reply.body:
            buffer += piece
            while end := EVENT_END.search(buffer):
                yield Event(buffer[: end.end()])
                buffer = buffer[end.end() :]
    except BrokenUpstreamError as error:
        broken = error
    if buffer:
        yield Event(buffer)
    if broken:
        raise broken


def map_events(reply: Reply, change: Callable[[Event], bytes]) -> Reply:
    """Replace each event of a streamed reply. Any other reply stays as it is."""
    return reply.with_body(change(event) async for event in read_events(reply)) if reply.streamed else reply


def hold_events(reply: Reply, held: Callable[[Event], bool]) -> Reply:
    """Keep each `held` event back until one that is not held comes, or the stream ends."""

    async def pieces() -> AsyncIterator[bytes]:
        waiting = b""
        try:
            async for event in read_events(reply):
                waiting += event.raw
                if not held(event):
                    yield waiting
                    waiting = b""
        except BrokenUpstreamError:
            yield waiting
            raise
        yield waiting

    return reply.with_body(pieces()) if reply.streamed else reply
