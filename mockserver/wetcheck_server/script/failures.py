"""Trouble on demand: a rule's error, and how its reply is spoiled on the way."""

import re
from collections.abc import Awaitable, Callable
from http.client import responses

from msgspec import UNSET

from wetcheck_io.errors import InputError
from wetcheck_server.errors import ApiError, at_capacity, timed_out, unavailable
from wetcheck_server.hooks import Fault, FaultyDelivery
from wetcheck_server.script.format import Error, Invalid, RuleEntry
from wetcheck_server.turn import Turn

Gate = Callable[[int], Awaitable[None]]

_OF_THE_RUNTIME = {"offline": unavailable, "at_capacity": at_capacity, "deadline": timed_out}
_OF_PROVIDERS = {
    "rate_limit": Error(status=429, message="Rate limit reached.", code="rate_limit_exceeded", retry_after=1),
    "quota": Error(status=429, message="Quota exceeded.", code="insufficient_quota", type="insufficient_quota"),
    "overloaded": Error(status=503, message="The server is overloaded."),
    "context_length": Error(
        status=400, message="The prompt is too long for the context window.", code="context_length_exceeded"
    ),
    "bad_key": Error(status=401, message="Incorrect API key provided.", code="invalid_api_key"),
}
_ON_MESSAGES = {
    "quota": Error(status=402, message="Quota exceeded.", type="billing_error"),
    "overloaded": Error(status=529, message="Overloaded", type="overloaded_error"),
}
_HEADER = re.compile(r"(?!(content-(length|encoding|type)|transfer-encoding):)[\w-]+:[ -~]*", re.ASCII | re.IGNORECASE)


def check(entry: RuleEntry) -> None:
    for name, value in entry.error.headers.items() if isinstance(entry.error, Error) else ():
        if ":" in name or not _HEADER.fullmatch(f"{name}:{value}"):
            cause = "must be printable ASCII, and not one that frames the body"
            raise Invalid(f"the header {name!r} {cause}", "error", "headers", name)
    if entry.stall is not None and entry.stall_after is None:
        raise Invalid("`stall` needs `stall_after`", "stall")


def spoils(entry: RuleEntry) -> bool:
    counts = (entry.stall_after, entry.drop_after, entry.error_after)
    return bool(entry.first_token or entry.tokens_per_second or entry.faults) or counts != (None, None, None)


def faults(entry: RuleEntry) -> list[Fault]:
    if not entry.faults:
        return []
    from wetcheck_server.faults import named

    try:
        return named(entry.faults)
    except InputError as mistake:
        raise Invalid(str(mistake), "faults") from None


def error(entry: RuleEntry, turn: Turn) -> ApiError:
    wanted = 500 if entry.error is UNSET else entry.error
    if isinstance(wanted, str):
        if wanted in _OF_THE_RUNTIME:
            return _OF_THE_RUNTIME[wanted](turn.model)
        wanted = (turn.api == "messages" and _ON_MESSAGES.get(wanted)) or _OF_PROVIDERS[wanted]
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
