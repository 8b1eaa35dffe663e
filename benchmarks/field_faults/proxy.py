"""The streaming reverse proxy. Without a fault it changes only the headers that belong to one connection."""

import asyncio
import random
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, ExitStack
from functools import partial
from itertools import pairwise
from typing import Self

import aiohttp
from aiohttp import web
from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from .exchange import Api, BrokenUpstreamError, Exchange, Reply, SharedState
from .fault import Fault

APIS: dict[str, Api] = {"/v1/chat/completions": "chat", "/v1/responses": "responses", "/v1/messages": "messages"}
CONNECTION_HEADERS = {"connection", "keep-alive", "transfer-encoding", "te", "trailer", "upgrade", "expect", "host"}
JITTER_SECONDS = 0.004
JITTER_CUTS = 3


class Proxy:
    """Use it as `async with Proxy(upstream, FAULTS[name]) as proxy`, and call `proxy.url`."""

    url: str

    def __init__(self, upstream: str, fault: Fault | None = None, *, port: int = 0, jitter: bool = False) -> None:
        if URL(upstream).scheme not in ("http", "https"):
            raise ValueError(f"the upstream must be an http or https URL, not {upstream!r}")
        self._upstream = URL(upstream).origin()
        self._fault = fault
        self._port = port
        self._jitter = jitter
        self._shared = SharedState()
        self._relays: set[asyncio.Task[web.StreamResponse]] = set()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            self._session = await stack.enter_async_context(
                aiohttp.ClientSession(
                    # A reused connection may be stale, which would look like a failure of the upstream.
                    connector=aiohttp.TCPConnector(limit=0, force_close=True),
                    timeout=aiohttp.ClientTimeout(),
                    cookie_jar=aiohttp.DummyCookieJar(),
                    auto_decompress=False,
                    skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
                )
            )
            app = web.Application(client_max_size=2**30)
            app.router.add_route("*", "/{path:.*}", self._handle)
            app.on_response_prepare.append(remove_default_headers)
            runner = web.AppRunner(app, handler_cancellation=True, auto_decompress=False, shutdown_timeout=0.1)
            await runner.setup()
            stack.push_async_callback(runner.cleanup)
            await web.TCPSite(runner, "127.0.0.1", self._port, backlog=1024).start()
            self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        for relay in self._relays:
            relay.cancel()
        await self._stack.aclose()

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        upstream_requests = ExitStack()
        api = APIS.get(request.path) if request.method == "POST" else None
        send = partial(self._send, request, upstream_requests)
        exchange = Exchange(api, end_to_end(request.headers), await request.read(), self._shared, send)
        # The relay is a task of its own, so that a fault can keep it running after the caller has left.
        relay = asyncio.create_task(self._relay(request, exchange, upstream_requests))
        self._relays.add(relay)
        relay.add_done_callback(self._relays.discard)
        try:
            return await asyncio.shield(relay)
        finally:
            if not exchange.outlives_caller:
                relay.cancel()

    async def _relay(self, request: web.Request, exchange: Exchange, cleanup: ExitStack) -> web.StreamResponse:
        response = web.StreamResponse()
        with cleanup:
            self._shared.open_exchanges.append(exchange)
            cleanup.callback(self._shared.open_exchanges.remove, exchange)
            try:
                fault = self._fault
                reply = await (fault.handle(exchange) if fault and exchange.api in fault.apis else exchange.forward())
                response = RelayedResponse(reply)
                try:
                    await response.prepare(request)
                    async for piece in jittered(reply.body) if self._jitter else reply.body:
                        await response.write(piece)
                except ConnectionError:
                    if exchange.outlives_caller:
                        await reply.read()
            except BrokenUpstreamError:
                # Closing without the end of the body shows the caller what the upstream showed us.
                if request.transport:
                    request.transport.close()
        return response

    async def _send(self, request: web.Request, cleanup: ExitStack, headers: CIMultiDict[str], body: bytes) -> Reply:
        headers = headers.copy()
        headers.popall("Content-Length", None)
        url = URL(f"{self._upstream}{request.rel_url.raw_path_qs}", encoded=True)
        try:
            response = await self._session.request(
                request.method, url, headers=headers, data=body or None, allow_redirects=False
            )
        except aiohttp.ClientError as error:
            raise BrokenUpstreamError from error
        cleanup.callback(response.close)
        # aiohttp discards unread bytes when a connection breaks, so a task takes each piece as soon as it comes.
        queue: asyncio.Queue[bytes | None] = asyncio.Queue()
        reader = asyncio.create_task(read_pieces(response, queue))
        cleanup.callback(reader.cancel)

        async def pieces() -> AsyncIterator[bytes]:
            while (piece := await queue.get()) is not None:
                yield piece
            if not await reader:
                raise BrokenUpstreamError

        return Reply(response.status, end_to_end(response.headers), pieces())


class RelayedResponse(web.StreamResponse):
    def __init__(self, reply: Reply) -> None:
        super().__init__(status=reply.status, headers=reply.headers)
        self.absent_headers = [name for name in ("Content-Type", "Date", "Server") if name not in reply.headers]


async def remove_default_headers(_: web.Request, response: web.StreamResponse) -> None:
    if isinstance(response, RelayedResponse):
        for name in response.absent_headers:
            response.headers.popall(name, None)


def end_to_end(headers: CIMultiDictProxy[str]) -> CIMultiDict[str]:
    return CIMultiDict((name, value) for name, value in headers.items() if name.lower() not in CONNECTION_HEADERS)


async def read_pieces(response: aiohttp.ClientResponse, queue: asyncio.Queue[bytes | None]) -> bool:
    """Queue the pieces of the body and then None. Tell whether the body was whole."""
    try:
        async for piece, _ in response.content.iter_chunks():
            if piece:
                queue.put_nowait(piece)
    except aiohttp.ClientError:
        return False
    finally:
        queue.put_nowait(None)
    return True


async def jittered(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    async for piece in body:
        cuts = {random.randint(0, len(piece)) for _ in range(random.randint(0, JITTER_CUTS))}
        for start, end in pairwise(sorted({0, *cuts, len(piece)})):
            await asyncio.sleep(random.uniform(0, JITTER_SECONDS))
            yield piece[start:end]
