"""Responses: reading input items as the messages of a turn."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from msgspec import Raw, Struct
from msgspec.json import encode

from wetcheck_server.apis import codec, compaction
from wetcheck_server.apis.parts import Placed, message_of
from wetcheck_server.errors import clip, invalid, unsupported
from wetcheck_server.rules import attachments, conversation, fields, images
from wetcheck_server.turn import Call, Document, Image, Message, Turn

_RESULTS = ("function_call_output", "custom_tool_call_output")
_HOSTED = (
    "mcp_list_tools",
    "mcp_approval_request",
    "program",
    "configuration_update",
    "reasoning_deadline",
    "current_time_reminder",
)


class Part(Struct, gc=False):
    type: str = ""
    text: str | None = None
    refusal: str | None = None
    image_url: str | None = None
    file_id: str | None = None
    file_url: str | None = None
    file_data: str | None = None
    filename: str | None = None
    audio_url: str | None = None
    stdout: str = ""


class Item(Struct, gc=False):
    type: str | None = None
    id: str | None = None
    role: Literal["system", "developer", "user", "assistant"] | None = None
    content: str | list[Part] | None = None
    call_id: str | None = None
    name: str | None = None
    namespace: str | None = None
    arguments: str | dict[str, Any] | None = None
    input: str | None = None
    output: str | list[Part] | dict[str, Any] | None = None
    tools: Raw = codec.NULL
    encrypted_content: str | None = None
    approve: bool | None = None

    @property
    def is_reference(self) -> bool:
        return self.type == "item_reference" or (self.id is not None and self.type is None and self.role is None)


AddTools = Callable[[Turn, Raw], None]


def read(turn: Turn, items: Sequence[Item | Message], first: int, messages: list[Message], add_tools: AddTools) -> None:
    """Appends to `messages`. Stored history comes first, so `first`, the first item's index, may be negative."""
    kinds: dict[str | None, str] = {}
    hosted: dict[str | None, Call] = {}
    for index, item in enumerate(items, first):
        if isinstance(item, Message):
            message = item
        elif (kind := item.type) == "message" or kind is None:
            messages.append(_message(turn, item.role, item.content, index))
            continue
        elif kind == "function_call" or kind == "custom_tool_call":
            call = _call(item, index)
            kinds[call.id] = kind
            if messages and messages[-1].calls:
                messages[-1].calls.append(call)  # type: ignore[attr-defined]
            else:
                messages.append(Message("assistant", "", (), [call]))
            continue
        elif kind in _RESULTS:
            message = _result(turn, item, index)
            check_result_kind(kind, kinds.get(item.call_id, ""), index)
        else:
            if kind == "reasoning":
                codec.check_reasoning_history(turn, f"input[{index}]")
                _require_following_item(turn, item, items[index - first + 1 : index - first + 2], index)
            elif kind == "additional_tools":
                check_developer_role(item.role, f"input[{index}].role")
                if bytes(item.tools) == b"null":
                    raise fields.missing(f"input[{index}].tools")
                add_tools(turn, item.tools)
            else:
                _read_vendor_item(turn, item, index, messages, hosted, add_tools)
            continue
        if hosted and message.call_id in hosted:
            messages.append(Message("assistant", "", (), [hosted.pop(message.call_id)]))
        messages.append(message)


def read_once(turn: Turn, item: Item) -> Item | Message:
    """A stored item in the form that later requests share. Only an item that stands by itself becomes a message."""
    if item.type in (None, "message"):
        return _message(turn, item.role, item.content, 0)
    return _result(turn, item, 0) if item.type in _RESULTS else item


def check_developer_role(role: str | None, param: str) -> None:
    if role != "developer":
        raise invalid("An additional_tools item must have the role 'developer'.", param)


def check_result_kind(result: str, call: str, index: int) -> None:
    if not result.startswith(call):
        raise invalid(f"A {call} is answered by a {call}_output.", f"input[{index}].type", "unmatched_tool_result")


def _require_following_item(turn: Turn, item: Item, following: Sequence[Item | Message], index: int) -> None:
    """OpenAI looks a reasoning item up by its id, and wants the output that it led to."""
    self_contained = item.id is None or (item.encrypted_content and turn.options.get("store") is False)
    if index < 0 or self_contained or not turn.persona.has("strict_history"):
        return
    if not following or following[0].role in ("user", "system", "developer"):
        message = f"Item '{clip(item.id)}' of type 'reasoning' was provided without its required following item."
        raise invalid(message, "input", None)


