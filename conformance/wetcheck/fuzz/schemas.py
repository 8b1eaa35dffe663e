"""Schemas in Wetware's subset, each built together with values that fit it and break it.

They stay far below the limits on depth and nodes, which the catalog tests.
"""

import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

from hypothesis import strategies as st

from wetcheck.catalog.language import Json
from wetcheck.fuzz.texts import texts

_MAX_DEPTH = 4
# A server that looks for keywords without following the schema's structure mistakes these property names for keywords.
_NAMES = ["a", "b", "c", "type", "properties", "required", "default", "pattern", "format", "$ref", "anyOf", "é 🙂"]
_REJECTED: list[Json] = [
    {"pattern": "^a"},
    {"format": "date"},
    {"$ref": "#"},
    {"$ref": "https://wetcheck.invalid/a.json"},
    {"allOf": [{}]},
    {"anyOf": [{}]},
    {"oneOf": [{}]},
    {"not": {"const": 0}},
    {"patternProperties": {"^a": {}}},
]


class Sample(NamedTuple):
    schema: Json
    fits: Any
    breaks: list[Any]


@st.composite
def objects(draw: st.DrawFn, strict: bool, depth: int = 1) -> Sample:
    uses = st.sampled_from(["required"] if strict else ["given", "left out", "required"])
    entries = st.tuples(_samples(strict, depth + 1), uses)
    drawn = draw(st.dictionaries(st.sampled_from(_NAMES), entries, max_size=3 if depth < 3 else 1))
    members = {name: member for name, (member, _) in drawn.items()}
    required = [name for name, (_, use) in drawn.items() if use == "required"]
    fits = {name: member.fits for name, (member, use) in drawn.items() if use != "left out"}
    schema: Json = {"type": "object", "properties": {name: member.schema for name, member in members.items()}}
    breaks: list[Any] = [fits | {name: value} for name, member in members.items() for value in member.breaks]
    breaks += [{name: value for name, value in fits.items() if name != missing} for missing in required]
    if required or strict:
        schema["required"] = required
    if strict or draw(st.booleans()):
        schema["additionalProperties"] = False
        breaks.append(fits | {"undeclared": 1})
    if len(fits) > 0 and draw(st.booleans()):
        schema["minProperties"] = len(fits)
        breaks.append(dict(list(fits.items())[1:]))
    if draw(st.booleans()):
        schema["maxProperties"] = len(fits)
        breaks.append(fits | {"undeclared": 1})
    return Sample(schema, fits, [*breaks, []])


@st.composite
def just_outside(draw: st.DrawFn, schema: Json) -> Json:
    """The schema with one rejected keyword added somewhere."""
    changed = copy.deepcopy(schema)
    # Counted from the end, so that the choice still holds when the shrinker drops an earlier property.
    nodes = list(_nodes(changed))[::-1]
    nodes[draw(st.integers(0, len(nodes) - 1))].update(draw(st.sampled_from(_REJECTED)))
    return changed


@st.composite
def loosened(draw: st.DrawFn, schema: Json) -> Json:
    """A strict schema in which one object breaks one rule of strictness."""
    changed = copy.deepcopy(schema)
    nodes = [node for node in _nodes(changed) if node["type"] == "object"]
    node = nodes[draw(st.integers(0, len(nodes) - 1))]
    if node["required"] and draw(st.booleans()):
        node["required"].pop()
    else:
        del node["additionalProperties"]
    return changed


def _nodes(schema: Json) -> Iterator[Json]:
    yield schema
    for child in [*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else [])]:
        yield from _nodes(child)


@st.composite
def _samples(draw: st.DrawFn, strict: bool, depth: int) -> Sample:
    # The boolean takes no draw of its own, which makes a property short enough for the shrinker to delete.
    kinds = [st.just(Sample({"type": "boolean"}, False, [0, "false", None])), _constants(), _numbers(), _strings()]
    kinds += [_arrays(strict, depth), objects(strict, depth)] if depth < _MAX_DEPTH else []
    sample = draw(st.one_of(kinds))
    annotations = [{}, {"description": "A value."}, {"title": "Value"}, {"default": sample.fits}, {"encrypted": True}]
    return sample._replace(schema=sample.schema | draw(st.sampled_from(annotations)))


def _constants() -> st.SearchStrategy[Sample]:
    return st.sampled_from(
        [
            Sample({"type": "null"}, None, [False, "null"]),
            Sample({"type": "integer", "const": 1}, 1, [2, True]),
            Sample({"type": "string", "enum": ["$ref", "é"]}, "é", ["É", "e\u0301"]),
        ]
    )


@st.composite
def _numbers(draw: st.DrawFn) -> Sample:
    # Quarters are exact in binary and in decimal, so every way of computing agrees on them.
    kind, unit = draw(st.sampled_from([("integer", 1), ("number", 0.25)]))
    value = draw(st.integers(-(10**9), 10**9)) * unit
    bounds = {
        "minimum": (value, value - unit),
        "maximum": (value, value + unit),
        "exclusiveMinimum": (value - unit, value - unit),
        "exclusiveMaximum": (value + unit, value + unit),
    }
    if abs(value) > unit:
        bounds["multipleOf"] = (abs(value), value + unit)
    wrong_types = [str(value), True] + ([value + 0.5] if kind == "integer" else [])
    return draw(_bounded(Sample({"type": kind}, value, wrong_types), bounds))


@st.composite
def _strings(draw: st.DrawFn) -> Sample:
    text = draw(texts())[:12]
    bounds = {"minLength": (len(text), text[:-1]), "maxLength": (len(text), text + "a")}
    return draw(_bounded(Sample({"type": "string"}, text, [7, None]), bounds))


@st.composite
def _arrays(draw: st.DrawFn, strict: bool, depth: int) -> Sample:
    item = draw(_samples(strict, depth + 1))
    items = [item.fits] * draw(st.integers(1, 2))
    bounds = {"minItems": (len(items), items[1:]), "maxItems": (len(items), [*items, item.fits])}
    breaks = [[*items[1:], value] for value in item.breaks]
    return draw(_bounded(Sample({"type": "array", "items": item.schema}, items, [*breaks, {}]), bounds))


@st.composite
def _bounded(draw: st.DrawFn, sample: Sample, bounds: dict[str, tuple[Any, Any]]) -> Sample:
    """Adds some of the keywords, each given as its value and a value that just breaks it."""
    chosen = [keyword for keyword in bounds if draw(st.booleans())]
    schema = sample.schema | {keyword: bounds[keyword][0] for keyword in chosen}
    return Sample(schema, sample.fits, [bounds[keyword][1] for keyword in chosen] + sample.breaks)
