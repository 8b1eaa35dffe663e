"""Anthropic Messages and count_tokens: reading a request. `messages_output` writes the reply."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Raw, Struct
from msgspec.json import Decoder, encode

from wetcheck_server import tokens
from wetcheck_server.apis import codec, compaction, decoding, formats, messages_blocks, messages_output, prompt_cache
from wetcheck_server.apis.messages_blocks import Block
from wetcheck_server.apis.storage import Storage
from wetcheck_server.apis.threads import Thread
from wetcheck_server.encoded import Encoded, as_json
from wetcheck_server.errors import ApiError, clip, invalid
from wetcheck_server.ids import IdSource
from wetcheck_server.rules import fields, tools
from wetcheck_server.turn import Choice, Message, Reply, Tool, Turn
from wetcheck_server.wire_format import Json

VERSIONS = ("2023-06-01", "2026-10-21")
# The caller runs these tools, although Anthropic defines them. Anthropic runs the others.
_CALLERS_TOOL = re.compile(r"(bash|computer|memory|text_editor)_\d{8}")
_HOSTED_TOOL = re.compile(r"\w+_\d{8}|\w+_toolset|tool_search_tool_\w+")
_CHOICES: dict[str, Choice] = {"auto": "auto", "any": "required", "tool": "named", "none": "none"}


class _Message(Struct, gc=False):
    role: Literal["user", "assistant", "system"]
    content: str | list[Block]


class _Request(Struct, gc=False):
    model: str
    messages: list[_Message]
    system: str | list[Block] | None = None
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

    def __init__(self, storage: Storage | None = None) -> None:
        super().__init__()
        self._storage = storage or Storage()
        self.cache = prompt_cache.PromptCache()

    def read(self, turn: Turn) -> None:
        self._read(turn)
        if turn.max_tokens is None:
            raise fields.missing("max_tokens")
        if turn.thinking:
            _validate_thinking(turn, turn.max_tokens)
        if turn.continuation and isinstance(turn.continuation, Thread):
            turn.continuation.hold()

    def count(self, turn: Turn) -> Encoded:
        self._read(turn)
        return messages_output.with_counting_header(turn, as_json({"input_tokens": tokens.prompt_tokens(turn)}))

    def definitions(self, turn: Turn, text: bytes) -> Iterator[codec.Definition]:
        for index, sent in enumerate(decoding.decode(text, _TOOLS, "tools")):
            param = f"tools[{index}]"
            if sent.type is not None and sent.type != "custom":
                codec.check_hosted(turn, f"A tool of the type '{clip(sent.type)}'", f"{param}.type")
                if sent.name and _CALLERS_TOOL.fullmatch(sent.type):
                    yield Tool("function", sent.name), param
                elif _HOSTED_TOOL.fullmatch(sent.type) or not turn.persona.has("strict_history"):
                    yield sent.name or sent.type, param
                else:
                    raise invalid(f"No tool has the type '{clip(sent.type)}'.", f"{param}.type")
                continue
            if sent.name is None or sent.input_schema == codec.NULL:
                raise fields.missing(f"{param}.{'name' if sent.name is None else 'input_schema'}")
            if sent.defer_loading:
                codec.check_hosted(turn, "Deferred loading", f"{param}.defer_loading")
            yield (
                Tool("function", sent.name, sent.description or "", sent.input_schema.copy(), bool(sent.strict)),
                param,
            )

    def extend(self, turn: Turn, text: bytes, offered: codec.ToolList) -> codec.ToolList:
        return offered._replace(cache=prompt_cache.tool_blocks(text)) if turn.persona.has("prompt_cache") else offered

    def shortcut(self, turn: Turn) -> Encoded | None:
        """A compaction needs no operator. Nor does `max_tokens: 0`, which only fills the prompt cache."""
        if "compaction" in turn.options:
            block = {"type": "compaction", "content": compaction.SUMMARY}
            block["encrypted_content"] = compaction.pack(turn.messages)
            return self.write(turn, Reply(compaction.SUMMARY), self._storage.ids(), [block])
        return self.write(turn, Reply(finish="length"), self._storage.ids()) if turn.max_tokens == 0 else None

    def write(self, turn: Turn, reply: Reply, ids: IdSource, blocks: list[Json] | None = None) -> Encoded:
        usage = {"input_tokens": tokens.prompt_tokens(turn)}
        if turn.persona.has("prompt_cache"):
            usage = self.cache.usage(turn, usage["input_tokens"], ids.clock())
        message_id, blocks = ids.id("msg_"), blocks or messages_output.blocks_of(turn, reply)
        if turn.continuation and isinstance(turn.continuation, Thread) and reply.arrives:
            turn.continuation.save(turn, message_id, blocks)
        return messages_output.write(turn, reply, message_id, blocks, usage)

    def error_event(self, turn: Turn, error: ApiError, position: int) -> bytes:
        return codec.named_event(self.format.envelope(error, None))

    def _read(self, turn: Turn) -> None:
        check_version(turn.headers.get("anthropic-version"))
        request = decoding.decode_request(turn, _Request, "messages", self.known_options)
        options = turn.options
        turn.model = request.model
        offered = codec.NO_TOOLS if request.tools is codec.NULL else self.tool_list(turn, request.tools)
        turn.tools, hosted = offered.tools, offered.hosted
        messages: list[Message] = []
        thread = Thread(self._storage, turn) if "thread" in options else None
        if thread and thread.previous is not None:
            if request.system is not None or request.tools != codec.NULL:
                raise invalid("A thread keeps its own 'system' and 'tools'. Do not send them again.", "thread")
            messages, turn.tools, hosted = thread.earlier.copy(), thread.tools, tuple(thread.hosted)
        elif not request.messages:
            raise invalid("'messages' must not be empty.", "messages")
        turn.messages = self._read_messages(turn, request, messages)
        if thread:
            turn.continuation, thread.tools, thread.hosted = thread, turn.tools, hosted
        if choice := options.get("tool_choice"):
            turn.tool_choice = _CHOICES[choice["type"]]
            turn.named_tool = choice.get("name") if choice["type"] == "tool" else None
            turn.parallel_tool_calls = not choice.get("disable_parallel_tool_use")
            # Anthropic runs a hosted tool itself, and then answers.
            if hosted and (turn.named_tool in hosted or (turn.tool_choice == "required" and not turn.tools)):
                turn.tool_choice, turn.named_tool = "auto", None
        turn.stream = options.get("stream", False)
        turn.max_tokens = options.get("max_tokens")
        turn.stop = options.get("stop_sequences", ())
        turn.thinking = "thinking" in options and options["thinking"]["type"] != "disabled"
        output = options.get("output_config", {})
        turn.effort = output.get("effort")
        if form := output.get("format") or options.get("output_format"):
            codec.read_output_format(turn, "json_schema", form, "output_config.format")
        codec.validate_turn(turn)
        last_mark = getattr(request, "cache_control", None)
        if (last_mark or offered.cache.marks or "marked" in options) and turn.persona.has("prompt_cache"):
            contents = [request.system or [], *[sent.content for sent in request.messages]]
            options["blocks"] = prompt_cache.prompt_blocks(offered.cache, contents, last_mark)

    def _read_messages(self, turn: Turn, request: _Request, messages: list[Message]) -> list[Message]:
        read_blocks, change_tools = messages_blocks.read, self._change_tools
        if isinstance(request.system, list) and request.system:
            read_blocks(turn, "system", request.system, "system", messages, change_tools)
        elif isinstance(request.system, str) and request.system:
            messages.append(Message("system", request.system))
        for index, sent in enumerate(request.messages):
            role, content = sent.role, sent.content
            if not content and (role == "user" or (role == "assistant" and sent is not request.messages[-1])):
                raise invalid("Only a final assistant message may be empty.", f"messages[{index}].content")
            if isinstance(content, str):
                messages.append(Message(role, content))
            else:
                read_blocks(turn, role, content, index, messages, change_tools)
        return messages

    def _change_tools(self, turn: Turn, block: Block) -> None:
        """A tool that is added by its name is one of the request's, and is on offer already unless it was removed."""
        assert block.tool
        removed = turn.options.setdefault("removed_tools", {})
        if block.type == "tool_removal":
            removed |= {tool.name: tool for tool in turn.tools if tool.name == block.tool.name}
            turn.tools = [tool for tool in turn.tools if tool.name != block.tool.name]
            return
        added = [removed.pop(block.tool.name)] if block.tool.name in removed else []
        if block.tool.definition != codec.NULL:
            added += self.tool_list(turn, Raw(encode([block.tool.definition]))).tools
        if added:
            turn.tools = [*(tool for tool in turn.tools if tool.name != added[0].name), *added]
            tools.check_count(len(turn.tools), turn.limits.tools)


def check_version(version: str | None) -> None:
    if version not in VERSIONS:
        problem = "is required" if version is None else f"cannot be '{clip(version)}'"
        raise invalid(f"The anthropic-version header {problem}. Supported: {', '.join(VERSIONS)}.")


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
