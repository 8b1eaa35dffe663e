"""Checks a request's optional fields against the persona's table. The error codes are OpenAI's."""

from typing import Any

import msgspec

from wetcheck_server.errors import ApiError, clip, invalid, unsupported
from wetcheck_server.persona import Field

_Later = list[tuple[str, Any, Field]]

_LARGEST = 2**63
_KINDS = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}


def honoured(sent: dict[str, Any], table: dict[str, Field], hint_bytes: int, has_tools: bool) -> dict[str, Any]:
    """Checks each field, and returns those that take effect.

    A request with several problems is refused for the one that OpenAI would name.
    The order is: types and ranges, then unsupported values, then fields that need or exclude each other.
    """
    later: _Later = []
    for name, value in sent.items():
        _check(name, value, table[name], later)
    for path, value, field in later:
        check_supported(path, value, field)
    kept = {}
    for name, value in sent.items():
        field = table[name]
        if field.needs and not (has_tools if field.needs == "tools" else sent.get(field.needs)):
            raise invalid(f"The '{name}' parameter is only allowed together with '{field.needs}'.", name, None)
        if field.excludes and field.excludes in sent:
            message = f"'{name}' and '{field.excludes}' cannot both be set."
            raise invalid(message, name, "invalid_parameter_combination")
        if field.use == "honour":
            kept[name] = value if field.cap is None else min(value, field.cap)
        elif field.use == "hint":
            check_hint_size(name, value, hint_bytes)
    for path, value, field in later:
        if field.late_range and (problem := _out_of_range(path, value, field)):
            raise invalid(problem.message, path.partition(".")[0], None)
    return kept


def check_hint_size(name: str, value: Any, limit: int) -> None:
    if len(msgspec.json.encode(value)) > limit:
        raise invalid(f"'{name}' is larger than {limit} bytes.", name, "hint_too_large")


def check_supported(path: str, value: Any, field: Field) -> None:
    if field.use == "refuse":
        raise unsupported(f"The parameter '{path}'", path)
    if field.only is not None and value not in field.only:
        message = f"'{path}' does not support {_show(value)}. Supported: {', '.join(map(_show, field.only))}."
        raise invalid(message, path, "invalid_value" if path == "modalities" else "unsupported_value")


def _check(path: str, value: Any, field: Field, later: _Later) -> None:
    kind = _KINDS.get(type(value), "null")
    if kind not in field.type and field.type and not (kind == "integer" and "number" in field.type):
        raise invalid(f"'{path}' must be of type {' or '.join(field.type)}, not {kind}.", path, "invalid_type")
    if field.values is not None and value not in field.values:
        raise invalid(f"'{path}' cannot be {_show(value)}. Valid: {', '.join(map(_show, field.values))}.", path)
    if field.only is not None or field.use == "refuse" or field.late_range:
        later.append((path, value, field))
    if kind in ("integer", "number"):
        if not field.late_range and (problem := _out_of_range(path, value, field)):
            raise problem
    elif kind == "string":
        if field.longest is not None and len(value) > field.longest:
            raise invalid(f"'{path}' is longer than {field.longest} characters.", path, "string_above_max_length")
    elif kind in ("array", "object"):
        _check_collection(path, value, field)
        for inner_path, inner_value, inner in _parts(path, value, field):
            _check(inner_path, inner_value, inner, later)


def _out_of_range(path: str, value: float, field: Field) -> ApiError | None:
    word = "integer" if field.type == ("integer",) else "decimal"
    if value < (minimum := -_LARGEST if field.minimum is None else field.minimum):
        return invalid(f"'{path}' must be at least {minimum:g}.", path, f"{word}_below_min_value")
    if value > (maximum := _LARGEST if field.maximum is None else field.maximum):
        return invalid(f"'{path}' must be at most {maximum:g}.", path, f"{word}_above_max_value")
    return None


def _check_collection(path: str, value: list[Any] | dict[str, Any], field: Field) -> None:
    if field.most is not None and len(value) > field.most:
        code = "array_above_max_length" if isinstance(value, list) else "object_above_max_properties"
        raise invalid(f"'{path}' has more than {field.most} entries.", path, code)
    if isinstance(value, dict):
        for key in value if field.longest_key else ():
            if len(key) > (field.longest_key or 0):
                message = f"A key of '{path}' is longer than {field.longest_key} characters."
                raise invalid(message, f"{path}.{clip(key, 200)}", "property_name_above_max_length")
        for key, inner in field.fields.items():
            if inner.required and value.get(key) is None:
                raise missing(f"{path}.{key}")


def _parts(path: str, value: Any, field: Field) -> _Later:
    if isinstance(value, list) and field.each:
        return [(f"{path}[{index}]", item, field.each) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return []
    if field.each:
        return [(f"{path}.{clip(key)}", item, field.each) for key, item in value.items()]
    return [(f"{path}.{key}", value[key], inner) for key, inner in field.fields.items() if value.get(key) is not None]


def missing(path: str) -> ApiError:
    return invalid(f"Missing required parameter: '{path}'.", path, "missing_required_parameter")


def _show(value: Any) -> str:
    return clip(msgspec.json.encode(value).decode())
