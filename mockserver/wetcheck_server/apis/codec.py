"""What the codecs share: their interface, the cache of valid tools, and the options that several formats have."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

import msgspec
from msgspec import Raw, Struct
from msgspec.json import encode

from wetcheck_server.apis import decoding
from wetcheck_server.encoded import SSE, Encoded
from wetcheck_server.errors import ApiError, invalid, unsupported
from wetcheck_server.ids import IdSource
from wetcheck_server.rules import conversation, tools
from wetcheck_server.rules.schema_jobs import Job, Postponed
from wetcheck_server.settings import MIB
from wetcheck_server.turn import Reply, Tool, Turn
from wetcheck_server.wire_format import WireFormat

Definition = tuple[Tool | str, str]
"""A tool, or the name of a hosted one; and its place in the request."""
Routes = dict[str, dict[str, Callable[[Turn], Encoded]]]
"""What serves each method of each path."""

NULL = Raw(b"null")
DONE = b"data: [DONE]\n\n"
TEXT_PLACEHOLDER = Raw(b"%b")
"""Deltas differ only in their text, so an event is encoded once with this in its place, and filled in with `%`."""
_CACHED_TOOL_LIST_BYTES = 4 * MIB


class CacheBlocks(NamedTuple):
    """A prompt as Anthropic's cache sees it, with each `cache_control` by the index of its block."""

    blocks: Sequence[bytes] = ()
    marks: Mapping[int, Any] = {}


class ToolList(NamedTuple):
    tools: tuple[Tool, ...] = ()
    echo: Raw = Raw(b"[]")
    """The definitions as a response repeats them."""
    hosted: tuple[str, ...] = ()
    cache: CacheBlocks = CacheBlocks()


NO_TOOLS = ToolList()


class _Allowed(Struct):
    mode: Literal["auto", "required"]
    tools: list[dict[str, Any]]


_ALLOWED = msgspec.json.Decoder(_Allowed)


class Codec(ABC):
    """Reads the requests and writes the replies of one wire format. Each server has its own, because of the caches."""

    format: ClassVar[WireFormat]

    def __init__(self) -> None:
        self._tool_lists: dict[bytes, ToolList] = {}
        self._cached_bytes = 0
        self.known_options: dict[bytes, dict[str, Any]] = {}

    @abstractmethod
    def read(self, turn: Turn) -> None:
        """Fills the turn in from its body, or raises ApiError."""

    @abstractmethod
    def write(self, turn: Turn, reply: Reply, ids: IdSource) -> Encoded: ...

    @abstractmethod
    def error_event(self, turn: Turn, error: ApiError, position: int) -> bytes:
        """An error in mid-stream, after `position` events."""

    @abstractmethod
    def definitions(self, turn: Turn, text: bytes) -> Iterator[Definition]:
        """Each tool in a JSON list."""

    def shortcut(self, turn: Turn) -> Encoded | None:
        """The response to a valid request that needs no operator."""
        return None

    def queue(self, turn: Turn, ids: IdSource, cancel: Callable[[], object]) -> Encoded:
        """The response to a request that goes on in the background. `cancel` stops that work."""
        raise NotImplementedError

    def extend(self, turn: Turn, text: bytes, offered: ToolList) -> ToolList:
        """Adds what only this format needs from a valid list of tools."""
        return offered

    def tool_list(self, turn: Turn, raw: Raw) -> ToolList:
        """An agent sends the same tools on every turn, so a valid list is cached by its bytes."""
        text = bytes(raw)
        if known := self._tool_lists.get(text):
            return known
        found, definitions = [], list(self.definitions(turn, text)) if text != b"null" else []
        tools.check_count(len(definitions), turn.limits.tools)
        jobs: list[Job] = []
        for tool, param in definitions:
            if isinstance(tool, Tool):
                try:
                    tools.validate_definition(turn, tool, param)
                except Postponed as postponed:
                    jobs += postponed.jobs  # all at once, so that the list is read twice and not once for each tool
                found.append(tool)
        if jobs:
            raise Postponed(jobs)
        tools.validate_list(found, turn.limits)
        self._cached_bytes += len(text) + 1024
        if self._cached_bytes > _CACHED_TOOL_LIST_BYTES:
            self._tool_lists, self._cached_bytes = {}, len(text)
        hosted = tuple(name for name, _ in definitions if isinstance(name, str))
        self._tool_lists[text] = known = self.extend(turn, text, ToolList(tuple(found), hosted=hosted))
        return known


