"""Requests and replies of the OpenAI-compatible surface. Enumerations are plain strings, so new values pass."""

import base64
import struct
from typing import TYPE_CHECKING, Any, Self

import msgspec

from ai_client.core.json_object import JsonObject, always


class ImageUrl(JsonObject, kw_only=True):
    url: str
    detail: str | None = None


if TYPE_CHECKING:
    _TextOrConstructor = Any
else:
    _TextOrConstructor = str | None


class ContentPart(JsonObject, kw_only=True):
    familiar_types = frozenset({"text", "image_url"})

    type: str
    text: _TextOrConstructor = None
    """On a part, its text. On the class, a constructor: `ContentPart.text("Hello")`."""
    image_url: ImageUrl | None = None

    @classmethod
    def image(cls, url: str, detail: str | None = None) -> Self:
        """An image by its URL. Ollama takes only `data:` URLs, which `image_bytes` makes."""
        return cls(type="image_url", image_url=ImageUrl(url=url, detail=detail))

    @classmethod
    def image_bytes(cls, data: bytes, media_type: str, detail: str | None = None) -> Self:
        return cls.image(f"data:{media_type};base64,{base64.b64encode(data).decode()}", detail)


class _Text:
    """Lets one name be both a field and a constructor, which a class body cannot say."""

    def __init__(self, slot: Any) -> None:
        self._slot = slot

    def __get__(self, part: ContentPart | None, cls: type[ContentPart]) -> Any:
        return (lambda text: cls(type="text", text=text)) if part is None else self._slot.__get__(part)

    def __set__(self, part: ContentPart, text: str | None) -> None:
        self._slot.__set__(part, text)


ContentPart.text = _Text(ContentPart.text)


class FunctionCall(JsonObject, kw_only=True):
    name: str | None = None
    arguments: str | None = None
    """JSON text, as the model wrote it. It may be invalid."""


class CustomCall(JsonObject, kw_only=True):
    name: str | None = None
    input: str | None = None


class ToolCall(JsonObject, kw_only=True):
    """A call, or in a stream a fragment of one."""

    index: int | None = None
    id: str | None = None
    type: str | None = None
    function: FunctionCall | None = None
    custom: CustomCall | None = None


class Message(JsonObject, kw_only=True):
    role: str = always("assistant")
    content: str | list[ContentPart] | None = always(None)
    name: str | None = None
    tool_calls: list[ToolCall] | None = None
    tool_call_id: str | None = None
    refusal: str | None = None
    annotations: list[dict[str, Any]] | None = None
    reasoning: str | None = None
    """Thinking, from Ollama, Groq, OpenRouter and vLLM."""
    reasoning_content: str | None = None
    """Thinking, from llama.cpp and LM Studio."""

    @classmethod
    def system(cls, content: str | list[ContentPart]) -> Self:
        return cls(role="system", content=content)

    @classmethod
    def developer(cls, content: str | list[ContentPart]) -> Self:
        return cls(role="developer", content=content)

    @classmethod
    def user(cls, content: str | list[ContentPart]) -> Self:
        return cls(role="user", content=content)

    @classmethod
    def assistant(cls, content: str | list[ContentPart]) -> Self:
        return cls(role="assistant", content=content)

    @classmethod
    def tool(cls, tool_call_id: str, content: str | list[ContentPart]) -> Self:
        return cls(role="tool", tool_call_id=tool_call_id, content=content)


class Function(JsonObject, kw_only=True):
    name: str
    """OpenAI refuses a name outside `[A-Za-z0-9_-]+`, which local servers accept."""
    description: str | None = None
    parameters: dict[str, Any] | None = None
    strict: bool | None = None


class Tool(JsonObject, kw_only=True):
    type: str = always("function")
    function: Function | None = None
    custom: dict[str, Any] | None = None

    @classmethod
    def of(cls, name: str, description: str, parameters: dict[str, Any], *, strict: bool | None = None) -> Self:
        return cls(function=Function(name=name, description=description, parameters=parameters, strict=strict))


class StreamOptions(JsonObject, kw_only=True):
    include_usage: bool | None = None
    """Asks for a last chunk with the usage of the whole request, and no choices."""


