"""Turns what a scenario says into concrete values: `$make`, `{placeholders}`, and named tools and images."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_args

import msgspec

from wetcheck.catalog.language import Json, Make
from wetcheck.catalog.profile import Limit
from wetcheck_io.yamlfile import suggestion

MAX_SIZE = 128 * 1024 * 1024
MAX_ITEMS = 100_000
MAX_SCHEMA_DEPTH = 400

_SIZE = re.compile(r"([a-z_]+)\s*([-+]\s*\d+)?")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class UnstatedLimitError(Exception):
    """The scenario tries a limit for which the profile gives no number."""


@dataclass(frozen=True)
class ValueBuilder:
    limits: Mapping[str, int]
    placeholders: Mapping[str, str]
    tools: Mapping[str, Json]
    images: Mapping[str, Json]

    def fill(self, value: Any) -> Any:
        """Expands `$make` and placeholders. Raises ValueError for an error in the scenario."""
        if isinstance(value, str):
            return _substitute(value, self.placeholders)
        if isinstance(value, list):
            return [self.fill(item) for item in value]
        if isinstance(value, msgspec.Struct):
            return self.fill(msgspec.to_builtins(value))
        if not isinstance(value, dict):
            return value
        if "$make" in value:
            return self._make(msgspec.convert(value, Make))
        return {key: self.fill(item) for key, item in value.items()}

    def send(self, send: Json) -> Json:
        filled: Json = self.fill(send)
        if filled.get("tools"):
            filled["tools"] = self._tools(filled["tools"])
        if "pad_to" in filled:
            filled["pad_to"] = self.size(filled["pad_to"])
        contents = [filled.get("user"), *filled.get("results", [])]
        contents += [content for entry in filled.get("history", []) for content in entry.values()]
        for content in contents:
            for part in content if isinstance(content, list) else []:
                if isinstance(part, dict) and isinstance(part.get("image"), str):
                    part["image"] = self._named("image", part["image"], self.images)
        return filled

    def size(self, size: int | str) -> int:
        if isinstance(size, str):
            match = _SIZE.fullmatch(size)
            if not match or match[1] not in get_args(Limit):
                raise ValueError(f"`{size}` is no size{suggestion(size, get_args(Limit))}")
            if match[1] not in self.limits:
                raise UnstatedLimitError(f"the profile does not state the limit `{match[1]}`")
            size = self.limits[match[1]] + int((match[2] or "0").replace(" ", ""))
        return _at_most(max(size, 0), MAX_SIZE)

    def _tools(self, tools: list[Any]) -> list[Json]:
        found = [self._named("tool", tool, self.tools) if isinstance(tool, str) else tool for tool in tools]
        return [tool | {"tools": self._tools(tool["tools"])} if "tools" in tool else tool for tool in found]

    def _named(self, kind: str, name: str, known: Mapping[str, Json]) -> Any:
        if name not in known:
            raise ValueError(f"no {kind} named `{name}`{suggestion(name, known)}")
        return self.fill(known[name])

    def _make(self, make: Make) -> Any:
        size = self.size(make.size)
        match make.kind:
            case "text":
                return _text(self.fill(make.text), str(make.of or "x"), size)
            case "list":
                return [self._numbered(make.of, number) for number in range(1, _at_most(size, MAX_ITEMS) + 1)]
            case "deep_schema":
                schema = self.fill(make.of) or {"type": "string"}
                for _ in range(_at_most(size, MAX_SCHEMA_DEPTH) - 1):
                    schema = {"type": "object", "properties": {"a": schema}}
                return schema
            case "wide_schema":
                leaves = {f"p{number}": {"type": "string"} for number in range(1, _at_most(size, MAX_ITEMS))}
                return {"type": "object", "properties": leaves}
            case "padded_schema":
                schema = {"type": "object", "properties": {}, "title": ""}
                return schema | {"title": _text("", str(make.of or "x"), size - len(msgspec.json.encode(schema)))}
            case "number":
                return msgspec.Raw((make.text or "1.").ljust(size, "0"))
            case "json":
                return msgspec.Raw(self.fill(make.text))

    def _numbered(self, template: Any, number: int) -> Any:
        return ValueBuilder(self.limits, {**self.placeholders, "n": str(number)}, self.tools, self.images).fill(
            template
        )


def _substitute(text: str, placeholders: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda match: placeholders.get(match[1], match[0]), text) if "{" in text else text


def _text(start: str, filler: str, size: int) -> str:
    """Exactly `size` bytes of UTF-8."""
    repeats, rest = divmod(max(size - len(start.encode()), 0), len(filler.encode()))
    return start + filler * repeats + "x" * rest


def _at_most(size: int, limit: int) -> int:
    if size > limit:
        raise ValueError(f"a size of {size:,} is above the limit of {limit:,}")
    return size
