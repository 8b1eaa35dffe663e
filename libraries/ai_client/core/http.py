"""Moves bytes between a transport and an exchange, once for threads and once for async code."""

from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from contextlib import aclosing, suppress
from typing import ClassVar, Generic, Self, TypeVar

import httpx2

from ai_client.core.errors import AiError, IncompleteStreamError
from ai_client.core.exchange import AiResponse, Exchange, StreamExchange, W
from ai_client.core.pool import BasePool, Pool, proxy_for
from ai_client.core.settings import DEFAULT_STREAM_TIMEOUT, DEFAULT_TIMEOUT, Dialect, Headers, Settings, token

Transport = TypeVar("Transport", httpx2.BaseTransport, httpx2.AsyncBaseTransport)


class _Configured(Generic[Transport]):
    dialect: ClassVar[Dialect] = Dialect("http")

    def __init__(
        self,
        base_url: str,
        api_key: str | None = None,
        *,
        timeout: float | None = DEFAULT_TIMEOUT,
        stream_timeout: float | None = DEFAULT_STREAM_TIMEOUT,
        max_response_size: int | None = None,
        extra_headers: Headers | None = None,
        transport: Transport | None = None,
    ) -> None:
        """
        timeout: seconds for a whole call, or for each line of a stream. None waits for ever.
        stream_timeout: seconds for a whole stream, except a pull. None waits for ever.
        max_response_size: bytes of one body or stream, after decompression. None means 256 MiB.
        extra_headers: merged last, whatever their letter case.
        transport: used in place of the library's connection pool, and closed with the client.
        """
        self._settings = Settings(
            self.dialect, base_url, api_key, timeout, stream_timeout, max_response_size, extra_headers
        )
        self._transport: Transport = transport or self._default_transport(proxy_for(self._settings.url))
        # Only our own sockets can be told to stop waiting for the end of a body.
        self._lingers = isinstance(self._transport, BasePool)

    def _default_transport(self, proxy: str | None) -> Transport:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"{self.dialect.name}.{type(self).__name__}({self._settings!r})"


class AiHttp(_Configured[httpx2.BaseTransport]):
    """The transport under every client. It keeps connections open, can be shared by threads, and never retries."""

    def send(self, method: str, path: str, body: object = None, *, extra_headers: Headers | None = None) -> AiResponse:
        """Returns the response whatever its status. `body` is a request, JSON data, or bytes that are sent as given."""
        return self._call(token(method).upper(), path, body, extra_headers).raw()

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _default_transport(self, proxy: str | None) -> httpx2.BaseTransport:
        return httpx2.HTTPTransport(proxy=proxy) if proxy else Pool(self._settings.url)

    def _call(self, method: str, path: str, body: object = None, headers: Headers | None = None) -> Exchange:
        exchange = Exchange(self._settings, method, path, body, headers)
        self._read(exchange, self._open(exchange))
        return exchange

    def _open(self, exchange: Exchange) -> httpx2.Response:
        exchange.start()
        try:
            exchange.response = self._transport.handle_request(exchange.request)
        except httpx2.RequestError as cause:
            raise exchange.broken(cause) from cause
        return exchange.response

    def _read(self, exchange: Exchange, response: httpx2.Response) -> None:
        try:
            for data in response.iter_bytes():
                exchange.keep(data)
        except httpx2.RequestError as cause:
            raise exchange.broken(cause) from cause
        finally:
            response.close()

    def _stream(self, kind: type[StreamExchange[W]], path: str, body: object, headers: Headers | None) -> "Stream[W]":
        exchange = kind(self._settings, path, body, headers)
        response = self._open(exchange)
        if not exchange.succeeded:
            self._read(exchange, response)
            raise exchange.refusal(exchange.received)
        exchange.opened()
        return Stream(exchange, response, self._lingers)


class AsyncAiHttp(_Configured[httpx2.AsyncBaseTransport]):
    """`AiHttp` for asyncio."""

    async def send(
        self, method: str, path: str, body: object = None, *, extra_headers: Headers | None = None
    ) -> AiResponse:
        return (await self._call(token(method).upper(), path, body, extra_headers)).raw()

    async def close(self) -> None:
        await self._transport.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _default_transport(self, proxy: str | None) -> httpx2.AsyncBaseTransport:
        from ai_client.core.async_pool import AsyncPool  # Spares sync programs the import of asyncio.

        return httpx2.AsyncHTTPTransport(proxy=proxy) if proxy else AsyncPool(self._settings.url)

    async def _call(self, method: str, path: str, body: object = None, headers: Headers | None = None) -> Exchange:
        exchange = Exchange(self._settings, method, path, body, headers)
        await self._read(exchange, await self._open(exchange))
        return exchange

    async def _open(self, exchange: Exchange) -> httpx2.Response:
        exchange.start()
        try:
            exchange.response = await self._transport.handle_async_request(exchange.request)
        except httpx2.RequestError as cause:
            raise exchange.broken(cause) from cause
        return exchange.response

    async def _read(self, exchange: Exchange, response: httpx2.Response) -> None:
        try:
            async with aclosing(response.aiter_bytes()) as body:
                async for data in body:
                    exchange.keep(data)
        except httpx2.RequestError as cause:
            raise exchange.broken(cause) from cause
        finally:
            await response.aclose()

    def _stream(
        self, kind: type[StreamExchange[W]], path: str, body: object, headers: Headers | None
    ) -> "AsyncStream[W]":
        return AsyncStream(kind(self._settings, path, body, headers), self)


