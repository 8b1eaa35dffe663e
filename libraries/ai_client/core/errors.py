"""Everything that a call can raise, and how a provider's error body becomes one of them."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

EXCERPT_LENGTH = 1000


class AiError(Exception):
    """A call failed. No attribute holds the API key, even if the server echoed it."""

    def __init__(self, message: str, *, status: int | None = None, body: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.status = status
        """The HTTP status, or the one that an error inside a 200 stands for. None if no response came."""
        self.body = body
        """The body, or the stream event, that reported the error."""
        self.type: str | None = None
        self.code: str | int | None = None
        self.param: str | None = None
        self.request_id: str | None = None
        self.retry_after: float | None = None
        """Seconds that the server asked for before another try."""


class ProviderError(AiError):
    """The server reported an error: with its status, in a 200 body, or in the middle of a stream."""


class BadRequestError(ProviderError):
    """400, 413 or 422."""


class AuthenticationError(ProviderError):
    """401."""


class PermissionDeniedError(ProviderError):
    """403."""


class NotFoundError(ProviderError):
    """404."""


class RateLimitError(ProviderError):
    """429."""


class ServerError(ProviderError):
    """Any 5xx."""


class OverloadedError(ServerError):
    """503 or 529."""


class AiConnectionError(AiError):
    """The server could not be reached, or the connection broke."""


class AiTimeoutError(AiConnectionError):
    """`timeout` or `stream_timeout` passed."""


class IncompleteStreamError(AiConnectionError):
    """A stream ended before its closing event, or without a reason to stop."""


class ResponseTooLargeError(AiError):
    """The body, once decompressed, passed `max_response_size`."""


class DecodeError(AiError):
    """A successful status came with a body that is not the expected reply."""


CLASS_OF_STATUS: dict[int, type[ProviderError]] = {
    400: BadRequestError,
    401: AuthenticationError,
    403: PermissionDeniedError,
    404: NotFoundError,
    413: BadRequestError,
    422: BadRequestError,
    429: RateLimitError,
    503: OverloadedError,
    529: OverloadedError,
}

STATUS_OF_NAME = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "invalid_api_key": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "model_not_found": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "insufficient_quota": 429,
    "api_error": 500,
    "server_error": 500,
    "timeout_error": 504,
    "overloaded_error": 529,
}


def excerpt(text: str) -> str:
    text = text.strip()
    return text if len(text) <= EXCERPT_LENGTH else text[:EXCERPT_LENGTH] + "…"


def provider_error(provider: str, status: int, body: str) -> ProviderError:
    details = _details(body)
    message, kind, param = (_text(details.get(name)) for name in ("message", "type", "param"))
    code = details.get("code") if isinstance(details.get("code"), str | int) else None
    if 200 <= status < 300:
        status = _implied_status(details.get("status_code", code), kind) or status
    name = _text(code) or kind
    heading = f"{provider}: HTTP {status} {excerpt(name)}" if name else f"{provider}: HTTP {status}"
    said = excerpt(message or body)
    error_class = CLASS_OF_STATUS.get(status, ServerError if status >= 500 else ProviderError)
    error = error_class(f"{heading}: {said}" if said else heading, status=status, body=body)
    error.type, error.code, error.param = kind, code, param
    return error


def reported_error(document: object) -> dict[str, Any] | None:
    """The fields of the error that a body or an event reports, if it reports one."""
    match document:
        case {"error": error} | [{"error": error}] if error:  # Gemini wraps its error in a list.
            return error if isinstance(error, dict) else {"message": error}
        case {"x_groq": {"error": str(message)}} if message:  # Groq, when it stops a stream early.
            return {"message": message}
        case dict({"object": "error"} | {"type": "error"}):  # vLLM and some gateways.
            return document
        case {"choices": list(choices)}:  # OpenRouter.
            return next(filter(None, map(reported_error, choices)), None)
    return None


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds, from `retry-after-ms` or else from `Retry-After`, which holds seconds or a date."""
    for name, per_second in ("retry-after-ms", 1000), ("retry-after", 1):
        if re.fullmatch(r"[0-9]{1,15}(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) / per_second
    try:
        date = parsedate_to_datetime(headers.get("retry-after", ""))
    except (ValueError, OverflowError):
        return None
    return max(0.0, (date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds())


def _details(body: str) -> dict[str, Any]:
    try:
        return reported_error(json.loads(body)) or {}
    except (ValueError, RecursionError):
        return {}


def _implied_status(code: object, kind: str | None) -> int | None:
    if isinstance(code, int) and 400 <= code < 600:
        return code
    return STATUS_OF_NAME.get(str(code)) or STATUS_OF_NAME.get(str(kind))


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None
