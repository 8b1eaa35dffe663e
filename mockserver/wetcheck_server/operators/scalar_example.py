"""Makes up a string or a number that satisfies a schema."""

import math
from collections.abc import Callable
from datetime import date, timedelta
from decimal import Context, Decimal
from fractions import Fraction
from ipaddress import ip_address
from typing import Any

from wetcheck_server.operators.regex_example import Choose

MANY = 1_000_000
"""The number of options where a schema sets no limit."""

FORMATS: dict[str, Callable[[int], str]] = {
    "date-time": lambda index: f"{date(2024, 1, 1) + timedelta(index)}T00:00:00Z",
    "date": lambda index: str(date(2024, 1, 1) + timedelta(index)),
    "time": lambda index: f"{index // 3600 % 24:02}:{index // 60 % 60:02}:{index % 60:02}Z",
    "duration": lambda index: f"P{index + 1}D",
    "email": lambda index: f"someone{index or ''}@example.com",
    "hostname": lambda index: f"host{index}.example.com" if index else "example.com",
    "ipv4": lambda index: str(ip_address("192.0.2.1") + index),
    "ipv6": lambda index: str(ip_address("2001:db8::1") + index),
    "uri": lambda index: f"https://example.com/{index or ''}",
    "uuid": lambda index: f"00000000-0000-4000-8000-{index:012}",
}
_EXACT = Context(prec=2000)


def text(shortest: int, longest: int, index: int) -> str:
    """The word `example`, fitted to the lengths. Each index gives another text."""
    suffix = str(index or "")
    if len(suffix) > longest > 0:
        suffix = chr(0x4E00 + index % 20_000)  # a block with enough letters to need only one
    return ("example".ljust(shortest - len(suffix), "x")[: max(longest - len(suffix), 0)] + suffix)[:longest]


def _bounds(schema: dict[str, Any], closed: str, open_: str) -> list[tuple[Fraction, bool]]:
    """Each bound, and whether it is open. In draft 4 the second keyword is a flag on the first."""
    given: list[tuple[Any, bool]] = [(schema.get(closed), schema.get(open_) is True), (schema.get(open_), True)]
    return [(Fraction(at), is_open) for at, is_open in given if type(at) in (int, Decimal)]


def number(schema: dict[str, Any], whole: bool, choose: Choose) -> int | Decimal:
    """The first choice is the allowed number nearest to 1, or the middle of bounds that hold no integer."""
    low, high = _bounds(schema, "minimum", "exclusiveMinimum"), _bounds(schema, "maximum", "exclusiveMaximum")
    step = Fraction(schema.get("multipleOf", 1))
    step = Fraction(step.numerator) if whole else step
    least = max((math.floor(at / step) + 1 if open_ else math.ceil(at / step) for at, open_ in low), default=None)
    most = min((math.ceil(at / step) - 1 if open_ else math.floor(at / step) for at, open_ in high), default=None)
    first = 1 if least is None else max(1, least)
    first = first if most is None else min(first, most)
    if least is None or most is None:
        value = step * (first + choose(MANY) * (1 if most is None else -1))
    elif whole or "multipleOf" in schema:
        count = max(most - least + 1, 1)
        value = step * (least + (first - least + choose(count)) % count)
    else:
        bottom, top = max(low)[0], min(high)[0]
        value = Fraction(first) if least <= most else (bottom + top) / 2
        value += ((top if value < top else bottom) - value) * Fraction(choose(10_000), 10_000)
    if value.denominator == 1 and abs(value) < 10**100:
        return int(value)
    return _EXACT.divide(value.numerator, value.denominator).normalize(_EXACT)
