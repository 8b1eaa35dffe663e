"""Judges a JSON value by a caller's schema, in exact decimal arithmetic."""

from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NoReturn

import msgspec

from mockserver.errors import clip

if TYPE_CHECKING:
    from jsonschema_rs import Validator

_DECODER = msgspec.json.Decoder(float_hook=Decimal)


@lru_cache(maxsize=512)
def validator(schema: bytes) -> "Validator":
    """Raises ValueError for a schema that is not one, or that refers to another document."""
    import jsonschema_rs  # not needed until the first tool, so it stays out of the start

    return jsonschema_rs.validator_for(_DECODER.decode(schema) or {}, retriever=_never_fetch)


def first_mismatch(schema: bytes, value: Any) -> str | None:
    """What is wrong with the value and where, or None."""
    error = next(validator(schema).iter_errors(value), None)
    if error is None:
        return None
    where = "".join(f"/{step}" for step in error.instance_path) or "the top level"
    return f"at {clip(where, 200)}: {clip(error.message, 300)}"


def _never_fetch(uri: str) -> NoReturn:
    raise ValueError("external references are not followed")
