"""The record that describes a wire format to the judge, and a request as that record reads it."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from msgspec import Struct

from wetcheck.exchange import Api, Request
from wetcheck.judge.breach_log import BreachLog
from wetcheck.judge.framing import Form
from wetcheck.judge.judgement import Reply
from wetcheck.judge.values import Json

Vendor = Literal["openai", "anthropic", "ollama"]


class WireFormat(Struct, frozen=True, kw_only=True):
    """All that is particular to reading one API. Other code looks here, and never at the API's name."""

    api: Api
    # A method, and a pattern for the end of the path. A group in the pattern captures `ParsedRequest.route`.
    routes: tuple[tuple[str, str], ...]
    # What shows that captured traffic belongs to this API: the path alone, a /v1 in it, or the profile.
    recognised_by: Literal["path", "v1", "profile"] = "v1"
    vendor: Vendor | None  # whose error envelope is due; None if OpenAI and Anthropic both have this API

    read_request: "Callable[[ParsedRequest], None] | None" = None
    read_body: "Callable[[Any, ParsedRequest, BreachLog], Reply]"
    read_stream: "Callable[[bytes, ParsedRequest, BreachLog], Reply] | None" = None
    stream_form: Form = "sse"
    reply_in_event: str = ""  # a pattern for the pointers at which an event holds the reply's own fields
    is_websocket: bool = False  # an exchange is one turn, and `read_stream` reads its messages, errors included

    is_inference: bool = False  # every valid request goes to the model or operator, and may ask for a stream
    # Where that is true of some paths only:
    inference_paths: tuple[str, ...] = ()
    stream_paths: tuple[str, ...] = ()

    has_unix_times: bool = False
    has_approximate_counts: bool = False  # Wetware estimates the tokens, and must say so in a header
    has_thinking_blocks: bool = False
    call_id_pattern: str | None = None  # the ids that the vendor accepts in a history; None if calls need no id
    limit_may_cut: bool = True  # whether Wetware may cut a reply off at the request's token limit
    reports_stop_sequence: bool = False  # whether a stop sequence has a finish reason of its own
    failed_reply_member: str | None = None  # a body with this member is a reply, even if it also has an error


class Tool(Struct):
    custom: bool
    schema: Any
    strict: bool


class ParsedRequest(Struct):
    """What a request asks for, in API-neutral terms. A request may be malformed, so nothing in it is trusted."""

    format: WireFormat
    route: str  # what the path ends with: an Ollama endpoint's name, or a model's id
    http: Request
    body: Json
    limits: Mapping[str, int]
    stream: bool | None = False  # None where the request does not show it
    may_skip_stream: bool = False  # one document is right too, although a stream was asked for
    expects_body: bool = True
    usage: Literal["always", "requested", "optional"] = "always"  # why the reply must have a usage, if it must
    tools: dict[tuple[str, str], Tool] = {}  # by namespace and name
    other_tools: bool = False  # whether tools may come from somewhere that the request does not show
    choice: str = "auto"  # auto, none, required or named
    named: str = ""
    allowed: list[str] | None = None
    parallel: bool = True
    past_calls: set[str] = set()
    output_format: Json = {}  # type, and for json_schema also schema and strict
    stops: list[str] = []
    token_limit: tuple[str, int] | None = None  # the requirement, and the number
