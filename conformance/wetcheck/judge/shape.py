"""A short way to write JSON Schemas, and to turn their errors into breaches."""

from copy import deepcopy
from functools import cached_property
from typing import Any

import jsonschema_rs

from wetcheck.judge.breach_log import NOTHING, BreachLog, Description
from wetcheck.judge.values import MAX_COUNT, Json, dump

Path = tuple[str | int, ...]

STRING: Json = {"type": ["string"], "title": "a string"}
NAME: Json = {"type": ["string"], "minLength": 1, "title": "a string that is not empty"}
BOOLEAN: Json = {"type": ["boolean"], "title": "true or false"}
NUMBER: Json = {"type": ["number"], "title": "a number"}
COUNT: Json = {"type": ["integer"], "minimum": 0, "maximum": MAX_COUNT, "title": "a whole number"}
OBJECT: Json = {"type": ["object"], "title": "an object"}
# The maximum lies between today in seconds and today in milliseconds.
SECONDS: Json = {**COUNT, "maximum": 10**11, "title": "a Unix time in whole seconds"}
DATE: Json = {
    **STRING,
    "pattern": r"^\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)$",
    "title": "an RFC 3339 time",
}


def enum(*values: str) -> Json:
    return {"enum": list(values), "title": " or ".join(map(dump, values))}


def array(item: Json) -> Json:
    return {"type": ["array"], "items": item, "title": "an array"}


def strictly(schema: Json) -> Json:
    """Marks what only strict parsers need."""
    return {**schema, "$comment": "strict"}


def nullable(schema: Json) -> Json:
    if _takes_null(schema):
        return schema
    wider = {"enum": [*schema["enum"], None]} if "enum" in schema else {"type": [*schema["type"], "null"]}
    return {**schema, **wider, "title": schema["title"] + ", or null"}


def _takes_null(schema: Json) -> bool:
    return None in schema.get("enum", ()) or "null" in schema.get("type", ())


def fields(members: dict[str, Json]) -> Json:
    """An object that may have further members.

    `name?` may be missing or null. `name~` may be too, but strict parsers then fail.
    """
    properties, required, wanted = {}, [], {}
    for key, schema in members.items():
        name = key.rstrip("?~")
        properties[name] = schema if name == key else nullable(schema)
        if name == key:
            required.append(name)
        elif key.endswith("~"):
            wanted[name] = {"title": schema["title"], **({} if _takes_null(schema) else {"not": {"type": "null"}})}
    strict = [strictly({"required": list(wanted), "properties": wanted})] if wanted else []
    return {**OBJECT, "properties": properties, "required": required, **({"allOf": strict} if strict else {})}


def kinds(by_type: dict[str, dict[str, Json]], tag: Json = NAME) -> Json:
    """An object whose `type` decides its members. Vendors add types, so by default an unknown one passes."""
    branches = [
        {"if": {**OBJECT, "properties": {"type": {"const": kind}}, "required": ["type"]}, "then": fields(members)}
        for kind, members in by_type.items()
    ]
    return {**fields({"type": tag}), "allOf": branches}


def is_misnamed(value: Json, by_type: dict[str, dict[str, Json]], where: str, log: BreachLog) -> bool:
    """Whether a value of an unknown type has all the members of a known type. Its type is then wrong, not new."""
    kind = value.get("type")
    if kind is None or kind in by_type or kind.endswith("_tool_use"):
        return False
    for known, members in by_type.items():
        if all(name in value for name in members if name.isidentifier()):
            log.add("reply.known-types", f"what looks like {known} has another type", f"{where}/type", known, kind)
            return True
    return False


class Shape:
    """A schema and its requirement. A fault that only strict parsers mind breaks `requirement.strict`."""

    def __init__(self, requirement: str, schema: Json) -> None:
        self._requirement, self._schema = requirement, schema

    @cached_property
    def _validator(self) -> jsonschema_rs.Draft202012Validator:
        return jsonschema_rs.Draft202012Validator(self._schema)

    def check(self, value: Any, log: BreachLog) -> Json:
        """The value without its wrong parts, so that later checks can trust the type of whatever they find."""
        if self._validator.is_valid(value):
            return value  # type: ignore[no-any-return]
        wrong = []
        missing: dict[tuple[Path, bool], dict[str, str]] = {}
        for error in self._validator.iter_errors(value):
            path = tuple(error.instance_path)
            schema, strict = self._find(error.schema_path[:-1])
            if isinstance(error.kind, jsonschema_rs.ValidationErrorKind.Required):
                name = error.kind.property
                missing.setdefault((path, strict), {})[name] = schema["properties"][name]["title"]
            else:
                self._add(log, strict, path, f"is not {schema['title']}", schema["title"], error.instance)
                wrong += [] if strict else [path]
        for (path, strict), titles in missing.items():
            (name, title), *others = titles.items()
            if others:
                self._add(log, strict, path, f"lacks {', '.join(titles)}", "each of them", NOTHING)
            else:
                self._add(log, strict, (*path, name), "is missing", title, NOTHING)
        return _without(value, wrong)

    def _add(self, log: BreachLog, strict: bool, path: Path, fault: str, required: str, got: object) -> None:
        name = ".".join([step for step in path if isinstance(step, str)][-2:]) or "the JSON"
        pointer = "".join(f"/{step}" for step in path)
        log.add(self._requirement + ".strict" * strict, f"{name} {fault}", pointer, Description(required), got)

    def _find(self, path: list[str | int]) -> tuple[Json, bool]:
        schema: Any = self._schema
        strict = False
        for step in path:
            schema = schema[step]
            strict = strict or "$comment" in schema
        return schema, strict


def _without(value: Any, paths: list[Path]) -> Json:
    """A wrong member is removed. A wrong element becomes an empty object, so that the others keep their places."""
    root = [deepcopy(value) if paths else value]
    for path in sorted(paths, key=len, reverse=True):
        *steps, last = 0, *path
        parent: Any = root
        for step in steps:
            parent = parent[step]
        if isinstance(parent, list):
            parent[int(last)] = {}
        else:
            parent.pop(last, None)
    kept: Json = root[0]
    return kept
