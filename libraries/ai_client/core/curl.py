"""One libcurl handle, which runs one request at a time. It never blocks: the transport does the waiting."""

import os
from time import monotonic

import httpx2
import pycurl

from ai_client.core.call import DEADLINE
from ai_client.core.settings import CONNECT_TIMEOUT

# Below the 5 s after which common servers close an idle connection.
IDLE_SECONDS = 4
_LONGEST_WAIT = 60.0
# The headers that libcurl would add by itself.
_UNWANTED = (b"accept", b"content-type", b"expect", b"user-agent")


class Handle:
    def __init__(self, proxy: str | None) -> None:
        self.sockets: dict[int, int] = {}
        """The descriptors that libcurl waits on, each with `pycurl.POLL_IN`, `POLL_OUT` or both."""
        self.status = 0
        """Zero until all headers of the final response have arrived."""
        self.headers: list[tuple[bytes, bytes]] = []
        self.start_time = 0.0
        """The next request does not start before this time, by `monotonic`."""
        self.done = self._sent = False
        self._error: httpx2.TransportError | None = None
        self._header_lines: list[bytes] = []
        self._body: list[bytes] = []
        self._proxy = proxy
        # Only libcurl's multi interface lets the caller read a body piece by piece.
        try:
            self._multi, self._curl = pycurl.CurlMulti(), pycurl.Curl()
        except pycurl.error as error:
            raise httpx2.ConnectError("libcurl cannot start; the process may have too many open files") from error
        self._multi.setopt(pycurl.M_SOCKETFUNCTION, self._watch)
        options = {
            pycurl.HEADERFUNCTION: self._header_lines.append,
            pycurl.WRITEFUNCTION: self._body.append,
            pycurl.PREREQFUNCTION: self._before_sending,
            pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,
            pycurl.CONNECTTIMEOUT: int(CONNECT_TIMEOUT),
            pycurl.MAXAGE_CONN: IDLE_SECONDS,
            pycurl.NOSIGNAL: True,
            pycurl.PATH_AS_IS: True,
            pycurl.SSL_OPTIONS: pycurl.SSLOPT_NATIVE_CA,
            # Empty values keep libcurl from reading the proxy variables by its own rules.
            pycurl.PROXY: proxy or "",
            pycurl.NOPROXY: "",
        }
        if file := os.environ.get("SSL_CERT_FILE"):
            options[pycurl.CAINFO] = options[pycurl.PROXY_CAINFO] = os.fsencode(file)
        elif folder := os.environ.get("SSL_CERT_DIR"):
            options[pycurl.CAPATH] = options[pycurl.PROXY_CAPATH] = os.fsencode(folder)
        for option, value in options.items():
            self._curl.setopt(option, value)

    def start(self, request: httpx2.Request) -> None:
        self.status, self.headers, self.done, self._sent = 0, [], False, False
        self._header_lines.clear()
        curl, headers = self._curl, dict(request.headers.raw)
        # To libcurl, "name;" is a header with an empty value, and "name:" removes the header.
        lines = [name + b": " + value if value else name + b";" for name, value in headers.items()]
        curl.setopt(pycurl.HTTPHEADER, lines + [name + b":" for name in _UNWANTED if name not in headers])
        curl.setopt(pycurl.URL, str(request.url))
        curl.setopt(pycurl.HTTPGET, True)
        if content := request.read():
            curl.setopt(pycurl.POSTFIELDS, content)
        elif request.method == "HEAD":
            curl.setopt(pycurl.NOBODY, True)
        curl.setopt(pycurl.CUSTOMREQUEST, request.method)
        self._multi.add_handle(curl)

    def advance(self, *, to_body: bool) -> float | None:
        """Returns None once the headers, or a piece of the body, can be read. Otherwise returns the seconds to wait."""
        if not self.done and not (to_body and self._body) and monotonic() >= self.start_time:
            self._run()
        if self._body if to_body else self.status:
            return None
        if self._error:
            raise self._error
        if self.done:
            return None
        now = monotonic()
        if (left := DEADLINE.get() - now) <= 0:
            raise (httpx2.ReadTimeout if self._sent else httpx2.ConnectTimeout)("timed out")
        timer = self._multi.timeout()
        return min(left, max(self.start_time - now, _LONGEST_WAIT if timer < 0 else timer / 1000))

    def take_body(self) -> bytes:
        data = b"".join(self._body)
        self._body.clear()
        return data

    def finish(self) -> bool:
        """Ends the request, and says whether the connection is still open for another."""
        is_open = self.done and not self._error and self._curl.getinfo(pycurl.ACTIVESOCKET) != -1
        self._multi.remove_handle(self._curl)
        self._body.clear()
        return is_open

    def reused_connection(self) -> bool:
        return bool(self._curl.getinfo(pycurl.NUM_CONNECTS) == 0)

    def close(self) -> None:
        self._curl.close()
        self._multi.close()

    def _run(self) -> None:
        for descriptor in list(self.sockets) or [pycurl.SOCKET_TIMEOUT]:
            running = self._multi.socket_action(descriptor, 0)[1]
        if self._sent and not self.status:
            self._read_headers()
        self._header_lines.clear()
        if not running:
            self.done = True
            if failures := self._multi.info_read()[2]:
                self._error = self._error_for(*failures[0][1:])
            elif not self.status:
                self._error = httpx2.RemoteProtocolError("the server hung up before the end of its headers")

    def _read_headers(self) -> None:
        for line in self._header_lines:
            if line.startswith(b"HTTP/"):  # Interim responses such as "100 Continue" can come first.
                self.headers, self._announced_status = [], int(line.split()[1][:3])
            elif line.strip():
                name, _, value = line.partition(b":")
                self.headers.append((name, value.strip()))
            elif self._announced_status >= 200 and line.endswith(b"\n"):
                self.status = self._announced_status
                return

    def _before_sending(self, *_: object) -> int:
        # libcurl sends a request again if a reused connection dies. The server may have run it already, so we refuse.
        if self._sent:
            return pycurl.PREREQFUNC_ABORT
        self._sent, self._announced_status = True, 0
        self._header_lines.clear()  # These are a proxy's answer to CONNECT.
        return pycurl.PREREQFUNC_OK

    def _watch(self, events: int, descriptor: int, *_: object) -> None:
        if events == pycurl.POLL_REMOVE:
            self.sockets.pop(descriptor, None)
        else:
            self.sockets[descriptor] = events

    def _error_for(self, code: int, message: str) -> httpx2.TransportError:
        if self._proxy:  # Its address can hold a password.
            message = message.replace(self._proxy, "[proxy]")
        if code == pycurl.E_SSL_CACERT_BADFILE and (file := os.environ.get("SSL_CERT_FILE")):
            message = f"SSL_CERT_FILE names {file}, which is missing or holds no PEM certificate"
        elif code == pycurl.E_ABORTED_BY_CALLBACK:
            message = "the server hung up without a response"
        if code == pycurl.E_OPERATION_TIMEDOUT:
            return httpx2.ConnectTimeout(message)
        return (httpx2.ReadError if self._sent else httpx2.ConnectError)(message)