def validate_turn(turn: Turn) -> None:
    """Applies the rules on a whole conversation, after it is decoded."""
    if not turn.messages:
        param = turn.format.conversation_field
        raise invalid(f"'{param}' must not be empty.", param, "empty_array")
    conversation.validate(turn)
    if turn.tool_choice != "auto":
        tools.check_choice(turn)


def read_output_format(turn: Turn, kind: str, spec: dict[str, Any], param: str) -> None:
    turn.json_output = kind != "text"
    if kind == "json_schema":
        turn.output_schema = encode(spec.get("schema") or {})
        tools.validate_schema(turn, turn.output_schema, spec.get("strict") is True, "the output format", param)
    elif kind == "json_object" and turn.persona.has("json_must_be_mentioned"):
        conversation.check_json_is_mentioned(turn)


def read_choice(turn: Turn, name_in: Callable[[dict[str, Any]], Any], hosted: Sequence[str] = ()) -> None:
    """OpenAI's `tool_choice`: a word, or an object in which `name_in` finds a name.

    A provider runs a hosted tool itself and then answers. So a choice that only such a tool can meet is like `auto`.
    """
    choice = turn.options.get("tool_choice", "auto")
    turn.parallel_tool_calls = turn.options.get("parallel_tool_calls", True)
    if choice in ("auto", "none", "required"):
        turn.tool_choice = choice
    elif isinstance(choice, dict) and isinstance(name := name_in(choice), str):
        turn.tool_choice, turn.named_tool = "named", name
    elif isinstance(choice, dict) and choice.get("type") == "allowed_tools" and turn.persona.has("allowed_tools"):
        allowed = decoding.decode(encode(choice.get("allowed_tools", choice)), _ALLOWED, "tool_choice")
        names = {name for entry in allowed.tools if isinstance(name := name_in(entry), str)}
        if names - {tool.name for tool in turn.tools}:
            raise invalid("'tool_choice' allows a tool that is not defined.", "tool_choice", "invalid_tool_choice")
        turn.tool_choice, turn.tools = allowed.mode, [tool for tool in turn.tools if tool.name in names]
    elif not (hosted and isinstance(choice, dict) and choice.get("type") not in (None, "function", "custom")):
        raise invalid("'tool_choice' must be auto, none, required, or name one top-level tool.", "tool_choice")
    if hosted and not turn.tools and turn.tool_choice == "required":
        turn.tool_choice = "auto"


def check_hosted(turn: Turn, what: str, param: str) -> None:
    """Hosted tools and deferred loading. A persona with this feature accepts them, but never uses them."""
    if not turn.persona.has("hosted_tools"):
        raise unsupported(what, param)


def check_reasoning_history(turn: Turn, param: str) -> None:
    if not turn.persona.has("thinking"):
        raise unsupported("Thinking or reasoning in the history", param)


def check_documents(turn: Turn, param: str) -> None:
    if not turn.persona.has("documents"):
        raise unsupported("A file or document", param)


def event_stream(frames: list[bytes]) -> Encoded:
    return Encoded(200, {"Content-Type": SSE, "Cache-Control": "no-cache"}, frames, True)


def named_event(event: dict[str, Any]) -> bytes:
    return b"".join((b"event: ", event["type"].encode(), b"\ndata: ", encode(event), b"\n\n"))
