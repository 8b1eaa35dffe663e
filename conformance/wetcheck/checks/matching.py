"""Compares what came with what a scenario expects."""

import contextlib
import json
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any

import jsonschema_rs
import msgspec

from wetcheck.judge.breach_log import from_first_difference
from wetcheck.judge.judgement import Breach
from wetcheck_io.printable import one_line

ABSENT: Any = msgspec.UNSET


def at(document: Any, pointer: str) -> Any:
    """The value at a JSON pointer, or ABSENT."""
    for step in _steps(pointer):
        if isinstance(document, dict):
            document = document.get(step, ABSENT)
        elif isinstance(document, list) and step.isdecimal() and int(step) < len(document):
            document = document[int(step)]
        else:
            return ABSENT
    return document


@lru_cache(maxsize=1024)
def _steps(pointer: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]


def nodes(document: Any, pointer: str = "") -> Iterator[tuple[str, Any]]:
    """Every value in a document, at any depth, with its place."""
    members = (
        document.items() if isinstance(document, dict) else enumerate(document) if isinstance(document, list) else ()
    )
    for key, value in members:
        yield f"{pointer}/{key}", value
        yield from nodes(value, f"{pointer}/{key}")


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
            where += "".join(f"/{step}" for step in error.instance_path)
            rule = at(wanted["$is"], "".join(f"/{step}" for step in error.schema_path))
            wanted, got = {"$is": {str(error.schema_path[-1]): rule}} if error.schema_path else wanted, error.instance
    # Two long values look alike once they are clipped, so show the place where they part.
    pointer = ""
    while not is_matcher(wanted) and len(str(wanted)) > 200 and (step := _first_difference(wanted, got)) is not None:
        pointer, wanted, got = pointer + step, at(wanted, step), at(got, step)
    where = f"{where}, {pointer}" if pointer else where
    if isinstance(wanted, str) and isinstance(got, str) and max(len(wanted), len(got)) > 200:
        wanted, got = from_first_difference(wanted, got)
    return Breach(requirement, message, where, required=shown(wanted), got=shown(got))


def _first_difference(wanted: Any, got: Any) -> str | None:
    """One step of a JSON pointer."""
    if isinstance(wanted, dict) and isinstance(got, dict):
        steps = [f"/{key.replace('~', '~0').replace('/', '~1')}" for key in wanted | got]
    elif isinstance(wanted, list) and isinstance(got, list):
        steps = [f"/{index}" for index in range(max(len(wanted), len(got)))]
    else:
        return None
    return next((step for step in steps if not same(at(wanted, step), at(got, step))), None)
