"""An error in the shape that each API's callers expect."""

from typing import Any, Literal

from msgspec.json import encode

from wetcheck_server.encoded import JSON, Encoded
from wetcheck_server.errors import ApiError

Family = Literal["openai", "anthropic", "ollama", "control"]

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


def envelope(family: Family, error: ApiError, request_id: str | None = None) -> dict[str, Any]:
    status = error.status
    if family == "openai":
        kind = error.kind or _OPENAI_KINDS.get(status, "server_error" if status >= 500 else "invalid_request_error")
        return {"error": {"message": error.message, "type": kind, "param": error.param, "code": error.code}}
    if family == "anthropic":
        kind = error.kind or _ANTHROPIC_KINDS.get(status, "api_error" if status >= 500 else "invalid_request_error")
        # This envelope has no place for a code or a parameter, so the message carries them.
        label = error.code if status == 429 or status >= 500 else error.param
        message = f"{label}: {error.message}" if label and label not in error.message else error.message
        return {"type": "error", "error": {"type": kind, "message": message}, "request_id": request_id}
    return {"error": error.message if family == "ollama" else {"message": error.message}}


def error_wire(family: Family, error: ApiError, request_id: str | None = None) -> Encoded:
    return Encoded(error.status, {"Content-Type": JSON, **error.headers}, [encode(envelope(family, error, request_id))])


def json_wire(value: Any, status: int = 200) -> Encoded:
    return Encoded(status, {"Content-Type": JSON}, [encode(value)])
