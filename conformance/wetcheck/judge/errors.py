"""The three error envelopes, in a body or in an event."""

from typing import Any

from wetcheck.judge.breach_log import BreachLog, Description, one_of
from wetcheck.judge.judgement import ApiError
from wetcheck.judge.shape import NAME, STRING, Shape, enum, fields, nullable
from wetcheck.judge.values import Json, as_object, as_text, dump
from wetcheck.judge.wire_format import ParsedRequest, Vendor

ENVELOPES = {
    "openai": Shape("errors.openai.envelope", fields({"error": fields({"message": STRING, "type": STRING})})),
    "anthropic": Shape(
        "errors.anthropic.envelope",
        fields({"type": enum("error"), "error": fields({"type": NAME, "message": STRING}), "request_id?": STRING}),
    ),
    "ollama": Shape("errors.ollama.envelope", fields({"error": STRING})),
}
_OPENAI_FIELDS = Shape(
    "errors.openai.fields", fields({"error": fields({"param": nullable(STRING), "code": nullable(STRING)})})
)
# The documentation lets invalid_request_error stand for any other 4xx.
_ANTHROPIC_TYPES = {
    400: ("invalid_request_error",),
    401: ("authentication_error",),
    402: ("billing_error",),
    403: ("permission_error",),
    404: ("not_found_error",),
    408: ("timeout_error", "invalid_request_error"),
    409: ("conflict_error", "invalid_request_error"),
    413: ("request_too_large", "invalid_request_error"),
    429: ("rate_limit_error",),
    529: ("overloaded_error",),
}
_ANTHROPIC_SERVER_TYPES = ("api_error", "overloaded_error", "timeout_error")
_WETWARE_STATUS = {"model_unavailable": 503, "model_at_capacity": 429}


def vendor(request: ParsedRequest, document: Any) -> Vendor:
    """Whose envelope is due. On an API that both vendors have, Anthropic's SDK may get either."""
    is_anthropic = "anthropic-version" in request.http.headers and as_object(document).get("type") == "error"
    return request.format.vendor or ("anthropic" if is_anthropic else "openai")


def read_error(document: Any) -> ApiError:
    """Reads an error in any envelope, or in none."""
    if isinstance(document, list) and len(document) == 1:  # as Gemini sends it
        document = document[0]
    error = as_object(document).get("error")
    details = as_object(error) or as_object(document)
    message = as_text(error) or as_text(details.get("message")) or as_text(document) or dump(document)
    kind, code, param = (details.get(name) for name in ("type", "code", "param"))
    return ApiError(message, as_text(kind) or None, None if code is None else str(code), as_text(param) or None)


def check(document: Any, status: int | None, request: ParsedRequest, log: BreachLog) -> ApiError:
    """`status` is None for an error inside a stream."""
    whose = vendor(request, document)
    error = ENVELOPES[whose].check(document, log).get("error")
    details = as_object(error)
    if "" in (error, details.get("message"), details.get("type")):
        log.add("errors.message", "the error's message or type is empty", "/error")
    if whose == "openai" and details and status:
        _OPENAI_FIELDS.check(document, log)
        due = _WETWARE_STATUS.get(as_text(details.get("code")))
        log.same("wetware.errors.status", "the status does not fit the error's code", "status", due, status)
        if status >= 500 and details.get("type") == "invalid_request_error":
            message, fitting = f"a {status} blames the request", Description("a type that fits the status")
            log.add("errors.openai.type", message, "/error/type", fitting, details["type"])
    if whose == "anthropic" and "type" in details:
        _check_anthropic_type(details["type"], status, log)
    return read_error(document)


def _check_anthropic_type(kind: str, status: int | None, log: BreachLog) -> None:
    if status is None:
        fitting = sorted({*_ANTHROPIC_SERVER_TYPES}.union(*_ANTHROPIC_TYPES.values()))
    else:
        fitting = list(
            _ANTHROPIC_TYPES.get(status, _ANTHROPIC_SERVER_TYPES if status >= 500 else _ANTHROPIC_TYPES[400])
        )
    if kind not in fitting:
        message = f"the error's type is not documented for {f'status {status}' if status else 'a stream'}"
        log.add("errors.anthropic.type", message, "/error/type", one_of(fitting), kind)


def check_event(data: Json, request: ParsedRequest, log: BreachLog, first: bool) -> ApiError:
    """`first`: nothing was generated before the error."""
    found = check(data, None, request, log)
    check_timing(found, log, first)
    return found


def check_timing(error: ApiError, log: BreachLog, first: bool) -> None:
    if first and (error.type == "invalid_request_error" or error.code in ("400", "context_length_exceeded")):
        message = "an invalid request is refused inside a stream"
        log.add("errors.before-stream", message, "", Description("status 400"), Description("status 200"))
