"""One request and its response, without I/O: bytes go in, and a reply, events or an error come out."""

import json
from collections.abc import Iterator
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from time import monotonic
from typing import Any, ClassVar, Generic, TypeVar

import httpx2
import msgspec

from ai_client.core import errors
from ai_client.core.framing import Lines, Ndjson, ServerSentEvents
from ai_client.core.json_object import JsonObject, encode
from ai_client.core.settings import CONNECT_TIMEOUT, Headers, Settings, checked_headers

Reply = TypeVar("Reply", bound=JsonObject)
E = TypeVar("E", bound=errors.AiError)

# How long to wait for the end of the body after a stream's closing event, so as to use the connection again.
DRAIN_SECONDS = 0.05
MAX_KEPT_FOR_ERROR = 64 * 1024

DEADLINE: ContextVar[float] = ContextVar("deadline")
"""When the network operation that is about to start must give up, by `monotonic`."""


@dataclass(frozen=True, repr=False)
class AiResponse:
    """A response as it came, after decompression."""

    status: int
    headers: httpx2.Headers
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode("utf-8-sig", "replace")

    def json(self) -> Any:
        return json.loads(self.text)

    def __repr__(self) -> str:
        return f"<AiResponse {self.status}, {len(self.body)} bytes>"


class Call:
    def __init__(self, settings: Settings, method: str, path: str, body: object, headers: Headers | None) -> None:
        self.settings = settings
        self.response: httpx2.Response | None = None
        self.received = bytearray()
        self._size = 0
        self.deadline = 0.0

        content = b"" if body is None else body if isinstance(body, bytes) else encode(body)
        described = {} if body is None else {"content-type": "application/json"}
        if content or method not in ("GET", "HEAD"):
            described["content-length"] = str(len(content))
        self._sent = {**described, **settings.headers, **checked_headers(headers or {})}
        wait = None if settings.timeout == float("inf") else settings.timeout
        connect = min(settings.timeout, CONNECT_TIMEOUT)
        self.request = httpx2.Request(
            method,
            settings.url_of(path),
            headers=[(name, value) for name, value in self._sent.items() if value is not None],
            stream=httpx2.ByteStream(content),
            extensions={"timeout": {"connect": connect, "read": wait, "write": wait, "pool": wait}},
        )

    @property
    def status(self) -> int | None:
        return self.response.status_code if self.response else None

    @property
    def succeeded(self) -> bool:
        return self.response is not None and 200 <= self.response.status_code < 300

    def start(self) -> None:
        self.deadline = monotonic() + self.settings.timeout
        DEADLINE.set(self.deadline)

    def check_deadline(self) -> None:
        """Run this before each wait for the network."""
        if monotonic() >= self.deadline:
            raise self.timed_out()
        DEADLINE.set(self.deadline)

    def count(self, data: bytes) -> None:
        self._size += len(data)
        if self._size > self.settings.max_response_size:
            limit = self.settings.max_response_size
            raise self.error(errors.ResponseTooLargeError, f"the response passed max_response_size ({limit} bytes)")

    def keep(self, data: bytes) -> None:
        self.count(data)
        self.received += data
        self.check_deadline()

    def raw(self) -> AiResponse:
        assert self.response is not None
        return AiResponse(self.response.status_code, self.response.headers, bytes(self.received))

    def reply(self, cls: type[Reply]) -> Reply:
        if not self.succeeded:
            raise self.provider_error(self.received)
        return self.decode(self.received, cls)

    def acknowledgement(self) -> None:
        """For an endpoint that answers with no body."""
        if self.received.strip() or not self.succeeded:
            self.reply(JsonObject)

    def decode(self, data: bytes | bytearray, cls: type[Reply]) -> Reply:
        try:
            return msgspec.json.decode(data, type=cls)
        except (ValueError, RecursionError):
            pass  # The body has unknown fields, or is an error, or is not valid. The slower reading below tells which.
        try:
            # Unlike msgspec, `json` takes -Infinity and half a surrogate pair, which some servers send.
            document = json.loads(data.decode("utf-8-sig", "replace"))
            if errors.reported_error(document) is None:
                return cls.from_dict(document)
        except (ValueError, RecursionError) as cause:
            reason = str(cause)
        else:
            raise self.provider_error(data)
        raise self.error(errors.DecodeError, f"the reply is not a {cls.__name__} ({reason})", data)

    def provider_error(self, body: bytes | bytearray) -> errors.ProviderError:
        assert self.response is not None
        headers = self.response.headers
        error = errors.provider_error(self.settings.provider, self.response.status_code, self._shown(body))
        if self.response.has_redirect_location:
            error.message += f" (redirects are not followed; this one leads to {errors.excerpt(headers['location'])})"
        # JSON escapes can hide the API key in the raw body, so the decoded texts are redacted too.
        for name, value in vars(error).items():
            if isinstance(value, str):
                own = self.settings.provider if name == "message" else ""  # The key itself may be "ollama".
                setattr(error, name, own + self._redact(value.removeprefix(own)))
        error.args = (error.message,)
        error.request_id = self._redact(headers.get("x-request-id") or headers.get("request-id") or "") or None
        error.retry_after = errors.retry_after(headers)
        return error

    def error(self, cls: type[E], what: str, body: bytes | bytearray = b"") -> E:
        text = self._shown(body)
        message = f"{self.settings.provider}: {self._redact(what)}"
        return cls(f"{message}: {errors.excerpt(text)}" if text.strip() else message, status=self.status, body=text)

    def timed_out(self) -> errors.AiTimeoutError:
        return self.error(errors.AiTimeoutError, f"no complete response within timeout ({self.settings.timeout:g} s)")

    def transport_error(self, cause: httpx2.RequestError) -> errors.AiError:
        """Turns the transport's error into ours. Its message can quote the server, so it is redacted too."""
        link: BaseException | None = cause
        while link:
            link.args = tuple(self._redact(str(arg)) if isinstance(arg, str | Exception) else arg for arg in link.args)
            link = link.__cause__ or link.__context__
        server = self.settings.url.netloc.decode()
        if isinstance(cause, httpx2.ConnectTimeout):
            return self.error(errors.AiTimeoutError, f"timed out connecting to {server}")
        if isinstance(cause, httpx2.TimeoutException):
            return self.timed_out()
        if isinstance(cause, httpx2.DecodingError):
            return self.error(errors.DecodeError, f"the body cannot be decompressed ({cause})")
        return self.disconnected(f"the connection to {server} failed ({str(cause) or type(cause).__name__})")

    def disconnected(self, what: str) -> errors.AiError:
        return self.error(errors.AiConnectionError, what)

    def _shown(self, body: bytes | bytearray) -> str:
        return self._redact(body.decode("utf-8-sig", "replace"))

    def _redact(self, text: str) -> str:
        return self.settings.redact(text, self._sent)


