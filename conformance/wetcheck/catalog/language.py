"""The scenario language. `docs/scenarios.md` explains it, and its JSON Schema is made from these types."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

from wetcheck.catalog.drivers import DriverName
from wetcheck.exchange import Api
from wetcheck.judge.formats import INFERENCE
from wetcheck.judge.judgement import Finish
from wetcheck.results import Capability, Harm, Level

Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]
Condition = Literal["offline", "lease-expired", "short-deadline", "one-slot", "full", "rate-of-one"]
ExperimentName = Literal["callers", "long-prompt", "pace"]
Json = dict[str, Any]


class YamlStruct(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A mapping in a file that users write. An unknown key in it is an error."""


class Make(YamlStruct):
    """A value that is too large to write out, or whose size follows one of the profile's limits."""

    kind: Literal["text", "list", "deep_schema", "wide_schema", "padded_schema", "number", "json"] = field(name="$make")
    size: int | str = 0
    of: Any = None
    text: str = ""


Text = str | Make


class Image(YamlStruct):
    media_type: str = "image/png"
    data: Text = ""
    url: str = ""


class Part(YamlStruct):
    """One part of a message: text, an image, or a part in the API's own words."""

    text: Text | None = None
    image: str | Image | None = None
    raw: Json | None = None


Content = str | Make | list[str | Part]


class Tool(YamlStruct):
    """A function; a custom tool if `custom`; a namespace if it has `tools`."""

    name: str
    description: Text | None = None
    parameters: Any = UNSET
    strict: bool | None = None
    custom: bool = False
    format: Json | None = None
    tools: "list[str | Tool] | Make | None" = None
    extra: Json = {}


class Call(YamlStruct):
    name: str
    id: str = ""
    arguments: Any = UNSET
    input: Text | None = None
    namespace: str | None = None


class Entry(YamlStruct):
    """One message of a history. `result` answers the call `call_id`."""

    system: Content | None = None
    developer: Content | None = None
    user: Content | None = None
    assistant: Content | None = None
    calls: list[Call] | Make | None = None
    result: Content | None = None
    call_id: str = ""
    raw: Json | None = None


class Named(YamlStruct):
    name: str


class Send(YamlStruct):
    """A request. In a variant or a later round, each field replaces the one before it."""

    model: str | UnsetType = UNSET
    system: Text | UnsetType | None = UNSET
    history: list[Entry] | Make | UnsetType = UNSET
    user: Content | UnsetType | None = UNSET
    results: list[Content] | UnsetType = UNSET
    replay: Literal["wire", "sdk"] | UnsetType = UNSET
    resend: Literal["all", "output", "references", "nothing"] | UnsetType = UNSET
    tools: list[str | Tool] | Make | UnsetType | None = UNSET
    tool_choice: Literal["auto", "none", "required"] | Named | UnsetType | None = UNSET
    parallel_tool_calls: bool | UnsetType | None = UNSET
    max_tokens: int | UnsetType | None = UNSET
    # Fields as the API names them, merged over the request.
    body: Json | UnsetType = UNSET
    chat: Json | UnsetType = UNSET
    responses: Json | UnsetType = UNSET
    messages: Json | UnsetType = UNSET
    ollama: Json | UnsetType = UNSET
    omit: list[str] | UnsetType = UNSET
    # Control over the HTTP request itself.
    key: Literal["valid", "other", "wrong", "none"] | UnsetType = UNSET
    method: str | UnsetType = UNSET
    path: str | UnsetType = UNSET
    headers: dict[str, str | None] | UnsetType = UNSET
    raw: Text | UnsetType = UNSET
    pad_to: int | str | UnsetType = UNSET
    transfer: Literal["plain", "chunked", "gzip"] | UnsetType = UNSET
    websocket: Name | UnsetType | None = UNSET
    sdk_defaults: bool | UnsetType = UNSET


class Submission(YamlStruct):
    text: Text | None = None
    calls: list[Call] | Make | None = None
    refused: bool = False
    after: Annotated[float, Meta(ge=0, le=600)] = 0


Operator = list[Submission] | Literal["unseen", "silent", "caller-hangs-up"] | None


Count = Annotated[int, Meta(ge=0)]
Status = Annotated[int, Meta(ge=400, le=599)]
NamedError = Literal["rate_limit", "quota", "overloaded", "context_length", "bad_key"]


class UpstreamError(YamlStruct):
    status: Status
    message: str | UnsetType = UNSET
    code: str | None = None
    type: str | None = None
    retry_after: Annotated[float, Meta(ge=0)] | None = None
    headers: dict[str, str] = {}


