"""Anthropic Messages: reading content blocks as the messages of a turn."""

import re
from collections.abc import Callable

from msgspec import Raw, Struct

from wetcheck_server.apis import codec, compaction, messages_output
from wetcheck_server.apis.parts import Placed, message_of
from wetcheck_server.errors import clip, invalid, unsupported
from wetcheck_server.rules import images
from wetcheck_server.turn import Call, Document, Image, Message, Turn

_CALL_ID = re.compile(r"[\w-]+", re.ASCII)
_OWN_SIGNATURE_LENGTH = len(messages_output.signature(""))
_HOSTED = ("server_tool_use", "mcp_tool_use", "mcp_tool_listing", "tool_reference", "container_upload", "fallback")


class _Source(Struct, gc=False):
    type: str
    media_type: str = ""
    data: str = ""
    url: str = ""
    file_id: str = ""
    content: "str | list[Block]" = ""


class _Citations(Struct, gc=False):
    enabled: bool = False


class _ToolChange(Struct, gc=False):
    name: str | None = None
    definition: Raw = codec.NULL


class Block(Struct, omit_defaults=True, gc=False):
    type: str
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: Raw = codec.NULL
    tool_use_id: str | None = None
    content: "str | list[Block] | dict[str, Raw] | None" = None
    is_error: bool | None = None
    source: _Source | str | None = None
    title: str | None = None
    citations: _Citations | list[Raw] | None = None
    thinking: str = ""
    signature: str | None = None
    encrypted_content: str | None = None
    tool: _ToolChange | None = None
    cache_control: object = None


ChangeTools = Callable[[Turn, Block], None]


def read(
    turn: Turn, role: str, content: list[Block], at: int | str, messages: list[Message], change_tools: ChangeTools
) -> None:
    """Appends a message for each tool result, and one for the rest. `at` is the message's index, or a path."""
    texts: list[str] = []
    placed: Placed = []
    appended = False
    for index, block in enumerate(content):
        if block.cache_control is not None:
            turn.options["marked"] = True
        kind = block.type
        if kind == "text" and (text := block.text) is not None:
            # Anthropic's own replies have blocks of white space between their citations.
            if (
                (not text or (len(content) == 1 and text.isspace()))
                and role != "tool"
                and turn.persona.has("strict_history")
            ):
                raise invalid("A text block must hold more than white space.", f"{_path(at, index)}.text")
            texts.append(text)
        elif kind == "tool_use" and role == "assistant" and block.name and block.id is not None:
            if not block.id.isidentifier() and turn.persona.has("strict_history") and not _CALL_ID.fullmatch(block.id):
                raise invalid("An id is letters, digits, underscores and dashes.", f"{_path(at, index)}.id")
            placed.append((len(texts), Call(block.name, str(block.input, "utf-8"), block.id)))
        elif kind == "tool_result" and role == "user" and block.tool_use_id is not None:
            result = block.content or ""
            if texts or placed or isinstance(result, dict):
                raise invalid("Tool results come first in their message, and hold text or blocks.", _path(at, index))
            if isinstance(result, str):
                messages.append(Message("tool", result, (), (), block.tool_use_id, block.is_error is True))
            else:
                read(turn, "tool", result, f"{_path(at, index)}.content", messages, change_tools)
                messages[-1].call_id, messages[-1].is_error = block.tool_use_id, block.is_error is True
            appended = True
        elif kind == "compaction" and role != "tool" and turn.persona.has("hosted_tools"):
            if block.content is not None:
                compaction.restore(turn, block.encrypted_content, messages, _path(at, index), block.content)
                appended = True
        elif kind in ("tool_addition", "tool_removal") and block.tool and role != "tool":
            codec.check_hosted(turn, f"A '{kind}' block", _path(at, index))
            change_tools(turn, block)
            appended = True
        else:
            placed += [(len(texts), part) for part in _attachment(turn, role, block, _path(at, index))]
    if placed:
        messages.append(message_of(role, texts, placed))
    elif texts or not appended:
        messages.append(Message(role, "\n".join(texts)))


def check_signature(block: Block, param: str) -> None:
    """Anthropic's own signatures are longer than ours, and only Anthropic can verify them."""
    signature = block.signature or ""
    if len(signature) in (0, _OWN_SIGNATURE_LENGTH) and signature != messages_output.signature(block.thinking):
        raise invalid("The thinking block was changed, or its signature is not valid.", f"{param}.signature")


def _path(at: int | str, index: int) -> str:
    return f"messages[{at}].content[{index}]" if isinstance(at, int) else f"{at}[{index}]"


def _attachment(turn: Turn, role: str, block: Block, param: str) -> list[Image | Document]:
    kind, source = block.type, block.source
    if kind in ("thinking", "redacted_thinking") and role == "assistant":
        codec.check_reasoning_history(turn, param)
        if kind == "thinking" and turn.persona.has("thinking"):
            check_signature(block, param)
        return []
    if isinstance(source, _Source) and role in ("user", "tool"):
        if kind == "image" and source.type == "base64":
            return [images.inline(turn, source.media_type, source.data, f"{param}.source")]
        if kind == "image" and source.file_id and turn.persona.has("documents"):
            return [Image(url=source.file_id)]
        if kind == "image":
            images.check_remote(source.url, turn.persona.has("remote_images"), f"{param}.source")
            return [Image(url=source.url)]
        if kind == "document":
            codec.check_documents(turn, param)
            return [_document(block, source, f"{param}.source")]
    if kind in _HOSTED or kind == "search_result" or kind.endswith("_tool_result"):
        codec.check_hosted(turn, f"A '{clip(kind)}' block", param)
        return [Document("text/plain", _text_of(block.content), block.title)] if kind == "search_result" else []
    raise invalid(f"A '{clip(kind)}' block is incomplete, or is not supported in a {role} message.", param)


def _document(block: Block, source: _Source, param: str) -> Document:
    cited = isinstance(block.citations, _Citations) and block.citations.enabled
    if source.type in ("text", "content"):
        return Document("text/plain", source.data or _text_of(source.content), block.title, cited)
    if source.type not in ("base64", "url", "file"):
        raise unsupported(f"A document source of the type '{clip(source.type)}'", param)
    if source.type == "base64" and not (
        source.media_type == "application/pdf" and images.decode(source.data, param).startswith(b"%PDF-")
    ):
        raise invalid("A base64 document must be a PDF.", param)
    return Document("application/pdf", source.data or source.url or source.file_id, block.title, cited)


def _text_of(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(block.text or "" for block in content)
    return content if isinstance(content, str) else ""