class StreamCall(Call, Generic[Reply]):
    """Each wire format says how it is framed, and what one frame means."""

    framing: ClassVar[type[ServerSentEvents | Ndjson]] = ServerSentEvents
    closing_event: ClassVar[str]
    open_ended: ClassVar[bool] = False
    """True if `stream_timeout` does not apply."""

    def __init__(self, settings: Settings, path: str, body: object, headers: Headers | None) -> None:
        super().__init__(settings, "POST", path, body, headers)
        self.finished = False
        self._lines = Lines()
        self._framing = self.framing()
        self._any_frame = False
        self._progressed = False
        self._stream_deadline = float("inf")

    def start(self) -> None:
        if not self.open_ended:
            self._stream_deadline = monotonic() + self.settings.stream_timeout
        self.deadline = min(monotonic() + self.settings.timeout, self._stream_deadline)
        DEADLINE.set(self.deadline)

    def event(self, name: bytes, data: bytes) -> Reply | None:
        """Decodes one frame, and sets `finished` at the closing one."""
        raise NotImplementedError

    def resume(self) -> None:
        """Run this before each wait for the body. Time that the caller spends on events does not count as waiting."""
        if self._progressed:
            self.deadline = min(monotonic() + self.settings.timeout, self._stream_deadline)
        self.check_deadline()

    def opened(self) -> None:
        self._progressed = True

    def events(self, data: bytes) -> Iterator[Reply]:
        self.count(data)
        if not self._any_frame and len(self.received) < MAX_KEPT_FOR_ERROR:
            self.received += data
        lines = self._lines.feed(data)
        self._progressed = bool(lines)
        return self._events(lines)

    def last_events(self) -> Iterator[Reply]:
        """At the end of the body. Some servers leave out the line breaks after the closing event."""
        with suppress(errors.DecodeError):  # Cut off in the middle of an event.
            yield from self._events(self._lines.feed(b"\n\n\n"))
        if self.finished:
            return
        instead = b"" if self._any_frame else self.received
        with suppress(errors.DecodeError):
            self.decode(instead, JsonObject)  # Raises the error that a server may send as plain JSON with status 200.
        raise self.error(errors.IncompleteStreamError, f"the stream ended before {self.closing_event}", instead)

    def start_draining(self) -> None:
        self.deadline = monotonic() + DRAIN_SECONDS
        DEADLINE.set(self.deadline)

    def timed_out(self) -> errors.AiTimeoutError:
        if self.deadline == self._stream_deadline:
            what = f"the stream did not end within stream_timeout ({self.settings.stream_timeout:g} s)"
        else:
            what = f"the stream stalled for longer than timeout ({self.settings.timeout:g} s)"
        return self.error(errors.AiTimeoutError, what)

    def disconnected(self, what: str) -> errors.AiError:
        if self.succeeded:
            return self.error(errors.IncompleteStreamError, f"the stream ended before {self.closing_event}: {what}")
        return super().disconnected(what)

    def _events(self, lines: list[bytes]) -> Iterator[Reply]:
        for name, data in self._framing.frames(lines):
            self._any_frame = True
            if name == b"error":
                raise self.provider_error(data)
            if (event := self.event(name, data)) is not None:
                yield event
            if self.finished:
                return
