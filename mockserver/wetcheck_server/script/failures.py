"""The failures that a rule can ask for: an error, or a reply that is slow, cut off or malformed."""

import re
from collections.abc import Awaitable, Callable
from http.client import responses

from msgspec import UNSET

from wetcheck_io.errors import InputError
from wetcheck_server.errors import ApiError, at_capacity, timed_out, unavailable
from wetcheck_server.hooks import Fault, FaultyDelivery
from wetcheck_server.script.format import Error, InvalidRule, RuleEntry
from wetcheck_server.turn import Turn
from wetcheck_server.wire_format import WireFormat

Gate = Callable[[int], Awaitable[None]]

_SERVER_ERRORS = {"offline": unavailable, "at_capacity": at_capacity, "deadline": timed_out}
_PROVIDER_ERRORS = {
    "rate_limit": Error(status=429, message="Rate limit reached.", code="rate_limit_exceeded", retry_after=1),
    "context_length": Error(
        status=400, message="The prompt is too long for the context window.", code="context_length_exceeded"
    ),
    "bad_key": Error(status=401, message="Incorrect API key provided.", code="invalid_api_key"),
}
_HEADER = re.compile(r"(?!(content-(length|encoding|type)|transfer-encoding):)[\w-]+:[ -~]*", re.ASCII | re.IGNORECASE)


def check(entry: RuleEntry) -> None:
    for name, value in entry.error.headers.items() if isinstance(entry.error, Error) else ():
        if ":" in name or not _HEADER.fullmatch(f"{name}:{value}"):
            cause = "must be printable ASCII, and not one that frames the body"
            raise InvalidRule(f"the header {name!r} {cause}", "error", "headers", name)
    if entry.stall is not None and entry.stall_after is None:
        raise InvalidRule("`stall` needs `stall_after`", "stall")


def changes_delivery(entry: RuleEntry) -> bool:
    counts = (entry.stall_after, entry.drop_after, entry.error_after)
    return bool(entry.first_token or entry.tokens_per_second or entry.faults) or counts != (None, None, None)


def faults(entry: RuleEntry) -> list[Fault]:
    if not entry.faults:
        return []
    from wetcheck_server.faults import named

    try:
        return named(entry.faults)
    except InputError as error:
        raise InvalidRule(str(error), "faults") from None


def error(entry: RuleEntry, turn: Turn) -> ApiError:
    wanted = 500 if entry.error is UNSET else entry.error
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


def delivery(entry: RuleEntry, turn: Turn, named_faults: list[Fault], gate: Gate | None) -> FaultyDelivery:
    return FaultyDelivery(
        first_token=entry.first_token,
        tokens_per_second=entry.tokens_per_second,
        stall_after=entry.stall_after,
        stall=entry.stall,
        drop_after=entry.drop_after,
        error_after=entry.error_after or 0,
        error=None if entry.error_after is None else error(entry, turn),
        faults=named_faults,
        gate=gate,
    )
