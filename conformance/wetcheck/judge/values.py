"""Parses and reads JSON that cannot be trusted."""

import json
import re
from collections import Counter
from typing import Any, NoReturn

Json = dict[str, Any]

# Below the depth at which the schema validator and the encoders give up.
MAX_DEPTH = 200

# What a client in a typed language can hold.
MAX_COUNT = 2**63 - 1

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def _reject_constant(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


_decode = json.JSONDecoder(parse_constant=_reject_constant).decode


def parse(text: str) -> Any:
    """Raises ValueError. A lone surrogate, which JSON allows and UTF-8 cannot hold, becomes U+FFFD."""
    try:
        value = _decode(text)
        too_deep = text.count("[") + text.count("{") > MAX_DEPTH and _too_deep(value)
    except RecursionError:
        too_deep = True
    if too_deep:
        raise ValueError(f"nested more than {MAX_DEPTH} deep")
    if _SURROGATE_ESCAPE.search(text):
        return json.loads(dump(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    return value


def parse_or_none(body: bytes) -> Any:
    try:
        return parse(body.decode("utf-8-sig"))
    except ValueError:
        return None


def _require_distinct(members: list[tuple[str, Any]]) -> None:
    if len(dict(members)) < len(members):
        raise KeyError(Counter(name for name, _ in members).most_common(1)[0][0])


_scan_names = json.JSONDecoder(object_pairs_hook=_require_distinct).decode


def repeated_name(text: str) -> str | None:
    """A name that one object has twice, in text that `parse` takes."""
    try:
        _scan_names(text)
    except KeyError as repeated:
        return str(repeated.args[0]).encode(errors="replace").decode()
    return None


def _too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        children = (each.values() if type(each) is dict else each for each in level)
        level = [child for some in children for child in some if type(child) is dict or type(child) is list]
        if not level:
            return False
    return True


def dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_objects(value: Any) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def as_count(value: Any) -> int | None:
    return value if type(value) is int and 0 < value <= MAX_COUNT else None


def member(value: Any, *path: str) -> Any:
    for name in path:
        value = as_object(value).get(name)
    return value
