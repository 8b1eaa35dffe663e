"""Validates a JSON value against a caller's schema, in exact decimal arithmetic."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache, wraps
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import msgspec

from wetcheck_server.errors import clip
from wetcheck_server.rules import schema_jobs

if TYPE_CHECKING:
    from jsonschema_rs import Validator

T = TypeVar("T")

_DECODER = msgspec.json.Decoder(float_hook=Decimal)
_CACHED_BYTES = 16 * 1024
_LIGHT_WORK = 10**9  # the schema's bytes times the value's
# The keywords whose cost is out of proportion to their size, and the escapes that could spell one.
_UNBOUNDED = re.compile(rb'"\$\w*[rR]ef"|"pattern"\s*:\s*"|"patternProperties"|"unevaluated|\\u00(24|[5-7])')


def bounded(function: Callable[..., T], schema: bytes, *more: Any, value_bytes: int = 0) -> T:
    """Calls `function(schema, *more)`. Unless that is sure to be quick, it runs in a process that can be stopped."""
    if len(schema) * max(len(schema), value_bytes) <= _LIGHT_WORK and not _UNBOUNDED.search(schema):
        return function(schema, *more)
    return schema_jobs.result_of(function, schema, *more)


def cached_if_small(function: Callable[[bytes], T]) -> Callable[[bytes], T]:
    cached = lru_cache(maxsize=256)(function)
    return wraps(function)(lambda schema: (cached if len(schema) <= _CACHED_BYTES else function)(schema))


def require_valid(schema: bytes) -> None:
    """Raises ValueError if the schema is not valid, or refers to another document."""
    if problem := bounded(_problem, schema):
        raise ValueError(problem)


def first_mismatch(schema: bytes, value: Any) -> str | None:
    """What is wrong with the value and where, or None."""
    return bounded(_first_mismatch, schema, value, value_bytes=len(msgspec.json.encode(value)))


def validator(schema: bytes) -> "Validator":
    """Use it only under `bounded`. A schema with a pattern can compile to 1,000 times its size, so it is not cached."""
    return _compile(schema) if b'"pattern' in schema else _kept(schema)


def _compile(schema: bytes) -> "Validator":
    import jsonschema_rs  # not needed until the first tool, so the server starts without it

    return jsonschema_rs.validator_for(_DECODER.decode(schema) or {}, retriever=_never_fetch)


_kept = cached_if_small(_compile)


def _problem(schema: bytes) -> str | None:
    try:
        validator(schema)
    except ValueError as error:
        return clip(getattr(error, "message", error), 400)
    return None


def _first_mismatch(schema: bytes, value: Any) -> str | None:
    from jsonschema_rs import ValidationError

    try:
        validator(schema).validate(value)
    except ValidationError as error:
        where = "".join(f"/{step}" for step in error.instance_path) or "the top level"
        return f"at {clip(where, 200)}: {clip(error.message, 300)}"
    return None


def _never_fetch(uri: str) -> NoReturn:
    raise ValueError("external references are not followed")
