"""Requests, replies and events of Anthropic's Messages API."""

import base64
from typing import Any, Self

from ai_client.core.json_object import JsonObject, always


class CacheControl(JsonObject, kw_only=True):
    """A breakpoint: the request up to here is cached, for a later one with the same prefix."""

    type: str = always("ephemeral")
    ttl: str | None = None

    @classmethod
    def ephemeral(cls) -> Self:
        return cls()

    @classmethod
    def ephemeral_1h(cls) -> Self:
        return cls(ttl="1h")


class ThinkingConfig(JsonObject, kw_only=True):
    type: str
    budget_tokens: int | None = None
    """At least 1,024, and below `max_tokens`."""
    display: str | None = None

    @classmethod
    def enabled(cls, budget_tokens: int) -> Self:
        return cls(type="enabled", budget_tokens=budget_tokens)

    @classmethod
    def adaptive(cls) -> Self:
        return cls(type="adaptive")

    @classmethod
    def disabled(cls) -> Self:
        return cls(type="disabled")


class Source(JsonObject, kw_only=True):
    """Where an image or a document comes from."""

    type: str
    media_type: str | None = None
    data: str | None = None
    url: str | None = None
    file_id: str | None = None

    @classmethod
    def of(cls, content: bytes | str, media_type: str) -> Self:
        """Bytes are sent in the request; a string is a URL."""
        if isinstance(content, str):
            return cls(type="url", url=content)
        return cls(type="base64", media_type=media_type, data=base64.b64encode(content).decode())


class CitationsConfig(JsonObject, kw_only=True):
    enabled: bool | None = None


class ContentBlock(JsonObject, kw_only=True):
    """Every kind of block, in requests and replies. `type` says which fields apply."""

    familiar_types = frozenset({"text", "thinking", "redacted_thinking", "tool_use", "tool_result", "image"})

    type: str
    text: str | None = None
    citations: list[dict[str, Any]] | CitationsConfig | None = None
    """On text, the passages that it cites. On a document, whether it may be cited."""
    thinking: str | None = None
    signature: str | None = None
    data: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    """A tool's arguments, decoded."""
    tool_use_id: str | None = None
    content: "str | list[ContentBlock] | None" = None
    is_error: bool | None = None
    source: Source | None = None
    title: str | None = None
    context: str | None = None
    cache_control: CacheControl | None = None

    @classmethod
    def of(cls, text: str, cache_control: CacheControl | None = None) -> Self:
        return cls(type="text", text=text, cache_control=cache_control)

    @classmethod
    def image(cls, content: bytes | str, media_type: str = "image/png") -> Self:
        """An image, from its bytes or its URL."""
        return cls(type="image", source=Source.of(content, media_type))

    @classmethod
    def pdf(cls, content: bytes | str, *, title: str | None = None, citations: bool = False) -> Self:
        """A PDF, from its bytes or its URL."""
        return cls._document(Source.of(content, "application/pdf"), title, citations)

    @classmethod
    def document(cls, text: str, *, title: str | None = None, citations: bool = False) -> Self:
        return cls._document(Source(type="text", media_type="text/plain", data=text), title, citations)

    @classmethod
    def tool_result(cls, tool_use_id: str, content: "str | list[ContentBlock]", *, is_error: bool = False) -> Self:
        return cls(type="tool_result", tool_use_id=tool_use_id, content=content, is_error=is_error or None)

    @classmethod
    def _document(cls, source: Source, title: str | None, citations: bool) -> Self:
        config = CitationsConfig(enabled=True) if citations else None
        return cls(type="document", source=source, title=title, citations=config)


class InputMessage(JsonObject, kw_only=True):
    role: str
    content: str | list[ContentBlock]

    @classmethod
    def user(cls, content: str | list[ContentBlock]) -> Self:
        return cls(role="user", content=content)

    @classmethod
    def assistant(cls, content: str | list[ContentBlock]) -> Self:
        """Pass a reply's `content` to send that turn back, thinking signatures included."""
        return cls(role="assistant", content=content)


class Tool(JsonObject, kw_only=True):
    name: str
    description: str | None = None
    input_schema: dict[str, Any] | None = None
    type: str | None = None
    """Names a tool that Anthropic defines, such as web search."""
    strict: bool | None = None
    cache_control: CacheControl | None = None

    @classmethod
    def of(cls, name: str, description: str, input_schema: dict[str, Any], *, strict: bool | None = None) -> Self:
        return cls(name=name, description=description, input_schema=input_schema, strict=strict)


class ToolChoice(JsonObject, kw_only=True):
    type: str
    """auto, any, none, or tool with a `name`."""
    name: str | None = None
    disable_parallel_tool_use: bool | None = None


class CountTokensParams(JsonObject, kw_only=True):
    model: str
    messages: list[InputMessage]
    system: str | list[ContentBlock] | None = None
    tools: list[Tool] | None = None
    tool_choice: ToolChoice | None = None
    """Ollama ignores it."""
    thinking: ThinkingConfig | None = None
    output_config: dict[str, Any] | None = None
    cache_control: CacheControl | None = None


class CreateMessageParams(CountTokensParams, kw_only=True):
    max_tokens: int
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    stop_sequences: list[str] | None = None
    metadata: dict[str, Any] | None = None
    service_tier: str | None = None
    stream: bool | None = None
    """Set by the method that sends the request."""


class Usage(JsonObject, kw_only=True):
    """A count that the server did not give is None, not zero."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation: dict[str, Any] | None = None
    output_tokens_details: dict[str, Any] | None = None
    server_tool_use: dict[str, Any] | None = None
    service_tier: str | None = None
    inference_geo: str | None = None


class Message(JsonObject, kw_only=True):
    id: str | None = None
    type: str | None = None
    role: str = always("assistant")
    model: str | None = None
    content: list[ContentBlock] = always([])
    stop_reason: str | None = None
    stop_sequence: str | None = None
    stop_details: dict[str, Any] | None = None
    container: dict[str, Any] | None = None
    usage: Usage | None = None

    def text(self) -> str:
        """The text blocks, joined."""
        return "".join(block.text or "" for block in self.content if block.type == "text")

    def tool_uses(self) -> list[ContentBlock]:
        return [block for block in self.content if block.type == "tool_use"]


class Delta(JsonObject, kw_only=True):
    """The next piece of a block, or in `message_delta` the reason to stop."""

    familiar_types = frozenset({"text_delta", "input_json_delta", "thinking_delta", "signature_delta"})

    type: str | None = None
    text: str | None = None
    partial_json: str | None = None
    thinking: str | None = None
    signature: str | None = None
    citation: dict[str, Any] | None = None
    stop_reason: str | None = None
    stop_sequence: str | None = None
    stop_details: dict[str, Any] | None = None
    container: dict[str, Any] | None = None


class MessageStreamEvent(JsonObject, kw_only=True):
    """Every kind of event. `type` says which fields apply."""

    familiar_types = frozenset({"message_start", "content_block_start", "content_block_delta", "message_delta"})

    type: str = ""
    message: Message | None = None
    index: int | None = None
    content_block: ContentBlock | None = None
    delta: Delta | None = None
    usage: Usage | None = None


class TokenCount(JsonObject, kw_only=True):
    input_tokens: int
