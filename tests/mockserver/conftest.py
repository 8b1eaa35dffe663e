import asyncio
import contextlib

import anthropic
import httpx2
import openai
import pytest

from tests.mockserver.calls import TOKEN
from wetcheck_server.server import Server
from wetcheck_server.settings import EXAMPLE_KEY, Settings


class Running:
    """A server with a raw client, a control client, and the official SDKs in their strict mode."""

    def __init__(self, server, stack):
        self.server, self.url, self._stack = server, server.url, stack
        self.http = self.client({"Authorization": f"Bearer {EXAMPLE_KEY}"})
        self.control = self.client({"Authorization": f"Bearer {TOKEN}"})

    @property
    def heard(self):
        """The texts of the latest request that reached a fixed operator."""
        return [message.text for message in self.server.operator.turn.messages]

    def client(self, headers=None):
        client = httpx2.AsyncClient(base_url=self.url, headers=headers, verify=False, trust_env=False, timeout=30)
        self._stack.push_async_callback(client.aclose)
        return client

    def _sdk(self, kind, base_url):
        options = {"max_retries": 0, "timeout": 30, "_strict_response_validation": True}
        client = kind(api_key=EXAMPLE_KEY, base_url=base_url, **options)
        self._stack.push_async_callback(client.close)
        return client

    def openai(self):
        return self._sdk(openai.AsyncOpenAI, f"{self.url}/v1")

    def anthropic(self):
        return self._sdk(anthropic.AsyncAnthropic, self.url)

    async def post(self, api, body, **headers):
        paths = {"chat": "chat/completions", "count_tokens": "messages/count_tokens"}
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if api in ("messages", "count_tokens"):
            headers["anthropic-version"] = "2023-06-01"
        content = {"content": body} if isinstance(body, bytes | str) else {"json": body}
        return await self.http.post(f"/v1/{paths.get(api, api)}", headers=headers, **content)

    async def set_presence(self, **presence):
        (await self.control.put("/control/presence", json={"online": True, **presence})).raise_for_status()

    async def waiting(self, api, body, **headers):
        """Sends a request that waits for the control API. Gives the caller's task, and what the operator is shown."""
        await self.set_presence()
        cursor = (await self.control.get("/control/requests")).json()["cursor"]
        caller = asyncio.create_task(self.post(api, body, **headers))
        self._stack.callback(caller.cancel)
        shown = await self.control.get("/control/requests", params={"after": cursor, "wait": 20})
        return caller, shown.json()["requests"][0]

    async def reply(self, request, **reply):
        return await self.control.post(f"/control/requests/{request['id']}/reply", json=reply)


class Fixed:
    def __init__(self, reply):
        self.reply = reply

    def answer(self, turn):
        self.turn = turn
        return self.reply


@pytest.fixture
async def start():
    async with contextlib.AsyncExitStack() as stack:

        async def start(reply=None, ids=None, **settings):
            server = Server(Settings(control_token=TOKEN, **settings), reply and Fixed(reply), ids=ids)
            return Running(await stack.enter_async_context(server), stack)

        yield start


@pytest.fixture
async def running(start):
    return await start()
