"""Reads the YAML that users write into typed values, and reports a mistake with its file, line and cause.

PyYAML's own loaders turn `no` into False and `2024-01-01` into a date, and keep the last of two equal keys.
Here the target type decides: where text is wanted, a scalar is the text that was typed.
"""

import difflib
import math
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
import msgspec.inspect as types
import yaml

from wetcheck.mistake import Mistake

T = TypeVar("T", covariant=True)

MAX_BYTES = 64 * 1024 * 1024
MAX_DEPTH = 200
MAX_VALUES = 5_000_000  # with aliases expanded

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}
_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]{0,400})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_PASTED_SPACE = re.compile(r"(^[ -]*|:)\xa0")
_type_info: Callable[[Any], types.Type] = cache(types.type_info)
_ANY = types.AnyType()
_ANY_MAPPING = types.DictType(_ANY, _ANY)


class _Node(NamedTuple):
    value: "str | list[_Node] | dict[str, _Node]"
    line: int
    plain: bool = False
    size: int = 1


class Document(Generic[T]):
    """A file's value, and where each part of it stands."""

    def __init__(self, name: str, source: bytes | str, target: type[T]) -> None:
        self.name = name
        self._anchors: dict[str, _Node] = {}
        self._source = source
        self._root = self._parse(source)
        plain = self._build(self._root, _type_info(target))
        try:
            self.value: T = msgspec.convert(plain, target)
        except msgspec.ValidationError as error:
            raise self._invalid(str(error), plain, target) from None

    def _invalid(self, error: str, plain: Any, target: type[T]) -> Mistake:
        cause, _, where = error.partition(" - at `$")
        steps: list[str | int] = []
        value = plain
        for key, index in re.findall(r"\.([^.\[`]+)|\[(\d+|\.\.\.)]", where):
            if index == "...":
                key = _offending_key(value, plain, target, error)
            steps.append(int(index) if index.isdecimal() else key)
            value = value[steps[-1]]
        field = next((f"`{step}`: " for step in reversed(steps) if isinstance(step, str)), "")
        return self.mistake(field + cause, *steps)

    def line(self, *steps: str | int) -> int:
        """The line of the value at these keys and indexes, or of its nearest ancestor."""
        node = self._root
        for step in steps:
            if isinstance(node.value, list) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
            elif isinstance(node.value, dict) and step in node.value:
                node = node.value[str(step)]
            else:
                break
        return node.line

    def mistake(self, cause: str, *steps: str | int) -> Mistake:
        return self._at(self.line(*steps), cause)

    def _at(self, line: int, cause: str) -> Mistake:
        source = self._source.decode(errors="replace") if isinstance(self._source, bytes) else self._source
        # A parser often notices one line late.
        if any(map(_PASTED_SPACE.search, source.split("\n", line)[max(line - 2, 0) : line])):
            cause += " (a no-break space stands here where a space belongs)"
        return Mistake(f"{self.name}:{line}: {cause}")

    def _parse(self, source: bytes | str) -> _Node:
        parser = yaml.CBaseLoader(source)
        roots: list[_Node] = []
        try:
            while not isinstance(event := parser.get_event(), yaml.StreamEndEvent):
                if isinstance(event, yaml.NodeEvent) and (node := self._node(event, parser, 0)).value != "":
                    roots.append(node)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            hint = " (indent with spaces, and quote text that starts with a symbol)"
            cause = str(error.problem) + (hint if "cannot start any token" in str(error.problem) else "")
            raise self._at(line, f"not valid YAML: {cause}") from None
        except yaml.YAMLError as error:
            raise self._at(1, f"not UTF-8 text: {str(error).splitlines()[0]}") from None
        if len(roots) != 1:
            raise self._at(roots[1].line, "a second YAML document") if roots else self._at(1, "the file is empty")
        return roots[0]

    def _node(self, event: Any, parser: Any, depth: int) -> _Node:
        line, kind = event.start_mark.line + 1, type(event)
        if kind is yaml.AliasEvent:
            if event.anchor not in self._anchors:
                raise self._at(line, f"no anchor named &{event.anchor} stands before this alias")
            return self._anchors[event.anchor]
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self._at(line, f"the tag {event.tag} is not supported; quote text that starts with !")
        if kind is yaml.ScalarEvent:
            node = _Node(event.value, line, event.implicit[0])
        elif depth >= MAX_DEPTH:
            raise self._at(line, f"nested more than {MAX_DEPTH} deep")
        else:
            children = []
            while not isinstance(child := parser.get_event(), yaml.CollectionEndEvent):
                children.append(self._node(child, parser, depth + 1))
            size = 1 + sum(child.size for child in children)
            if size > MAX_VALUES:
                raise self._at(line, f"more than {MAX_VALUES:,} values")
            node = _Node(
                children if kind is yaml.SequenceStartEvent else self._pairs(children, event.flow_style),
                line,
                False,
                size,
            )
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _pairs(self, children: list[_Node], in_braces: bool) -> dict[str, _Node]:
        own: dict[str, _Node] = {}
        merged: dict[str, _Node] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.value, str):
                raise self._at(key.line, "a key must be text; quote a value that starts with {{")
            if key.plain and _PASTED_SPACE.match(key.value):
                raise self._at(key.line, f"the key `{key.value.strip()}` is not indented with spaces")
            if in_braces and value.plain and not value.value:
                hint = "put a space after each colon, and quote a value that starts with {{ or holds a comma"
                raise self._at(key.line, f"`{key.value}` has no value; {hint}")
            if key.value == "<<" and key.plain:
                for base in value.value if isinstance(value.value, list) else [value]:
                    if not isinstance(base.value, dict):
                        raise self._at(key.line, "<< merges mappings only")
                    merged = base.value | merged
            elif key.value in own:
                raise self._at(key.line, f"the key `{key.value}` stands twice")
            else:
                own[key.value] = value if value.line == key.line else value._replace(line=key.line)
        return merged | own if merged else own

    def _build(self, node: _Node, wanted: types.Type, depth: int = 0) -> Any:
        if depth > MAX_DEPTH:
            raise self._at(node.line, f"nested more than {MAX_DEPTH} deep")
        options = _options(wanted)
        if isinstance(node.value, str):
            return self._scalar(node, node.value, options)
        if isinstance(node.value, list):
            item = next((kind.item_type for kind in options if isinstance(kind, types.CollectionType)), _ANY)
            return [self._build(child, item, depth + 1) for child in node.value]
        struct = next((kind for kind in options if isinstance(kind, types.StructType)), None)
        if struct is None:
            mapping = next((kind for kind in options if isinstance(kind, types.DictType)), _ANY_MAPPING)
            return {
                self._key(key, child.line, mapping.key_type): self._build(child, mapping.value_type, depth + 1)
                for key, child in node.value.items()
            }
        fields, built = _fields(struct.cls), {}
        for key, child in node.value.items():
            name = key if key in fields else key.lower()
            if name not in fields:
                raise self._at(child.line, f"unknown key `{key}`{suggestion(name, fields)}")
            if name in built:
                raise self._at(child.line, f"the key `{name}` stands twice")
            built[name] = self._build(child, fields[name], depth + 1)
        return built

    def _key(self, key: str, line: int, wanted: types.Type) -> Any:
        if isinstance(wanted, types.StrType) and wanted.pattern and not re.search(wanted.pattern, key):
            raise self._at(line, f"the name `{key}` does not fit {wanted.pattern}")
        return self._scalar(_Node(key, line), key, (wanted,)) if isinstance(wanted, types.LiteralType) else key

    def _scalar(self, node: _Node, text: str, options: tuple[types.Type, ...]) -> Any:
        kinds = {type(kind) for kind in options}
        if node.plain:
            value = _typed(text)
            if types.AnyType in kinds or kinds & _ACCEPTS.get(type(value), set()):
                return value
            if types.BoolType in kinds and text.lower() in _SWITCHES:
                return _SWITCHES[text.lower()]
        elif types.StrType not in kinds and text and kinds & _ACCEPTS.get(type(value := _typed(text)), set()):
            return value  # in quotes, but text is not allowed here
        words = {str(word): word for kind in options if isinstance(kind, types.LiteralType) for word in kind.values}
        if not words or types.StrType in kinds:
            return None if node.plain and not text and types.StrType not in kinds else text
        if text in words or text.lower() in words:
            return words.get(text, words.get(text.lower()))
        if all(word.isdecimal() for word in words) and text.isdecimal():
            raise self._at(node.line, f"this wetcheck reads version {', '.join(words)}; version {text} needs another")
        raise self._at(node.line, f"{f'`{text}`' if text else 'an empty value'} is not one of: {', '.join(words)}")


