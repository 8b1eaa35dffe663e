"""Keeps within the target's capacity and rate, and waits for a busy target instead of failing it."""

import asyncio
import contextlib
import sys
import time
from collections.abc import AsyncIterator, Mapping
from email.utils import parsedate_to_datetime

# Rate limits are often per minute, so one Retry-After of up to this length is honoured even past `busy_seconds`.
LONGEST_RETRY_AFTER = 65
# Even while other cases succeed, one case waits at most this many times `busy_seconds`.
CASE_FACTOR = 10


class Pacer:
    def __init__(self, capacity: int, busy_seconds: float) -> None:
        """`busy_seconds` is how long to keep trying while no request succeeds."""
        self._ceiling = self._slots = capacity
        self._busy_seconds = busy_seconds
        self._in_flight = self._successes = 0
        self._sending = 0  # also the requests that take no capacity; a lax target may still give them to its model
        self._freed = asyncio.Condition()
        self._alone: asyncio.Task[object] | None = None
        self._turns = asyncio.Lock()
        self._resume_at = 0.0
        self._stalled_since: float | None = None

    @contextlib.asynccontextmanager
    async def slot(self, takes_capacity: bool) -> AsyncIterator[None]:
        task = asyncio.current_task()

        def may_send() -> bool:
            return self._alone in (None, task) and (not takes_capacity or self._in_flight < self._slots)

        if takes_capacity or self._alone:
            async with self._freed:
                await self._freed.wait_for(may_send)
        self._in_flight += takes_capacity
        self._sending += 1
        try:
            while (pause := self._resume_at - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            yield
        finally:
            self._in_flight -= takes_capacity
            self._sending -= 1
            if takes_capacity or self._alone:
                async with self._freed:
                    self._freed.notify(sys.maxsize if self._alone else max(self._slots - self._in_flight, 0))

    @contextlib.asynccontextmanager
    async def alone(self) -> AsyncIterator[None]:
        """Waits for the requests in flight. Inside the block, only this task may send."""
        async with self._turns:
            self._alone = asyncio.current_task()
            try:
                async with self._freed:
                    await self._freed.wait_for(lambda: not self._sending)
                yield
            finally:
                self._alone = None
                async with self._freed:
                    self._freed.notify_all()

    def note_success(self) -> None:
        self._stalled_since = None
        self._successes += 1
        # Someone else may have held the capacity, so now and then we try for more.
        if self._successes % (50 * self._slots) == 0:
            self._slots = min(self._slots + 1, self._ceiling)

    async def back_off(self, headers: Mapping[str, str], tries: int, first_tried: float) -> bool:
        """Waits after a busy answer. Returns False, without waiting, if it is time to give up."""
        now = time.monotonic()
        self._slots = max(1, min(self._slots, self._in_flight))
        if self._stalled_since is None:
            self._stalled_since = now
        requested = _requested_seconds(headers)
        limit = self._busy_seconds
        waited_enough = now - self._stalled_since > limit or now - first_tried > CASE_FACTOR * limit
        if waited_enough or requested > max(limit, LONGEST_RETRY_AFTER):
            return False
        self._resume_at = max(self._resume_at, now + requested)
        await asyncio.sleep(max(requested, min(0.02 * 2 ** min(tries, 10), 2)))
        return True


def _requested_seconds(headers: Mapping[str, str]) -> float:
    # OpenAI and Azure give the wait in milliseconds too, and the SDKs prefer that.
    with contextlib.suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    retry_after = headers.get("retry-after")
    with contextlib.suppress(ValueError):
        return max(0.0, float(retry_after or 0))
    with contextlib.suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(str(retry_after)).timestamp() - time.time())
    return 0
