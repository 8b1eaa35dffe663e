"""A response as bytes, after encoding and before sending."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.json import encode

JSON = "application/json"
SSE = "text/event-stream; charset=utf-8"
NDJSON = "application/x-ndjson"


class Encoded(Struct, gc=False):
    """A plain body is one frame. In a stream each frame is one whole event, with its closing blank line.

    `headers` includes `Content-Type`. With `drop`, the connection is cut after the last frame.
    """

    status: int
    headers: dict[str, str]
    frames: list[bytes]
    streamed: bool = False
    drop: bool = False


def as_json(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Encoded:
    return Encoded(status, {"Content-Type": JSON, **(headers or {})}, [encode(value)])
