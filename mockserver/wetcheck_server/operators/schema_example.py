"""Makes up a JSON value that satisfies a schema."""

import math
from collections.abc import Iterator
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any
from urllib.parse import unquote

import msgspec

from wetcheck_server.operators import regex_example
from wetcheck_server.rules.arguments import bounded, cached_if_small, validator
from wetcheck_server.turn import Tool

_DECODER = msgspec.json.Decoder(float_hook=Decimal)
_ENCODER = msgspec.json.Encoder(decimal_format="number")
_EXACT = Context(prec=2000)
_TYPES = ("object", "string", "integer", "number", "boolean", "array", "null")
_HINTS = {"properties": "object", "required": "object", "items": "array", "minimum": "number", "maximum": "number"}
_FORMATS = {
    "date-time": "2024-01-01T00:00:00Z",
    "date": "2024-01-01",
    "time": "00:00:00Z",
    "duration": "P1D",
    "email": "someone@example.com",
    "hostname": "example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uri": "https://example.com/",
    "uuid": "00000000-0000-4000-8000-000000000000",
}
_BUDGET = 200_000  # values and characters, so that `minItems: 1e9` costs nothing
_MAX_DEPTH = 80


def make_arguments(tool: Tool) -> str:
    return make_json(bytes(tool.parameters))


@cached_if_small
def make_json(schema: bytes) -> str:
    """JSON text with only the required properties. Where it finds no such value, one that fails the schema."""
    return bounded(_make_json, schema, value_bytes=_BUDGET if b'"minItems"' in schema else 0)


def _make_json(schema: bytes) -> str:
    root = _DECODER.decode(schema) or {}
    try:
        return _ENCODER.encode(
            _ExampleBuilder(root).make(root if "$ref" in root else {"type": "object", **root}, 0)
        ).decode()
    except (TypeError, AttributeError, LookupError, ValueError, ArithmeticError):
        return "{}"  # an older dialect lets a keyword that it does not know hold anything


