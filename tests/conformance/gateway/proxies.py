"""Gateways for the tests. All but the last two do nothing wrong."""

import asyncio
import contextlib
import random

import aiohttp
from aiohttp import test_utils, web
from yarl import URL

from benchmarks.field_faults import FAULTS, Proxy
from tests.fronts import in_front_of


@contextlib.asynccontextmanager
async def byte_for_byte(upstream, jitter=0.0):
    """With `jitter`, it waits up to so many seconds before each write, and cuts what it read at a random place."""
    chance, connections = random.Random(7), set()

    async def copy(reader, writer):
        with contextlib.suppress(ConnectionError), contextlib.closing(writer):
            while data := await reader.read(1 << 16):
                cut = chance.randrange(len(data)) if jitter else 0
                for piece in filter(None, (data[:cut], data[cut:])):
                    await asyncio.sleep(chance.uniform(0, jitter))
                    writer.write(piece)
                    await writer.drain()

    async def connect(from_caller, to_caller):
        connections.add(asyncio.current_task())
        from_upstream, to_upstream = await asyncio.open_connection(URL(upstream).host, URL(upstream).port)
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.gather(copy(from_caller, to_upstream), copy(from_upstream, to_caller))

    listener = await asyncio.start_server(connect, "127.0.0.1", 0)
    with contextlib.closing(listener):
        try:
            yield f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        finally:
            for task in connections:
                task.cancel()
            await asyncio.gather(*connections, return_exceptions=True)


def retrying(upstream, statuses):
    """Sends a request up to three times while it gets one of these statuses. It passes on no stream as it comes."""

    async def handle(request, forward):
        for _ in range(3):
            if (response := await forward()).status not in statuses:
                break
        return response

    return in_front_of(upstream, handle)


@contextlib.asynccontextmanager
async def resting(upstream):
    """Has given its upstream a rest after an error, and turns every real request away."""

    async def answer(request):
        if request.method == "GET":
            return web.json_response({"object": "list", "data": [{"id": "moses"}]})
        status = 429 if b"messages" in await request.read() else 400
        error = {"message": "No deployment is available.", "type": "error", "param": None, "code": None}
        return web.json_response({"error": error}, status=status, headers={"retry-after": "60"})

    async with test_utils.RawTestServer(answer) as server:
        yield str(server.make_url(""))


@contextlib.asynccontextmanager
async def reusing(upstream):
    """Gives the next caller the reply that the one before did not wait for."""
    unread = []

    async def fetch(request, body):
        async with session.request(request.method, upstream + request.path, data=body, headers=request.headers) as got:
            return web.Response(status=got.status, body=await got.read(), content_type=got.content_type)

    async def forward(request):
        body = await request.read()
        fetching = asyncio.create_task(fetch(request, body))
        try:
            response = await asyncio.shield(fetching)
        except asyncio.CancelledError:
            unread.append(fetching)
            raise
        return await unread.pop() if unread and b"colour" in body else response

    async with aiohttp.ClientSession() as session, test_utils.RawTestServer(forward) as server:
        yield str(server.make_url(""))


def with_field_fault(name):
    @contextlib.asynccontextmanager
    async def start(upstream):
        async with Proxy(upstream, FAULTS[name]) as proxy:
            yield proxy.url

    return start
