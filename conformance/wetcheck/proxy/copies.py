"""Reads a copy of the messages that pass. Nothing here changes what is sent."""

import time
import zlib
from collections import deque
from collections.abc import Callable

import httptools
from msgspec import Struct

from wetcheck.exchange import Exchange, Request, Response

MAX_BODY_BYTES = 32 * 1024 * 1024
_TOO_LARGE = f"a body is larger than {MAX_BODY_BYTES >> 20} MiB"


class Copy(Struct):
    """An exchange as it passed. Its bodies are still compressed until `decompress` is called."""

    exchange: Exchange
    missing: str = ""  # why it cannot be judged
    caller_left: bool = False  # before the response had ended

    def decompress(self) -> None:
        for message in (self.exchange.request, self.exchange.response):
            encoding = message.headers.get("content-encoding", "identity").lower()
            if encoding == "identity" or not message.body or self.missing:
                continue
            try:
                message.body = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(message.body, MAX_BODY_BYTES)
                self.missing = _TOO_LARGE if len(message.body) == MAX_BODY_BYTES else ""
            except zlib.error:
                self.missing = f"a body is compressed with {encoding}; only gzip and deflate are read"


class _Message:
    """The methods that start with `on_` are called by httptools."""

    def on_message_begin(self) -> None:
        self.headers: dict[str, str] = {}
        self.body = bytearray()

    def on_header(self, name: bytes, value: bytes) -> None:
        key, text = name.decode("latin-1").lower(), value.decode("latin-1").strip()
        self.headers[key] = f"{self.headers[key]}, {text}" if key in self.headers else text

    def on_body(self, piece: bytes) -> None:
        if len(self.body) <= MAX_BODY_BYTES:
            self.body += piece


class RequestReader(_Message):
    """Reads one request. Raises httptools.HttpParserError if it is not HTTP/1."""

    def __init__(self, head: bytes) -> None:
        self.path, self.is_whole = "", False
        self._parser = httptools.HttpRequestParser(self)
        self.on_message_begin()  # the parser does not call it for empty lines
        self.feed(head)
        request = Request(self._parser.get_method().decode(), self.path, self.headers, b"")
        self.copy = Copy(Exchange(request, Response(0, {}, b""), time.time()))

    def feed(self, data: bytes) -> None:
        self._parser.feed_data(data)
        if self.is_whole and self.body:
            self.copy.exchange.request.body = bytes(self.body)
            self.copy.missing = _TOO_LARGE if len(self.body) > MAX_BODY_BYTES else ""

    def on_url(self, url: bytes) -> None:
        if self.is_whole:
            raise ValueError("another request follows before this one is answered")
        self.path += url.decode("latin-1")

    def on_message_complete(self) -> None:
        self.is_whole = True


class ResponseReader(_Message):
    """Reads the responses of one connection. Each belongs to the oldest request in `waiting`."""

    def __init__(self, hand_out: Callable[[Copy], None]) -> None:
        self.waiting: deque[Copy] = deque()
        self._was_redirected = False
        self._hand_out = hand_out
        self._parser: httptools.HttpResponseParser | None = httptools.HttpResponseParser(self)
        self.on_message_begin()

    @property
    def may_redirect(self) -> bool:
        """Whether a redirect has come, or something that we cannot read and a client might."""
        return self._was_redirected or self._parser is None

    def feed(self, data: bytes) -> None:
        parser = self._parser
        try:
            if parser:
                parser.feed_data(data)
        except httptools.HttpParserUpgrade:
            self._parser = None
        except httptools.HttpParserError:
            if parser is self._parser:
                self._parser = None
                self.end("cut")

    def on_headers_complete(self) -> None:
        assert self._parser
        status = self._parser.get_status_code()
        self._was_redirected |= 300 <= status < 400
        if not self.waiting or (status < 200 and status != 101):
            return
        exchange = self.waiting[0].exchange
        exchange.response = Response(status, self.headers, b"", head_seconds=time.time() - exchange.started)
        if status == 101:
            self.waiting[0].missing = "the proxy passes a WebSocket on, and does not read it"
        if exchange.request.method == "HEAD":
            # No body follows, whatever the headers announce. The parser cannot know that.
            self._parser = httptools.HttpResponseParser(self)
            self.on_message_complete()

    def on_message_complete(self) -> None:
        if self.waiting and self.waiting[0].exchange.response.status:
            copy = self.waiting.popleft()
            copy.exchange.response.body, self.body = bytes(self.body), bytearray()
            copy.exchange.seconds = time.time() - copy.exchange.started
            if len(copy.exchange.response.body) > MAX_BODY_BYTES:
                copy.missing = _TOO_LARGE
            self._hand_out(copy)

    def end(self, how: str) -> None:
        """The server `closed` the connection, it was `cut`, or the caller `left`."""
        while self.waiting:
            copy = self.waiting[0]
            response, copy.caller_left = copy.exchange.response, how == "left"
            has_length = response.headers.keys() & {"content-length", "transfer-encoding"}
            if how != "closed" or has_length or not response.status:
                response.ending = "cut"
            if response.status:
                self.on_message_complete()
            else:
                copy.missing = copy.missing or ("the caller left" if copy.caller_left else "no HTTP response came")
                self._hand_out(self.waiting.popleft())
