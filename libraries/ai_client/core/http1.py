"""HTTP/1.1 messages, without I/O. The parsing is llhttp's, through httptools."""

import httptools
import httpx2

# Headers, chunk extensions and trailers: whatever comes between two pieces of a body.
MAX_FRAMING = 256 * 1024


def serialized(request: httpx2.Request) -> bytes:
    """`Exchange` has checked the method and the headers, and the URL is percent-encoded."""
    headers = b"".join([b"%s: %s\r\n" % header for header in request.headers.raw])
    return b"%s %s HTTP/1.1\r\n%s\r\n%s" % (request.method.encode(), request.url.raw_path, headers, request.read())


class ResponseParser:
    def __init__(self, method: str) -> None:
        self.status = 0
        """Zero until the headers of the final response are whole."""
        self.headers: list[tuple[bytes, bytes]] = []
        self.complete = False
        self.reusable = False
        self._method = method
        self._body: list[bytes] = []
        self._framing = 0
        self._failure: str | None = None
        self.on_body = self._body.append
        self._parser = httptools.HttpResponseParser(self)

    def feed(self, data: bytes) -> None:
        """Takes what a read gave, which is empty at the end of the connection."""
        if not data:
            self.complete = bool(self.status) and not self._is_delimited()
            if not self.complete:
                self._failure = "the server hung up " + ("in the body" if self.status else "without a response")
            return
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            self.reusable = False
            self._failure = f"the response is not valid HTTP: {error}"
        self._framing = 0 if self._body else self._framing + len(data)
        if self._framing > MAX_FRAMING:
            self._failure = f"the response has more than {MAX_FRAMING} bytes of headers"

    def needs_data(self) -> bool:
        """Raises if no more can come. What arrived before a failure is handed over first."""
        if self.complete or self._body:
            return False
        if self._failure:
            raise httpx2.RemoteProtocolError(self._failure)
        return True

    def take_body(self) -> bytes:
        """Empty only at the end of the body, given that `needs_data` is false."""
        data = b"".join(self._body)
        self._body.clear()
        return data

    def on_message_begin(self) -> None:
        if self.complete:
            raise ValueError("a second response")  # Stops the parser, and with that the connection's reuse.

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:
            self.headers.append((name, value.strip()))

    def on_headers_complete(self) -> None:
        status = self._parser.get_status_code()
        if status < 200:
            self.headers.clear()
        else:
            self.status, self.complete = status, self._method == "HEAD"

    def on_message_complete(self) -> None:
        if self.status:
            self.complete, self.reusable = True, self._parser.should_keep_alive()

    def _is_delimited(self) -> bool:
        return any(name.lower() in (b"content-length", b"transfer-encoding") for name, _ in self.headers)
