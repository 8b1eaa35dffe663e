from contextlib import closing

import aiohttp
import pytest

from tests.mockserver.console.serving import KEY, PASSWORD
from wetcheck_server import console, store
from wetcheck_server.operators.auto import TO_PERSON
from wetcheck_server.server import Server


class Visitor:
    """Speaks to the console's API as its page does."""

    def __init__(self, http, url):
        self.http, self.url, self.csrf_token = http, url, ""

    async def ask(self, method, path, body=None, **headers):
        headers = {"X-CSRF-Token": self.csrf_token} | {name.replace("_", "-"): headers[name] for name in headers}
        options = {"data": body} if isinstance(body, bytes) else {"json": body}
        response = await self.http.request(method, f"{self.url}/console/api/{path}", headers=headers, **options)
        response.content_json = await response.json()
        self.csrf_token = response.content_json.get("csrf_token", self.csrf_token)
        return response

    async def sign_in(self, password=PASSWORD):
        await self.ask("GET", "session")
        return await self.ask("POST", "session", {"name": "Ada", "password": password})

    async def go_online(self, **presence):
        await self.sign_in()
        self.socket = await self.http.ws_connect(f"{self.url}/console/api/live", origin=self.url)
        self.seat = (await self.hear("hello"))["seat"]
        await self.ask("PUT", f"seats/{self.seat}", {"online": True, **presence})

    async def hear(self, kind):
        while (news := await self.socket.receive_json(timeout=60))["type"] != kind:
            pass
        return news

    async def call_model(self, text="hello"):
        body = {"model": "moses", "messages": [{"role": "user", "content": text}]}
        headers = {"Authorization": f"Bearer {KEY}"}
        response = await self.http.post(f"{self.url}/v1/chat/completions", json=body, headers=headers)
        return response.status, await response.json()


@pytest.fixture
async def served(tmp_path):
    """A console in this process; `served.store` is its store."""
    server = Server(operator=TO_PERSON)
    with closing(store.attach(server, tmp_path)) as server.store:
        console.attach(server, server.store, PASSWORD)
        async with server:
            yield server


@pytest.fixture
async def visitor(served):
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:
        yield Visitor(http, served.url)


@pytest.fixture
def desk(tmp_path, page, page_problems):
    from tests.mockserver.console.desk import Desk

    with closing(Desk(tmp_path)) as desk:
        yield desk
        for tab in page.context.pages:
            tab.close()
    # Chromium logs each refused or cut request, and these tests provoke many.
    page_problems[:] = [line for line in page_problems if "Failed to load" not in line and "WebSocket" not in line]


@pytest.fixture
def ada(page, desk):
    """Ada's page, signed in."""
    from tests.mockserver.console.using import sign_in

    return sign_in(page, desk.url)
