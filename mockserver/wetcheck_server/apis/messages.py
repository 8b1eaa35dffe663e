"""Anthropic Messages and count_tokens: reading a request. `messages_output` writes the reply."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Raw, Struct
from msgspec.json import Decoder

from wetcheck_server import tokens
from wetcheck_server.apis import codec, formats, messages_output
from wetcheck_server.apis.prompt_cache import PromptCache
from wetcheck_server.encoded import Encoded, as_json
from wetcheck_server.errors import ApiError, clip, invalid, unsupported
from wetcheck_server.ids import IdSource
from wetcheck_server.rules import fields, images
from wetcheck_server.turn import Call, Choice, Document, Image, Message, Reply, Tool, Turn

VERSIONS = ("2023-06-01", "2026-10-21")
_CHOICES: dict[str, Choice] = {"auto": "auto", "any": "required", "tool": "named", "none": "none"}


class _Source(Struct, gc=False):
    type: str
    media_type: str = ""
    data: str = ""
    url: str = ""
    content: "str | list[_Block]" = ""


class _Citations(Struct, gc=False):
    enabled: bool = False


class _Block(Struct, gc=False):
    type: str
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: Raw = codec.NULL
    tool_use_id: str | None = None
    content: "str | list[_Block] | dict[str, Raw] | None" = None
    is_error: bool | None = None
    source: _Source | str | None = None
    title: str | None = None
    citations: _Citations | list[Raw] | None = None
    thinking: str = ""
    signature: str = ""


class _Message(Struct, gc=False):
    role: Literal["user", "assistant", "system"]
    content: str | list[_Block]


class _Request(Struct, gc=False):
    model: str
    messages: list[_Message]
    system: str | list[_Block] | None = None
    tools: Raw = codec.NULL


class _Tool(Struct):
    type: str | None = None
    name: str | None = None
    description: str | None = None
    input_schema: Raw = codec.NULL
    strict: bool | None = None
    defer_loading: bool | None = None


_TOOLS = Decoder(list[_Tool])


class Messages(codec.Codec):
    format = formats.MESSAGES

    def __init__(self) -> None:
        super().__init__()
        self._cache = PromptCache()

    def read(self, turn: Turn) -> None:
        self._read(turn)
        if turn.max_tokens is None:
            raise fields.missing("max_tokens")
        if turn.thinking:
            _validate_thinking(turn, turn.max_tokens)

    def count(self, turn: Turn) -> Encoded:
        self._read(turn)
        return messages_output.with_counting_header(turn, as_json({"input_tokens": tokens.prompt_tokens(turn)}))

    def definitions(self, turn: Turn, text: bytes) -> Iterator[tuple[Tool, str]]:
        for index, sent in enumerate(codec.decode(text, _TOOLS, "tools")):
            param = f"tools[{index}]"
            if sent.type not in (None, "custom"):
                codec.check_hosted(turn, f"A tool of the type '{clip(sent.type)}'", f"{param}.type")
                continue
            if sent.name is None or sent.input_schema == codec.NULL:
                raise fields.missing(f"{param}.{'name' if sent.name is None else 'input_schema'}")
            if sent.defer_loading:
                codec.check_hosted(turn, "Deferred loading", f"{param}.defer_loading")
            yield (
                Tool("function", sent.name, sent.description or "", sent.input_schema.copy(), bool(sent.strict)),
                param,
            )

    def write(self, turn: Turn, reply: Reply, ids: IdSource) -> Encoded:
        usage = {"input_tokens": tokens.prompt_tokens(turn)}
        if turn.persona.has("prompt_cache"):
            usage = self._cache.usage(turn, usage["input_tokens"], ids.clock())
        return messages_output.write(turn, reply, usage, ids)

    def error_event(self, error: ApiError, position: int) -> bytes:
        return codec.named_event(self.format.envelope(error, None))

    def _read(self, turn: Turn) -> None:
        check_version(turn.headers.get("anthropic-version"))
        request = codec.decode_request(turn, _Request, "messages", self.known_options)
        options = turn.options
        turn.model = request.model
        if not request.messages:
            raise invalid("'messages' must not be empty.", "messages")
        messages: list[Message] = []
        if request.system:
            _read_content(turn, "system", request.system, "system", messages)
        for index, sent in enumerate(request.messages):
            content = sent.content
            if not content and (sent.role == "user" or (sent.role == "assistant" and sent is not request.messages[-1])):
                raise invalid("Only a final assistant message may be empty.", f"messages[{index}].content")
            if isinstance(content, str):
                messages.append(Message(sent.role, content))
            else:
                _read_content(turn, sent.role, content, index, messages)
        turn.messages = messages
        if request.tools is not codec.NULL:
            turn.tools = self.tool_list(turn, request.tools).tools
        if choice := options.get("tool_choice"):
            turn.tool_choice = _CHOICES[choice["type"]]
            turn.named_tool = choice.get("name") if choice["type"] == "tool" else None
            turn.parallel_tool_calls = not choice.get("disable_parallel_tool_use")
        turn.stream = options.get("stream", False)
        turn.max_tokens = options.get("max_tokens")
        turn.stop = options.get("stop_sequences", ())
        turn.thinking = "thinking" in options and options["thinking"]["type"] != "disabled"
        output = options.get("output_config", {})
        turn.effort = output.get("effort")
        if form := output.get("format") or options.get("output_format"):
            codec.read_output_format(turn, "json_schema", form, "output_config.format")
        codec.validate_turn(turn)
        if turn.persona.has("prompt_cache"):
            self._cache.check_breakpoints(turn)


def check_version(version: str | None) -> None:
    if version not in VERSIONS:
        problem = "is required" if version is None else f"cannot be '{clip(version)}'"
        raise invalid(f"The anthropic-version header {problem}. Supported: {', '.join(VERSIONS)}.")


def check_signature(block: _Block, param: str) -> None:
    if block.signature != messages_output.signature(block.thinking):
        raise invalid("The thinking block was changed, or its signature is not valid.", f"{param}.signature")


def _validate_thinking(turn: Turn, max_tokens: int) -> None:
    thinking = turn.options["thinking"]
    if thinking["type"] != "enabled":
        return
    if thinking.get("budget_tokens") is None:
        raise fields.missing("thinking.budget_tokens")
    if thinking["budget_tokens"] >= max_tokens and "interleaved-thinking" not in turn.headers.get("anthropic-beta", ""):
        raise invalid("'max_tokens' must be greater than 'thinking.budget_tokens'.", "max_tokens")
    if turn.tool_choice in ("required", "named"):
        raise invalid("Thinking cannot be enabled when 'tool_choice' forces a call.", "tool_choice")


def _read_content(turn: Turn, role: str, content: str | list[_Block], at: int | str, messages: list[Message]) -> None:
    """Appends a message for each tool result, and one for the rest. `at` is the message's index, or a path."""
    if isinstance(content, str):
        messages.append(Message(role, content))
        return
    texts: list[str] = []
    calls: list[Call] = []
    attached: list[Image | Document] = []
    results = 0
    for index, block in enumerate(content):
        kind = block.type
        if kind == "text" and block.text is not None:
            texts.append(block.text)
        elif kind == "tool_use" and role == "assistant" and block.name and block.id is not None:
            calls.append(Call(block.name, str(block.input, "utf-8"), block.id))
        elif kind == "tool_result" and role == "user" and block.tool_use_id is not None:
            result = block.content or ""
            if texts or attached or isinstance(result, dict):
                raise invalid("Tool results come first in their message, and hold text or blocks.", _path(at, index))
            if isinstance(result, str):
                messages.append(Message("tool", result))
            else:
                _read_content(turn, "tool", result, f"{_path(at, index)}.content", messages)
            messages[-1].call_id, messages[-1].is_error = block.tool_use_id, bool(block.is_error)
            results += 1
        else:
            attached += _attachment(turn, role, block, _path(at, index))
    if attached:
        pictures = [item for item in attached if isinstance(item, Image)]
        documents = [item for item in attached if isinstance(item, Document)]
        messages.append(Message(role, "\n".join(texts), pictures or (), calls or (), documents=documents or ()))
    elif texts or not results:
        messages.append(Message(role, "\n".join(texts), (), calls or ()))


