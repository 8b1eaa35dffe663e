"""Reads JSON with exact numbers, and applies Wetware's limits on their length, exponent and size."""

import json
import math
import re
from decimal import Decimal
from typing import Any

import msgspec

from wetcheck_server.errors import clip

MAX_NUMBER_BYTES = 128
MAX_EXPONENT = 308

_LONG_INTEGER = re.compile(rf"[0-9]{{{MAX_NUMBER_BYTES}}}")


def check_length(number: str) -> None:
    if len(number) > MAX_NUMBER_BYTES:
        raise ValueError(f"a number is longer than {MAX_NUMBER_BYTES} bytes")


def check_exponent(number: str) -> None:
    exponent = number.lower().partition("e")[2]
    if exponent and abs(int(exponent)) > MAX_EXPONENT:
        raise ValueError(f"the exponent of {clip(number)} is outside -{MAX_EXPONENT} to +{MAX_EXPONENT}")


def check_overflow(number: str) -> None:
    if math.isinf(float(number)):
        raise ValueError(f"the number {clip(number)} overflows float64")


def read_exact(text: str | bytes) -> Any:
    """The value, with decimals as `Decimal`. Raises ValueError, also for a repeated key, which parsers disagree on."""
    try:
        value = json.loads(
            text, parse_float=_decimal, parse_int=_integer, parse_constant=_constant, object_pairs_hook=_unique
        )
        _ENCODER.encode(value)  # refuses lone surrogates
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    return value


def scan_object(text: str) -> None:
    """Quickly makes sure that the text is a JSON object with valid numbers. Raises ValueError."""
    try:
        _OBJECT.decode(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if len(text) > MAX_NUMBER_BYTES and _LONG_INTEGER.search(text):
        read_exact(text)


def _decimal(number: str) -> Decimal:
    check_length(number)
    check_exponent(number)
    check_overflow(number)
    return Decimal(number)


def _integer(number: str) -> int:
    check_length(number)
    return int(number)


def _constant(word: str) -> None:
    raise ValueError(f"{word} is not JSON")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key '{clip(key)}' stands twice")
        found[key] = value
    return found


_OBJECT = msgspec.json.Decoder(dict, float_hook=_decimal)
_ENCODER = msgspec.json.Encoder()
