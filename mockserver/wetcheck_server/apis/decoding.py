"""Decodes a request in one pass, and turns what is wrong with its JSON into the error that a provider gives."""

import re
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.json import encode

from wetcheck_server.errors import ApiError, clip, invalid
from wetcheck_server.persona import Persona
from wetcheck_server.rules import fields
from wetcheck_server.turn import Turn
from wetcheck_server.wire_format import Json

T = TypeVar("T")

_CACHED_OPTIONS, _CACHED_OPTIONS_BYTES = 128, 32 * 1024
_MISSING_OR_UNKNOWN = re.compile(r"Object (missing required|contains unknown) field `(.*)`", re.DOTALL)


class Outline(Struct):
    model: object = None
    stream: object = None


def decode_request(turn: Turn, core: type[T], table: str, known: dict[bytes, dict[str, Any]]) -> T:
    """Decodes `core` and the persona's optional fields in one pass. Those that take effect become `turn.options`.

    An app sends the same options again and again, so sets that passed are kept in `known`, by their JSON.
    """
    decoder, names = _decoder(turn.persona, core, table)  # type: ignore[arg-type]
    request: T = decode(turn.body, decoder)
    values = msgspec.structs.astuple(request)[-len(names) :]  # type: ignore[arg-type]
    has_tools = len(getattr(request, "tools", b"")) > len(b"null")
    key = encode((has_tools, values))
    if (options := known.get(key)) is None:
        sent = {name: value for name, value in zip(names, values, strict=True) if value is not None}
        options = fields.honoured(sent, turn.persona.fields[table], turn.limits.hint_bytes, has_tools)
        if len(known) >= _CACHED_OPTIONS:
            known.clear()
        if len(key) <= _CACHED_OPTIONS_BYTES:
            known[key] = options
    turn.options = options.copy()
    return request


def decode(text: bytes, decoder: "msgspec.json.Decoder[T]", within: str = "") -> T:
    try:
        if not text.isascii():
            text.decode()  # msgspec does not look inside what it skips
        return decoder.decode(text)
    except msgspec.ValidationError as error:
        raise _explained(str(error), within) from None
    except RecursionError:
        raise invalid("The request body is nested too deeply.", None, "invalid_json") from None
    except ValueError as error:
        raise invalid(
            f"The request body is not valid JSON in UTF-8: {clip(error, 200)}.", None, "invalid_json"
        ) from None


def outline(body: bytes) -> Outline:
    """What can still be read from a request that is not valid."""
    try:
        return msgspec.json.decode(body, type=Outline)
    except (ValueError, RecursionError):
        return Outline()


def object_in(text: str | bytes) -> Json:
    """Empty if the text is not a JSON object."""
    try:
        return msgspec.json.decode(text, type=Json)
    except (ValueError, RecursionError):
        return {}


@cache
def _decoder(persona: Persona, core: type[Struct], table: str) -> "tuple[msgspec.json.Decoder[Any], tuple[str, ...]]":
    names = tuple(persona.fields[table])
    request = msgspec.defstruct(
        core.__name__,
        [(name, Any, None) for name in names],
        bases=(core,),
        forbid_unknown_fields=not persona.has("unknown_fields"),
    )
    return msgspec.json.Decoder(request), names


def _explained(problem: str, within: str) -> ApiError:
    cause, at, where = problem.rpartition(" - at `$")
    cause, path = (cause, within + where.removesuffix("`")) if at else (problem, within)
    if named := _MISSING_OR_UNKNOWN.fullmatch(cause):
        path = clip(f"{path}.{named[2]}".lstrip("."), 200)
        if named[1] == "missing required":
            return fields.missing(path)
        return invalid(f"Unknown parameter: '{path}'.", path, "unknown_parameter")
    path = clip(path.lstrip("."), 200)
    code = "invalid_type" if cause.startswith("Expected") and ", got" in cause else "invalid_value"
    return invalid(f"Invalid {repr(path) if path else 'request body'}: {clip(cause, 200)}.", path or None, code)
