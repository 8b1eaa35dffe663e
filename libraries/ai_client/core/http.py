"""Moves bytes between a transport and a call, once for threads and once for async code."""

from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from contextlib import aclosing, suppress
from datetime import timedelta
from typing import ClassVar, Generic, Self, TypeVar

import httpx2

from ai_client.core.call import AiResponse, Call, Reply, StreamCall
from ai_client.core.errors import AiError, IncompleteStreamError
from ai_client.core.settings import DEFAULT_STREAM_TIMEOUT, DEFAULT_TIMEOUT, Conventions, Headers, Settings, token
from ai_client.core.transport import CurlTransport

Transport = TypeVar("Transport", httpx2.BaseTransport, httpx2.AsyncBaseTransport)


class _Configured(Generic[Transport]):
    conventions: ClassVar[Conventions] = Conventions("http")

    def __init__(
        self,
        base_url: str,
        api_key: str | None = None,
        *,
        timeout: float | timedelta | None = DEFAULT_TIMEOUT,
        stream_timeout: float | timedelta | None = DEFAULT_STREAM_TIMEOUT,
        max_response_size: int | None = None,
        extra_headers: Headers | None = None,
        transport: Transport | None = None,
    ) -> None:
        """
        timeout: seconds, or a timedelta, for a whole call, or for each line of a stream. None waits for ever.
        stream_timeout: seconds, or a timedelta, for a whole stream, except a pull. None waits for ever.
        max_response_size: bytes of one body or stream, after decompression. None means 256 MiB.
        extra_headers: merged last, whatever their letter case.
        transport: used in place of the default transport (libcurl), and closed with the client.
        """
        self._settings = Settings(
            self.conventions, base_url, api_key, timeout, stream_timeout, max_response_size, extra_headers
        )
        self._transport: Transport = transport or CurlTransport(self._settings.url)
        # To reuse a connection, the body must be read to its end. Another transport could wait for that end for ever.
        self._drains = transport is None

    def __repr__(self) -> str:
        return f"{self.conventions.name}.{type(self).__name__}({self._settings!r})"


class AiHttp(_Configured[httpx2.BaseTransport]):
    """The base of every client. It keeps connections open, can be shared by threads, and never retries."""

    def send(self, method: str, path: str, body: object = None, *, extra_headers: Headers | None = None) -> AiResponse:
        """Returns the response whatever its status. `body` is a request, JSON data, or bytes that are sent as given."""
        return self._call(token(method).upper(), path, body, extra_headers).raw()

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, method: str, path: str, body: object = None, headers: Headers | None = None) -> Call:
        call = Call(self._settings, method, path, body, headers)
        self._read(call, self._open(call))
        return call

    def _open(self, call: Call) -> httpx2.Response:
        call.start()
        try:
            call.response = self._transport.handle_request(call.request)
        except httpx2.RequestError as cause:
            raise call.transport_error(cause) from cause
        return call.response

    def _read(self, call: Call, response: httpx2.Response) -> None:
        try:
            for data in response.iter_bytes():
                call.keep(data)
        except httpx2.RequestError as cause:
            raise call.transport_error(cause) from cause
        finally:
            response.close()

    def _stream(
        self, kind: type[StreamCall[Reply]], path: str, body: object, headers: Headers | None
    ) -> "Stream[Reply]":
        call = kind(self._settings, path, body, headers)
        response = self._open(call)
        if not call.succeeded:
            self._read(call, response)
            raise call.provider_error(call.received)
        call.opened()
        return Stream(call, response, self._drains)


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

    async def _call(self, method: str, path: str, body: object = None, headers: Headers | None = None) -> Call:
        call = Call(self._settings, method, path, body, headers)
        await self._read(call, await self._open(call))
        return call

    async def _open(self, call: Call) -> httpx2.Response:
        call.start()
        try:
            call.response = await self._transport.handle_async_request(call.request)
        except httpx2.RequestError as cause:
            raise call.transport_error(cause) from cause
        return call.response

    async def _read(self, call: Call, response: httpx2.Response) -> None:
        try:
            async with aclosing(response.aiter_bytes()) as body:
                async for data in body:
                    call.keep(data)
        except httpx2.RequestError as cause:
            raise call.transport_error(cause) from cause
        finally:
            await response.aclose()

    def _stream(
        self, kind: type[StreamCall[Reply]], path: str, body: object, headers: Headers | None
    ) -> "AsyncStream[Reply]":
        return AsyncStream(kind(self._settings, path, body, headers), self)