class _Reader(Generic[W]):
    def __init__(self, exchange: StreamExchange[W]) -> None:
        self._exchange = exchange
        self._ahead: W | None = None
        self._closed = False

    def _check_end(self) -> None:
        """Reading on after a failure or a cancellation must not look like the end of a whole reply."""
        if not self._exchange.finished and not self._closed:
            raise self._exchange.error(IncompleteStreamError, "the stream has already failed")


class Stream(_Reader[W]):
    """The events of one reply. It holds a connection: read it to its end, close it, or use `with`."""

    def __init__(self, exchange: StreamExchange[W], response: httpx2.Response, lingers: bool) -> None:
        super().__init__(exchange)
        self._response = response
        self._events = _events(exchange, response, lingers)

    def can_read(self) -> bool:
        """Waits for the next event, and says whether there is one."""
        if self._ahead is None:
            self._ahead = next(self, None)
        return self._ahead is not None

    def __next__(self) -> W:
        event, self._ahead = self._ahead or next(self._events, None), None
        if event is None:
            self._check_end()
            raise StopIteration
        return event

    def __iter__(self) -> Iterator[W]:
        return self

    def close(self) -> None:
        self._closed, self._ahead = True, None
        self._events.close()
        self._response.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncStream(_Reader[W]):
    """`Stream` for async code. The request goes out at `async with`, at `await`, or at the first read."""

    def __init__(self, exchange: StreamExchange[W], http: AsyncAiHttp) -> None:
        super().__init__(exchange)
        self._http = http
        self._sent = False
        self._events: AsyncGenerator[W, None] | None = None

    async def can_read(self) -> bool:
        if self._ahead is None:
            self._ahead = await anext(self, None)
        return self._ahead is not None

    async def __anext__(self) -> W:
        events = self._events or await self._start()
        event, self._ahead = self._ahead or await anext(events, None), None
        if event is None:
            self._check_end()
            raise StopAsyncIteration
        return event

    def __aiter__(self) -> AsyncIterator[W]:
        return self

    async def close(self) -> None:
        self._closed, self._ahead = True, None
        if self._events:
            await self._events.aclose()
        if self._exchange.response:
            await self._exchange.response.aclose()

    async def __aenter__(self) -> Self:
        if not self._events:
            await self._start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __await__(self) -> Generator[object, None, Self]:
        return self.__aenter__().__await__()

    async def _start(self) -> AsyncGenerator[W, None]:
        exchange = self._exchange
        if self._closed or self._sent:
            raise exchange.error(IncompleteStreamError, "the stream is closed")
        self._sent = True
        response = await self._http._open(exchange)
        if not exchange.succeeded:
            await self._http._read(exchange, response)
            raise exchange.refusal(exchange.received)
        exchange.opened()
        self._events = _async_events(exchange, response, self._http._lingers)
        return self._events


def _events(exchange: StreamExchange[W], response: httpx2.Response, lingers: bool) -> Generator[W, None, None]:
    body = response.iter_bytes()
    try:
        while not exchange.finished:
            exchange.resume()
            data = next(body, None)
            yield from exchange.last_events() if data is None else exchange.events(data)
        if lingers:
            exchange.linger()
            with suppress(httpx2.RequestError, AiError):
                for data in body:
                    exchange.keep(data)
    except httpx2.RequestError as cause:
        raise exchange.broken(cause) from cause
    finally:
        response.close()


async def _async_events(
    exchange: StreamExchange[W], response: httpx2.Response, lingers: bool
) -> AsyncGenerator[W, None]:
    body = response.aiter_bytes()
    try:
        while not exchange.finished:
            exchange.resume()
            data = await anext(body, None)
            for event in exchange.last_events() if data is None else exchange.events(data):
                yield event
        if lingers:
            exchange.linger()
            with suppress(httpx2.RequestError, AiError):
                async for data in body:
                    exchange.keep(data)
    except httpx2.RequestError as cause:
        raise exchange.broken(cause) from cause
    finally:
        await body.aclose()
        await response.aclose()