def _path(at: int | str, index: int) -> str:
    return f"messages[{at}].content[{index}]" if isinstance(at, int) else f"{at}[{index}]"


def _attachment(turn: Turn, role: str, block: _Block, param: str) -> list[Image | Document]:
    kind, source = block.type, block.source
    if kind in ("thinking", "redacted_thinking") and role == "assistant":
        codec.check_reasoning_history(turn, param)
        if kind == "thinking" and turn.persona.has("thinking"):
            check_signature(block, param)
        return []
    if isinstance(source, _Source) and role in ("user", "tool"):
        if kind == "image" and source.type == "base64":
            return [images.inline(turn, source.media_type, source.data, f"{param}.source")]
        if kind == "image":
            images.check_remote(source.url, turn.persona.has("remote_images"), f"{param}.source")
            return [Image(url=source.url)]
        if kind == "document":
            codec.check_documents(turn, param)
            return [_document(block, source, f"{param}.source")]
    if kind in ("server_tool_use", "tool_reference", "search_result") or kind.endswith("_tool_result"):
        codec.check_hosted(turn, f"A '{clip(kind)}' block", param)
        return []
    raise invalid(f"A '{clip(kind)}' block is incomplete, or is not supported in a {role} message.", param)


def _document(block: _Block, source: _Source, param: str) -> Document:
    cited = isinstance(block.citations, _Citations) and block.citations.enabled
    if source.type == "text":
        return Document("text/plain", source.data, block.title, cited)
    if source.type == "content":
        parts = [source.content] if isinstance(source.content, str) else [part.text or "" for part in source.content]
        return Document("text/plain", "\n".join(parts), block.title, cited)
    if source.type not in ("base64", "url"):
        raise unsupported(f"A document source of the type '{clip(source.type)}'", param)
    if source.type == "base64" and not (
        source.media_type == "application/pdf" and images.decode(source.data, param).startswith(b"%PDF-")
    ):
        raise invalid("A base64 document must be a PDF.", param)
    return Document("application/pdf", source.data, block.title, cited)
