"""ApiError refuses a caller's request. Rejection refuses an operator's reply."""

from collections.abc import Mapping


class ApiError(Exception):
    """An error for the caller. The wire format puts it in an envelope.

    `kind` is the envelope's `type`; without it, the status decides.
    """

    def __init__(
        self,
        status: int,
        message: str,
        code: str | None = None,
        param: str | None = None,
        *,
        kind: str | None = None,
        retry_after: float | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.message = message
        self.code = code
        self.param = param
        self.kind = kind
        self.details: dict[str, str] | None = None
        """Only Anthropic's envelope has a place for these."""
        self.headers = dict(headers or {})
        if retry_after is not None:
            self.headers["Retry-After"] = f"{retry_after:g}"


class Declined(ApiError):
    """A person will not answer. The caller learns only that the model is unavailable, and the history learns who."""

    def __init__(self, model: str, source: str) -> None:
        # Without the header, an SDK would bring the request straight back.
        super().__init__(503, unavailable(model).message, "model_unavailable", headers={"x-should-retry": "false"})
        self.source = source


class Rejection(ValueError):
    """A reply that the persona could not give. The message tells the operator why; `code` names the rule."""

    def __init__(self, message: str, code: str = "invalid_reply") -> None:
        super().__init__(message)
        self.code = code
        self.call: int | None = None
        """The index of the call at fault, if it is one call."""


def invalid(message: str, param: str | None = None, code: str | None = "invalid_value") -> ApiError:
    return ApiError(400, message, code, param)


def unsupported(what: str, param: str | None = None) -> ApiError:
    return ApiError(400, f"{what} is not supported.", "unsupported_parameter", param)


def unavailable(model: str) -> ApiError:
    return ApiError(503, f"The model `{model}` is temporarily unavailable.", "model_unavailable")


def at_capacity(model: str) -> ApiError:
    return ApiError(429, f"The model `{model}` is at capacity. Try again shortly.", "model_at_capacity", retry_after=1)


def timed_out(model: str) -> ApiError:
    return ApiError(504, f"The model `{model}` did not respond before the deadline.", "model_timeout")


def no_such_model(model: str) -> ApiError:
    return ApiError(
        404, f"The model `{clip(model)}` does not exist or you do not have access to it.", "model_not_found"
    )


def script_error(message: str) -> ApiError:
    return ApiError(500, message, "script_error", headers={"x-should-retry": "false"})


def clip(value: object, limit: int = 80) -> str:
    """Shortens a caller's text for use in a message, and replaces any lone surrogate."""
    text = str(value)
    return (text if len(text) <= limit else text[:limit] + "...").encode(errors="replace").decode()
