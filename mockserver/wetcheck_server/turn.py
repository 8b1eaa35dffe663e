"""A request and a reply, in a form that is the same for every wire format. Rules and operators work on these."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Raw, Struct

from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError
from wetcheck_server.keys import Key
from wetcheck_server.persona import Persona
from wetcheck_server.settings import Limits
from wetcheck_server.wire_format import Json, WireFormat

Count = Annotated[int, Meta(ge=0)]
Choice = Literal["auto", "none", "required", "named"]
Finish = Literal["stop", "length", "stop_sequence", "content_filter"]


class Image(Struct, omit_defaults=True, gc=False):
    """Inline base64 `data`; or, where the persona allows it, a `url` or a file's id, which is never fetched."""

    media_type: str = ""
    data: str = ""
    url: str = ""


class Document(Struct, omit_defaults=True, gc=False):
    """Plain text; or any other file, in base64 or by its URL or id."""

    media_type: str
    data: str
    title: str | None = None
    citations: bool = False


class Call(Struct, omit_defaults=True, gc=False):
    """A function call has `arguments`, as JSON text; a custom call has `input`. The server gives a reply's `id`."""

    name: str
    arguments: str | None = None
    id: str = ""
    input: str | None = None
    namespace: str | None = None

    @property
    def full_name(self) -> str:
        return _full_name(self.namespace, self.name)


class Message(Struct, omit_defaults=True, gc=False):
    role: str
    text: str
    images: Sequence[Image] = ()
    calls: Sequence[Call] = ()
    call_id: str | None = None
    is_error: bool = False
    documents: Sequence[Document] = ()
    order: Sequence[int | str] = ()
    """Set unless the text came first, then images, documents and calls: each text's length, or a part's kind."""


class Tool(Struct, frozen=True):
    """`parameters` is the schema's JSON text as it was sent, so that its numbers stay exact."""

    kind: Literal["function", "custom"]
    name: str
    description: str = ""
    parameters: Raw = Raw(b"null")
    strict: bool = False
    format: dict[str, Any] | None = None
    namespace: str | None = None
    namespace_description: str | None = None

    @property
    def schema(self) -> dict[str, Any]:
        return msgspec.json.decode(self.parameters) or {}

    @property
    def full_name(self) -> str:
        return _full_name(self.namespace, self.name)


class Usage(Struct, frozen=True, forbid_unknown_fields=True):
    """Token counts. `input` includes `cached` and `cache_written`, and `output` includes `reasoning`."""

    input: Count
    output: Count
    cached: Count = 0
    cache_written: Count = 0
    reasoning: Count = 0

    def __post_init__(self) -> None:
        if self.cached + self.cache_written > self.input or self.reasoning > self.output:
            raise ValueError("`input` includes `cached` and `cache_written`, and `output` includes `reasoning`")


class Progress(Struct):
    """How far a response has been sent. It is `held` before an event, until the operator allows that event."""

    state: Literal["waiting", "sending", "held", "complete", "dropped", "caller-left"] = "waiting"
    status: int = 0
    headers: dict[str, str] = {}
    body: bytearray = bytearray()


class Delivery(Struct, kw_only=True, frozen=True):
    """How to send a reply slowly, or break it off. Times are in seconds.

    Each `*_after` is the number of events that are sent first. The last event of a stream is never among them.
    A reply that is not streamed takes the same time. It is dropped or stalled in mid-body, and `error` replaces it.
    """

    first_token: float = 0
    tokens_per_second: float | None = None
    stall_after: int | None = None
    stall: float | None = None
    """How long the stall lasts. Without it, until the caller hangs up or the deadline passes."""
    drop_after: int | None = None
    error_after: int | None = 2
    """With None, the error replaces a stream too."""
    error: ApiError | None = None
    gate: Callable[[int], Awaitable[None]] | None = None
    """Awaited before each event, with its index. If it outlasts the deadline, the connection is dropped."""
    delta_size: int = 4
    """The characters in each event of a stream."""
    split: int | Literal["awkward"] | None = None
    """Sends the bytes in pieces of this size, or cut where parsers go wrong. A piece then counts as an event."""
    progress: Progress | None = None
    """Is kept up to date while the response is sent."""


