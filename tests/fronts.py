"""A small proxy, for tests that put something between the harness and a server."""

import contextlib

from aiohttp import ClientSession, web
from aiohttp.test_utils import RawTestServer

_OF_ONE_HOP = ("host", "content-length", "transfer-encoding", "connection")


@contextlib.asynccontextmanager
async def in_front_of(upstream, handler):
    """Gives the proxy's URL. `handler(request, forward)` answers each request.

    `forward()` sends the request on, and gives the whole response. Its keywords replace parts of the request.
    """

    async def handle(request):
        sent = await request.read()

        async def forward(body=sent, to=upstream, headers=request.headers, path=request.raw_path):
            async with session.request(request.method, to + path, headers=_passed(headers), data=body or None) as got:
                return web.Response(status=got.status, headers=_passed(got.headers), body=await got.read())

        return await handler(request, forward)

    async with ClientSession(auto_decompress=False) as session, RawTestServer(handle) as server:
        yield str(server.make_url(""))


def _passed(headers):
    return {name: value for name, value in headers.items() if name.lower() not in _OF_ONE_HOP}
