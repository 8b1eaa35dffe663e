"""The judge's result for one exchange."""

from typing import Any, Literal

from msgspec import Struct

from wetcheck.exchange import Api

Finish = Literal["stop", "calls", "length", "stop_sequence", "filtered"]


class Breach(Struct, frozen=True):
    """One broken requirement. The profile decides whether it applies, and at what level."""

    requirement: str
    message: str
    where: str = ""  # "event 7, response.output_item.done, /item/id", or "/choices/0", or "header content-type"
    event: int | None = None  # counted from 1, over the frames that `wetcheck.judge.frames` gives
    required: str | None = None
    got: str | None = None
    is_vague: bool = False  # the message names only a place, so a finding adds the requirement's text


class Call(Struct, frozen=True):
    id: str
    name: str
    arguments: str | None = None  # a function's JSON text
    input: str | None = None  # a custom tool's text
    namespace: str | None = None


class ApiError(Struct, frozen=True):
    """An error, from the body or from an event."""

    message: str
    type: str | None = None
    code: str | None = None
    param: str | None = None


class Reply(Struct):
    """The response in API-neutral terms. Text, calls and finish are those of the first choice."""

    text: str = ""
    calls: list[Call] = []
    thinking: str = ""
    finish: Finish | None = None
    error: ApiError | None = None
    ids: list[str] = []  # of the reply, its items and its calls
    document: Any = None  # the JSON body; for a stream, the body that its events add up to


class Judgement(Struct):
    api: Api | None  # None for a path that no API defines
    streamed: bool  # whether the request asked for a stream
    reply: Reply
    breaches: list[Breach]
