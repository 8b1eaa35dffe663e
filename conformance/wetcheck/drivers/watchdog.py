"""Ends a wait whose deadline keeps moving."""

import asyncio
import time
from collections.abc import Callable

_POLL_SECONDS = 0.25


class Watchdog:
    def __init__(self, is_overdue: Callable[[float], bool], timeout: asyncio.Timeout) -> None:
        """Makes `timeout` expire once `is_overdue` says so.

        `is_overdue` is told for how long our own process was not listening, as while it imported an SDK.
        That time must not be held against the target.
        """
        self._is_overdue, self._timeout, self._paused = is_overdue, timeout, 0.0
        self._look_later()

    def stop(self) -> None:
        self._timer.cancel()

    def _look_later(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(_POLL_SECONDS, self._look, time.monotonic() + _POLL_SECONDS)

    def _look(self, due: float) -> None:
        self._paused += max(time.monotonic() - due, 0)
        if self._is_overdue(self._paused):
            self._timeout.reschedule(0)
        else:
            self._look_later()
