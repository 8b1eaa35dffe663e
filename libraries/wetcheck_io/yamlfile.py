"""Reads the YAML that users write into typed values, and reports an error with its file, line and cause.

PyYAML's own loaders turn `no` into False and `2024-01-01` into a date, and keep the last of two equal keys.
Here the target type decides: where text is wanted, a scalar is the text that was typed.
"""

import difflib
import math
import re
from collections.abc import Hashable, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import msgspec
import msgspec.inspect as types

from wetcheck_io import yamlcomments
from wetcheck_io.errors import InputError
from wetcheck_io.yamltree import MAX_DEPTH, Node, Tree

T = TypeVar("T", covariant=True)

MAX_BYTES = 64 * 1024 * 1024

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}
_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]{0,400})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_ANY = types.AnyType()
_ANY_MAPPING = types.DictType(_ANY, _ANY)


class _Wanted:
    """What a type allows at one place of a file. Each part is worked out once, when a file first has it."""

    def __init__(self, info: types.Type) -> None:
        self.options = _options(info)
        self.kinds = {type(kind) for kind in self.options}
        self.words = {
            str(word): word for kind in self.options if isinstance(kind, types.LiteralType) for word in kind.values
        }
        self._mapping = next((kind for kind in self.options if isinstance(kind, types.DictType)), _ANY_MAPPING)

    @cached_property
    def item(self) -> "_Wanted":
        return _inner(next((kind.item_type for kind in self.options if isinstance(kind, types.CollectionType)), _ANY))

    @cached_property
    def key(self) -> "_Wanted":
        return _inner(self._mapping.key_type)

    @cached_property
    def value(self) -> "_Wanted":
        return _inner(self._mapping.value_type)

    @cached_property
    def fields(self) -> "dict[str, _Wanted] | None":
        struct = next((kind for kind in self.options if isinstance(kind, types.StructType)), None)
        return None if struct is None else {field.encode_name: _inner(field.type) for field in struct.fields}


def _inner(info: types.Type) -> _Wanted:
    return _wanted(Any) if info is _ANY else _Wanted(info)


@cache
def _wanted(target: Any) -> _Wanted:
    return _Wanted(types.type_info(target))


class Document(Generic[T]):
    """A file's value, and the line of each part of it.

    With `numbers_as_typed`, a number that may be any value keeps its digits: see `typed_number`.
    """

    def __init__(self, name: str, source: bytes | str, target: type[T], numbers_as_typed: bool = False) -> None:
        self.name = name
        self.warnings: list[str] = []
        self._numbers_as_typed = numbers_as_typed
        self._tree = Tree(name, source)
        plain = self._build(self._tree.root, _wanted(cast(Hashable, target)))
        try:
            self.value: T = msgspec.convert(plain, target)
        except msgspec.ValidationError as error:
            raise self._invalid(str(error), plain, target) from None

    def _invalid(self, error: str, plain: Any, target: type[T]) -> InputError:
        cause, _, where = error.partition(" - at `$")
        location: list[str | int] = []
        value = plain
        for key, index in re.findall(r"\.([^.\[`]+)|\[(\d+|\.\.\.)]", where):
            if index == "...":
                key = _offending_key(value, plain, target, error)
            location.append(int(index) if index.isdecimal() else key)
            value = value[location[-1]]
        field = next((f"`{part}`: " for part in reversed(location) if isinstance(part, str)), "")
        return self.error_at(field + cause, *location)

    def line(self, *location: str | int) -> int:
        """The line of the value at these keys and indexes, or of its nearest ancestor."""
        node = self._tree.root
        for part in location:
            if isinstance(node.value, list) and isinstance(part, int) and part < len(node.value):
                node = node.value[part]
            elif isinstance(node.value, dict) and part in node.value:
                node = node.value[str(part)]
            else:
                break
        return node.line

    def error_at(self, cause: str, *location: str | int) -> InputError:
        return self._tree.error_at(self.line(*location), cause)

    def _build(self, node: Node, wanted: _Wanted, depth: int = 0, field: str = "") -> Any:
        if depth > MAX_DEPTH:
            raise self._tree.error_at(node.line, f"nested more than {MAX_DEPTH} deep")
        if isinstance(node.value, str):
            value = self._scalar(node, node.value, wanted)
            if node.comment.startswith(" #") and _may_be_text(node.value, wanted):
                self.warnings += yamlcomments.check(self.name, node, field, types.AnyType in wanted.kinds)
            return value
        if isinstance(node.value, list):
            return [self._build(child, wanted.item, depth + 1, field) for child in node.value]
        if (fields := wanted.fields) is None:
            return {
                self._key(key, child.line, wanted.key): self._build(child, wanted.value, depth + 1, key)
                for key, child in node.value.items()
            }
        built = {}
        for key, child in node.value.items():
            name = key if key in fields else key.lower()
            if name not in fields:
                raise self._tree.error_at(child.line, f"unknown key `{key}`{suggestion(name, fields)}")
            if name in built:
                raise self._tree.error_at(child.line, f"the key `{name}` stands twice")
            is_null = self._tree.is_json and child.plain and child.value == "null"
            if is_null and not fields[name].kinds & {types.NoneType, types.AnyType}:
                continue  # programs write null for a value that they leave out, and never mean the word
            built[name] = self._build(child, fields[name], depth + 1, yamlcomments.subject(field, name))
        return built

    def _key(self, key: str, line: int, wanted: _Wanted) -> Any:
        kind = wanted.options[0]
        if isinstance(kind, types.StrType) and kind.pattern and not re.search(kind.pattern, key):
            raise self._tree.error_at(line, f"the name `{key}` does not fit {kind.pattern}")
        return self._scalar(Node(key, line), key, wanted) if wanted.kinds == {types.LiteralType} else key

    def _scalar(self, node: Node, text: str, wanted: _Wanted) -> Any:
        kinds, words = wanted.kinds, wanted.words
        if node.plain:
            value = plain_value(text)
            if types.AnyType in kinds and type(value) in (int, float):
                # JSON has no `+4712345678`, so that is text.
                return text if text.startswith("+") else typed_number(text) if self._numbers_as_typed else value
            if type(value) is float and types.IntType in kinds and not kinds & {types.FloatType, types.StrType}:
                return int(value) if value.is_integer() else value
            if types.AnyType in kinds or kinds & _ACCEPTS.get(type(value), set()):
                return value
            if types.BoolType in kinds and text.lower() in _SWITCHES:
                return _SWITCHES[text.lower()]
        elif types.StrType not in kinds and text and kinds & _ACCEPTS.get(type(value := plain_value(text)), set()):
            return value  # in quotes, but text is not allowed here
        if not words or types.StrType in kinds:
            return None if node.plain and not text and types.StrType not in kinds else text
        if text in words or text.lower() in words:
            return words.get(text, words.get(text.lower()))
        if all(word.isdecimal() for word in words) and text.isdecimal():
            cause = f"this wetcheck reads version {', '.join(words)}; version {text} needs another"
        else:
            cause = f"{f'`{text}`' if text else 'an empty value'} is not one of: {', '.join(words)}"
        raise self._tree.error_at(node.line, cause)


