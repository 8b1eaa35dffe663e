"""The endpoints of Anthropic's native API."""

from typing import Any, Self

from msgspec.structs import replace

from ai_client.anthropic.types import CountTokensParams, CreateMessageParams, Message, MessageStreamEvent, TokenCount
from ai_client.core.call import Call, StreamCall
from ai_client.core.errors import DecodeError, IncompleteStreamError
from ai_client.core.http import AiHttp, AsyncAiHttp, AsyncStream, Stream
from ai_client.core.settings import Conventions, Headers

CONVENTIONS = Conventions(
    "anthropic", root="/v1", key_header="x-api-key", key_prefix="", headers=(("anthropic-version", "2023-06-01"),)
)
ANTHROPIC_URL = "https://api.anthropic.com"


class _Events(StreamCall[MessageStreamEvent]):
    closing_event = "message_stop"
    _started = _has_content = _has_stop_reason = False

    def event(self, name: bytes, data: bytes) -> MessageStreamEvent | None:
        try:
            event = self.decode(data, MessageStreamEvent)
        except DecodeError:
            if not name or name.startswith((b"message", b"content_block")):
                raise
            return None  # A gateway's own event, which need not be JSON.
        event.type = event.type or name.decode(errors="replace")
        if event.type == "error":
            raise self.provider_error(data)
        if event.type != "content_block_delta":
            self._follow(event)
        return event

    def _follow(self, event: MessageStreamEvent) -> None:
        """When its upstream breaks off, a gateway may start the reply again or just send message_stop."""
        if event.type == "message_start":
            if self._has_content:
                raise self.error(IncompleteStreamError, "the stream started a second message before the first ended")
            self._started = True
        elif event.type == "content_block_start":
            self._has_content = True
        elif event.type == "message_stop":
            if not (self._started and self._has_stop_reason):
                missing = "stop_reason" if self._started else "message_start"
                raise self.error(IncompleteStreamError, f"the stream reached message_stop without a {missing}")
            self.finished = True
        if (part := event.delta or event.message) and part.stop_reason:
            self._has_stop_reason = True


def _whole(request: CreateMessageParams) -> CreateMessageParams:
    return replace(request, stream=False) if request.stream else request


def _message(call: Call) -> Message:
    message = call.reply(Message)
    # `content` cannot be required: servers leave it null in `message_start` and in an empty reply.
    if not (message.content or message.stop_reason or message.type == "message"):
        raise call.error(DecodeError, "the reply is not a Message", call.received)
    return message


def _countable(request: CountTokensParams) -> CountTokensParams:
    """The endpoint refuses `max_tokens` and the other fields that do not bear on the prompt."""
    return CountTokensParams(**{name: getattr(request, name) for name in CountTokensParams.__struct_fields__})


class Client(AiHttp):
    """Anthropic's Messages API. `base_url` is the root, with or without `/v1`."""

    conventions = CONVENTIONS

    @classmethod
    def anthropic(cls, api_key: str, **settings: Any) -> Self:
        return cls(ANTHROPIC_URL, api_key, **settings)

    def messages(self, request: CreateMessageParams, *, extra_headers: Headers | None = None) -> Message:
        return _message(self._call("POST", "/messages", _whole(request), extra_headers))

    def messages_stream(
        self, request: CreateMessageParams, *, extra_headers: Headers | None = None
    ) -> Stream[MessageStreamEvent]:
        return self._stream(_Events, "/messages", replace(request, stream=True), extra_headers)

    @staticmethod
    def next_event(reader: Stream[MessageStreamEvent]) -> MessageStreamEvent:
        return next(reader)

    def count_tokens(self, request: CountTokensParams, *, extra_headers: Headers | None = None) -> TokenCount:
        """Prices a request without running it, and takes a `CreateMessageParams` too. Ollama has no such endpoint."""
        return self._call("POST", "/messages/count_tokens", _countable(request), extra_headers).reply(TokenCount)


class AsyncClient(AsyncAiHttp):
    """`Client` for async code."""

    conventions = CONVENTIONS

    @classmethod
    def anthropic(cls, api_key: str, **settings: Any) -> Self:
        return cls(ANTHROPIC_URL, api_key, **settings)

    async def messages(self, request: CreateMessageParams, *, extra_headers: Headers | None = None) -> Message:
        return _message(await self._call("POST", "/messages", _whole(request), extra_headers))

    def messages_stream(
        self, request: CreateMessageParams, *, extra_headers: Headers | None = None
    ) -> AsyncStream[MessageStreamEvent]:
        return self._stream(_Events, "/messages", replace(request, stream=True), extra_headers)

    async def count_tokens(self, request: CountTokensParams, *, extra_headers: Headers | None = None) -> TokenCount:
        call = await self._call("POST", "/messages/count_tokens", _countable(request), extra_headers)
        return call.reply(TokenCount)
