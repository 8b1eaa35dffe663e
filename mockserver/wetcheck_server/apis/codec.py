"""What the codecs share: decoding a request once, and caching the tools and options that were valid."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Raw, Struct
from msgspec.json import encode

from wetcheck_server.encoded import SSE, Encoded
from wetcheck_server.errors import ApiError, clip, invalid, unsupported
from wetcheck_server.ids import IdSource
from wetcheck_server.persona import Persona
from wetcheck_server.rules import conversation, fields, tools
from wetcheck_server.rules.schema_jobs import Job, Postponed
from wetcheck_server.settings import MIB
from wetcheck_server.turn import Reply, Tool, Turn
from wetcheck_server.wire_format import Json, WireFormat

T = TypeVar("T")

Definition = tuple[Tool | str, str]
"""A tool, or the name of a hosted one; and its place in the request."""
Routes = dict[str, dict[str, Callable[[Turn], Encoded]]]
"""What serves each method of each path."""

NULL = Raw(b"null")
DONE = b"data: [DONE]\n\n"
TEXT_PLACEHOLDER = Raw(b"%b")
"""Deltas differ only in their text, so an event is encoded once with this in its place, and filled in with `%`."""
_CACHED_TOOL_LIST_BYTES = 4 * MIB
_CACHED_OPTIONS, _CACHED_OPTIONS_BYTES = 128, 32 * 1024
_MISSING_OR_UNKNOWN = re.compile(r"Object (missing required|contains unknown) field `(.*)`", re.DOTALL)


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


class Outline(Struct):
    model: object = None
    stream: object = None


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


def decode_request(turn: Turn, core: type[T], table: str, known: dict[bytes, dict[str, Any]]) -> T:
    """Decodes `core` and the persona's optional fields in one pass. Those that take effect become `turn.options`.

    An app sends the same options again and again, so sets that passed are kept in `known`, by their JSON.
    """
    decoder, names = _decoder(turn.persona, core, table)  # type: ignore[arg-type]
    request: T = decode(turn.body, decoder)
    values = msgspec.structs.astuple(request)[-len(names) :]  # type: ignore[arg-type]
    has_tools = len(getattr(request, "tools", NULL)) > len(b"null")
    key = encode((has_tools, values))
    if (options := known.get(key)) is None:
        sent = {name: value for name, value in zip(names, values, strict=True) if value is not None}
        options = fields.honoured(sent, turn.persona.fields[table], turn.limits.hint_bytes, has_tools)
        if len(known) >= _CACHED_OPTIONS:
            known.clear()
        if len(key) <= _CACHED_OPTIONS_BYTES:
            known[key] = options
    turn.options = options.copy()
    return request


def decode(text: bytes, decoder: "msgspec.json.Decoder[T]", within: str = "") -> T:
    try:
        if not text.isascii():
            text.decode()  # msgspec does not look inside what it skips
        return decoder.decode(text)
    except msgspec.ValidationError as error:
        raise _explained(str(error), within) from None
    except RecursionError:
        raise invalid("The request body is nested too deeply.", None, "invalid_json") from None
    except ValueError as error:
        raise invalid(
            f"The request body is not valid JSON in UTF-8: {clip(error, 200)}.", None, "invalid_json"
        ) from None


def outline(body: bytes) -> Outline:
    """What can still be read from a request that is not valid."""
    try:
        return msgspec.json.decode(body, type=Outline)
    except (ValueError, RecursionError):
        return Outline()


def object_in(text: str | bytes) -> Json:
    """Empty if the text is not a JSON object."""
    try:
        return msgspec.json.decode(text, type=Json)
    except (ValueError, RecursionError):
        return {}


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
        allowed = decode(encode(choice.get("allowed_tools", choice)), _ALLOWED, "tool_choice")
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


@cache
def _decoder(persona: Persona, core: type[Struct], table: str) -> "tuple[msgspec.json.Decoder[Any], tuple[str, ...]]":
    names = tuple(persona.fields[table])
    request = msgspec.defstruct(
        core.__name__,
        [(name, Any, None) for name in names],
        bases=(core,),
        forbid_unknown_fields=not persona.has("unknown_fields"),
    )
    return msgspec.json.Decoder(request), names


def _explained(problem: str, within: str) -> ApiError:
    cause, at, where = problem.rpartition(" - at `$")
    cause, path = (cause, within + where.removesuffix("`")) if at else (problem, within)
    if named := _MISSING_OR_UNKNOWN.fullmatch(cause):
        path = clip(f"{path}.{named[2]}".lstrip("."), 200)
        if named[1] == "missing required":
            return fields.missing(path)
        return invalid(f"Unknown parameter: '{path}'.", path, "unknown_parameter")
    path = clip(path.lstrip("."), 200)
    code = "invalid_type" if cause.startswith("Expected") and ", got" in cause else "invalid_value"
    return invalid(f"Invalid {repr(path) if path else 'request body'}: {clip(cause, 200)}.", path or None, code)
