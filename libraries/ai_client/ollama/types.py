"""Requests and replies of Ollama's native API. Durations are in nanoseconds, and times in RFC 3339."""

import base64
from collections.abc import Iterable
from typing import Any, Self

import msgspec

from ai_client.core.json_object import JsonObject, always
from ai_client.openai.types import TokenLogprob, Tool


class FunctionCall(JsonObject, kw_only=True):
    index: int | None = None
    name: str
    arguments: dict[str, Any] = always({})
    """Decoded, unlike on the compatible surface."""


class ToolCall(JsonObject, kw_only=True):
    id: str | None = None
    function: FunctionCall


class Message(JsonObject, kw_only=True):
    role: str = always("assistant")
    content: str = always("")
    thinking: str | None = None
    images: list[str] | None = None
    """In base64."""
    tool_calls: list[ToolCall] | None = None
    tool_name: str | None = None
    tool_call_id: str | None = None

    @classmethod
    def system(cls, content: str) -> Self:
        return cls(role="system", content=content)

    @classmethod
    def user(cls, content: str, images: Iterable[bytes] = ()) -> Self:
        return cls(role="user", content=content, images=[base64.b64encode(data).decode() for data in images] or None)

    @classmethod
    def assistant(cls, content: str) -> Self:
        return cls(role="assistant", content=content)

    @classmethod
    def tool(cls, tool_name: str, content: str) -> Self:
        return cls(role="tool", tool_name=tool_name, content=content)


class Options(JsonObject, kw_only=True):
    num_ctx: int | None = None
    """The context window, in tokens. Changing it loads the model again."""
    num_predict: int | None = None
    temperature: float | None = None
    top_k: int | None = None
    top_p: float | None = None
    min_p: float | None = None
    repeat_penalty: float | None = None
    seed: int | None = None
    stop: list[str] | None = None


class ChatRequest(JsonObject, kw_only=True):
    model: str
    messages: list[Message]
    tools: list[Tool] | None = None
    format: str | dict[str, Any] | None = None
    """The word json, or a JSON Schema."""
    options: Options | None = None
    think: bool | str | None = None
    """Refused by a model without the capability `thinking`."""
    keep_alive: str | int | float | None = None
    """How long the model stays loaded: seconds, or such as "10m". 0 unloads it, and -1 keeps it."""
    logprobs: bool | None = None
    top_logprobs: int | None = None
    stream: bool | None = None
    """Set by the method that sends the request."""


class ChatResponse(JsonObject, kw_only=True):
    """A whole reply, or one piece of a stream."""

    model: str | None = None
    created_at: str | None = None
    message: Message = msgspec.field(default_factory=Message)
    done: bool
    done_reason: str | None = None
    total_duration: int | None = None
    load_duration: int | None = None
    prompt_eval_count: int | None = None
    prompt_eval_duration: int | None = None
    eval_count: int | None = None
    eval_duration: int | None = None
    logprobs: list[TokenLogprob] | None = None


class ModelDetails(JsonObject, kw_only=True):
    parent_model: str | None = None
    format: str | None = None
    family: str | None = None
    families: list[str] | None = None
    parameter_size: str | None = None
    quantization_level: str | None = None


class Model(JsonObject, kw_only=True):
    name: str
    model: str | None = None
    modified_at: str | None = None
    size: int | None = None
    digest: str | None = None
    details: ModelDetails | None = None
    expires_at: str | None = None
    """Only from `ps`, like `size_vram` and `context_length`."""
    size_vram: int | None = None
    context_length: int | None = None


class ListResponse(JsonObject, kw_only=True):
    models: list[Model] = always([])


class _AboutModel(JsonObject, kw_only=True):
    model: str

    @classmethod
    def of(cls, model: str) -> Self:
        return cls(model=model)


class ShowRequest(_AboutModel, kw_only=True):
    verbose: bool | None = None


class ShowResponse(JsonObject, kw_only=True):
    capabilities: list[str] = always([])
    """Such as completion, tools, vision, thinking and embedding."""
    details: ModelDetails | None = None
    model_info: dict[str, Any] | None = None
    modelfile: str | None = None
    parameters: str | None = None
    template: str | None = None
    system: str | None = None
    license: str | None = None
    modified_at: str | None = None


class PullRequest(_AboutModel, kw_only=True):
    insecure: bool | None = None
    stream: bool | None = None
    """Set by the method that sends the request."""


class StatusEvent(JsonObject, kw_only=True):
    status: str | None = None
    digest: str | None = None
    total: int | None = None
    completed: int | None = None


class DeleteRequest(_AboutModel, kw_only=True):
    pass


class CopyRequest(JsonObject, kw_only=True):
    source: str
    destination: str

    @classmethod
    def of(cls, source: str, destination: str) -> Self:
        return cls(source=source, destination=destination)
