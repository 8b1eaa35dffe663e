"""Keeps within the target's capacity and rate, so that a busy target is waited for and never failed."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from email.utils import parsedate_to_datetime

BUSY = (429, 503, 529)
# One Retry-After of up to this length is honoured even where it outlasts our patience: rates are set by the minute.
LONGEST_RETRY_AFTER = 65
# However well the other cases fare, one case waits at most this many times our patience.
CASE_FACTOR = 10


class Pacer:
    def __init__(self, capacity: int, patience: float) -> None:
        self._ceiling = self._slots = capacity
        self._patience = patience
        self._in_flight = self._successes = 0
        self._freed = asyncio.Condition()
        self._resume_at = 0.0
        self._stalled_since: float | None = None

    @contextlib.asynccontextmanager
    async def slot(self, takes_capacity: bool) -> AsyncIterator[None]:
        if takes_capacity:
            async with self._freed:
                await self._freed.wait_for(lambda: self._in_flight < self._slots)
                self._in_flight += 1
        try:
            while (pause := self._resume_at - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            yield
        finally:
            if takes_capacity:
                self._in_flight -= 1
                async with self._freed:
                    self._freed.notify(max(self._slots - self._in_flight, 0))

    def got_through(self) -> None:
        self._stalled_since = None
        self._successes += 1
        # Someone else may have held the capacity, so now and then we try for more.
        if self._successes % (50 * self._slots) == 0:
            self._slots = min(self._slots + 1, self._ceiling)

    async def waited(self, retry_after: str | None, attempt: int, first_tried: float) -> bool:
        """Wait after a busy answer. False if our patience is at an end."""
        now = time.monotonic()
        self._slots = max(1, min(self._slots, self._in_flight))
        if self._stalled_since is None:
            self._stalled_since = now
        request = _seconds(retry_after)
        is_hopeless = now - self._stalled_since > self._patience or now - first_tried > CASE_FACTOR * self._patience
        if is_hopeless or request > max(self._patience, LONGEST_RETRY_AFTER):
            return False
        self._resume_at = max(self._resume_at, now + request)
        await asyncio.sleep(max(request, min(0.02 * 2 ** min(attempt, 10), 2)))
        return True


def _seconds(retry_after: str | None) -> float:
    with contextlib.suppress(ValueError):
        return max(0.0, float(retry_after or 0))
    with contextlib.suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(str(retry_after)).timestamp() - time.time())
    return 0
