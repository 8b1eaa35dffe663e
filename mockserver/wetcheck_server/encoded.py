"""A response as bytes, after encoding and before sending."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.json import encode
from msgspec.structs import replace

JSON = "application/json"
SSE = "text/event-stream; charset=utf-8"
NDJSON = "application/x-ndjson"


class Relay:
    """Stands between the server and its caller, as a gateway does. This one changes nothing."""

    tells_of_hang_up = True
    holds_head = False  # until it passes on the first bytes of the body

    def head(self, status: int, headers: dict[str, str]) -> tuple[int, dict[str, str]]:
        return status, headers

    def piece(self, data: bytes) -> bytes:
        return data

    def end(self, dropped: bool) -> tuple[bytes, bool]:
        """The last bytes for the caller, and whether its connection is then cut."""
        return b"", dropped


class Encoded(Struct, gc=False):
    """A plain body is one frame. In a stream each frame is one whole event, with its closing blank line.

    `headers` includes `Content-Type`. With `drop`, the connection is cut after the last frame.
    With the status 0, it is cut before anything is sent.
    """

    status: int
    headers: dict[str, str]
    frames: list[bytes]
    streamed: bool = False
    drop: bool = False
    relays: Sequence[Relay] = ()

    def copy(self) -> "Encoded":
        return replace(self, headers=dict(self.headers), frames=list(self.frames))


def as_json(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Encoded:
    return Encoded(status, {"Content-Type": JSON, **(headers or {})}, [encode(value)])
