"""The default transport, which keeps connections to one server open.

httpx2's own transport takes most of a call's time, above all in a stream, where it handles each HTTP chunk in Python.
Its timeouts also start again at each read, so a server that drips its headers could hold a call for ever.
"""

import selectors
import socket
import urllib.request
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Generic, Protocol, TypeVar

import httpx2

from ai_client.core.exchange import DEADLINE
from ai_client.core.http1 import ResponseParser, serialized

READ_SIZE = 64 * 1024
MAX_IDLE = 100
# Below the 5 s after which common servers close an idle connection.
IDLE_SECONDS = 4.0
# `select` cannot take a large descriptor on POSIX, and Windows has no `poll`.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


def proxy_for(url: httpx2.URL) -> str | None:
    if url.host in ("localhost", "127.0.0.1", "::1"):
        return None
    proxies = urllib.request.getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    return address if "://" in address else f"http://{address}"


def time_left() -> float | None:
    left = DEADLINE.get() - monotonic()
    if left <= 0:
        raise TimeoutError
    return None if left == float("inf") else left


def is_readable(descriptor: int) -> bool:
    """An idle connection that is readable has been closed by the server, or is out of step."""
    with _Selector() as selector:
        selector.register(descriptor, selectors.EVENT_READ)
        return bool(selector.select(0))


@contextmanager
def failing_as(timeout: type[httpx2.TransportError], other: type[httpx2.TransportError]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise (timeout if isinstance(error, TimeoutError) else other)(str(error)) from error


class Closable(Protocol):
    def is_usable(self) -> bool: ...
    def close(self) -> None: ...


C = TypeVar("C", bound=Closable)


class BasePool(Generic[C]):
    """A deque's operations are atomic, so threads need no lock here."""

    def __init__(self, url: httpx2.URL) -> None:
        self.host = url.raw_host.decode()
        self.port = url.port or (443 if url.scheme == "https" else 80)
        self.tls = httpx2.create_ssl_context() if url.scheme == "https" else None
        self._idle: deque[tuple[C, float]] = deque()
        self._closed = False

    def take(self) -> C | None:
        with suppress(IndexError):
            while True:
                connection, since = self._idle.pop()
                if not self._closed and monotonic() - since < IDLE_SECONDS and connection.is_usable():
                    return connection
                connection.close()
        return None

    def release(self, connection: C, parser: ResponseParser) -> None:
        if parser.reusable and not self._closed and len(self._idle) < MAX_IDLE:
            self._idle.append((connection, monotonic()))
        else:
            connection.close()

    def close(self) -> None:
        self._closed = True
        self.take()


class Connection:
    def __init__(self, sock: socket.socket) -> None:
        self._socket = sock

    def write(self, data: bytes) -> None:
        # A server may refuse a large request and hang up before it is all sent. The next read tells.
        with suppress(OSError):
            self._socket.settimeout(time_left())
            self._socket.sendall(data)

    def read(self) -> bytes:
        with failing_as(httpx2.ReadTimeout, httpx2.ReadError):
            self._socket.settimeout(time_left())
            return self._socket.recv(READ_SIZE)

    def is_usable(self) -> bool:
        return not is_readable(self._socket.fileno())

    def close(self) -> None:
        self._socket.close()


class Pool(BasePool[Connection], httpx2.BaseTransport):
    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        parser = ResponseParser(request.method)
        connection = self.take() or self._connect(request.extensions["timeout"]["connect"])
        try:
            connection.write(serialized(request))
            while not parser.status and parser.needs_data():
                parser.feed(connection.read())
        except BaseException:
            connection.close()
            raise
        return httpx2.Response(parser.status, headers=parser.headers, stream=_Body(self, connection, parser))

    def _connect(self, timeout: float) -> Connection:
        with failing_as(httpx2.ConnectTimeout, httpx2.ConnectError):
            sock = socket.create_connection((self.host, self.port), timeout)
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return Connection(self.tls.wrap_socket(sock, server_hostname=self.host) if self.tls else sock)


class _Body(httpx2.SyncByteStream):
    def __init__(self, pool: Pool, connection: Connection, parser: ResponseParser) -> None:
        self._pool, self._connection, self._parser = pool, connection, parser

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._next, b"")

    def _next(self) -> bytes:
        while self._parser.needs_data():
            self._parser.feed(self._connection.read())
        return self._parser.take_body()

    def close(self) -> None:
        self._pool.release(self._connection, self._parser)
