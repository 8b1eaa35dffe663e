"""Responses: reading a request. `responses_output` writes the reply."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Raw, Struct
from msgspec.json import Decoder, encode

from wetcheck_server.apis import codec, formats, responses_output
from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError, clip, invalid, unsupported
from wetcheck_server.ids import IdSource
from wetcheck_server.rules import fields, images, tools
from wetcheck_server.turn import Call, Document, Image, Message, Reply, Tool, Turn


class _Part(Struct, gc=False):
    type: str
    text: str | None = None
    refusal: str | None = None
    image_url: str | None = None
    file_data: str | None = None
    filename: str | None = None


class _Item(Struct, gc=False):
    type: str | None = None
    role: Literal["system", "developer", "user", "assistant"] | None = None
    content: str | list[_Part] | None = None
    call_id: str | None = None
    name: str | None = None
    namespace: str | None = None
    arguments: str | dict[str, Any] | None = None
    input: str | None = None
    output: str | list[_Part] | None = None
    tools: Raw = codec.NULL


class _Request(Struct, gc=False):
    model: str
    input: str | list[_Item]
    tools: Raw = codec.NULL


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


class Responses(codec.Codec):
    format = formats.RESPONSES

    def read(self, turn: Turn) -> None:
        request = codec.decode_request(turn, _Request, "responses", self.known_options)
        options = turn.options
        turn.model = request.model
        if request.tools is not codec.NULL:
            turn.tools, options["tools"] = self.tool_list(turn, request.tools)
        if not request.input:
            raise invalid("'input' must not be empty.", "input", "empty_array")
        messages = [Message("developer", options["instructions"])] if options.get("instructions") else []
        if isinstance(request.input, str):
            messages.append(Message("user", request.input))
        else:
            self._read_items(turn, request.input, messages)
        turn.messages = messages
        codec.read_choice(turn, _chosen_name)
        turn.stream = options.get("stream", False)
        turn.max_tokens = options.get("max_output_tokens")
        if reasoning := options.get("reasoning"):
            turn.effort = reasoning.get("effort")
            turn.thinking = bool(reasoning.get("summary")) and turn.persona.has("thinking")
        if form := options.get("text", {}).get("format"):
            codec.read_output_format(turn, form["type"], form, "text.format")
        codec.validate_turn(turn)
        if turn.named_tool and (tool := turn.tool(turn.named_tool)) and tool.kind != options["tool_choice"]["type"]:
            raise invalid(f"'tool_choice' must name '{tool.name}' as a {tool.kind} tool.", "tool_choice")

    def definitions(self, turn: Turn, text: bytes) -> Iterator[tuple[Tool, str]]:
        for index, sent in enumerate(codec.decode(text, _TOOLS, "tools")):
            param = f"tools[{index}]"
            if sent.type != "namespace":
                yield from _definition(turn, sent, None, param)
                continue
            if sent.name is None or not sent.tools:
                raise fields.missing(f"{param}.{'name' if sent.name is None else 'tools'}")
            if sent.defer_loading:
                codec.check_hosted(turn, "Deferred loading", f"{param}.defer_loading")
            for position, inner in enumerate(sent.tools):
                check_not_nested(inner.type, f"{param}.tools[{position}]")
                if inner.type != "namespace":
                    yield from _definition(turn, inner, sent, f"{param}.tools[{position}]")

    def echo(self, text: bytes) -> Raw:
        # An event is one line, however the caller laid out its JSON.
        return Raw(encode(_with_defaults(text)).translate(None, b"\r\n"))

    def write(self, turn: Turn, reply: Reply, ids: IdSource) -> Encoded:
        return responses_output.write(turn, reply, ids)

    def error_event(self, error: ApiError, position: int) -> bytes:
        event = {"type": "error", "code": error.code, "message": error.message, "param": error.param}
        return codec.named_event({**event, "sequence_number": position})

    def _read_items(self, turn: Turn, items: list[_Item], messages: list[Message]) -> None:
        results: dict[str | None, str] = {}
        for index, item in enumerate(items):
            kind = item.type
            if kind == "message" or kind is None:
                if item.role is None or item.content is None:
                    raise fields.missing(f"input[{index}].{'content' if item.role else 'role'}")
                messages.append(_message(turn, item.role, item.content, index))
            elif kind == "function_call" or kind == "custom_tool_call":
                call = _call(item, index)
                results[call.id] = kind
                if messages and messages[-1].calls:
                    messages[-1].calls.append(call)  # type: ignore[attr-defined]
                else:
                    messages.append(Message("assistant", "", (), [call]))
            elif kind == "function_call_output" or kind == "custom_tool_call_output":
                if item.call_id is None or item.output is None:
                    raise fields.missing(f"input[{index}].{'call_id' if item.call_id is None else 'output'}")
                check_result_kind(kind, results.get(item.call_id, ""), index)
                messages.append(message := _message(turn, "tool", item.output, index))
                message.call_id = item.call_id
            elif kind == "additional_tools":
                check_developer_role(item.role, f"input[{index}].role")
                if bytes(item.tools) == b"null":
                    raise fields.missing(f"input[{index}].tools")
                if added := self.tool_list(turn, item.tools).tools:
                    turn.tools = (*turn.tools, *added)
                    tools.validate_list(turn.tools, turn.limits)
            elif kind == "reasoning":
                codec.check_reasoning_history(turn, f"input[{index}]")
            elif kind.endswith(("_call", "_output")):
                codec.check_hosted(turn, f"An item of the type '{clip(kind)}'", f"input[{index}].type")
            else:
                raise unsupported(f"An item of the type '{clip(kind)}'", f"input[{index}].type")


def check_not_nested(kind: str, param: str) -> None:
    if kind == "namespace":
        raise unsupported("A namespace within a namespace", param)


def check_developer_role(role: str | None, param: str) -> None:
    if role != "developer":
        raise invalid("An additional_tools item must have the role 'developer'.", param)


def check_result_kind(result: str, call: str, index: int) -> None:
    if not result.startswith(call):
        raise invalid(f"A {call} is answered by a {call}_output.", f"input[{index}].type", "unmatched_tool_result")


def _chosen_name(choice: dict[str, Any]) -> Any:
    return choice.get("name") if choice.get("type") in ("function", "custom") and not choice.get("namespace") else None


def _definition(turn: Turn, sent: _Tool, space: _Tool | None, param: str) -> Iterator[tuple[Tool, str]]:
    if sent.type not in ("function", "custom"):
        codec.check_hosted(turn, f"A tool of the type '{clip(sent.type)}'", f"{param}.type")
        return
    if sent.name is None:
        raise fields.missing(f"{param}.name")
    if sent.defer_loading:
        codec.check_hosted(turn, "Deferred loading", f"{param}.defer_loading")
    place = (space.name, space.description or "") if space else (None, None)
    description = sent.description or ""
    if sent.type == "custom":
        yield Tool("custom", sent.name, description, codec.NULL, False, sent.format or {"type": "text"}, *place), param
    else:
        yield Tool("function", sent.name, description, sent.parameters.copy(), bool(sent.strict), None, *place), param


def _with_defaults(text: bytes) -> list[dict[str, Any]]:
    """Definitions as they were sent, with the fields that a response must state filled in."""
    echoed = []
    for sent in _DEFINITIONS.decode(text) or ():
        tool: dict[str, Any] = {key: value for key, value in sent.items() if value != codec.NULL}
        if bytes(tool["type"]) == b'"function"':
            tool = {"parameters": None, "strict": False} | tool
        elif bytes(tool["type"]) == b'"namespace"':
            tool = {"description": ""} | tool | {"tools": _with_defaults(bytes(tool["tools"]))}
        echoed.append(tool)
    return echoed


def _call(item: _Item, index: int) -> Call:
    custom = item.type == "custom_tool_call"
    content = item.input if custom else item.arguments
    if item.call_id is None or not item.name or not isinstance(content, str):
        lacking = "call_id" if item.call_id is None else "name" if not item.name else "input" if custom else "arguments"
        raise invalid(f"A {item.type} needs '{lacking}', as a string.", f"input[{index}].{lacking}")
    if custom:
        return Call(item.name, None, item.call_id, content, item.namespace)
    return Call(item.name, content, item.call_id, None, item.namespace)


def _message(turn: Turn, role: str, content: str | list[_Part], position: int) -> Message:
    if isinstance(content, str):
        return Message(role, content)
    texts: list[str] = []
    pictures: list[Image] = []
    documents: list[Document] = []
    for index, part in enumerate(content):
        if part.text is not None and part.type in ("input_text", "output_text"):
            texts.append(part.text)
            continue
        param = f"input[{position}].{'output' if role == 'tool' else 'content'}[{index}]"
        if part.type == "refusal" and part.refusal is not None:
            texts.append(part.refusal)
        elif part.type == "input_image" and part.image_url is not None and role in ("user", "tool"):
            pictures.append(images.from_url(turn, part.image_url, f"{param}.image_url"))
        elif part.type == "input_file" and role in ("user", "tool"):
            codec.check_documents(turn, param)
            documents.append(Document("application/pdf", (part.file_data or "").rpartition(",")[2], part.filename))
        else:
            message = f"A '{clip(part.type)}' part is incomplete, or is not supported in a {role} message."
            raise invalid(message, f"{param}.type")
    return Message(role, "\n".join(texts), pictures or (), documents=documents or ())
