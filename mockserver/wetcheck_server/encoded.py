"""A response as bytes, after encoding and before sending."""

from msgspec import Struct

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
