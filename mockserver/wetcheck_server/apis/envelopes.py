"""An error in the shape that each API's callers expect."""

from wetcheck_server.errors import ApiError
from wetcheck_server.wire_format import Json

_OPENAI_KINDS = {
    401: "authentication_error",
    403: "permission_error",
    429: "rate_limit_error",
    503: "service_unavailable",
    504: "timeout_error",
}
_ANTHROPIC_KINDS = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


def openai(error: ApiError, request_id: str | None) -> Json:
    kind = _kind(error, _OPENAI_KINDS, "server_error")
    return {"error": {"message": error.message, "type": kind, "param": error.param, "code": error.code}}


def anthropic(error: ApiError, request_id: str | None) -> Json:
    kind = _kind(error, _ANTHROPIC_KINDS, "api_error")
    # This envelope has no place for a code or a parameter, so the message carries them.
    label = error.code if error.status == 429 or error.status >= 500 else error.param
    message = f"{label}: {error.message}" if label and label not in error.message else error.message
    details = {"details": error.details} if error.details else {}
    return {"type": "error", "error": {"type": kind, "message": message, **details}, "request_id": request_id}


def ollama(error: ApiError, request_id: str | None) -> Json:
    return {"error": error.message}


def _kind(error: ApiError, by_status: dict[int, str], for_5xx: str) -> str:
    return error.kind or by_status.get(error.status, for_5xx if error.status >= 500 else "invalid_request_error")