_ACCEPTS: dict[type, set[type[types.Type]]] = {
    type(None): {types.NoneType},
    bool: {types.BoolType},
    int: {types.IntType, types.FloatType},
    float: {types.FloatType},
}


def _may_be_text(text: str, wanted: _Wanted) -> bool:
    """False for a number, a boolean and one of a key's own words. What follows those is a comment."""
    if not wanted.kinds & {types.StrType, types.AnyType}:
        return False
    word = text.lower()
    return not text or (isinstance(plain_value(text), str) and word not in _SWITCHES and word not in wanted.words)


def _offending_key(mapping: dict[str, Any], whole: Any, target: Any, error: str) -> str:
    """msgspec does not name a mapping's key in an error, so halve the mapping until one entry is left."""
    while len(mapping) > 1:
        entries = list(mapping.items())
        mapping.clear()
        mapping.update(entries[: len(entries) // 2])
        try:
            msgspec.convert(whole, target)
        except msgspec.ValidationError as again:
            if str(again) == error:
                continue
        mapping.clear()
        mapping.update(entries[len(entries) // 2 :])
    return next(iter(mapping))


def plain_value(text: str) -> Any:
    """An unquoted scalar as JSON would read it."""
    if len(text) <= 5 and text.lower() in _WORDS:
        return _WORDS[text.lower()]
    number = _NUMBER.fullmatch(text)
    if number and not number[2] and not number[3]:
        return int(text)
    return float(text) if number and math.isfinite(float(text)) else text


def typed_number(text: str) -> Any:
    """A number that is encoded as it was typed, so `1.10` stays `1.10`."""
    value = plain_value(text)
    return value if repr(value) == text else msgspec.Raw(text)


def _options(wanted: types.Type) -> tuple[types.Type, ...]:
    if isinstance(wanted, types.Metadata):
        return _options(wanted.type)
    if isinstance(wanted, types.UnionType):
        return tuple(kind.type if isinstance(kind, types.Metadata) else kind for kind in wanted.types)
    return (wanted,)


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or else a short list."""
    known = list(known)
    if nearest := difflib.get_close_matches(word, known, n=1):
        return f"; did you mean `{nearest[0]}`?"
    return f"; expected one of: {', '.join(known)}" if 0 < len(known) <= 30 else ""


def read(path: Path, target: type[T], limit: int = MAX_BYTES, numbers_as_typed: bool = False) -> Document[T]:
    try:
        with path.open("rb") as file:
            source = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(source) > limit:
        raise InputError(f"{path}: larger than {limit >> 20} MiB")
    return Document(str(path), source, target, numbers_as_typed)
