"""Runs cases on an event loop in another thread, so that they overlap while pytest takes one item at a time."""

import asyncio
import contextlib
import threading
from collections.abc import Coroutine, Iterable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar

from wetcheck.catalog.cases import Case
from wetcheck.planning.plan import Plan
from wetcheck.play.case_record import CaseRecord
from wetcheck.session.run import Run

T = TypeVar("T")
_CLOSING_SECONDS = 5


class Background:
    def __init__(self, plan: Plan, lock_path: Path | None = None, one_by_one: bool = False) -> None:
        """The processes that share `lock_path` share a target, and only one at a time may change its state."""
        self._lock = None
        if lock_path:
            from filelock import ReadWriteLock  # slow to import, and only xdist needs it

            self._lock = ReadWriteLock(lock_path)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="wetcheck", daemon=True).start()
        self._run = Run(plan, lock_path.parent.name if lock_path else "", one_by_one)
        self.tally = self._run.tally
        self._opening: Future[Run] | None = None
        self._futures: dict[Case, Future[CaseRecord]] = {}

    def open(self) -> Run:
        self._opening = self._opening or self._submit(self._run.__aenter__())
        return self._opening.result()

    def start(self, cases: Iterable[Case]) -> None:
        self.open()
        self._futures |= {case: self._submit(self._run.play(case)) for case in cases if case not in self._futures}

    def result(self, case: Case) -> CaseRecord:
        if case in self._futures:
            return self._futures[case].result()
        lock: Any = contextlib.nullcontext()
        if self._lock:
            lock = self._lock.write_lock() if case.scenario.entry.given else self._lock.read_lock()
        with lock:
            self.start([case])
            return self._futures[case].result()

    def finished(self) -> list[CaseRecord]:
        return [future.result() for future in self._futures.values() if future.done()] + self._run.unreviewed

    def close(self) -> None:
        if self._opening:
            self._opening.cancel()
            with contextlib.suppress(TimeoutError):
                self._submit(self._shut_down()).result(_CLOSING_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _shut_down(self) -> None:
        await self._run.__aexit__()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    def _submit(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)