class _ExampleBuilder:
    def __init__(self, root: dict[str, Any]) -> None:
        self._root = root
        self._budget = _BUDGET

    def make(self, schema: Any, depth: int) -> Any:
        self._budget -= 20
        if not isinstance(schema, dict) or depth > _MAX_DEPTH or self._budget < 0:
            return None
        if not ({"enum", "anyOf", "oneOf", "pattern"} & schema.keys() or isinstance(schema.get("type"), list)):
            return next(self._candidates(schema, depth), None)
        definitions = {name: self._root[name] for name in ("$defs", "definitions") if name in self._root}
        candidates, text = self._candidates(schema, depth), _ENCODER.encode(schema)
        try:
            judge = validator(_ENCODER.encode(definitions | schema) if b'"$ref"' in text else text)
            return next(filter(judge.is_valid, candidates), None)
        except ValueError:  # it refers to a part of the root, so it cannot be judged alone
            return next(candidates, None)

    def _candidates(self, schema: dict[str, Any], depth: int) -> Iterator[Any]:
        if "const" in schema:
            yield schema["const"]
        elif "enum" in schema:
            yield from schema["enum"]
        elif "$ref" in schema:
            yield self.make(_merge(schema, "$ref", self._resolve(schema["$ref"])), depth + 1)
        elif "allOf" in schema:
            yield self.make(_merge(schema, "allOf", *schema["allOf"]), depth + 1)
        elif keyword := next((word for word in ("anyOf", "oneOf") if word in schema), None):
            # References go last: they may lead back here.
            for branch in sorted(schema[keyword], key=lambda branch: isinstance(branch, dict) and "$ref" in branch):
                yield self.make(_merge(schema, keyword, branch), depth + 1)
        else:
            kinds = schema.get("type") or next((_HINTS[word] for word in _HINTS if word in schema), "string")
            for kind in [kinds] if isinstance(kinds, str) else sorted(kinds, key=_TYPES.index):
                yield from self._typed(kind, schema, depth)

    def _typed(self, kind: str, schema: dict[str, Any], depth: int) -> Iterator[Any]:
        if kind == "object":
            yield self._object(schema, depth)
        elif kind == "array":
            yield self._array(schema, depth)
        elif kind == "string":
            yield from self._strings(schema)
        elif kind in ("integer", "number"):
            yield _number(schema, whole=kind == "integer")
        else:
            yield True if kind == "boolean" else None

    def _array(self, schema: dict[str, Any], depth: int) -> list[Any]:
        count = int(schema.get("minItems", 0))
        head = [self.make(item, depth + 1) for item in schema.get("prefixItems", [])[:count]]
        if count <= len(head):
            return head
        each = schema.get("items", {})
        item = self.make(each, depth + 1)
        size = len(_ENCODER.encode(item))
        count = min(count - len(head), max(self._budget, 0) // size)
        self._budget -= count * size
        if not schema.get("uniqueItems"):
            return head + [item] * count
        if isinstance(each, dict) and "enum" in each:
            return head + list(each["enum"][:count])
        return head + [_varied(item, number) for number in range(count)]

    def _object(self, schema: dict[str, Any], depth: int) -> dict[str, Any]:
        properties = schema.get("properties", {})
        names = dict.fromkeys(schema.get("required", ()))
        wanted = min(int(schema.get("minProperties", 0)), _BUDGET // 20)
        for name in [*properties, *(f"key{number}" for number in range(wanted))]:
            if len(names) < wanted:
                names[name] = None
        other = schema.get("additionalProperties")
        return {name: self.make(properties.get(name, other or {}), depth + 1) for name in names}

    def _strings(self, schema: dict[str, Any]) -> Iterator[str]:
        if schema.get("format") in _FORMATS:
            yield _FORMATS[schema["format"]]
        shortest = min(int(schema.get("minLength", 0)), max(self._budget, 0))
        self._budget -= shortest
        yield "example".ljust(shortest, "x")[: min(int(schema.get("maxLength", _BUDGET)), _BUDGET)]
        if "pattern" in schema:
            for repeats in (1, shortest, 0):
                yield regex_example.matching(schema["pattern"], repeats)

    def _resolve(self, reference: str) -> Any:
        target: Any = self._root
        for step in unquote(reference).split("/")[1:]:
            name = step.replace("~1", "/").replace("~0", "~")
            target = target[int(name)] if isinstance(target, list) else target.get(name, {})
        return target


def _varied(value: Any, number: int) -> Any:
    if isinstance(value, str):
        return f"{value}{number}"
    return value + number if type(value) in (int, Decimal) else value


def _merge(schema: dict[str, Any], without: str, *others: Any) -> dict[str, Any]:
    merged = {word: value for word, value in schema.items() if word != without}
    for other in others:
        if isinstance(other, dict):
            properties = merged.get("properties", {}) | other.get("properties", {})
            required = [*merged.get("required", ()), *other.get("required", ())]
            # A second reference, or more branches, wait for a later round.
            later = [*merged.get("allOf", ()), *other.get("allOf", ())]
            later += [{"$ref": merged["$ref"]}] if "$ref" in merged and "$ref" in other else []
            merged |= other | ({"properties": properties, "required": required} if properties or required else {})
            merged |= {"allOf": later} if later else {}
    return merged


def _bounds(schema: dict[str, Any], closed: str, open_: str) -> list[tuple[Fraction, bool]]:
    """Each bound, and whether it is open. In draft 4 the second keyword is a flag on the first."""
    given: list[tuple[Any, bool]] = [(schema.get(closed), schema.get(open_) is True), (schema.get(open_), True)]
    return [(Fraction(at), is_open) for at, is_open in given if type(at) in (int, Decimal)]


def _number(schema: dict[str, Any], whole: bool) -> int | Decimal:
    """The allowed number nearest to 1, or one midway between bounds that hold no integer."""
    low, high = _bounds(schema, "minimum", "exclusiveMinimum"), _bounds(schema, "maximum", "exclusiveMaximum")
    step = Fraction(schema.get("multipleOf", 1))
    step = Fraction(step.numerator) if whole else step
    least = max((math.floor(at / step) + 1 if open_ else math.ceil(at / step) for at, open_ in low), default=None)
    most = min((math.ceil(at / step) - 1 if open_ else math.floor(at / step) for at, open_ in high), default=None)
    steps = 1 if least is None else max(1, least)
    value = step * (steps if most is None else min(steps, most))
    if least is not None and most is not None and least > most and not whole:
        value = (max(low)[0] + min(high)[0]) / 2
    if value.denominator == 1 and abs(value) < 10**100:
        return int(value)
    return _EXACT.divide(value.numerator, value.denominator).normalize(_EXACT)
