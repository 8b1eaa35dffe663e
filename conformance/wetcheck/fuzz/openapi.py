"""Requests that Schemathesis makes from the OpenAPI document, valid and invalid, as scenarios."""

import json
from typing import Any

import schemathesis
from hypothesis import strategies as st
from schemathesis import GenerationMode

from wetcheck.catalog.language import Json
from wetcheck.drivers.dialects import DIALECTS
from wetcheck.fuzz.texts import is_literal
from wetcheck.judge.formats import INFERENCE

NO_MODEL = "wetcheck-no-such-model"
# With 429 and 503 left out, the harness waits for a busy target and does not count its answer as a pass.
_STATUSES = [200, 400, 403, 404, 405, 408, 409, 413, 415, 422, 504]
_IS_ERROR = {"required": ["error"], "properties": {"error": {"type": "object"}}}
_APIS = {dialect.path: api for api, dialect in DIALECTS.items()}


def requests(document: Json, mode: str) -> st.SearchStrategy[Json]:
    """`mode` is an operator mode with no script. Under `none`, nothing can reach an operator."""
    schema = schemathesis.openapi.from_dict(_closed(document))
    cases = [
        schema[path][method].as_strategy(generation_mode=generation)
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
        for generation in (GenerationMode if "requestBody" in operation else [GenerationMode.POSITIVE])
    ]
    return st.one_of(cases).filter(_can_be_sent).map(lambda case: _scenario(case, document, mode))


def _closed(value: Any) -> Any:
    """Forbids unknown fields in every object. Otherwise most generated requests have some, and are refused."""
    if isinstance(value, list):
        return list(map(_closed, value))
    if not isinstance(value, dict):
        return value
    is_open = value.get("type") == "object" and "properties" in value
    return ({"additionalProperties": False} if is_open else {}) | {key: _closed(item) for key, item in value.items()}


def _as_json(body: Any) -> str:
    """What Schemathesis makes that JSON cannot hold, such as bytes or no body at all, becomes null."""
    return json.dumps(body, default=lambda _: None)


def _can_be_sent(case: Any) -> bool:
    text = _as_json(case.body)
    # A faulty target might fetch an address that the generator made up.
    return is_literal(text) and "://" not in text


def _scenario(case: Any, document: Json, mode: str) -> Json:
    api, body = _APIS[case.path.partition("/{")[0]], case.body
    if isinstance(body, dict) and mode == "none" and api in INFERENCE:
        body = body | {"model": NO_MODEL}
    expect: list[Json] = [{"for": "errors.no-5xx", "status": _STATUSES + ([503] if mode == "offline" else [])}]
    # The document has no schema for a stream. The judge checks those, and that the status fits the body.
    if not (isinstance(body, dict) and body.get("stream")):
        responses = document["paths"][case.path][case.method.lower()]["responses"]
        reply, error = (responses[status]["content"]["application/json"]["schema"] for status in ("200", "4XX"))
        either = _inlined({"if": _IS_ERROR, "then": error, "else": reply}, document["components"]["schemas"])
        expect.append({"fields": {"": {"$is": either}}})
    return {
        "covers": ["wetware.openapi"],
        "apis": [api],
        "stream": False,
        "send": {"path": case.formatted_path} if case.method.upper() == "GET" else {"raw": _as_json(body)},
        "operator": "unseen",
        "expect": expect,
    }


def _inlined(value: Any, components: Json) -> Any:
    if isinstance(value, list):
        return [_inlined(item, components) for item in value]
    if not isinstance(value, dict):
        return value
    if "$ref" in value:
        return _inlined(components[value["$ref"].rpartition("/")[2]], components)
    return {key: _inlined(item, components) for key, item in value.items()}
