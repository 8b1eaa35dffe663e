"""What a script may say. The published JSON Schema is made from these types.

Optional text is UNSET rather than None, so that `reply: null` is the text that was typed.
"""

from typing import Annotated, Any, Literal, TypeAlias, get_args

from msgspec import UNSET, Meta, Struct, UnsetType

from wetcheck_server.operators.delivery_options import DeliveryOptions, Seconds
from wetcheck_server.operators.token_counts import TokenCounts

VERSION = 2

Ordinal: TypeAlias = Annotated[int, Meta(ge=1)]
Api: TypeAlias = Literal[
    "chat", "responses", "messages", "ollama", "completions", "generate", "embeddings", "count_tokens"
]
SIDE_APIS = ("embeddings", "count_tokens")
Form: TypeAlias = Literal["whole", "stream", "stream with usage"]
Vector: TypeAlias = Annotated[list[Annotated[float, Meta(ge=-1e38, le=1e38)]], Meta(min_length=1)]
Recordable: TypeAlias = Literal[
    "user", "system", "earlier", "turn", "after_call", "tool_result", "tools", "extras", "model", "api", "request"
]
RECORDABLE: tuple[Recordable, ...] = get_args(Recordable)


class _Strict(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Pattern(_Strict, kw_only=True):
    """A test on text. Give one of `equals`, `contains` and `regex` (RE2 syntax, found anywhere in the text)."""

    equals: str | UnsetType = UNSET
    contains: str | UnsetType = UNSET
    regex: str | UnsetType = UNSET
    digest: Annotated[str, Meta(description="The recorder's exact test for text that holds a key.")] | UnsetType = UNSET
    ignore_case: bool = False


Text: TypeAlias = str | Pattern | list[str | Pattern]


class When(_Strict, kw_only=True):
    """Conditions, all of which must hold. Bare text is an exact match, and every test in a list must pass."""

    user: Annotated[Text, Meta(description="The last user message.")] | UnsetType = UNSET
    system: Annotated[Text, Meta(description="The system and developer messages.")] | UnsetType = UNSET
    earlier: Annotated[Text, Meta(description="Any user message before the last.")] | UnsetType = UNSET
    tool_result: Annotated[Text, Meta(description="Any tool result since the last reply.")] | UnsetType = UNSET
    after_call: Annotated[Text, Meta(description="The tool that such a result comes from.")] | UnsetType = UNSET
    tools: Annotated[Text, Meta(description="The name of any tool offered; [] for none.")] | UnsetType = UNSET
    model: Text | UnsetType = UNSET
    api: Api | UnsetType = UNSET
    headers: dict[str, Text] = {}
    turn: Annotated[Ordinal, Meta(description="1 plus the replies in the history.")] | UnsetType = UNSET
    step: Annotated[Ordinal, Meta(description="1 plus the replies since the last user message.")] | UnsetType = UNSET
    tool_choice: Literal["auto", "none", "required", "named"] | UnsetType = UNSET
    json_output: bool | UnsetType = UNSET
    extras: Annotated[str, Meta(description="A digest of images, documents and output options.")] | UnsetType = UNSET
    request: Annotated[dict[str, str], Meta(description="Every field of a recorded request.")] | UnsetType = UNSET


class ToolCall(_Strict, kw_only=True):
    """Without `arguments` they are made up from the tool's schema. A custom tool takes `input`."""

    name: str
    arguments: dict[str, Any] | str | UnsetType = UNSET
    input: str | UnsetType = UNSET
    namespace: str | UnsetType = UNSET


class Content(_Strict, kw_only=True):
    """A reply. `thinking`, `refusal`, `finish` and text beside calls need a persona that has them."""

    text: str | UnsetType = UNSET
    json: Any = UNSET
    calls: list[ToolCall | str] = []
    thinking: str | UnsetType = UNSET
    refusal: str | UnsetType = UNSET
    finish: Literal["stop", "length", "content_filter"] = "stop"
    usage: TokenCounts | None = None
    embedding: Annotated[Vector | dict[str, Vector], Meta(description="For every input, or by input.")] | UnsetType = (
        UNSET
    )


class Recorded(_Strict, kw_only=True):
    """Where a rule's `response` came from. It is sent on this path, for as long as `reply` has this digest."""

    path: str
    form: Form
    content_type: str
    reply: str


class RuleEntry(DeliveryOptions, kw_only=True):
    """One rule. Give `reply`, `template` or `error`; a rule with only delays or faults sends an automatic reply."""

    name: str = ""
    when: When | UnsetType = UNSET
    times: Annotated[Ordinal, Meta(description="The rule is skipped after so many uses.")] | None = None
    probability: Annotated[float, Meta(ge=0, le=1)] = 1
    delay: Annotated[Seconds, Meta(description="Seconds to wait. Counts against the capacity.")] = 0
    reply: str | Content | UnsetType = UNSET
    template: Annotated[str | Content, Meta(description="A reply whose strings are templates.")] | UnsetType = UNSET
    misbehave: Annotated[bool, Meta(description="Sends the reply even if it breaks what the request demands.")] = False
    recorded: Recorded | None = None
    response: Annotated[str, Meta(description="A provider's own response, as it was recorded.")] | UnsetType = UNSET


class Record(_Strict, kw_only=True):
    """Forwards what no rule matches to `upstream`, and keeps the replies as rules in `file`."""

    upstream: str
    file: str
    key_env: Annotated[str, Meta(description="The environment variable with the upstream's key.")] | None = None
    model: Annotated[str, Meta(description="The model to ask for, in place of the caller's.")] | None = None
    match: Annotated[tuple[Recordable, ...], Meta(min_length=1)] = RECORDABLE
    ignore: Annotated[tuple[str, ...], Meta(description="Conditions and request fields that may differ.")] = ()
    each_time: Annotated[bool, Meta(description="Records a repeated request again, and replays in order.")] = False
    replay_only: Annotated[bool, Meta(description="Forwards nothing. The default where CI is set.")] | None = None


class Script(_Strict, kw_only=True):
    """Scripted replies. The first matching rule answers."""

    version: Ordinal = VERSION
    seed: int | None = None
    clock: Annotated[int, Meta(ge=0, le=2**33, description="A fixed time, in seconds since 1970.")] | None = None
    rules: list[RuleEntry] | None = None
    otherwise: Literal["auto", "console"] | None = None
    record: Record | None = None


class InvalidRule(ValueError):
    """An error in a rule. `location` is the keys and indexes that lead to it."""

    def __init__(self, cause: str, *location: str | int) -> None:
        super().__init__(cause)
        self.location = location
