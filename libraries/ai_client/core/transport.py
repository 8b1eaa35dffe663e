"""The default transport: libcurl behind httpx2's transport interface, for threads and for asyncio.

httpx2's own transport is several times slower. Its timeouts also restart at each read, so a server that sends its
headers slowly could hold a call for ever.
"""

import os
import selectors
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, suppress
from time import monotonic, sleep

import httpx2
import pycurl

from ai_client.core.curl import Handle
from ai_client.core.proxy import environment_proxy

MAX_IDLE = 100
# Some servers close each connection right after the reply, without saying so, and a request sent in that moment is
# lost. So until one connection has been reused, the next request gives the server this long to close it.
CLOSING_SECONDS = 0.01
# `select` cannot take a large descriptor on POSIX, and Windows has no `poll`.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class CurlTransport(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    def __init__(self, url: httpx2.URL) -> None:
        self._proxy = environment_proxy(str(url))
        # By process id, because a forked process must neither use nor close its parent's connections.
        # A deque's operations are atomic, so threads need no lock.
        self._idle: defaultdict[int, deque[Handle]] = defaultdict(deque)
        self._server_keeps_alive = self._closed = False

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        body = _Body(self, self._take())
        try:
            body.handle.start(request)
            while (seconds := body.handle.advance(to_body=False)) is not None:
                _wait(body.handle.sockets, seconds)
        except BaseException:
            body.handle.close()
            raise
        return httpx2.Response(body.handle.status, headers=body.handle.headers, stream=body)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        body = _Body(self, self._take())
        try:
            body.handle.start(request)
            while (seconds := body.handle.advance(to_body=False)) is not None:
                await _wait_async(body.handle.sockets, seconds)
        except BaseException:
            body.handle.close()
            raise
        return httpx2.Response(body.handle.status, headers=body.handle.headers, stream=body)

    def close(self) -> None:
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle[os.getpid()].pop().close()

    async def aclose(self) -> None:
        self.close()

    def release(self, handle: Handle) -> None:
        idle = self._idle[os.getpid()]
        if handle.finish() and not self._closed and len(idle) < MAX_IDLE:
            self._server_keeps_alive = self._server_keeps_alive or handle.reused_connection()
            handle.start_time = 0 if self._server_keeps_alive else monotonic() + CLOSING_SECONDS
            idle.append(handle)
        else:
            handle.close()

    def _take(self) -> Handle:
        try:
            return self._idle[os.getpid()].pop()
        except IndexError:
            return Handle(self._proxy)


class _Body(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    def __init__(self, transport: CurlTransport, handle: Handle) -> None:
        self._transport, self.handle = transport, handle

    def __iter__(self) -> Iterator[bytes]:
        while True:
            while (seconds := self.handle.advance(to_body=True)) is not None:
                _wait(self.handle.sockets, seconds)
            if not (data := self.handle.take_body()):
                return
            yield data

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while True:
            while (seconds := self.handle.advance(to_body=True)) is not None:
                await _wait_async(self.handle.sockets, seconds)
            if not (data := self.handle.take_body()):
                return
            yield data
            if not self.handle.done:  # A server that is always ahead of us must not starve the other tasks.
                await _wait_async({}, 0)

    def close(self) -> None:
        self._transport.release(self.handle)

    async def aclose(self) -> None:
        self.close()


def _wait(sockets: dict[int, int], seconds: float) -> None:
    if not sockets:
        sleep(seconds)
        return
    with _Selector() as selector:
        for descriptor, events in sockets.items():
            selector.register(descriptor, events)  # libcurl and `selectors` give these flags the same values.
        selector.select(seconds)


async def _wait_async(sockets: dict[int, int], seconds: float) -> None:
    import asyncio  # Imported here, so that sync programs start faster.

    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    timer = loop.call_later(seconds, ready.set)
    try:
        with ExitStack() as watches:
            for descriptor, events in sockets.items():
                if events & pycurl.POLL_IN:
                    loop.add_reader(descriptor, ready.set)
                    watches.callback(loop.remove_reader, descriptor)
                if events & pycurl.POLL_OUT:
                    loop.add_writer(descriptor, ready.set)
                    watches.callback(loop.remove_writer, descriptor)
            await ready.wait()
    except NotImplementedError:  # The default event loop on Windows cannot watch a socket.
        await asyncio.to_thread(_wait, dict(sockets), min(seconds, 0.05))
    finally:
        timer.cancel()
