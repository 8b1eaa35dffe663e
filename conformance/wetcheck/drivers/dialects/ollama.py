"""Writes requests to Ollama's native API."""

from typing import Any

from wetcheck.catalog.language import Json
from wetcheck.catalog.profile import Profile
from wetcheck.drivers.dialects.dialect import Dialect
from wetcheck.drivers.dialects.shared_fields import (
    arguments_object,
    content_of,
    history_items,
    nested_tool,
    role_of,
    system_message,
    tool_list,
    without_nulls,
)


def _ollama_entry(entry: Json) -> list[Json]:
    content = content_of(entry) or ""
    parts: list[Any] = [
        {"text": p} if isinstance(p, str) else p for p in (content if isinstance(content, list) else [content])
    ]
    calls = [{"function": {"name": c["name"], "arguments": arguments_object(c)}} for c in entry.get("calls", [])]
    message = {
        "role": role_of(entry),
        "content": "\n".join(part["text"] for part in parts if "text" in part),
        "images": [part["image"].get("data", "") for part in parts if "image" in part] or None,
        "tool_calls": calls or None,
    }
    return [without_nulls(message)]


def _ollama(send: Json, profile: Profile) -> Json:
    if send.get("path") != "/api/chat":
        return {}
    return {
        "model": send["model"],
        "messages": system_message(send) + history_items(send, _ollama_entry),
        "tools": tool_list(send, nested_tool),
        "options": {"num_predict": send["max_tokens"]} if send.get("max_tokens") else None,
    }


def _replayed(document: Json) -> list[Json]:
    return [document["message"]]


OLLAMA = Dialect(
    path="/api/tags",
    body=_ollama,
    patch_key="ollama",
    has_tool_choice=False,
    replayed=_replayed,
    replayed_whole=_replayed,
)
