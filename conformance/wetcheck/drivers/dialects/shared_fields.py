"""Reads a scenario's history, and writes the parts of a request that several APIs have in common."""

from collections.abc import Callable
from typing import Any

import msgspec

from wetcheck.catalog.language import Json

ROLES = ("system", "developer", "user", "assistant")


def arguments_text(call: Json) -> str:
    arguments = call.get("arguments", {})
    return arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()


def role_of(entry: Json) -> str:
    return next((role for role in ROLES if role in entry), "tool" if "result" in entry else "assistant")


def content_of(entry: Json) -> Any:
    return entry.get("result", entry.get(role_of(entry)))


def without_nulls(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def picked(source: Json, *keys: str) -> Json:
    return {key: source[key] for key in keys if key in source}


def content_parts(content: Any, text_type: str, image: Callable[[Json], Json]) -> Any:
    if not isinstance(content, list):
        return content
    parts: list[Any] = [{"text": part} if isinstance(part, str) else part for part in content]
    return [
        part["raw"] if "raw" in part else image(part["image"]) if "image" in part else {"type": text_type, **part}
        for part in parts
    ]


def image_url(image: Json) -> str:
    return image.get("url") or f"data:{image.get('media_type', 'image/png')};base64,{image.get('data', '')}"


def history_items(send: Json, spell: Callable[[Json], list[Json]]) -> list[Json]:
    """An earlier reply on this API brings its own `native_items`. Other entries are written by `spell`."""
    return [
        item
        for entry in send["history"]
        if not entry.get("is_stored")
        for item in ([entry["raw"]] if "raw" in entry else entry.get("native_items") or spell(entry))
    ]


def tool_list(send: Json, spell: Callable[[Json], Json]) -> list[Json] | None:
    return None if send.get("tools") is None else [spell(tool) for tool in send["tools"]]


def tool_choice(send: Json, named: Callable[[Json], Json]) -> Any:
    choice = send.get("tool_choice")
    return named(choice) if isinstance(choice, dict) else choice


def flat_tool(tool: Json) -> Json:
    """A tool as Responses has it. Chat Completions nests the same fields under the name of the type."""
    kind = "namespace" if "tools" in tool else "custom" if tool.get("custom") else "function"
    spelled = {"type": kind, **picked(tool, "name", "description", "parameters", "strict", "format")}
    if "tools" in tool:
        spelled["tools"] = [flat_tool(member) for member in tool["tools"]]
    return {**spelled, **tool.get("extra", {})}


def nested_tool(tool: Json) -> Json:
    definition = flat_tool(tool)
    kind = definition.pop("type")
    return {"type": kind, kind: definition}


def system_message(send: Json) -> list[Json]:
    return [] if send.get("system") is None else [{"role": "system", "content": send["system"]}]


def arguments_object(call: Json) -> Any:
    arguments = call.get("arguments", {})
    return msgspec.Raw(arguments) if isinstance(arguments, str) else arguments
