"""Acts as the operator of a `wetcheck serve`, through its control API."""

import asyncio
import contextlib
import time
from typing import Any

import aiohttp
import msgspec

from wetcheck.drivers.additions import NO_ADDITIONS, Additions
from wetcheck.drivers.connecting import proxy_for, why_it_failed
from wetcheck.operators.adapter import Operator, RejectedError, Seen
from wetcheck.operators.transcript import Transcript

LEASE_SECONDS = 30
BRIEF_LEASE_SECONDS = 0.1


class _Feed(msgspec.Struct):
    cursor: int
    requests: list[Seen] = []


class ControlOperator(Operator):
    def __init__(self, url: str, token: str, stays_online: bool = False, additions: Additions = NO_ADDITIONS) -> None:
        """With `stays_online`, closing does not sign out, because other processes of this run still need it."""
        self._url, self._stays_online, self._additions = url, stays_online, additions
        self._session = aiohttp.ClientSession(
            headers=additions.headers | {"authorization": f"Bearer {token}", "content-type": "application/json"},
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=30),
            proxy=proxy_for(url),
        )
        self._cursor = 0
        self._renewed: float | None = None  # None while offline
        self._presence = asyncio.Lock()

    async def start(self, base_url: str, model: str) -> None:
        await self.set_online(True)
        self._cursor = msgspec.json.decode(await self._call("GET", "requests"), type=_Feed).cursor

    async def poll(self, wait: float) -> list[Seen]:
        async with self._presence:
            if self._renewed is not None and time.monotonic() - self._renewed > LEASE_SECONDS / 3:
                await self._be_present(True, LEASE_SECONDS)
        feed = msgspec.json.decode(await self._call("GET", f"requests?after={self._cursor}&wait={wait}"), type=_Feed)
        self._cursor = max(self._cursor, feed.cursor)
        return feed.requests

    async def submit(self, request_id: str, submission: dict[str, Any]) -> None:
        await self._call("POST", f"requests/{request_id}/reply", submission)

    async def transcript(self, request_id: str) -> Transcript:
        return msgspec.json.decode(await self._call("GET", f"requests/{request_id}"), type=Transcript)

    async def step(self, request_id: str, events: int) -> None:
        await self._call("POST", f"requests/{request_id}/step", {"events": events})

    async def refused(self, marker: str) -> list[Transcript]:
        return msgspec.json.decode(await self._call("GET", f"refused?holding={marker}"), type=list[Transcript])

    async def close(self) -> None:
        if not self._stays_online:
            with contextlib.suppress(ConnectionError):
                await self._call("DELETE", "presence")
        await self._session.close()

    async def set_online(self, online: bool) -> None:
        async with self._presence:
            await self._be_present(online, LEASE_SECONDS)

    async def let_lease_expire(self) -> None:
        async with self._presence:
            await self._be_present(True, BRIEF_LEASE_SECONDS)
            self._renewed = None
        await asyncio.sleep(2 * BRIEF_LEASE_SECONDS)

    async def configure(self, settings: dict[str, float]) -> None:
        await self._call("PUT" if settings else "DELETE", "settings", settings or None)

    async def _be_present(self, online: bool, lease: float) -> None:
        await self._call("PUT", "presence", {"online": online, "lease": lease})
        self._renewed = time.monotonic() if online else None

    async def _call(self, method: str, path: str, body: Any = None) -> bytes:
        url, data = (
            self._additions.url(f"{self._url}/control/{path}"),
            None if body is None else msgspec.json.encode(body),
        )
        try:
            async with self._session.request(method, url, data=data, allow_redirects=False) as response:
                content = await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise ConnectionError(f"cannot reach the control API at {self._url}: {why_it_failed(error)}") from None
        if method == "POST" and response.status in (404, 413, 422):
            raise RejectedError(msgspec.json.decode(content)["error"]["message"])
        if response.status in (401, 403):
            raise ConnectionError(f"the control API at {self._url} refused the control token")
        if response.status >= 300:
            raise ConnectionError(
                f"{self._url} is not a `wetcheck serve` with a control token: {path} gave {response.status}"
            )
        return content
