"""Compares what came with what a scenario expects."""

import contextlib
import json
from decimal import Decimal
from typing import Any

import jsonschema_rs
import msgspec

from wetcheck.judge.judgement import Breach
from wetcheck_io.printable import one_line

ABSENT: Any = msgspec.UNSET


def at(document: Any, pointer: str) -> Any:
    """The value at a JSON pointer, or ABSENT."""
    for round_ in pointer.split("/")[1:]:
        if isinstance(document, dict):
            document = document.get(round_.replace("~1", "/").replace("~0", "~"), ABSENT)
        elif isinstance(document, list) and round_.isdecimal() and int(round_) < len(document):
            document = document[int(round_)]
        else:
            return ABSENT
    return document


def is_matcher(value: Any) -> bool:
    return isinstance(value, dict) and ("$is" in value or "$absent" in value)


def matches(wanted: Any, got: Any) -> bool:
    if not is_matcher(wanted):
        return same(wanted, got)
    if "$absent" in wanted:
        return bool((got is ABSENT) == wanted["$absent"])
    try:
        return got is not ABSENT and jsonschema_rs.is_valid(wanted["$is"], got)
    except ValueError:  # a lone surrogate, which is no text at all
        return False


def same(left: Any, right: Any) -> bool:
    """Equality of JSON values: Python's own holds that True is 1."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(value, right[key]) for key, value in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def parsed(arguments: Any, exact: bool = False) -> Any:
    """The value of JSON text, or the text itself if it is not JSON."""
    try:
        return json.loads(arguments, parse_float=Decimal if exact else float)
    except (ValueError, TypeError, RecursionError, ArithmeticError):
        return arguments


def shown(value: Any) -> str:
    if value is ABSENT or (is_matcher(value) and value.get("$absent")):
        return "nothing"
    if is_matcher(value):
        return f"a value that fits {shown(value['$is'])}" if "$is" in value else "any value"
    return one_line(json.dumps(value, ensure_ascii=False, default=str))


def mismatch(requirement: str, message: str, where: str, wanted: Any, got: Any) -> Breach:
    if is_matcher(wanted) and "$is" in wanted and isinstance(got, dict | list):
        # Show the part that does not fit, since a whole schema and a whole body would both be cut short.
        with contextlib.suppress(ValueError):
            error = next(jsonschema_rs.iter_errors(wanted["$is"], got))
            where += "".join(f"/{round_}" for round_ in error.instance_path)
            rule = at(wanted["$is"], "".join(f"/{round_}" for round_ in error.schema_path))
            wanted, got = {"$is": {str(error.schema_path[-1]): rule}} if error.schema_path else wanted, error.instance
    # Two long values look alike once they are clipped, so show the place where they part.
    pointer = ""
    while not is_matcher(wanted) and len(str(wanted)) > 200 and (round_ := _first_difference(wanted, got)) is not None:
        pointer, wanted, got = pointer + round_, at(wanted, round_), at(got, round_)
    where = f"{where}, {pointer}" if pointer else where
    if isinstance(wanted, str) and isinstance(got, str) and max(len(wanted), len(got)) > 200:
        start = next((i for i, pair in enumerate(zip(wanted, got, strict=False)) if pair[0] != pair[1]), None)
        start = max((min(len(wanted), len(got)) if start is None else start) - 40, 0)
        wanted, got = ("…" * bool(start) + text[start:] for text in (wanted, got))
    return Breach(requirement, message, where, required=shown(wanted), got=shown(got))


def _first_difference(wanted: Any, got: Any) -> str | None:
    """One step of a JSON pointer."""
    if isinstance(wanted, dict) and isinstance(got, dict):
        rounds = [f"/{key.replace('~', '~0').replace('/', '~1')}" for key in wanted | got]
    elif isinstance(wanted, list) and isinstance(got, list):
        rounds = [f"/{index}" for index in range(max(len(wanted), len(got)))]
    else:
        return None
    return next((round_ for round_ in rounds if not same(at(wanted, round_), at(got, round_))), None)
