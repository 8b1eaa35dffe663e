"""The default transports: httpcore2's connection pool, with sockets that keep to `DEADLINE`.

An HTTP library's timeout starts again at each read, so a server that drips its headers could hold a call for ever.
"""

import ssl
import urllib.request
from collections.abc import AsyncIterator, Iterator
from time import monotonic
from typing import Any

import httpcore2
import httpx2

from ai_client.core.exchange import DEADLINE

# Most specific first.
TRANSLATIONS: dict[type[Exception], type[httpx2.TransportError]] = {
    httpcore2.ConnectTimeout: httpx2.ConnectTimeout,
    httpcore2.TimeoutException: httpx2.ReadTimeout,
    httpcore2.ConnectError: httpx2.ConnectError,
    httpcore2.NetworkError: httpx2.ReadError,
    httpcore2.ProtocolError: httpx2.RemoteProtocolError,
    httpcore2.ProxyError: httpx2.ProxyError,
    ssl.SSLError: httpx2.ReadError,
}
FAILURES = tuple(TRANSLATIONS)


def _translated(failure: Exception) -> httpx2.TransportError:
    return next(ours for theirs, ours in TRANSLATIONS.items() if isinstance(failure, theirs))(str(failure))


def _time_left() -> float | None:
    left = DEADLINE.get() - monotonic()
    if left <= 0:
        raise httpcore2.ReadTimeout("timed out")
    return None if left == float("inf") else left


def _options(url: httpx2.URL) -> dict[str, Any]:
    return {
        # Loading certificates takes longer than many local calls.
        "ssl_context": httpx2.create_ssl_context() if url.scheme == "https" else None,
        "proxy": _proxy(url),
        "max_connections": 1000,
        "max_keepalive_connections": 100,
        # Below the 5 s after which common servers close an idle connection.
        "keepalive_expiry": 4.0,
    }


def _proxy(url: httpx2.URL) -> httpcore2.Proxy | None:
    proxies = urllib.request.getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or url.host in ("localhost", "127.0.0.1", "::1") or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    proxy = httpx2.Proxy(address if "://" in address else f"http://{address}")
    return httpcore2.Proxy(str(proxy.url), auth=proxy.raw_auth)


def _core_request(request: httpx2.Request) -> httpcore2.Request:
    url = request.url
    target = httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
    return httpcore2.Request(
        request.method, target, headers=request.headers.raw, content=request.stream, extensions=request.extensions
    )


class _Body(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    def __init__(self, response: httpcore2.Response) -> None:
        self._stream: Any = response.stream

    def __iter__(self) -> Iterator[bytes]:
        try:
            yield from self._stream
        except FAILURES as failure:
            raise _translated(failure) from failure

    async def __aiter__(self) -> AsyncIterator[bytes]:
        pieces = aiter(self._stream)
        try:
            async for data in pieces:
                yield data
        except FAILURES as failure:
            raise _translated(failure) from failure
        finally:
            await pieces.aclose()

    def close(self) -> None:
        self._stream.close()

    async def aclose(self) -> None:
        await self._stream.aclose()


class _Socket(httpcore2.NetworkStream):
    def __init__(self, inner: httpcore2.NetworkStream) -> None:
        self._inner = inner

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._inner.read(max_bytes, _time_left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._inner.write(buffer, _time_left())

    def start_tls(self, *args: Any, **options: Any) -> httpcore2.NetworkStream:
        return _Socket(self._inner.start_tls(*args, **options))

    def get_extra_info(self, info: str) -> Any:
        return self._inner.get_extra_info(info)

    def close(self) -> None:
        self._inner.close()


class _AsyncSocket(httpcore2.AsyncNetworkStream):
    def __init__(self, inner: httpcore2.AsyncNetworkStream) -> None:
        self._inner = inner

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return await self._inner.read(max_bytes, _time_left())

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        await self._inner.write(buffer, _time_left())

    async def start_tls(self, *args: Any, **options: Any) -> httpcore2.AsyncNetworkStream:
        return _AsyncSocket(await self._inner.start_tls(*args, **options))

    def get_extra_info(self, info: str) -> Any:
        return self._inner.get_extra_info(info)

    async def aclose(self) -> None:
        await self._inner.aclose()


class _Backend(httpcore2.NetworkBackend):
    def connect_tcp(self, *args: Any, **options: Any) -> httpcore2.NetworkStream:
        return _Socket(httpcore2.SyncBackend().connect_tcp(*args, **options))


class _AsyncBackend(httpcore2.AsyncNetworkBackend):
    async def connect_tcp(self, *args: Any, **options: Any) -> httpcore2.AsyncNetworkStream:
        return _AsyncSocket(await httpcore2.AnyIOBackend().connect_tcp(*args, **options))


class Pool(httpx2.BaseTransport):
    def __init__(self, url: httpx2.URL) -> None:
        self._pool = httpcore2.ConnectionPool(network_backend=_Backend(), **_options(url))

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        try:
            response = self._pool.handle_request(_core_request(request))
        except FAILURES as failure:
            raise _translated(failure) from failure
        return httpx2.Response(response.status, headers=response.headers, stream=_Body(response))

    def close(self) -> None:
        self._pool.close()


class AsyncPool(httpx2.AsyncBaseTransport):
    def __init__(self, url: httpx2.URL) -> None:
        self._pool = httpcore2.AsyncConnectionPool(network_backend=_AsyncBackend(), **_options(url))

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        try:
            response = await self._pool.handle_async_request(_core_request(request))
        except FAILURES as failure:
            raise _translated(failure) from failure
        return httpx2.Response(response.status, headers=response.headers, stream=_Body(response))

    async def aclose(self) -> None:
        await self._pool.aclose()
