"""Lets `wetcheck run` answer through the operator console, by the same routes as its page.

    WETCHECK_CONSOLE_PASSWORD=... wetcheck run --base-url URL --operator examples.console_operator:ConsoleOperator

To gate another deployment, copy this file and change the routes to those of its console.
"""

import asyncio
import contextlib
import os
from typing import Any

import aiohttp
import msgspec

from wetcheck.operators import Operator, RejectedError, Seen


class ConsoleOperator(Operator):
    def __init__(self) -> None:
        self._http = aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())
        self._headers: dict[str, str] = {}
        self._arrivals: list[str] = []
        self._news = asyncio.Event()
        self._listener: asyncio.Task[None] | None = None
        self._presence = asyncio.Lock()
        self._online = False

    async def start(self, base_url: str, model: str) -> None:
        self._api, self._model = f"{base_url}/console/api", model
        if not (password := os.environ.get("WETCHECK_CONSOLE_PASSWORD")):
            raise ConnectionError("set WETCHECK_CONSOLE_PASSWORD to the console's password")
        await self._ask("GET", "session")
        await self._ask("POST", "session", {"name": "wetcheck", "password": password})
        origin = "/".join(base_url.split("/")[:3])
        socket = await self._http.ws_connect(f"{self._api}/live", headers=self._headers, origin=origin)
        self._seat = (await socket.receive_json())["seat"]
        self._listener = asyncio.create_task(self._listen(socket))
        await self.set_online(True)

    async def poll(self, wait: float) -> list[Seen]:
        if self._listener and self._listener.done():
            raise ConnectionError("the console closed the live connection")
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._news.wait(), wait)
        self._news.clear()
        seen = []
        while self._arrivals:
            with contextlib.suppress(RejectedError):  # it has ended meanwhile
                seen.append(msgspec.convert(await self._ask("GET", f"requests/{self._arrivals.pop(0)}"), Seen))
        return seen

    async def submit(self, request_id: str, submission: dict[str, Any]) -> None:
        await self._ask("POST", f"requests/{request_id}/reply", submission)

    async def set_online(self, online: bool) -> None:
        self._online = online
        await self._renew()

    async def let_lease_expire(self) -> None:
        self._online = False
        await self._renew(online=True, lease=0.1)
        await asyncio.sleep(0.2)

    async def close(self) -> None:
        if self._listener:
            self._listener.cancel()
            with contextlib.suppress(ConnectionError, aiohttp.ClientError):
                await self._ask("DELETE", "session")
        await self._http.close()

    async def _listen(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        async for message in socket:
            news = message.json()
            if news["type"] == "arrived":
                self._arrivals.append(news["request"]["id"])
                self._news.set()
            elif news["type"] == "renew" and self._online:
                await self._renew()

    async def _renew(self, **changes: float) -> None:
        async with self._presence:
            await self._ask("PUT", f"seats/{self._seat}", {"online": self._online, "models": [self._model], **changes})

    async def _ask(self, method: str, path: str, body: object = None) -> Any:
        url = f"{self._api}/{path}"
        async with self._http.request(method, url, json=body, headers=self._headers, allow_redirects=False) as response:
            content = await response.json()
        if path.startswith("requests/") and response.status in (404, 413, 422):
            raise RejectedError(content["error"]["message"])
        if response.status != 200:
            raise ConnectionError(f"{url} answered {response.status}: {content['error']['message']}")
        for name, cookie in response.cookies.items():
            self._headers["Cookie"] = f"{name}={cookie.value}"
        if "csrf_token" in content:
            self._headers["X-CSRF-Token"] = content["csrf_token"]
        return content
