"""Wetware's subset of JSON Schema. Each check raises ValueError."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

import msgspec

from wetcheck_server.errors import clip
from wetcheck_server.settings import Limits

DIALECT = "https://json-schema.org/draft/2020-12/schema"
TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")

_ENCODER = msgspec.json.Encoder(decimal_format="number")


def _is_number(value: Any) -> bool:
    return type(value) in (int, Decimal)


def _is_count(value: Any) -> bool:
    return _is_number(value) and value >= 0 and value == int(value)


def _is_names(value: Any) -> bool:
    return type(value) is list and all(type(name) is str for name in value) and len(set(value)) == len(value)


def _is_type(value: Any) -> bool:
    return value in TYPES or (_is_names(value) and bool(value) and all(name in TYPES for name in value))


_COUNT = ("a whole number, zero or more", _is_count)
_NUMBER = ("a number", _is_number)
_TEXT = ("a string", lambda value: type(value) is str)
_FLAG = ("true or false", lambda value: type(value) is bool)
_ANYTHING = ("anything", lambda value: True)

KEYWORDS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "$schema": (DIALECT, lambda value: value in (DIALECT, DIALECT + "#")),
    "type": ("a type's name, or a list of them", _is_type),
    "properties": ("an object", lambda value: type(value) is dict),
    "required": ("a list of distinct names", _is_names),
    "additionalProperties": _FLAG,
    "items": ("one schema object", lambda value: type(value) is dict),
    "enum": ("a list that is not empty", lambda value: type(value) is list and bool(value)),
    "const": _ANYTHING,
    "default": _ANYTHING,
    "title": _TEXT,
    "description": _TEXT,
    "encrypted": _FLAG,
    "minLength": _COUNT,
    "maxLength": _COUNT,
    "minItems": _COUNT,
    "maxItems": _COUNT,
    "minProperties": _COUNT,
    "maxProperties": _COUNT,
    "minimum": _NUMBER,
    "maximum": _NUMBER,
    "exclusiveMinimum": _NUMBER,
    "exclusiveMaximum": _NUMBER,
    "multipleOf": ("a number above zero", lambda value: _is_number(value) and value > 0),
}


def validate_subset(root: dict[str, Any], limits: Limits) -> None:
    for count, (node, where, depth) in enumerate(nodes(root), 1):
        check_depth(depth, limits.schema_depth)
        check_nodes(count, limits.schema_nodes)
        if type(node) is not dict:
            raise ValueError(f"at {where}, a schema must be an object")
        for keyword, value in node.items():
            check_keyword(keyword, where)
            if keyword in KEYWORDS:
                check_keyword_value(keyword, value, where)


def nodes(node: Any, where: str = "#", depth: int = 1) -> Iterator[tuple[Any, str, int]]:
    """Each schema within a schema, parents first. The root is depth 1; each property and `items` adds one."""
    yield node, where, depth
    if type(node) is not dict:
        return
    for keyword in ("properties", "$defs"):
        if type(node.get(keyword)) is dict:
            for name, child in node[keyword].items():
                yield from nodes(child, f"{where}/{keyword}/{clip(name, 40)}", depth + 1)
    if type(node.get("items")) is dict:
        yield from nodes(node["items"], f"{where}/items", depth + 1)
    if type(node.get("anyOf")) is list:
        for index, child in enumerate(node["anyOf"]):
            yield from nodes(child, f"{where}/anyOf/{index}", depth + 1)


def check_size(root: dict[str, Any], limit: int) -> None:
    """Measured without the sender's white space and escapes, which differ between clients."""
    if len(_ENCODER.encode(root)) > limit:
        raise ValueError(f"it is larger than {limit} bytes")


def check_root(root: dict[str, Any]) -> None:
    if root.get("type", "object") not in ("object", ["object"]):
        raise ValueError("its top level must have the type 'object'")


def check_depth(depth: int, limit: int) -> None:
    if depth > limit:
        raise ValueError(f"it is nested more than {limit} deep")


def check_nodes(count: int, limit: int) -> None:
    if count > limit:
        raise ValueError(f"it has more than {limit} nodes")


def check_keyword(keyword: str, where: str) -> None:
    if keyword not in KEYWORDS:
        raise ValueError(f"at {where}, the keyword '{clip(keyword)}' is not supported")


def check_keyword_value(keyword: str, value: Any, where: str) -> None:
    wanted, fits = KEYWORDS[keyword]
    if not fits(value):
        raise ValueError(f"at {where}, '{keyword}' must be {wanted}")


def check_strict(root: dict[str, Any], all_required: bool = True) -> None:
    for node, where, _ in nodes(root):
        if type(node) is not dict:
            continue
        kind = node.get("type")
        if (node is root and "$ref" not in node) or "properties" in node or "object" in _listed(kind):
            if node.get("additionalProperties") is not False:
                raise ValueError(f"at {where}, strict needs 'additionalProperties' to be false")
            optional = node.get("properties", {}).keys() - node.get("required", ())
            if optional and all_required:
                raise ValueError(f"at {where}, strict needs '{clip(min(optional))}' to be in 'required'")


def _listed(kind: Any) -> list[Any]:
    return kind if type(kind) is list else [kind]
