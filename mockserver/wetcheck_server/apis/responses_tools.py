"""Responses: tool definitions, as a request gives them and as a response repeats them."""

from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder, encode

from wetcheck_server.apis import codec, decoding
from wetcheck_server.errors import clip, unsupported
from wetcheck_server.rules import fields
from wetcheck_server.turn import Tool, Turn
from wetcheck_server.wire_format import Json


class _Tool(Struct):
    type: str
    name: str | None = None
    description: str | None = None
    parameters: Raw = codec.NULL
    strict: bool | None = None
    format: dict[str, Any] | None = None
    defer_loading: bool | None = None
    tools: "list[_Tool] | None" = None


_TOOLS = Decoder(list[_Tool])
_DEFINITIONS = Decoder(list[dict[str, Raw]] | None)


def definitions(turn: Turn, text: bytes) -> Iterator[codec.Definition]:
    for index, sent in enumerate(decoding.decode(text, _TOOLS, "tools")):
        param = f"tools[{index}]"
        if sent.type != "namespace":
            yield _definition(turn, sent, None, param), param
            continue
        if sent.name is None or not sent.tools:
            raise fields.missing(f"{param}.{'name' if sent.name is None else 'tools'}")
        if sent.defer_loading:
            codec.check_hosted(turn, "Deferred loading", f"{param}.defer_loading")
        for position, inner in enumerate(sent.tools):
            check_not_nested(inner.type, place := f"{param}.tools[{position}]")
            if inner.type != "namespace":
                yield _definition(turn, inner, sent, place), place


def echo(turn: Turn, text: bytes) -> Raw:
    defaults = {"parameters": None, "strict": False} | turn.persona.replies["function_tool"]
    # An event is one line, however the caller laid out its JSON.
    return Raw(encode(_with_defaults(text, defaults)).translate(None, b"\r\n"))


def check_not_nested(kind: str, param: str) -> None:
    if kind == "namespace":
        raise unsupported("A namespace within a namespace", param)


def _definition(turn: Turn, sent: _Tool, space: _Tool | None, param: str) -> Tool | str:
    if sent.type not in ("function", "custom"):
        codec.check_hosted(turn, f"A tool of the type '{clip(sent.type)}'", f"{param}.type")
        return sent.type
    if sent.name is None:
        raise fields.missing(f"{param}.name")
    if sent.defer_loading:
        codec.check_hosted(turn, "Deferred loading", f"{param}.defer_loading")
    place = (space.name, space.description or "") if space else (None, None)
    description = sent.description or ""
    if sent.type == "custom":
        return Tool("custom", sent.name, description, codec.NULL, False, sent.format or {"type": "text"}, *place)
    return Tool("function", sent.name, description, sent.parameters.copy(), bool(sent.strict), None, *place)


def _with_defaults(text: bytes, defaults: Json) -> list[Json]:
    """Definitions as they were sent, with the fields that a response must state filled in."""
    echoed = []
    for sent in _DEFINITIONS.decode(text) or ():
        tool: Json = {key: value for key, value in sent.items() if value != codec.NULL}
        if bytes(tool["type"]) == b'"function"':
            tool = defaults | tool
        elif bytes(tool["type"]) == b'"tool_search"':
            tool = {"description": None, "parameters": None} | tool
        elif bytes(tool["type"]) == b'"namespace"':
            tool = {"description": ""} | tool | {"tools": _with_defaults(bytes(tool["tools"]), defaults)}
        echoed.append(tool)
    return echoed
