"""A persona is data: how the server behaves when it stands in for one provider."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct

from wetcheck_io import yamlfile
from wetcheck_io.errors import InputError
from wetcheck_server.settings import Limits

FOLDER = Path(__file__).parent / "personas"

Endpoint = Literal[
    "azure",
    "bare_messages",
    "chat",
    "compact",
    "completions",
    "conversations",
    "count_tokens",
    "embeddings",
    "input_tokens",
    "messages",
    "models",
    "moderations",
    "ollama",
    "responses",
    "stored_responses",
    "websocket",
]
ReplyPart = Literal[
    "chat",
    "chat_choice",
    "chat_message",
    "chat_usage",
    "response",
    "function_tool",
    "message",
    "message_usage",
    "tool_use",
]
Kind = Literal["string", "integer", "number", "boolean", "array", "object"]

# What a persona may have beyond Wetware's behaviour.
Feature = Literal[
    "allowed_tools",  # that kind of `tool_choice`
    "any_key",  # without --api-key, any key passes
    "any_model",  # any model name passes
    "both_credentials",  # Messages may carry x-api-key and a Bearer token at once
    "documents",  # documents, audio, and files by id
    "dotted_names",  # a tool's name may have dots
    "eager_calls",  # the automatic operator calls a tool without being forced
    "empty_reply",  # a reply's text may be empty
    "full_chat",  # chat takes custom tools and the role `function`
    "full_schema",  # all of JSON Schema; a call id may recur; past arguments are not checked on OpenAI's APIs
    "hosted_tools",  # hosted and deferred tools are accepted
    "json_must_be_mentioned",  # JSON-object output needs the word "json" in the prompt
    "loose_chat",  # chat takes Mistral's and OpenRouter's own parts and tools
    "model_first",  # an unknown model is reported before other mistakes
    "models_need_x_api_key",  # /v1/models takes no Bearer token
    "no_auth",  # without --api-key, no key is needed
    "open_responses",  # the events of the Open Responses specification
    "prompt_cache",  # `cache_control` writes and reads a cache
    "reasoning_content_field",  # chat shows thinking in `reasoning_content`
    "reasoning_field",  # chat shows thinking in `reasoning`; with neither feature, it is hidden
    "refusal",  # a reply may be a refusal
    "remote_images",  # image URLs, GIF and WebP
    "strict_history",  # refuses what the vendors do, such as empty text blocks, bad call ids and lone reasoning
    "text_with_calls",  # a reply may have both text and calls
    "thinking",  # a reply may have thinking
    "truncation",  # `stop` and token limits cut the reply
    "unknown_fields",  # unknown top-level fields are ignored
    "usage",  # replies count their tokens
]


class Source(Struct, forbid_unknown_fields=True):
    """What a claim rests on. A claim whose source is `ours` is a choice that no source settles."""

    title: str
    how: Literal["measured", "recorded", "read"]


class Field(Struct, forbid_unknown_fields=True):
    """What an optional request field may hold, and what becomes of it. Null always means absent."""

    source: str = ""
    use: Literal["honour", "ignore", "hint", "refuse"] = "honour"
    """`hint` is like `ignore`, but the value's size is limited."""
    type: tuple[Kind, ...] = ()
    required: bool = False
    minimum: float | None = None
    maximum: float | None = None
    cap: float | None = None
    values: list[Any] | None = None
    only: list[Any] | None = None
    """The valid values that are also supported."""
    longest: int | None = None
    most: int | None = None
    longest_key: int | None = None
    each: Field | None = None
    fields: dict[str, Field] = {}
    needs: str | None = None
    excludes: str | None = None
    late_range: bool = False
    """The range is checked last. That refusal has no code, and names the top-level field."""


class _File(Struct):
    summary: str
    version: int = 1
    extends: tuple[str, ...] = ()
    sources: dict[str, Source] = {}
    prefix: str | None = None
    endpoints: dict[str, str | None] = {}
    features: dict[str, str | None] = {}
    limits: dict[str, Any] = {}
    fields: dict[str, dict[str, dict[str, Any]]] = {}
    replies: dict[str, dict[str, Any]] = {}


class Persona(Struct, eq=False):
    """`endpoints` and `features` map each name to the source of the claim."""

    name: str
    summary: str
    sources: dict[str, Source]
    prefix: str | None
    endpoints: dict[Endpoint, str]
    features: dict[Feature, str]
    limits: Limits
    fields: dict[str, dict[str, Field]]
    replies: dict[ReplyPart, dict[str, Any]]
    """For each part of a reply, the provider's further fields with their usual values."""

    def has(self, feature: Feature) -> bool:
        return feature in self.features

    def __repr__(self) -> str:
        return f"Persona({self.name!r})"


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.yaml"))


@cache
def load(name: str) -> Persona:
    if name not in names():
        raise InputError(f"no persona is named `{name}`{yamlfile.suggestion(name, names())}")
    merged: dict[str, Any] = {}
    for file in _lineage(name).values():
        merged = _overlay(merged, {key: value for key, value in msgspec.to_builtins(file).items() if value is not None})
    for claims in ("endpoints", "features"):
        merged[claims] = {claim: source for claim, source in merged[claims].items() if source}
    merged["replies"] = {part: merged["replies"].get(part, {}) for part in get_args(ReplyPart)} | merged["replies"]
    return msgspec.convert({"prefix": None, **merged, "name": name}, Persona)


def _lineage(name: str) -> dict[str, _File]:
    """A file after those that it extends. A base that two of them share comes once, before both."""
    file = yamlfile.read(FOLDER / f"{name}.yaml", _File).value
    return {key: each for base in file.extends for key, each in _lineage(base).items()} | {name: file}


def _overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _overlay(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in changes.items()
    }
