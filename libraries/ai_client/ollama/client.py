"""The endpoints of Ollama's native API."""

from typing import Any, Self

from msgspec.structs import replace

from ai_client.core.call import StreamCall
from ai_client.core.framing import Ndjson
from ai_client.core.http import AiHttp, AsyncAiHttp, AsyncStream, Stream
from ai_client.core.settings import Conventions, Headers
from ai_client.ollama.types import (
    ChatRequest,
    ChatResponse,
    CopyRequest,
    DeleteRequest,
    ListResponse,
    PullRequest,
    ShowRequest,
    ShowResponse,
    StatusEvent,
)

CONVENTIONS = Conventions("ollama", root="/api")
LOCAL_URL = "http://127.0.0.1:11434"


class _Pieces(StreamCall[ChatResponse]):
    framing = Ndjson
    closing_event = '"done": true'

    def event(self, name: bytes, data: bytes) -> ChatResponse:
        piece = self.decode(data, ChatResponse)
        self.finished = piece.done
        return piece


class _Progress(StreamCall[StatusEvent]):
    framing = Ndjson
    closing_event = '"status": "success"'
    open_ended = True

    def event(self, name: bytes, data: bytes) -> StatusEvent:
        event = self.decode(data, StatusEvent)
        self.finished = event.status == "success"
        return event


class Client(AiHttp):
    """An Ollama daemon. `base_url` is the root, with or without `/api`."""

    conventions = CONVENTIONS

    @classmethod
    def local(cls, **settings: Any) -> Self:
        return cls(LOCAL_URL, **settings)

    def chat(self, request: ChatRequest, *, extra_headers: Headers | None = None) -> ChatResponse:
        return self._call("POST", "/chat", replace(request, stream=False), extra_headers).reply(ChatResponse)

    def chat_stream(self, request: ChatRequest, *, extra_headers: Headers | None = None) -> Stream[ChatResponse]:
        return self._stream(_Pieces, "/chat", replace(request, stream=True), extra_headers)

    def tags(self) -> ListResponse:
        """The models on disk."""
        return self._call("GET", "/tags").reply(ListResponse)

    def ps(self) -> ListResponse:
        """The models in memory, and when each expires."""
        return self._call("GET", "/ps").reply(ListResponse)

    def show(self, request: ShowRequest) -> ShowResponse:
        return self._call("POST", "/show", request).reply(ShowResponse)

    def pull(self, request: PullRequest) -> Stream[StatusEvent]:
        """Closing the stream early cancels the download."""
        return self._stream(_Progress, "/pull", replace(request, stream=True), None)

    def copy(self, request: CopyRequest) -> None:
        self._call("POST", "/copy", request).acknowledgement()

    def delete(self, request: DeleteRequest) -> None:
        self._call("DELETE", "/delete", request).acknowledgement()

    @staticmethod
    def next_chunk(reader: Stream[ChatResponse]) -> ChatResponse:
        return next(reader)

    @staticmethod
    def next_status(reader: Stream[StatusEvent]) -> StatusEvent:
        return next(reader)


class AsyncClient(AsyncAiHttp):
    """`Client` for async code."""

    conventions = CONVENTIONS

    @classmethod
    def local(cls, **settings: Any) -> Self:
        return cls(LOCAL_URL, **settings)

    async def chat(self, request: ChatRequest, *, extra_headers: Headers | None = None) -> ChatResponse:
        return (await self._call("POST", "/chat", replace(request, stream=False), extra_headers)).reply(ChatResponse)

    def chat_stream(self, request: ChatRequest, *, extra_headers: Headers | None = None) -> AsyncStream[ChatResponse]:
        return self._stream(_Pieces, "/chat", replace(request, stream=True), extra_headers)

    async def tags(self) -> ListResponse:
        return (await self._call("GET", "/tags")).reply(ListResponse)

    async def ps(self) -> ListResponse:
        return (await self._call("GET", "/ps")).reply(ListResponse)

    async def show(self, request: ShowRequest) -> ShowResponse:
        return (await self._call("POST", "/show", request)).reply(ShowResponse)

    def pull(self, request: PullRequest) -> AsyncStream[StatusEvent]:
        return self._stream(_Progress, "/pull", replace(request, stream=True), None)

    async def copy(self, request: CopyRequest) -> None:
        (await self._call("POST", "/copy", request)).acknowledgement()

    async def delete(self, request: DeleteRequest) -> None:
        (await self._call("DELETE", "/delete", request)).acknowledgement()