def _read_vendor_item(
    turn: Turn, item: Item, index: int, messages: list[Message], hosted: dict[str | None, Call], add_tools: AddTools
) -> None:
    """The provider runs most hosted calls itself. One becomes a call of the history only when the caller answers it."""
    kind, param = item.type or "", f"input[{index}].type"
    what = f"An item of the type '{clip(kind)}'"
    if kind in ("compaction", "compaction_trigger") and "compact" in turn.persona.endpoints:
        if kind == "compaction":
            compaction.restore(turn, item.encrypted_content, messages, f"input[{index}].encrypted_content")
        return
    if not (kind.endswith(("_call", "_output", "_approval_response")) or kind in _HOSTED):
        raise unsupported(what, param)
    codec.check_hosted(turn, what, param)
    if kind == "tool_search_output":
        add_tools(turn, item.tools)
    if kind == "mcp_approval_response":
        messages.append(Message("tool", "approved" if item.approve else "denied"))
    elif kind.endswith("_call") and item.call_id:
        arguments = item.arguments if isinstance(item.arguments, str) else encode(item.arguments or {}).decode()
        hosted[item.call_id] = Call(kind.removesuffix("_call"), arguments, item.call_id)
    elif kind.endswith("_output") and (call := hosted.pop(item.call_id or item.id, None)):
        output = item.output or ""
        if not isinstance(output, str):
            output = "".join(part.text or part.stdout for part in output) if isinstance(output, list) else ""
        messages += (Message("assistant", "", (), [call]), Message("tool", output, call_id=call.id))


def _call(item: Item, index: int) -> Call:
    custom = item.type == "custom_tool_call"
    content = item.input if custom else item.arguments
    if item.call_id is None or not item.name or not isinstance(content, str):
        lacking = "call_id" if item.call_id is None else "name" if not item.name else "input" if custom else "arguments"
        raise invalid(f"A {item.type} needs '{lacking}', as a string.", f"input[{index}].{lacking}")
    if custom:
        return Call(item.name, None, item.call_id, content, item.namespace)
    return Call(item.name, content, item.call_id, None, item.namespace)


def _result(turn: Turn, item: Item, index: int) -> Message:
    if item.call_id is None or item.output is None:
        raise fields.missing(f"input[{index}].{'call_id' if item.call_id is None else 'output'}")
    if isinstance(item.output, dict):
        raise invalid("An output is a string or a list of parts.", f"input[{index}].output", "invalid_type")
    if len(item.call_id) > conversation.LONGEST_CALL_ID:
        conversation.refuse_long_call_id(turn, f"input[{index}].call_id")
    if isinstance(item.output, str):
        return Message("tool", item.output, (), (), item.call_id)
    message = _message(turn, "tool", item.output, index)
    message.call_id = item.call_id
    return message


def _message(turn: Turn, role: str | None, content: str | list[Part] | None, position: int) -> Message:
    if role is None or content is None:
        raise fields.missing(f"input[{position}].{'content' if role else 'role'}")
    if isinstance(content, str):
        return Message(role, content)
    own_text = "output_text" if role == "assistant" else "input_text"
    if len(content) == 1 and content[0].type == own_text and (text := content[0].text) is not None:
        return Message(role, text)
    texts: list[str] = []
    placed: Placed = []
    for index, part in enumerate(content):
        kind = part.type
        if part.text is not None and kind == own_text:
            texts.append(part.text)
            continue
        param = f"input[{position}].{'output' if role == 'tool' else 'content'}[{index}]"
        attaches = role in ("user", "tool")
        if part.text is not None and kind in ("input_text", "output_text"):
            if turn.persona.has("strict_history"):
                raise invalid(f"Text in a message of the role '{role}' has the type '{own_text}'.", param)
            texts.append(part.text)
        elif kind == "refusal" and part.refusal is not None:
            texts.append(part.refusal)
        elif kind == "input_image" and attaches and part.image_url is not None:
            placed.append((len(texts), images.from_url(turn, part.image_url, f"{param}.image_url")))
        elif kind == "input_image" and attaches and part.file_id and turn.persona.has("documents"):
            placed.append((len(texts), Image(url=part.file_id)))
        elif kind == "input_file" and attaches:
            codec.check_documents(turn, param)
            placed.append(
                (len(texts), attachments.file(turn, part.file_data or part.file_url or part.file_id, part.filename))
            )
        elif kind in ("input_audio", "input_video") and attaches and turn.persona.has("documents"):
            placed.append(
                (len(texts), Document(f"{kind.removeprefix('input_')}/*", part.audio_url or part.file_id or ""))
            )
        else:
            message = f"A '{clip(kind)}' part is incomplete, or is not supported in a {role} message."
            raise invalid(message, f"{param}.type")
    return message_of(role, texts, placed)
