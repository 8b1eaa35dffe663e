"""Makes a correct exchange wrong in every small way, knowing nothing of what its fields mean."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from benchmarks.sample import Sample

# A vector or a long stream is alike all along, so only its ends are mutated.
_ENDS = 12
_RETYPED = {str: 7, int: "7", float: "7", bool: "true", list: {}, dict: [], type(None): [7]}


class Mutant(NamedTuple):
    change: str  # such as "drop"
    place: str  # such as "response.created/response/tools/*/name"
    make: Callable[[], Sample]


def pointers(value: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        keys = [key for key in value if key.isidentifier()]
    else:
        count = len(value) if isinstance(value, list) else 0
        keys = [key for key in range(count) if min(key, count - 1 - key) < _ENDS]
    for key in keys:
        yield f"{prefix}/{key}"
        yield from pointers(value[key], f"{prefix}/{key}")


def mutants(sample: Sample) -> Iterator[Mutant]:
    for status in (201, 302, 400, 500) if sample.status == 200 else (200, 302):
        yield Mutant("alter", "status", partial(sample.but, status=status))
    label = sample.exchange().response.headers["content-type"]
    for other in ("application/json", "text/event-stream", "text/plain", ""):
        if not other or not label.startswith(other):
            yield Mutant("alter", "content-type", partial(sample.labelled, other))
    for pointer in pointers(sample.body):
        where, whole_event = place(sample, pointer), sample.form != "json" and pointer.count("/") == 1
        for change, make in _changes(sample, pointer, whole_event):
            yield Mutant(change, where, make)
            # A gateway that loses an event may number the rest afresh, which hides the gap.
            if whole_event and "sequence_number" in sample.body[0]:
                yield Mutant(change, where, lambda make=make: make().renumbered())


def place(sample: Sample, pointer: str) -> str:
    """The pointer without its numbers, then the type of what it points at, if that has one."""
    value = sample.at(pointer)
    inner = value.get("delta", value) if isinstance(value, dict) else None
    kind = inner.get("type") if isinstance(inner, dict) else None
    if sample.form != "json":
        number, slash, rest = pointer[1:].partition("/")
        event = sample.body[int(number)]
        pointer = (event.get("type", "chunk") if isinstance(event, dict) else "[DONE]") + slash + rest
    return re.sub(r"/\d+", "/*", pointer) + (f" {kind}" if isinstance(kind, str) else "")


def _changes(sample: Sample, pointer: str, whole_event: bool) -> Iterator[tuple[str, Callable[[], Sample]]]:
    value = sample.at(pointer)
    parent, _, key = pointer.rpartition("/")
    yield "drop", partial(sample.drop, pointer)
    if key.isdigit():
        yield "repeat", partial(sample.repeat, pointer)
        following = (sample.at(parent) if parent else sample.body)[int(key) + 1 :][:1]
        if following not in ([], [value]):
            yield "swap", partial(sample.swap, pointer)
    if whole_event:
        return
    values = {"retype": _RETYPED[type(value)]} | ({} if value is None else {"null": None})
    if isinstance(value, bool):
        values["alter"] = not value
    elif isinstance(value, int | float):
        values |= {"alter": value + 1, "negate": -abs(value) - 1}
    elif isinstance(value, str):
        values["alter"] = "x" + value
    if value and isinstance(value, str | list | dict):
        values["empty"] = type(value)()
    for change, other in values.items():
        yield change, partial(sample.set, pointer, other)