class _Reader(Generic[Reply]):
    def __init__(self, call: StreamCall[Reply]) -> None:
        self._call = call
        self._ahead: Reply | None = None
        self._closed = False

    def _check_end(self) -> None:
        """Reading on after a failure or a cancellation must not look like the end of a whole reply."""
        if not self._call.finished and not self._closed:
            raise self._call.error(IncompleteStreamError, "the stream has already failed")


class Stream(_Reader[Reply]):
    """The events of one reply. It holds a connection: read it to its end, close it, or use `with`."""

    def __init__(self, call: StreamCall[Reply], response: httpx2.Response, drains: bool) -> None:
        super().__init__(call)
        self._response = response
        self._events = _events(call, response, drains)

    def can_read(self) -> bool:
        """Waits for the next event, and says whether there is one."""
        if self._ahead is None:
            self._ahead = next(self, None)
        return self._ahead is not None

    def __next__(self) -> Reply:
        event, self._ahead = self._ahead or next(self._events, None), None
        if event is None:
            self._check_end()
            raise StopIteration
        return event

    def __iter__(self) -> Iterator[Reply]:
        return self

    def close(self) -> None:
        self._closed, self._ahead = True, None
        self._events.close()
        self._response.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncStream(_Reader[Reply]):
    """`Stream` for async code. The request goes out at `async with`, at `await`, or at the first read."""

    def __init__(self, call: StreamCall[Reply], http: AsyncAiHttp) -> None:
        super().__init__(call)
        self._http = http
        self._sent = False
        self._events: AsyncGenerator[Reply, None] | None = None

    async def can_read(self) -> bool:
        if self._ahead is None:
            self._ahead = await anext(self, None)
        return self._ahead is not None

    async def __anext__(self) -> Reply:
        events = self._events or await self._start()
        event, self._ahead = self._ahead or await anext(events, None), None
        if event is None:
            self._check_end()
            raise StopAsyncIteration
        return event

    def __aiter__(self) -> AsyncIterator[Reply]:
        return self

    async def close(self) -> None:
        self._closed, self._ahead = True, None
        if self._events:
            await self._events.aclose()
        if self._call.response:
            await self._call.response.aclose()

    async def __aenter__(self) -> Self:
        if not self._events:
            await self._start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __await__(self) -> Generator[object, None, Self]:
        return self.__aenter__().__await__()

    async def _start(self) -> AsyncGenerator[Reply, None]:
        call = self._call
        if self._closed or self._sent:
            raise call.error(IncompleteStreamError, "the stream is closed")
        self._sent = True
        response = await self._http._open(call)
        if not call.succeeded:
            await self._http._read(call, response)
            raise call.provider_error(call.received)
        call.opened()
        self._events = _async_events(call, response, self._http._drains)
        return self._events


def _events(call: StreamCall[Reply], response: httpx2.Response, drains: bool) -> Generator[Reply, None, None]:
    body = response.iter_bytes()
    try:
        while not call.finished:
            call.resume()
            data = next(body, None)
            yield from call.last_events() if data is None else call.events(data)
        if drains:
            call.start_draining()
            with suppress(httpx2.RequestError, AiError):
                for data in body:
                    call.keep(data)
    except httpx2.RequestError as cause:
        raise call.transport_error(cause) from cause
    finally:
        response.close()


async def _async_events(
    call: StreamCall[Reply], response: httpx2.Response, drains: bool
) -> AsyncGenerator[Reply, None]:
    body = response.aiter_bytes()
    try:
        while not call.finished:
            call.resume()
            data = await anext(body, None)
            for event in call.last_events() if data is None else call.events(data):
                yield event
        if drains:
            call.start_draining()
            with suppress(httpx2.RequestError, AiError):
                async for data in body:
                    call.keep(data)
    except httpx2.RequestError as cause:
        raise call.transport_error(cause) from cause
    finally:
        await body.aclose()
        await response.aclose()
