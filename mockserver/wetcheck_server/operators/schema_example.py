"""Makes up a JSON value that satisfies a schema."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any
from urllib.parse import unquote

import msgspec

from wetcheck_server.operators import regex_example, scalar_example
from wetcheck_server.rules.arguments import bounded, cached_if_small, validator
from wetcheck_server.turn import Tool

_DECODER = msgspec.json.Decoder(float_hook=Decimal)
_ENCODER = msgspec.json.Encoder(decimal_format="number")
_TYPES = ("object", "string", "integer", "number", "boolean", "array", "null")
_HINTS = {"properties": "object", "required": "object", "items": "array", "minimum": "number", "maximum": "number"}
_BUDGET = 200_000  # values and characters, so that `minItems: 1e9` costs nothing
_MAX_DEPTH = 80
_MAX_REPEATS = 200  # equal items in a row, before the search for another one ends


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
    """Variant 0 takes the first option at each choice. Other variants give the different items of `uniqueItems`."""

    def __init__(self, root: dict[str, Any]) -> None:
        self._root = root
        self._budget = _BUDGET
        self._variant = 0

    def make(self, schema: Any, depth: int) -> Any:
        self._budget -= 20
        if not isinstance(schema, dict) or depth > _MAX_DEPTH or self._budget < 0:
            return None
        if not ({"enum", "anyOf", "oneOf", "pattern"} & schema.keys() or isinstance(schema.get("type"), list)):
            return next(self._candidates(schema, depth), None)
        definitions = {name: self._root[name] for name in ("$defs", "definitions") if name in self._root}
        candidates, text = self._candidates(schema, depth), _ENCODER.encode(schema)
        try:
            checker = validator(_ENCODER.encode(definitions | schema) if b'"$ref"' in text else text)
            return next(filter(checker.is_valid, candidates), None)
        except ValueError:  # it refers to a part of the root, so it cannot be checked alone
            return next(candidates, None)

    def _choose(self, options: int) -> int:
        """Each choice uses up one digit of the variant, in the base `options`."""
        self._variant, index = divmod(self._variant, max(options, 1))
        return index

    def _chosen_first(self, options: list[Any]) -> list[Any]:
        index = self._choose(len(options))
        return options[index:] + options[:index]

    def _candidates(self, schema: dict[str, Any], depth: int) -> Iterator[Any]:
        if "const" in schema:
            yield schema["const"]
        elif "enum" in schema:
            yield from self._chosen_first(schema["enum"])
        elif "$ref" in schema:
            yield self.make(_merge(schema, "$ref", self._resolve(schema["$ref"])), depth + 1)
        elif "allOf" in schema:
            yield self.make(_merge(schema, "allOf", *schema["allOf"]), depth + 1)
        elif keyword := next((word for word in ("anyOf", "oneOf") if word in schema), None):
            # References go last: they may lead back here.
            branches = sorted(schema[keyword], key=lambda branch: isinstance(branch, dict) and "$ref" in branch)
            for branch in self._chosen_first(branches):
                yield self.make(_merge(schema, keyword, branch), depth + 1)
        else:
            kinds = schema.get("type") or next((_HINTS[word] for word in _HINTS if word in schema), "string")
            for kind in [kinds] if isinstance(kinds, str) else self._chosen_first(sorted(kinds, key=_TYPES.index)):
                yield from self._typed(kind, schema, depth)

    def _typed(self, kind: str, schema: dict[str, Any], depth: int) -> Iterator[Any]:
        if kind == "object":
            yield self._object(schema, depth)
        elif kind == "array":
            yield self._array(schema, depth)
        elif kind == "string":
            yield from self._strings(schema)
        elif kind in ("integer", "number"):
            yield scalar_example.number(schema, kind == "integer", self._choose)
        else:
            yield self._choose(2) == 0 if kind == "boolean" else None

    def _array(self, schema: dict[str, Any], depth: int) -> list[Any]:
        count = int(schema.get("minItems", 0))
        if self._variant and not count:
            count = self._choose(min(int(schema.get("maxItems", 1)), 1) + 1)
        prefix, each = schema.get("prefixItems", [])[:count], schema.get("items", {})
        if schema.get("uniqueItems"):
            return self._unique_items(prefix, each, count, depth + 1)
        head = [self.make(item, depth + 1) for item in prefix]
        if count <= len(head):
            return head
        item = self.make(each, depth + 1)
        size = len(_ENCODER.encode(item))
        count = min(count - len(head), max(self._budget, 0) // size)
        self._budget -= count * size
        return head + [item] * count

    def _unique_items(self, prefix: list[Any], each: Any, count: int, depth: int) -> list[Any]:
        items: dict[bytes, Any] = {}
        variant, repeats = self._choose(scalar_example.MANY), 0
        while len(items) < count and repeats < _MAX_REPEATS and self._budget > 0:
            self._variant = variant
            item = self.make(prefix[len(items)] if len(items) < len(prefix) else each, depth)
            text = _ENCODER.encode(item)
            repeats = repeats + 1 if text in items else 0
            items[text] = item
            variant += 1
        self._variant = 0
        return list(items.values())

    def _object(self, schema: dict[str, Any], depth: int) -> dict[str, Any]:
        properties = schema.get("properties", {})
        names = dict.fromkeys(schema.get("required", ()))
        wanted = min(int(schema.get("minProperties", 0)), _BUDGET // 20)
        for name in [*properties, *(f"key{number}" for number in range(wanted))]:
            if len(names) < wanted:
                names[name] = None
        other = schema.get("additionalProperties")
        made = {name: self.make(properties.get(name, other or {}), depth + 1) for name in names}
        # Where the required properties cannot tell this variant from the others, optional ones do.
        for name in [*properties, *(["key"] if other is not False else [])] if self._variant else ():
            if name not in made and len(made) < schema.get("maxProperties", _BUDGET) and self._choose(2):
                made[name] = self.make(properties.get(name, other or {}), depth + 1)
        return made

    def _strings(self, schema: dict[str, Any]) -> Iterator[str]:
        shortest = min(int(schema.get("minLength", 0)), max(self._budget, 0))
        longest = min(int(schema.get("maxLength", _BUDGET)), _BUDGET)
        self._budget -= shortest
        index = self._choose(scalar_example.MANY)
        formatted = scalar_example.FORMATS.get(schema.get("format", ""))
        if formatted and shortest <= len(formatted(index)) <= longest:
            yield formatted(index)
        yield scalar_example.text(shortest, longest, index)
        if "pattern" in schema:
            self._variant = index
            yield from regex_example.examples(schema["pattern"], shortest, longest, self._choose)

    def _resolve(self, reference: str) -> Any:
        target: Any = self._root
        for step in unquote(reference).split("/")[1:]:
            name = step.replace("~1", "/").replace("~0", "~")
            target = target[int(name)] if isinstance(target, list) else target.get(name, {})
        return target


def _merge(schema: dict[str, Any], without: str, *others: Any) -> dict[str, Any]:
    merged = {word: value for word, value in schema.items() if word != without}
    for other in others:
        if isinstance(other, dict):
            properties = merged.get("properties", {}) | other.get("properties", {})
            required = [*merged.get("required", ()), *other.get("required", ())]
            # Two references cannot share one key, so one goes under `allOf` for the next call of `make`.
            later = [*merged.get("allOf", ()), *other.get("allOf", ())]
            later += [{"$ref": merged["$ref"]}] if "$ref" in merged and "$ref" in other else []
            merged |= other | ({"properties": properties, "required": required} if properties or required else {})
            merged |= {"allOf": later} if later else {}
    return merged
