"""The endpoints of the OpenAI-compatible surface."""

from functools import cached_property
from typing import Any, Self

from msgspec.structs import replace

from ai_client.core.call import StreamCall
from ai_client.core.errors import DecodeError, IncompleteStreamError
from ai_client.core.http import AiHttp, AsyncAiHttp, AsyncStream, Stream
from ai_client.core.settings import Conventions, Headers
from ai_client.openai.types import (
    ChatCompletion,
    ChatCompletionChunk,
    CreateChatCompletionRequest,
    CreateEmbeddingRequest,
    CreateEmbeddingResponse,
    Delta,
    ListModelsResponse,
)

CONVENTIONS = Conventions("openai", root="/v1", root_only_if_bare=True)
OPENAI_URL = "https://api.openai.com/v1"


class _Chunks(StreamCall[ChatCompletionChunk]):
    closing_event = "[DONE]"
    _ended_with_usage = False

    @cached_property
    def _finished_choices(self) -> dict[int, bool]:
        return {}

    def event(self, name: bytes, data: bytes) -> ChatCompletionChunk | None:
        choices = self._finished_choices
        if data == b"[DONE]":
            # A gateway may send [DONE] after its upstream broke off. Closing usage also shows a proper end.
            if not choices or not (all(choices.values()) or self._ended_with_usage):
                raise self.error(IncompleteStreamError, "the stream reached [DONE] without a finish_reason")
            self.finished = True
            return None
        if (chunk := self._chunk(name, data)) is None:
            return None
        self._ended_with_usage = bool(chunk.usage) and not any(_has_output(choice.delta) for choice in chunk.choices)
        for choice in chunk.choices:
            if choice.finish_reason == "error":
                raise self.provider_error(data)
            if not choices.get(choice.index):
                choices[choice.index] = bool(choice.finish_reason)
        return chunk

    def _chunk(self, name: bytes, data: bytes) -> ChatCompletionChunk | None:
        if not name or name == b"message":
            return self.decode(data, ChatCompletionChunk)
        # Chunks normally have no event name, so this may be a gateway's ping.
        try:
            chunk = self.decode(data, ChatCompletionChunk)
        except DecodeError:
            if b'"choices"' in data:
                raise
            return None
        return chunk if chunk.choices or chunk.usage else None


def _has_output(delta: Delta) -> bool:
    return bool(delta.content or delta.tool_calls or delta.reasoning or delta.reasoning_content)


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
