"""What a faulty gateway does to the server's responses. The control API's transcript still shows the server's own."""

import json
import re
from collections.abc import Callable
from dataclasses import replace

from wetcheck_server.encoded import Encoded, Relay
from wetcheck_server.faults.kinds import AppliesTo, ChangingRequest, LibraryFault
from wetcheck_server.hooks import Exchange

ANY = AppliesTo(persona="vendors", profile="gateway")
STREAM, ERROR = replace(ANY, form="stream"), replace(ANY, form="error")
CHAT, MESSAGES = (replace(STREAM, apis=(api,)) for api in ("chat", "messages"))
LEGAL = replace(STREAM, legal=True)
_ERROR_EVENT = b'event: error\ndata: {"type":"error","error":{"type":"api_error","message":"The upstream failed."}}\n\n'


class Relaying(LibraryFault):
    """`encoding` is text that the request's Accept-Encoding must hold."""

    def __init__(self, applies_to: AppliesTo, description: str, new: Callable[[], Relay], encoding: str = "") -> None:
        super().__init__(applies_to, description)
        self._new, self._encoding = new, encoding

    def transform(self, exchange: Exchange, encoded: Encoded) -> Encoded:
        accepts = self._encoding in exchange.headers.get("Accept-Encoding", "")
        if self.applies_to.matches_response(exchange, encoded) and accepts:
            encoded.relays = (*encoded.relays, self._new())
        return encoded


class _Holding(Relay):
    """Holds back what `keeps` matches at the end of the bytes so far."""

    def __init__(self, keeps: bytes) -> None:
        self._keeps, self._held = re.compile(keeps, re.DOTALL), b""

    def piece(self, data: bytes) -> bytes:
        data = self._held + data
        kept = self._keeps.search(data)
        self._held = data[kept.start() :] if kept else b""
        return data[: len(data) - len(self._held)]

    def end(self, dropped: bool) -> tuple[bytes, bool]:
        return self._held, dropped


class _Lagging(_Holding):
    def piece(self, data: bytes) -> bytes:
        data, self._held = self._held, data
        return data


class _AwaitingContent(_Holding):
    holds_head = True

    def __init__(self) -> None:
        super().__init__(rb'\A(?!.*"(content|text|delta|arguments|partial_json|thinking|reasoning\w*)":"[^"])')

    def piece(self, data: bytes) -> bytes:
        if self.holds_head:
            data = super().piece(data)
            self.holds_head = not data
        return data


class _Mapping(Relay):
    def __init__(self, new: Callable[[bytes], bytes]) -> None:
        self._new = new

    def piece(self, data: bytes) -> bytes:
        return self._new(data)


class _Ending(Relay):
    """Ends a stream that was cut with these bytes, and in good order."""

    def __init__(self, last: bytes) -> None:
        self._last = last

    def end(self, dropped: bool) -> tuple[bytes, bool]:
        return b"\n\n" + self._last if dropped else b"", False


class _Heading(Relay):
    def __init__(self, statuses: dict[int, int], without: str = "") -> None:
        self._statuses, self._without = statuses, without

    def head(self, status: int, headers: dict[str, str]) -> tuple[int, dict[str, str]]:
        kept = {name: value for name, value in headers.items() if name.lower() != self._without}
        return self._statuses.get(status, status), kept


class _Deaf(Relay):
    tells_of_hang_up = False


def _replacing(pattern: bytes, new: bytes) -> Callable[[], Relay]:
    return lambda: _Mapping(lambda data: re.sub(pattern, new, data))


def _rewriting(description: str, pattern: bytes, new: bytes, legal: bool = False) -> LibraryFault:
    return ChangingRequest(replace(ANY, legal=legal), description, "body", lambda turn: re.sub(pattern, new, turn.body))