class Usage(YamlStruct):
    input: Count
    output: Count
    cached: Count = 0
    cache_written: Count = 0
    reasoning: Count = 0


class Delivery(YamlStruct):
    """How the reference server sends a reply. The keys are those of a script's rule."""

    error: Status | NamedError | UpstreamError | UnsetType | None = UNSET
    error_after: Count | UnsetType | None = UNSET
    drop_after: Count | UnsetType | None = UNSET
    first_token: Annotated[float, Meta(ge=0, le=60)] | UnsetType | None = UNSET
    tokens_per_second: Annotated[float, Meta(ge=0.1)] | UnsetType | None = UNSET
    delta_size: Annotated[int, Meta(ge=1)] | UnsetType | None = UNSET
    split: Annotated[int, Meta(ge=1)] | Literal["awkward"] | UnsetType | None = UNSET
    faults: list[str] | UnsetType | None = UNSET


class Upstream(Delivery):
    """What a gateway's upstream answers, and how. In a variant, each key replaces the scenario's."""

    text: Text | UnsetType | None = UNSET
    calls: list[Call] | Make | UnsetType | None = UNSET
    thinking: Text | UnsetType | None = UNSET
    refusal: str | UnsetType | None = UNSET
    finish: Literal["stop", "length", "content_filter"] | UnsetType = UNSET
    usage: Usage | UnsetType | None = UNSET
    fails: bool | UnsetType = UNSET
    stepped: bool | Literal["head"] | UnsetType = UNSET
    hang_up_after: Count | UnsetType | None = UNSET


class Expect(YamlStruct):
    """Each value is compared for equality, or is `{$is: JSON Schema}` or `{$absent: true}`."""

    requirement: str = field(default="", name="for")
    apis: list[Api] = []
    provided: "Expect | None" = None
    status: int | list[int] | Literal["4xx", "error"] | None = None
    error: dict[Literal["message", "type", "code", "param", "cause"], Any] = {}
    text: str | Json | None = None
    thinking: str | Json | None = None
    calls: list[Json] | Json | None = None
    finish: Finish | list[Finish] | None = None
    fields: Json = {}
    headers: dict[str, str | Json] = {}
    absent: list[str] = []
    seen: Json = {}
    arrives: Literal["whole", "exactly"] | None = None
    same: list[Literal["ids", "call_ids", "text"]] = []
    differs: list[Literal["ids", "text"]] = []


Expects = Expect | list[Expect]


class RoundEntry(YamlStruct):
    send: Send = field(default_factory=Send)
    operator: Operator = None
    upstream: Upstream | None = None
    expect: Expects = []
    api: Api | None = None
    given: Condition | None = None
    lift: bool = False
    always: bool = False


class Variant(Send):
    covers: list[str] = []
    elsewhere: str | None = None
    capability: Capability | None = None
    apis: list[Api] = []
    operator: Operator = None
    upstream: Upstream | None = None
    expect: Expects | None = None


class ScenarioEntry(YamlStruct):
    id: Name
    covers: Annotated[list[str], Meta(min_length=1)]
    elsewhere: str = ""
    experiment: ExperimentName | None = None
    capability: Capability | None = None
    apis: list[Api] = field(default_factory=lambda: list(INFERENCE))
    stream: bool | Literal["both"] = "both"
    via: list[DriverName] = []
    given: Condition | None = None
    scripted: bool = False
    pulls: bool = False
    send: Send = field(default_factory=Send)
    operator: Operator = None
    upstream: Upstream | None = None
    expect: Expects = []
    then: list[RoundEntry] = []
    accept: dict[Name, Variant] = {}
    refuse: dict[Name, Variant] = {}
    refusal: Expects = []


class Requirement(YamlStruct):
    id: Name
    level: Level
    source: str
    text: str
    harm: Harm | None = None  # without one it `breaks`, or is `lax` where an invalid request is accepted
    harm_at: dict[Harm, list[str]] = {}  # patterns of fields that have another harm
    effect: str = ""  # what goes wrong for a user, in a sentence
    by: Literal["scenario", "judge", "harness", "fuzz"] = "scenario"
    one_cause: bool = False  # it has one cause for each API and field, whichever scenarios show it
    unobservable: str = ""
    test: str = ""


class ScenarioFile(YamlStruct):
    version: Literal[1] = 1
    anchors: Any = None
    requirements: list[Requirement] = []
    tools: list[Tool] = []
    images: dict[str, Image] = {}
    scenarios: list[ScenarioEntry] = []


def listed(expects: Expects | None) -> list[Expect]:
    return [expects] if isinstance(expects, Expect) else expects or []
