"""The endpoints of the OpenAI-compatible surface."""

from typing import Any, Self

from msgspec.structs import replace

from ai_client.core.call import StreamCall
from ai_client.core.errors import DecodeError
from ai_client.core.http import AiHttp, AsyncAiHttp, AsyncStream, Stream
from ai_client.core.settings import Conventions, Headers
from ai_client.openai.types import (
    ChatCompletion,
    ChatCompletionChunk,
    CreateChatCompletionRequest,
    CreateEmbeddingRequest,
    CreateEmbeddingResponse,
    ListModelsResponse,
)

CONVENTIONS = Conventions("openai", root="/v1", root_only_if_bare=True)
OPENAI_URL = "https://api.openai.com/v1"


class _Chunks(StreamCall[ChatCompletionChunk]):
    closing_event = "[DONE]"

    def event(self, name: bytes, data: bytes) -> ChatCompletionChunk | None:
        if data == b"[DONE]":
            self.finished = True
            return None
        if not name or name == b"message":
            return self.decode(data, ChatCompletionChunk)
        # Chunks have no name as a rule, so this may be a gateway's ping.
        try:
            chunk = self.decode(data, ChatCompletionChunk)
        except DecodeError:
            if b'"choices"' in data:
                raise
            return None
        return chunk if chunk.choices or chunk.usage else None


def _whole(request: CreateChatCompletionRequest) -> CreateChatCompletionRequest:
    return replace(request, stream=False) if request.stream else request


class Client(AiHttp):
    """Any OpenAI-compatible server. A `base_url` with no path gets `/v1`; any other is used as given."""

    conventions = CONVENTIONS

    @classmethod
    def openai(cls, api_key: str, **settings: Any) -> Self:
        return cls(OPENAI_URL, api_key, **settings)

    def chat(self, request: CreateChatCompletionRequest, *, extra_headers: Headers | None = None) -> ChatCompletion:
        return self._call("POST", "/chat/completions", _whole(request), extra_headers).reply(ChatCompletion)

    def chat_stream(
        self, request: CreateChatCompletionRequest, *, extra_headers: Headers | None = None
    ) -> Stream[ChatCompletionChunk]:
        return self._stream(_Chunks, "/chat/completions", replace(request, stream=True), extra_headers)

    @staticmethod
    def next_chunk(reader: Stream[ChatCompletionChunk]) -> ChatCompletionChunk:
        return next(reader)

    def embeddings(
        self, request: CreateEmbeddingRequest, *, extra_headers: Headers | None = None
    ) -> CreateEmbeddingResponse:
        """Groq, OpenRouter and Anthropic's compatible endpoint have none."""
        return self._call("POST", "/embeddings", request, extra_headers).reply(CreateEmbeddingResponse)

    def models(self, *, extra_headers: Headers | None = None) -> ListModelsResponse:
        """Anthropic's compatible endpoint answers 401 unless `extra_headers` has `x-api-key`."""
        return self._call("GET", "/models", None, extra_headers).reply(ListModelsResponse)


class AsyncClient(AsyncAiHttp):
    """`Client` for async code."""

    conventions = CONVENTIONS

    @classmethod
    def openai(cls, api_key: str, **settings: Any) -> Self:
        return cls(OPENAI_URL, api_key, **settings)

    async def chat(
        self, request: CreateChatCompletionRequest, *, extra_headers: Headers | None = None
    ) -> ChatCompletion:
        return (await self._call("POST", "/chat/completions", _whole(request), extra_headers)).reply(ChatCompletion)

    def chat_stream(
        self, request: CreateChatCompletionRequest, *, extra_headers: Headers | None = None
    ) -> AsyncStream[ChatCompletionChunk]:
        return self._stream(_Chunks, "/chat/completions", replace(request, stream=True), extra_headers)

    async def embeddings(
        self, request: CreateEmbeddingRequest, *, extra_headers: Headers | None = None
    ) -> CreateEmbeddingResponse:
        return (await self._call("POST", "/embeddings", request, extra_headers)).reply(CreateEmbeddingResponse)

    async def models(self, *, extra_headers: Headers | None = None) -> ListModelsResponse:
        return (await self._call("GET", "/models", None, extra_headers)).reply(ListModelsResponse)