class Reply(Struct, gc=False):
    """Text or calls. The fields from `thinking` to `stop_sequence` need a persona that has them."""

    text: str | None = None
    calls: Sequence[Call] = ()
    thinking: str | None = None
    refusal: str | None = None
    finish: Finish = "stop"
    stop_sequence: str | None = None
    delivery: Delivery | None = None
    usage: Usage | None = None
    """Without it, the tokens are counted from the request and the reply."""
    misbehave: bool = False
    """It may break what the request demands, as a real model does."""
    recorded: Encoded | None = None
    """A provider's own response, which is sent in place of this reply."""
    recorded_body: Json | None = None
    """That response as one object, also if it is a stream."""
    embedding: Sequence[float] | Mapping[str, Sequence[float]] | None = None
    """For a request for embeddings: one vector for every input, or vectors by input."""
    source: str = ""
    """Who or what answered, such as a script's file and line. It is never sent with a reply."""

    @property
    def arrives(self) -> bool:
        """False if it is broken off on purpose. It is then not stored, so that the caller can try again."""
        return self.delivery is None or (self.delivery.error is None and self.delivery.drop_after is None)


class Socket(Struct, gc=False):
    """A WebSocket. It remembers its `latest` response, stored or not. `generate` is false for a warm-up."""

    latest: str | None = None
    generate: bool = True


class Continuation(ABC):
    """A request's link to what the server stores."""

    @abstractmethod
    def whole_body(self, turn: "Turn") -> bytes: ...

    @abstractmethod
    def keep(self, turn: "Turn", response: Json) -> None: ...

    @abstractmethod
    def release(self) -> None:
        """The request has ended, with a reply or without."""

    def fail(self, turn: "Turn", error: ApiError) -> None:  # noqa: B027
        """A request in the background has ended without a reply."""


class Turn(Struct, gc=False):
    """One request, decoded. Store `view()`, not this: `headers` has the caller's key, and `body` has its hints."""

    id: str
    format: WireFormat
    persona: Persona
    limits: Limits
    key: Key
    path: str
    headers: Mapping[str, str]
    body: bytes
    model: str = ""
    messages: Sequence[Message] = ()
    tools: Sequence[Tool] = ()
    tool_choice: Choice = "auto"
    named_tool: str | None = None
    parallel_tool_calls: bool = True
    max_tokens: int | None = None
    effort: str | None = None
    json_output: bool = False
    output_schema: bytes | None = None
    thinking: bool = False
    stream: bool = False
    stop: Sequence[str] = ()
    options: dict[str, Any] = {}
    """The optional fields that the persona honours, by their names in the request."""
    parameters: Mapping[str, str] = MappingProxyType({})
    """Those of the path; for an endpoint without a codec, also those of the query."""
    socket: Socket | None = None
    continuation: Continuation | None = None
    unpacked_bytes: int = 0
    """The size of the history that came compressed."""
    background: bool = False
    batch: Sequence[Sequence[Message]] = ()
    """Further prompts in the same request. Each is answered by itself, before `messages`."""

    def __repr__(self) -> str:
        return f"Turn(id={self.id!r}, api={self.api!r}, model={self.model!r}, messages={self.messages!r})"

    @property
    def api(self) -> str:
        return self.format.name

    def tool(self, name: str, namespace: str | None = None) -> Tool | None:
        return next((tool for tool in self.tools if tool.name == name and tool.namespace == namespace), None)

    def whole_body(self) -> bytes:
        """The request for another server: with its stored history written out. Call it before the request ends."""
        return self.continuation.whole_body(self) if self.continuation else self.body

    def keep(self, response: Json) -> None:
        """Stores a whole response that we did not encode, so that the next request can name its ids."""
        if self.continuation:
            self.continuation.keep(self, response)

    def view(self) -> dict[str, Any]:
        """What an operator is shown, in the control API's form. Encode it with msgspec."""
        return {
            "id": self.id,
            "model": self.model,
            "api": self.api,
            "messages": self.messages,
            "tools": self.tools,
            "tool_choice": {"name": self.named_tool} if self.tool_choice == "named" else self.tool_choice,
            "parallel_tool_calls": self.parallel_tool_calls,
            "max_tokens": self.max_tokens,
            "effort": self.effort,
            "json_output": self.json_output,
            "output_schema": Raw(self.output_schema) if self.output_schema else None,
        }


def _full_name(namespace: str | None, name: str) -> str:
    return f"{namespace}.{name}" if namespace else name
