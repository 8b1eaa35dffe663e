"""How a script or the control API asks for an error, or for a reply that is slow, cut off or malformed."""

import re
from collections.abc import Awaitable, Callable
from http.client import responses
from typing import Annotated, Literal, TypeAlias

from msgspec import UNSET, Meta, Struct, UnsetType

from wetcheck_server.errors import ApiError, at_capacity, timed_out, unavailable
from wetcheck_server.hooks import Fault, FaultyDelivery
from wetcheck_server.tokens import TOKEN_BYTES
from wetcheck_server.turn import Count, Progress, Turn
from wetcheck_server.wire_format import WireFormat

Gate = Callable[[int], Awaitable[None]]
Seconds: TypeAlias = Annotated[float, Meta(ge=0, le=86_400)]
Status: TypeAlias = Annotated[int, Meta(ge=400, le=599)]
NamedError: TypeAlias = Literal[
    "offline", "at_capacity", "deadline", "rate_limit", "quota", "overloaded", "context_length", "bad_key"
]


class Error(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """An error, sent in the envelope of the API that was called."""

    status: Status
    message: str | UnsetType = UNSET
    code: str | None = None
    type: str | None = None
    param: str | None = None
    retry_after: Seconds | None = None
    headers: dict[str, str] = {}


class DeliveryOptions(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    error: Status | NamedError | Error | UnsetType = UNSET
    first_token: Seconds = 0
    tokens_per_second: Annotated[float, Meta(ge=0.001)] | None = None
    stall_after: Annotated[Count, Meta(description="Events sent before the stream stalls.")] | None = None
    stall: Annotated[Seconds, Meta(description="Seconds that the stall lasts; else until the deadline.")] | None = None
    drop_after: Annotated[Count, Meta(description="Events sent before the connection is cut.")] | None = None
    error_after: Annotated[Count, Meta(description="Events sent before an error in mid-stream.")] | None = None
    delta_size: Annotated[int, Meta(ge=1, description="Characters in each event.")] | None = None
    split: Annotated[int, Meta(ge=1, description="Bytes in each write.")] | Literal["awkward"] | None = None
    faults: Annotated[list[str], Meta(description="Names from the fault library.")] = []


_SERVER_ERRORS = {"offline": unavailable, "at_capacity": at_capacity, "deadline": timed_out}
_PROVIDER_ERRORS = {
    "rate_limit": Error(status=429, message="Rate limit reached.", code="rate_limit_exceeded", retry_after=1),
    "context_length": Error(
        status=400, message="The prompt is too long for the context window.", code="context_length_exceeded"
    ),
    "bad_key": Error(status=401, message="Incorrect API key provided.", code="invalid_api_key"),
}
_HEADER = re.compile(r"(?!(content-(length|encoding|type)|transfer-encoding):)[\w-]+:[ -~]*", re.ASCII | re.IGNORECASE)


def first_problem(options: DeliveryOptions) -> tuple[str, ...] | None:
    """What is wrong with the options, followed by the keys that lead to it."""
    for name, value in options.error.headers.items() if isinstance(options.error, Error) else ():
        if ":" in name or not _HEADER.fullmatch(f"{name}:{value}"):
            cause = "must be printable ASCII, and not one that frames the body"
            return f"the header {name!r} {cause}", "error", "headers", name
    if options.stall is not None and options.stall_after is None:
        return "`stall` needs `stall_after`", "stall"
    return None


def changes_delivery(options: DeliveryOptions) -> bool:
    counts = (options.stall_after, options.drop_after, options.error_after, options.delta_size, options.split)
    return bool(options.first_token or options.tokens_per_second or options.faults) or set(counts) != {None}


def faults(options: DeliveryOptions) -> list[Fault]:
    """Raises InputError for an unknown name."""
    if not options.faults:
        return []
    from wetcheck_server.faults import named

    return named(options.faults)


def error(options: DeliveryOptions, turn: Turn) -> ApiError:
    wanted = 500 if options.error is UNSET else options.error
    if isinstance(wanted, str):
        if wanted in _SERVER_ERRORS:
            return _SERVER_ERRORS[wanted](turn.model)
        wanted = _provider_error(wanted, turn.format)
    elif isinstance(wanted, int):
        wanted = Error(status=wanted)
    return ApiError(
        wanted.status,
        responses.get(wanted.status, "Error") if wanted.message is UNSET else wanted.message,
        wanted.code,
        wanted.param,
        kind=wanted.type,
        retry_after=wanted.retry_after,
        headers=wanted.headers,
    )


def _provider_error(name: str, wire_format: WireFormat) -> Error:
    if name == "quota":
        status, code, quota_type = wire_format.no_quota
        return Error(status=status, message="Quota exceeded.", code=code, type=quota_type)
    if name == "overloaded":
        status, message, overload_type = wire_format.overloaded
        return Error(status=status, message=message, type=overload_type)
    return _PROVIDER_ERRORS[name]


def delivery(
    options: DeliveryOptions, turn: Turn, named_faults: list[Fault], gate: Gate | None, progress: Progress | None = None
) -> FaultyDelivery:
    return FaultyDelivery(
        first_token=options.first_token,
        tokens_per_second=options.tokens_per_second,
        stall_after=options.stall_after,
        stall=options.stall,
        drop_after=options.drop_after,
        error_after=options.error_after,
        error=None if options.error_after is None and options.error is UNSET else error(options, turn),
        delta_size=options.delta_size or TOKEN_BYTES,
        split=options.split,
        faults=named_faults,
        gate=gate,
        progress=progress,
    )
