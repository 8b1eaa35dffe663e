"""One request and its reply, as a fault sees them."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from multidict import CIMultiDict

from .documents import Object, parse, serialize

Api = Literal["chat", "responses", "messages"]


class BrokenUpstreamError(Exception):
    """The connection to the upstream failed before the reply was whole."""


@dataclass
class Reply:
    status: int
    headers: CIMultiDict[str]
    body: AsyncIterator[bytes]

    @property
    def streamed(self) -> bool:
        return self.status == 200 and self.headers.get("Content-Type", "").lower().startswith("text/event-stream")

    def with_body(self, body: AsyncIterator[bytes]) -> "Reply":
        headers = self.headers.copy()
        headers.popall("Content-Length", None)
        return replace(self, headers=headers, body=body)

    async def read(self) -> bytes:
        return b"".join([piece async for piece in self.body])


def whole_reply(status: int, body: bytes, content_type: str = "application/json") -> Reply:
    async def pieces() -> AsyncIterator[bytes]:
        yield body

    return Reply(status, CIMultiDict({"Content-Type": content_type}), pieces())


@dataclass
class SharedState:
    """What the callers of one proxy have in common. Only a fault that mixes callers uses it."""

    open_exchanges: list["Exchange"] = field(default_factory=list)
    cached_prompt: list[Object] = field(default_factory=list)
    parsed_calls: list[Object] = field(default_factory=list)


@dataclass(eq=False)
class Exchange:
    api: Api | None
    headers: CIMultiDict[str]
    body: bytes
    shared: SharedState
    send: Callable[[CIMultiDict[str], bytes], Awaitable[Reply]]
    outlives_caller: bool = False

    @cached_property
    def request(self) -> Object:
        return parse(self.body)

    @property
    def wants_stream(self) -> bool:
        return self.request.get("stream") is True

    async def forward(self, request: Object | None = None) -> Reply:
        """Send the caller's own bytes to the upstream, or else a changed request."""
        return await self.send(self.headers, self.body if request is None else serialize(request))
