"""JSON of any shape. A fault must not crash on an invalid request, because that would be a second fault."""

import json
from typing import Any

Object = dict[str, Any]


def parse(text: bytes) -> Object:
    """The JSON object in the text, or an empty one."""
    try:
        return child(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def serialize(value: Any) -> bytes:
    # A lone surrogate has no UTF-8 form. With `backslashreplace` it becomes a JSON escape again.
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


def child(value: Any, *keys: str) -> Object:
    """The object at a path of keys, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def children(value: Object, key: str) -> list[Object]:
    """The objects in the list at a key."""
    items = value.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def estimate_tokens(value: Any) -> int:
    return len(serialize(value)) // 4
