"""The OpenAPI document of the Wetware API."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wetcheck_io import yamlfile
from wetcheck_server import persona
from wetcheck_server.apis import formats
from wetcheck_server.settings import DEFAULT_MODEL

_REQUESTS = {
    "ChatRequest": "chat",
    "ResponsesRequest": "responses",
    "MessagesRequest": "messages",
    "CountTokensRequest": "messages",
}
_REFUSALS = {
    "400": "The request is not valid.",
    "401": "The key is missing or wrong.",
    "404": "The key sees no such model.",
    "413": "The request or its prompt is too large.",
    "429": "The key's rate is used up, or the model is at capacity.",
    "4XX": "Another refusal.",
}
_WHEN_AN_OPERATOR_IS_NEEDED = {"503": "Nobody is online.", "504": "The deadline passed."}


def document(models: Sequence[str] | None = (DEFAULT_MODEL,)) -> dict[str, Any]:
    """`models` are the names that a generated request should use."""
    built = yamlfile.read(Path(__file__).with_suffix(".yaml"), dict[str, Any]).value
    schemas = built["components"]["schemas"]
    schemas["ModelName"] |= {"enum": list(models)} if models else {"examples": [DEFAULT_MODEL]}
    for name, table in _REQUESTS.items():
        schemas[name]["properties"] = _properties(persona.load("wetware").fields[table]) | schemas[name]["properties"]
    for path, operations in built["paths"].items():
        envelope = (formats.by_path(path) or formats.DEFAULT).envelope_schema
        content = {"application/json": {"schema": {"$ref": f"#/components/schemas/{envelope}"}}}
        for operation in operations.values():
            errors = _REFUSALS | (_WHEN_AN_OPERATOR_IS_NEEDED if operation["operationId"].startswith("create") else {})
            for status, description in errors.items():
                operation["responses"][status] = {"description": description, "content": content}
    return built


def _properties(fields: dict[str, persona.Field]) -> dict[str, Any]:
    return {name: _schema(field) for name, field in fields.items() if field.use != "refuse"}


def _schema(field: persona.Field) -> dict[str, Any]:
    is_list = "array" in field.type
    keywords = {
        "type": field.type[0] if len(field.type) == 1 else list(field.type),
        "enum": field.only or field.values,
        "minimum": field.minimum,
        "maximum": field.maximum,
        "maxLength": field.longest,
        "maxItems" if is_list else "maxProperties": field.most,
        "propertyNames": field.longest_key and {"maxLength": field.longest_key},
        "items" if is_list else "additionalProperties": field.each and _schema(field.each),
        "properties": _properties(field.fields) or None,
        "required": [name for name, inner in field.fields.items() if inner.required] or None,
    }
    return {keyword: value for keyword, value in keywords.items() if value is not None}