_ACCEPTS: dict[type, set[type[types.Type]]] = {
    type(None): {types.NoneType},
    bool: {types.BoolType},
    int: {types.IntType, types.FloatType},
    float: {types.FloatType},
}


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


def _typed(text: str) -> Any:
    """An unquoted scalar as JSON would read it."""
    if len(text) <= 5 and text.lower() in _WORDS:
        return _WORDS[text.lower()]
    number = _NUMBER.fullmatch(text)
    if number and not number[2] and not number[3]:
        return int(text)
    return float(text) if number and math.isfinite(float(text)) else text


def _options(wanted: types.Type) -> tuple[types.Type, ...]:
    if isinstance(wanted, types.Metadata):
        return _options(wanted.type)
    if isinstance(wanted, types.UnionType):
        return tuple(kind.type if isinstance(kind, types.Metadata) else kind for kind in wanted.types)
    return (wanted,)


@cache
def _fields(struct: type) -> dict[str, types.Type]:
    info = _type_info(struct)
    assert isinstance(info, types.StructType)
    return {field.encode_name: field.type for field in info.fields}


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or else a short list."""
    known = list(known)
    if nearest := difflib.get_close_matches(word, known, n=1):
        return f"; did you mean `{nearest[0]}`?"
    return f"; expected one of: {', '.join(known)}" if 0 < len(known) <= 30 else ""


def read(path: Path, target: type[T]) -> Document[T]:
    try:
        with path.open("rb") as file:
            source = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Mistake(f"{path}: {error.strerror}") from None
    if len(source) > MAX_BYTES:
        raise Mistake(f"{path}: larger than {MAX_BYTES >> 20} MiB")
    return Document(str(path), source, target)
