"""Reserves the operator's seat, which is the right to act as a target's operator, for one run at a time.

Otherwise one run would take the target offline, or fill it, while another judges it.
"""

import asyncio
import contextlib
import hashlib
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path

import aiohttp

from wetcheck.drivers.additions import NO_ADDITIONS, Additions
from wetcheck.drivers.connecting import proxy_for
from wetcheck.operators.dispatcher import ANOTHER_RUN, OperatorFailedError

# A run that is killed leaves the seat reserved for this long.
LEASE_SECONDS = 20
_RENEW_SECONDS = 4
_RETRY_SECONDS = 0.25


class ControlSeat:
    """A reservation through the control API. The processes of one run give the same `holder`."""

    def __init__(self, url: str, token: str, holder: str, additions: Additions = NO_ADDITIONS) -> None:
        self._url, self._token, self._holder, self._additions = url, token, holder, additions

    @contextlib.asynccontextmanager
    async def reserved(self, wait_seconds: float) -> AsyncIterator[None]:
        """Renews the reservation meanwhile. It lasts until `release`, or until its lease runs out."""
        await _wait_until(self._reserve, wait_seconds)
        renewing = asyncio.create_task(self._keep_renewing())
        try:
            yield
        finally:
            renewing.cancel()

    async def release(self) -> None:
        await self._call("DELETE")

    async def _keep_renewing(self) -> None:
        while True:
            await asyncio.sleep(_RENEW_SECONDS)
            await self._reserve()

    async def _reserve(self) -> bool:
        return await self._call("PUT") != 409

    async def _call(self, method: str) -> int:
        """A wrong URL or token is left for the sign-in to report, after the target itself has been tried."""
        headers = self._additions.headers | {"authorization": f"Bearer {self._token}"}
        url, body = self._additions.url(f"{self._url}/control/seat"), {"holder": self._holder, "lease": LEASE_SECONDS}
        with contextlib.suppress(aiohttp.ClientError, TimeoutError):
            async with (
                asyncio.timeout(_RENEW_SECONDS),
                aiohttp.ClientSession(headers=headers, proxy=proxy_for(self._url)) as session,
                session.request(method, url, json=body, allow_redirects=False) as response,
            ):
                return response.status
        return 0


@contextlib.asynccontextmanager
async def locked_on_this_machine(root: str, wait_seconds: float) -> AsyncIterator[None]:
    """For a console that knows no reservations. The dispatcher notices a run on another machine by its requests."""
    from filelock import FileLock, Timeout  # slow to import

    name = f"wetcheck-seat-{hashlib.sha256(root.encode()).hexdigest()[:16]}.lock"
    lock = FileLock(Path(tempfile.gettempdir(), name), mode=0o666, thread_local=False)

    async def acquire() -> bool:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
        except PermissionError:  # the file is another user's
            pass
        return True

    await _wait_until(acquire, wait_seconds)
    try:
        yield
    finally:
        lock.release()


async def _wait_until(is_ours: Callable[[], Awaitable[bool]], seconds: float) -> None:
    latest = time.monotonic() + seconds
    while not await is_ours():
        if time.monotonic() > latest:
            raise OperatorFailedError(f"{ANOTHER_RUN}, and did not leave it within {seconds:g} s (--timeout)")
        await asyncio.sleep(_RETRY_SECONDS)
