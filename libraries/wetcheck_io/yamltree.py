"""Parses YAML into nodes that know their lines. Every scalar stays text, and anchors and merges are resolved."""

import json
import re
from collections.abc import Callable
from typing import Any

import yaml
from msgspec import Struct
from msgspec.structs import replace

from wetcheck_io import jsontree
from wetcheck_io.errors import InputError

MAX_DEPTH = 200
MAX_VALUES = 5_000_000  # with aliases expanded

_PASTED_SPACE = re.compile(r"(^[ -]*|:)\xa0")
_FOREIGN_LINE = re.compile(r"(?:\A|\n[ \t]*(?=/))(```|//|/\*)")  # a Markdown fence, or a comment of JavaScript
_COMMENT = re.compile(r"[ \t]+#.*")
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")


class Node(Struct, gc=False):
    value: "str | list[Node] | dict[str, Node]"
    line: int
    plain: bool = False  # a scalar without quotes
    size: int = 1
    comment: str = ""  # after a scalar without quotes on the same line, with the spaces before it


class Tree:
    def __init__(self, name: str, source: bytes | str) -> None:
        self._name, self._source = name, source
        self._anchors: dict[str, Node] = {}
        self._unused: dict[str, int] = {}
        self.root = self._parse(source)

    def error_at(self, line: int, cause: str) -> InputError:
        source = self._source.decode(errors="replace") if isinstance(self._source, bytes) else self._source
        # The parser often reports the line after the cause, so look at both.
        if any(map(_PASTED_SPACE.search, source.split("\n", line)[max(line - 2, 0) : line])):
            cause += " (a no-break space stands here where a space belongs)"
        elif "not valid YAML" in cause and (foreign := _FOREIGN_LINE.search(source)):
            cause += f" (a line starts with {foreign[1]}, which is neither YAML nor JSON)"
        return InputError(f"{self._name}:{line}: {cause}")

    def _parse(self, source: bytes | str) -> Node:
        as_json = jsontree.events(source)
        self.is_json = as_json is not None
        next_event = as_json.__next__ if as_json else yaml.CBaseLoader(source).get_event
        self._comment_lines = {} if as_json else _lines_with_hash(source)
        roots: list[Node] = []
        try:
            while not isinstance(event := next_event(), yaml.StreamEndEvent):
                if isinstance(event, yaml.NodeEvent) and (node := self._node(event, next_event, 0)).value != "":
                    roots.append(node)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            hint = " (indent with spaces, and quote text that starts with a symbol)"
            cause = str(error.problem) + (hint if "cannot start any token" in str(error.problem) else "")
            raise self.error_at(line, cause if as_json else f"not valid YAML: {cause}") from None
        except yaml.YAMLError as error:
            raise self.error_at(1, f"not UTF-8 text: {str(error).splitlines()[0]}") from None
        if self._unused:
            name, line = next(iter(self._unused.items()))
            raise self.error_at(
                line, f"`&{name}` is read as an anchor, which nothing uses; quote text that starts with &"
            )
        if len(roots) != 1:
            raise (
                self.error_at(roots[1].line, "a second YAML document")
                if roots
                else self.error_at(1, "the file is empty")
            )
        return roots[0]

    def _node(self, event: Any, next_event: Callable[[], Any], depth: int) -> Node:
        line, kind = event.start_mark.line + 1, type(event)
        if kind is yaml.AliasEvent:
            if event.anchor not in self._anchors:
                raise self.error_at(line, f"no anchor named &{event.anchor} stands before this alias")
            self._unused.pop(event.anchor, None)
            return self._anchors[event.anchor]
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self.error_at(line, f"the tag {event.tag} is not supported; quote text that starts with !")
        if kind is yaml.ScalarEvent:
            node = Node(event.value, line, event.implicit[0])
            if node.plain and (whole := self._comment_lines.get(event.end_mark.line)):
                comment = _COMMENT.match(whole, event.end_mark.column)
                node.comment = comment[0] if comment else ""
            if node.plain and event.anchor:
                self._unused[event.anchor] = line
        elif depth >= MAX_DEPTH:
            raise self.error_at(line, f"nested more than {MAX_DEPTH} deep")
        else:
            children, size = [], 1
            while not isinstance(following := next_event(), yaml.CollectionEndEvent):
                children.append(child := self._node(following, next_event, depth + 1))
                size += child.size
            if size > MAX_VALUES:
                raise self.error_at(line, f"more than {MAX_VALUES:,} values")
            value = children if kind is yaml.SequenceStartEvent else self._pairs(children, event.flow_style)
            node = Node(value, line, size=size)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _pairs(self, children: list[Node], in_braces: bool) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.value, str):
                raise self.error_at(key.line, "a key must be text; quote a value that starts with {{")
            if key.plain and _PASTED_SPACE.match(key.value):
                raise self.error_at(key.line, f"the key `{key.value.strip()}` is not indented with spaces")
            if in_braces and value.plain and not value.value:
                hint = "put a space after each colon, and quote a value that starts with {{ or holds a comma"
                raise self.error_at(key.line, f"`{key.value}` has no value; {hint}")
            if key.value == "<<" and key.plain:
                for base in value.value if isinstance(value.value, list) else [value]:
                    if not isinstance(base.value, dict):
                        raise self.error_at(key.line, "<< merges mappings only")
                    merged = base.value | merged
            elif key.value in own:
                raise self.error_at(key.line, f"the key `{key.value}` stands twice")
            else:
                own[key.value] = value if value.line == key.line else replace(value, line=key.line)
        return merged | own if merged else own


def _lines_with_hash(source: bytes | str) -> dict[int, str]:
    """By their index. The parser does not report comments."""
    text = source.decode(json.detect_encoding(source), "replace") if isinstance(source, bytes) else source
    lines = _LINE_BREAK.split(text.removeprefix("\ufeff")) if "#" in text else ()
    return {index: line for index, line in enumerate(lines) if "#" in line}
