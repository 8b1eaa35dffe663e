"""Chat Completions: reading the messages of a request."""

from typing import Literal

from msgspec import Struct

from wetcheck_server.apis import codec
from wetcheck_server.apis.parts import Placed, message_of
from wetcheck_server.errors import clip, invalid
from wetcheck_server.rules import attachments, conversation, fields, images
from wetcheck_server.turn import Call, Document, Message, Turn


class _ImageUrl(Struct, gc=False):
    url: str


class _File(Struct, gc=False):
    file_data: str | None = None
    file_id: str | None = None
    filename: str | None = None


class _Audio(Struct, gc=False):
    data: str
    format: str


class _Part(Struct, gc=False):
    type: str
    text: str | None = None
    refusal: str | None = None
    image_url: _ImageUrl | None = None
    file: _File | None = None
    input_audio: _Audio | None = None


class _Called(Struct, gc=False):
    name: str
    arguments: str


class _CustomCalled(Struct, gc=False):
    name: str
    input: str


class _Call(Struct, gc=False):
    id: str
    type: Literal["function", "custom"]
    function: _Called | None = None
    custom: _CustomCalled | None = None


class SentMessage(Struct, gc=False):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[_Part] | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None
    refusal: str | None = None
    function_call: _Called | None = None
    audio: object = None


def read(turn: Turn, sent: SentMessage, index: int) -> Message:
    role, content = sent.role, sent.content
    if type(content) is str:
        message = Message(role, content)
        if sent.tool_calls is None and sent.function_call is None and role not in ("tool", "function"):
            return message
    elif isinstance(content, list):
        message = _from_parts(turn, role, content, f"messages[{index}].content")
    elif role == "assistant" and (sent.tool_calls or sent.refusal):
        message = Message(role, sent.refusal or "")
    elif (role == "function" or sent.function_call or sent.audio) and turn.persona.has("full_chat"):
        message = Message(role, "")
    else:
        raise fields.missing(f"messages[{index}].content")
    if sent.tool_calls:
        if role != "assistant":
            raise invalid("Only an assistant message has tool calls.", f"messages[{index}].tool_calls")
        message.calls = calls = []
        for call in sent.tool_calls:
            if call.function is not None and call.type == "function":
                calls.append(Call(call.function.name, call.function.arguments, call.id))
            else:
                calls.append(_custom_call(turn, call, f"messages[{index}].tool_calls[{len(calls)}]"))
    elif role == "tool":
        if sent.tool_call_id is None:
            raise fields.missing(f"messages[{index}].tool_call_id")
        if len(sent.tool_call_id) > conversation.LONGEST_CALL_ID:
            conversation.refuse_long_call_id(turn, f"messages[{index}].tool_call_id")
        message.call_id = sent.tool_call_id
    elif role == "function" or sent.function_call:
        if turn.persona.has("full_chat"):
            turn.options["function_history"] = True
        elif role == "function":
            raise invalid("The role 'function' is not supported.", f"messages[{index}].role")
    elif sent.tool_calls is not None and turn.persona.has("strict_history"):
        raise invalid("'tool_calls' must not be empty.", f"messages[{index}].tool_calls", "empty_array")
    return message


def pair_function_calls(turn: Turn, sent_messages: list[SentMessage]) -> None:
    """The old `function_call` has no id, and OpenAI demands no result for it. So this comes after the validation."""
    call_id = ""
    for index, (sent, message) in enumerate(zip(sent_messages, turn.messages, strict=True)):
        if sent.function_call and not message.calls:
            call_id = f"call_{index}"
            message.calls = [Call(sent.function_call.name, sent.function_call.arguments, call_id)]
        elif sent.role == "function":
            message.role, message.call_id = "tool", call_id


def _custom_call(turn: Turn, call: _Call, param: str) -> Call:
    if call.type == "custom" and not turn.persona.has("full_chat"):
        raise invalid("A tool call has the type 'function'.", f"{param}.type")
    if call.type == "function" or call.custom is None:
        raise fields.missing(f"{param}.{call.type}")
    return Call(call.custom.name, None, call.id, call.custom.input)


def _from_parts(turn: Turn, role: str, parts: list[_Part], param: str) -> Message:
    texts: list[str] = []
    placed: Placed = []
    for index, part in enumerate(parts):
        if part.type == "text" and part.text is not None:
            texts.append(part.text)
        elif part.type == "refusal" and part.refusal is not None:
            texts.append(part.refusal)
        elif part.type == "image_url" and part.image_url and role in ("user", "tool"):
            placed.append((len(texts), images.from_url(turn, part.image_url.url, f"{param}[{index}].image_url.url")))
        elif part.type == "file" and part.file and role == "user":
            codec.check_documents(turn, f"{param}[{index}]")
            placed.append(
                (len(texts), attachments.file(turn, part.file.file_data or part.file.file_id, part.file.filename))
            )
        elif part.type == "input_audio" and part.input_audio and role == "user" and turn.persona.has("documents"):
            placed.append((len(texts), Document(f"audio/{part.input_audio.format}", part.input_audio.data)))
        else:
            message = f"A '{clip(part.type)}' part is incomplete, or is not supported in a {role} message."
            raise invalid(message, f"{param}[{index}].type")
    return message_of(role, texts, placed)
