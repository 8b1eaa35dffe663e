"""Made-up arguments satisfy their schema, by a validator that the server does not use."""

import json
import re
from decimal import Decimal

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wetcheck_server.operators.schema_example import make_json


def holds(schema):
    text = json.dumps({"type": "object", "properties": {"x": schema}, "required": ["x"], "$defs": {"node": NODE}})
    made = json.loads(make_json(text.encode()), parse_float=Decimal)
    jsonschema.Draft202012Validator(json.loads(text, parse_float=Decimal)).validate(made)


NODE = {"properties": {"next": {"anyOf": [{"$ref": "#/$defs/node"}, {"type": "null"}]}}, "required": ["next"]}


@st.composite
def numbers(draw):
    """Bounds around a known multiple, so that the schema can be satisfied."""
    step = draw(st.sampled_from([Decimal("0.1"), Decimal("0.25"), 1, 7]))
    inside = step * draw(st.integers(-1000, 1000))
    schema = {"type": "integer" if inside == int(inside) and draw(st.booleans()) else "number"}
    for keyword, away in (("minimum", 0), ("maximum", 0), ("exclusiveMinimum", -0.01), ("exclusiveMaximum", 0.01)):
        if draw(st.booleans()):
            schema[keyword] = round(float(inside) + away, 2)
    return schema | ({"multipleOf": float(step)} if draw(st.booleans()) else {})


def containers(inner):
    arrays = st.builds(
        lambda item, least: {"type": "array", "items": item, "minItems": least}, inner, st.integers(0, 3)
    )
    objects = st.dictionaries(st.text(max_size=3), inner, max_size=3).map(
        lambda found: {
            "type": "object",
            "properties": found,
            "minProperties": len(found),
            "additionalProperties": False,
        }
    )
    return arrays | objects


STRINGS = st.integers(0, 20).map(lambda length: {"type": "string", "minLength": length, "maxLength": length})


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.recursive(numbers() | STRINGS, containers, max_leaves=5))
def test_any_satisfiable_schema_of_the_subset_is_satisfied(schema):
    holds(schema)


@pytest.mark.parametrize(
    "schema",
    [
        {"enum": ["a", 5, 9], "type": "integer", "minimum": 6},
        {"type": ["string", "null"], "minLength": 3, "maxLength": 2},
        {"type": "string", "pattern": r"^[A-Z]{3}-\d+$"},
        {"type": "array", "items": {"type": "string"}, "minItems": 3, "uniqueItems": True},
        {"type": "array", "items": {"enum": [1, 2]}, "minItems": 2, "uniqueItems": True},
        {"type": "string", "pattern": r"^(ab|cd)[^a-z\d]\s\w+$", "minLength": 9},
        {"$ref": "#/$defs/node"},
        {"allOf": [{"required": ["a"]}, {"required": ["b"], "properties": {"b": {"const": 1}}}]},
    ],
)
def test_harder_schemas_are_satisfied(schema):
    holds(schema)


def test_a_schema_that_demands_a_vast_value_costs_little():
    vast = {"type": "string", "minLength": 10**12}
    for _ in range(5):
        vast = {"type": "array", "minItems": 10**9, "items": vast}
    assert len(make_json(json.dumps({"properties": {"x": vast}, "required": ["x"]}).encode())) < 1_000_000


def example_of(schema):
    whole = {"type": "object", "properties": {"x": schema}, "required": ["x"]}
    return json.loads(make_json(json.dumps(whole).encode()))["x"]


@pytest.mark.parametrize(
    ("pattern", "shortest", "longest"),
    [
        ("^[A-Z]+-[0-9]+$", 6, 8),
        ("^[A-Z]+-[0-9]+$", 7, 7),
        ("^[A-Z]+-[0-9]+$", 3000, 3000),
        ("^(ab)+(cde)+$", 11, 11),
        ("^(a|bbbb|cc)$", 3, 4),
        (r"^(?:\d{1,3}\.){3}\d{1,3}$", 12, 13),
        (r"^[^\s@]+@[^\s@]+\.[a-z]{2,}?$", 20, 20),
        (r"^\+?[1-9]\d{1,14}$", 16, 30),
        (r"^[\u0400-\u04ff]{2}\x41[\]\\]$", 0, 9),
        (r"^(?=.*[A-Z])(?=.*\d)(?=.*[!@#]).{8,}$", 10, 12),
        ("^[0-9a-f]{128}$", 0, 500),
        ("^(x*)*y?$", 0, 0),
        ("^(?!a)[a-z]+$", 2, 3),
        ("^ID-", 9, 9),
        (r"\.pdf$", 9, 9),
    ],
)
def test_a_pattern_is_met_within_the_lengths(pattern, shortest, longest):
    made = example_of({"type": "string", "pattern": pattern, "minLength": shortest, "maxLength": longest})
    assert re.search(pattern, made)
    assert shortest <= len(made) <= longest


@pytest.mark.parametrize(
    ("item", "count"),
    [
        ({"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}, 50),
        ({"type": "object", "properties": {"id": {"type": "string"}}, "additionalProperties": False}, 5),
        ({"properties": {"a": {"type": "boolean"}, "b": {"enum": [1, 2, 3]}}, "required": ["a", "b"]}, 6),
        ({"type": "object"}, 3),
        ({"type": "array", "items": {"type": "integer"}}, 4),
        ({"type": "array", "items": {"type": "integer"}, "minItems": 2, "uniqueItems": True}, 4),
        ({"type": "string", "pattern": "^[A-Z]+-[0-9]+$", "minLength": 6, "maxLength": 8}, 40),
        ({"type": "string", "pattern": "^(a|bb|cc)$"}, 3),
        ({"type": "string", "maxLength": 1}, 30),
        *(({"type": "string", "format": name}, 3) for name in ("date", "uuid", "email", "ipv4")),
        ({"type": "integer", "minimum": -2, "maximum": 2}, 5),
        ({"type": "integer", "maximum": 0, "multipleOf": 5}, 5),
        ({"type": "number", "exclusiveMinimum": 0, "maximum": 1}, 20),
        ({"type": ["boolean", "null"]}, 3),
        ({"anyOf": [{"const": "a"}, {"type": "integer"}]}, 5),
    ],
)
def test_unique_items_differ_and_each_fits_its_schema(item, count):
    schema = {"type": "array", "items": item, "minItems": count, "uniqueItems": True}
    jsonschema.validate(example_of(schema), schema, format_checker=jsonschema.FormatChecker())