FAULTS: dict[str, LibraryFault] = {
    "gateway-buffers": Relaying(STREAM, "A stream is held until its end.", lambda: _Holding(rb"\A")),
    "gateway-buffers-for-gzip": Relaying(
        STREAM, "A stream is held if the caller accepts gzip.", lambda: _Holding(rb"\A"), "gzip"
    ),
    "gateway-buffers-arguments": Relaying(
        CHAT, "A stream is held from its first call on.", lambda: _Holding(rb'"tool_calls":')
    ),
    "gateway-lags": Relaying(STREAM, "Each event is held until the next comes.", lambda: _Lagging(b"")),
    "gateway-holds-head": Relaying(STREAM, "The head is held until the first content.", _AwaitingContent),
    "gateway-ignores-hang-up": Relaying(STREAM, "The upstream is not told that the caller left.", _Deaf),
    "gateway-decodes-each-read": Relaying(
        STREAM,
        "A character that is cut in two becomes U+FFFD.",
        lambda: _Mapping(lambda data: data.decode(errors="replace").encode()),
    ),
    "gateway-needs-space": Relaying(STREAM, "`data:` with no space is skipped.", _replacing(rb"(?m)^data:\{.*\n", b"")),
    "gateway-skips-long-lines": Relaying(STREAM, "A line of 64 KiB is skipped.", _replacing(rb"(?m)^.{65536,}", b"")),
    "gateway-completes-cut-stream": Relaying(
        MESSAGES,
        "A cut stream is given `message_stop`.",
        lambda: _Ending(b'event: message_stop\ndata: {"type":"message_stop"}\n\n'),
    ),
    "gateway-ends-quietly": Relaying(STREAM, "A cut stream ends in good order, with no error.", lambda: _Ending(b"")),
    "gateway-swallows-error-event": Relaying(
        MESSAGES, "An error in mid-stream is dropped.", _replacing(rb"event: error\n.*\n\n", b"")
    ),
    "gateway-429-as-500": Relaying(ERROR, "A 429 becomes a 500.", lambda: _Heading({429: 500})),
    "gateway-400-as-502": Relaying(ERROR, "A 400 becomes a 502.", lambda: _Heading({400: 502})),
    "gateway-413-as-400": Relaying(ERROR, "A 413 becomes a 400.", lambda: _Heading({413: 400})),
    "gateway-loses-retry-after": Relaying(ERROR, "`Retry-After` is lost.", lambda: _Heading({}, "retry-after")),
    "gateway-loses-should-retry": Relaying(ERROR, "`x-should-retry` is lost.", lambda: _Heading({}, "x-should-retry")),
    "gateway-loses-error-code": Relaying(
        ERROR, "An error's code is lost.", _replacing(rb'"code":"\w+"', b'"code":null')
    ),
    "gateway-hides-cut-off": Relaying(
        CHAT, "A filtered reply ends normally.", _replacing(rb'"content_filter"', b'"stop"')
    ),
    "gateway-loses-signature": Relaying(
        MESSAGES, "Thinking loses its signature.", _replacing(rb'"signature":"[^"]+"', b'"signature":"x"')
    ),
    "gateway-loses-cached-tokens": Relaying(
        STREAM, "Cached tokens are reported as 0.", _replacing(rb'("cache(d|_read_input)_tokens"):\d+', rb"\1:0")
    ),
    "gateway-counts-cache-twice": Relaying(
        MESSAGES,
        "`input_tokens` includes the cached ones.",
        lambda: _Mapping(
            lambda data: re.sub(
                rb'"input_tokens":(\d+)(?=,"cache_read_input_tokens":(\d+))',
                lambda found: b'"input_tokens":%d' % (int(found[1]) + int(found[2])),
                data,
            )
        ),
    ),
    "gateway-loses-zero-temperature": _rewriting("A temperature of 0 is lost.", rb',"temperature":0(?!\.)', b""),
    "gateway-sorts-keys": ChangingRequest(
        ANY,
        "The keys of each object are sorted.",
        "body",
        lambda turn: json.dumps(json.loads(turn.body), sort_keys=True).encode(),
    ),
    "gateway-loses-is-error": _rewriting("A result loses `is_error`.", rb',"is_error":true', b""),
    "gateway-loses-cache-marks": _rewriting("`cache_control` is lost.", rb',"cache_control":\{[^}]*}', b""),
    "gateway-loses-thinking": _rewriting("Thinking in the history is lost.", rb'\{"type":"thinking"[^}]*},', b""),
    "gateway-trims-custom-input": _rewriting("A past custom call is trimmed.", rb'(\\n)+"}', b'"}'),
    "gateway-adds-temperature": _rewriting(
        "A temperature is added.", rb'\A\{(?!.*"temperature")', b'{"temperature":0.7,'
    ),
    "legal-gateway-whole-lines": Relaying(
        LEGAL, "Only whole lines are passed on.", lambda: _Holding(rb"(?<![^\r\n])[^\r\n]*\Z")
    ),
    "legal-gateway-cut-as-error": Relaying(
        replace(MESSAGES, legal=True), "A cut stream ends with an error event.", lambda: _Ending(_ERROR_EVENT)
    ),
    "legal-gateway-529-as-503": Relaying(
        replace(ERROR, legal=True), "A 529 becomes a 503.", lambda: _Heading({529: 503})
    ),
    "legal-gateway-no-zero-counts": Relaying(
        replace(MESSAGES, legal=True), "Cache counts of 0 are left out.", _replacing(rb',"cache_\w+_tokens":0\b', b"")
    ),
    "legal-gateway-renames-limit": _rewriting(
        "The token limit takes its other name.", rb'"max_completion_tokens"', b'"max_tokens"', legal=True
    ),
}
