import asyncio
import inspect

import pytest

from ai_client import AsyncStream
from tests.libraries.ai_client.canned import KEY, Server


@pytest.fixture
def server():
    server = Server()
    yield server
    server.stop()


class Blocking:
    """Gives an async client or stream the face of the sync one, so that each test covers both."""

    def __init__(self, inner, loop):
        self.inner, self.loop = inner, loop

    def __getattr__(self, name):
        def call(*args, **options):
            result = getattr(self.inner, name)(*args, **options)
            if inspect.isawaitable(result):
                result = self.loop.run_until_complete(result)
            return Blocking(result, self.loop) if isinstance(result, AsyncStream) else result

        return call

    def __iter__(self):
        return self

    def __next__(self):
        if (event := self.loop.run_until_complete(anext(self.inner, None))) is None:
            raise StopIteration
        return event

    def __repr__(self):
        return repr(self.inner)


@pytest.fixture(params=["sync", "async"])
def connect(request, server):
    """Makes a module's client for `server`."""
    loop = asyncio.new_event_loop()
    clients = []

    def make(module, url=server.url, api_key=KEY, **settings):
        if request.param == "sync":
            clients.append(module.Client(url, api_key, **settings))
        else:
            clients.append(Blocking(module.AsyncClient(url, api_key, **settings), loop))
        return clients[-1]

    yield make
    for client in clients:
        client.close()
    loop.run_until_complete(loop.shutdown_asyncgens())
    loop.close()