class CreateChatCompletionRequest(JsonObject, kw_only=True):
    model: str
    messages: list[Message]
    max_completion_tokens: int | None = None
    """Ollama ignores it. OpenAI refuses it together with `max_tokens`."""
    max_tokens: int | None = None
    """Deprecated by OpenAI, but the only limit that Ollama reads."""
    temperature: float | None = None
    """Anthropic's compatible endpoint caps it at 1."""
    top_p: float | None = None
    n: int | None = None
    """Ollama ignores it. Anthropic's compatible endpoint refuses more than 1."""
    stop: str | list[str] | None = None
    seed: int | None = None
    """Anthropic's compatible endpoint ignores it."""
    presence_penalty: float | None = None
    """Anthropic's compatible endpoint ignores it."""
    frequency_penalty: float | None = None
    """Anthropic's compatible endpoint ignores it."""
    logit_bias: dict[str, int | float] | None = None
    """Ollama and Anthropic's compatible endpoint ignore it. Groq refuses it."""
    logprobs: bool | None = None
    """Anthropic's compatible endpoint ignores it. Groq refuses it."""
    top_logprobs: int | None = None
    """Anthropic's compatible endpoint ignores it. Groq refuses it."""
    tools: list[Tool] | None = None
    tool_choice: str | dict[str, Any] | None = None
    """Ollama ignores it, and llama.cpp ignores a named tool."""
    parallel_tool_calls: bool | None = None
    response_format: dict[str, Any] | None = None
    """Anthropic's compatible endpoint refuses all but a `json_schema` with `strict`."""
    reasoning_effort: str | None = None
    verbosity: str | None = None
    modalities: list[str] | None = None
    """Anthropic's compatible endpoint ignores it."""
    audio: dict[str, Any] | None = None
    prediction: dict[str, Any] | None = None
    service_tier: str | None = None
    """Anthropic's compatible endpoint ignores it."""
    store: bool | None = None
    """Anthropic's compatible endpoint ignores it."""
    metadata: dict[str, str] | None = None
    """Anthropic's compatible endpoint ignores it."""
    user: str | None = None
    """Ollama and Anthropic's compatible endpoint ignore it."""
    safety_identifier: str | None = None
    prompt_cache_key: str | None = None
    prompt_cache_retention: str | None = None
    stream: bool | None = None
    """Set by the method that sends the request."""
    stream_options: StreamOptions | None = None
    """OpenAI refuses it outside a stream."""


class PromptTokensDetails(JsonObject, kw_only=True):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    audio_tokens: int | None = None


class CompletionTokensDetails(JsonObject, kw_only=True):
    reasoning_tokens: int | None = None
    audio_tokens: int | None = None
    accepted_prediction_tokens: int | None = None
    rejected_prediction_tokens: int | None = None


class Usage(JsonObject, kw_only=True):
    """A count that the server did not give is None, not zero."""

    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: PromptTokensDetails | None = None
    completion_tokens_details: CompletionTokensDetails | None = None


class TokenLogprob(JsonObject, kw_only=True):
    token: str = always("")
    logprob: float | None = None
    bytes: list[int] | None = None
    top_logprobs: "list[TokenLogprob] | None" = None


class Logprobs(JsonObject, kw_only=True):
    content: list[TokenLogprob] | None = None
    refusal: list[TokenLogprob] | None = None


class Choice(JsonObject, kw_only=True):
    index: int = always(0)
    message: Message
    finish_reason: str | None = None
    logprobs: Logprobs | None = None


class _Completion(JsonObject, kw_only=True):
    id: str | None = None
    object: str | None = None
    created: int | float | None = None
    model: str | None = None
    usage: Usage | None = None
    service_tier: str | None = None
    system_fingerprint: str | None = None


class ChatCompletion(_Completion, kw_only=True):
    choices: list[Choice]


class Delta(JsonObject, kw_only=True):
    role: str | None = None
    content: str | list[ContentPart] | None = None
    """Text, except that Mistral streams its thinking as parts."""
    tool_calls: list[ToolCall] | None = None
    refusal: str | None = None
    annotations: list[dict[str, Any]] | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class ChunkChoice(JsonObject, kw_only=True):
    index: int = always(0)
    delta: Delta = msgspec.field(default_factory=Delta)
    finish_reason: str | None = None
    logprobs: Logprobs | None = None


class ChatCompletionChunk(_Completion, kw_only=True):
    choices: list[ChunkChoice] = always([])
    """Empty in the chunk that carries the usage, and in Azure's first."""
    obfuscation: str | None = None


class CreateEmbeddingRequest(JsonObject, kw_only=True):
    model: str
    input: str | list[Any]
    """A text, or a list of texts, of tokens or of lists of tokens."""
    encoding_format: str | None = None
    dimensions: int | None = None
    user: str | None = None


class Embedding(JsonObject, kw_only=True):
    index: int = always(0)
    object: str | None = None
    embedding: list[float] | str
    """Text if `encoding_format="base64"` was asked for. `vector()` reads both."""

    def vector(self) -> list[float]:
        if isinstance(self.embedding, list):
            return self.embedding
        return [value for (value,) in struct.iter_unpack("<f", base64.b64decode(self.embedding))]


class CreateEmbeddingResponse(JsonObject, kw_only=True):
    object: str | None = None
    data: list[Embedding]
    model: str | None = None
    usage: Usage | None = None


class Model(JsonObject, kw_only=True):
    id: str
    object: str | None = None
    created: int | float | None = None
    owned_by: str | None = None


class ListModelsResponse(JsonObject, kw_only=True):
    object: str | None = None
    data: list[Model] = always([])
    """Ollama sends null when it has no models."""
