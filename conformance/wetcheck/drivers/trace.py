"""The record of one request, which fills in while it is sent and answered."""

from dataclasses import dataclass, field

from wetcheck.drivers.websocket import WebSocket
from wetcheck.exchange import Exchange, Request, Response


@dataclass
class Trace:
    """What is known of one exchange so far. A status of 0 means that no response has come."""

    transfer: str = "plain"
    extra_seconds: float = 0
    request: Request | None = None
    response: Response = field(default_factory=lambda: Response(0, {}, b""))
    chunks: list[bytes] = field(default_factory=list)
    problem: str = ""  # why there is no response, or not all of it
    started: float = 0
    seconds: float = 0
    progressed: float = 0
    reused_connection: bool = False
    is_raw: bool = False  # the request was written by a scenario, not by a client library
    began: float = 0  # `started`, on the monotonic clock
    websocket: WebSocket | None = None  # if the request is a turn on it

    @property
    def exchange(self) -> Exchange:
        assert self.request is not None
        return Exchange(self.request, self.response, self.started, self.seconds)

    @property
    def so_far(self) -> Response:
        """The response with as much of its body as has come."""
        return Response(self.response.status, self.response.headers, b"".join(self.chunks))
