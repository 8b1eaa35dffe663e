from contextlib import asynccontextmanager, closing

import aiohttp
import pytest

from wetcheck_server import store
from wetcheck_server.server import Server
from wetcheck_server.settings import EXAMPLE_KEY, Settings


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def durable(folder):
    """Starts a server on `folder`, with its `store`, and a `post` that gives a status and a body."""

    @asynccontextmanager
    async def start(**settings):
        server = Server(Settings(**settings))
        with closing(store.attach(server, folder)) as server.store:
            async with server, aiohttp.ClientSession(server.url) as http:

                async def post(text="hello", key=EXAMPLE_KEY, path="responses", headers=(), **fields):
                    headers = {"Authorization": f"Bearer {key}", "anthropic-version": "2023-06-01", **dict(headers)}
                    body = {"model": "moses", **({"input": text} if path == "responses" else {}), **fields}
                    response = await http.post(f"/v1/{path}", json=body, headers=headers)
                    return response.status, await response.text()

                server.post = post
                yield server

    return start


@pytest.fixture
def on_disk(folder):
    return lambda: b"".join(path.read_bytes() for path in folder.iterdir() if path.suffix != ".lock")
