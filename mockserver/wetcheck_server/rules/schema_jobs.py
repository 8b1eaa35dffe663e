"""Lets plain functions use the schema worker without blocking the event loop.

On the loop, `result_of` raises Postponed for a job that has not run yet. `finish` waits for the job, and then calls the
interrupted step again. So a step must change nothing before its last job.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from wetcheck_server.errors import invalid

T = TypeVar("T")
Job = tuple[Callable[..., Any], tuple[Any, ...]]

SECONDS: float = 2  # of processor time, so that a busy machine refuses no more than an idle one


class Postponed(Exception):
    def __init__(self, jobs: list[Job]) -> None:
        self.jobs = jobs


@dataclass
class _Account:
    """All jobs of one request (one asyncio task) share SECONDS. Otherwise each of its tools could take that long."""

    spent: float = 0
    results: dict[str, Any] = field(default_factory=dict)


_accounts: "WeakKeyDictionary[asyncio.Task[Any], _Account]" = WeakKeyDictionary()


def result_of(function: Callable[..., T], *arguments: Any) -> T:
    """Gives the function's result or raises its error. Raises ApiError if it was too costly."""
    from wetcheck_server.rules import schema_worker

    job = (function, arguments)
    if (account := _account()) is None:
        result, _ = schema_worker.ask(SECONDS, *job)
    elif (name := repr(job)) in account.results:
        result = account.results[name]
    elif account.spent < SECONDS:
        raise Postponed([job])
    else:
        result = MemoryError()
    if isinstance(result, MemoryError):
        cost = f"{SECONDS:g} s or {schema_worker.MEMORY_BYTES >> 20} MiB"
        raise invalid(f"The schemas are too costly: they need more than {cost} to apply.", None, "schema_too_costly")
    if isinstance(result, Exception):
        raise result
    return cast(T, result)


async def finish(step: Callable[..., T], *arguments: Any) -> T:
    """Calls `step` until it is no longer postponed."""
    from wetcheck_server.rules import schema_worker

    account, is_repeated = _account(), False
    assert account
    while True:
        started = time.thread_time()
        try:
            return step(*arguments)
        except Postponed as postponed:
            jobs = postponed.jobs
        if is_repeated:  # or a request with many schemas could keep the loop busy with its repetitions
            account.spent += time.thread_time() - started
        is_repeated = True
        for job in jobs:
            if account.spent < SECONDS and (name := repr(job)) not in account.results:
                account.results[name], seconds = await schema_worker.ask_later(SECONDS - account.spent, *job)
                account.spent += seconds


def now_or_later(step: Callable[..., T], *arguments: Any) -> T | Awaitable[T]:
    try:
        return step(*arguments)
    except Postponed:
        return finish(step, *arguments)


def _account() -> _Account | None:
    try:
        task = asyncio.current_task()
    except RuntimeError:  # off the event loop
        return None
    return _accounts.setdefault(task, _Account()) if task else None
