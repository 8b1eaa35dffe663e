"""Hands each request that an operator sees to the case whose marker it holds."""

import asyncio
import contextlib
import re
import secrets
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, ParamSpec, TypeVar

import msgspec

from wetcheck.operators.adapter import Operator, RejectedError, Seen
from wetcheck.operators.human import HumanOperator

P = ParamSpec("P")
T = TypeVar("T")

# Long enough for `let_lease_expire` to wait until a real lease ends.
CALL_SECONDS = 300
ANOTHER_RUN = "another run of wetcheck holds the operator's seat"
_MARKER = re.compile(rb"wc[0-9a-f]{10}")
# Keeps us from flooding the console when an adapter's `poll` returns at once.
_POLL_PAUSE = 0.02


def new_marker() -> str:
    return "wc" + secrets.token_hex(5)


class OperatorFailedError(Exception):
    """The adapter or the control API failed, which says nothing about the target."""


@contextlib.contextmanager
def adapter_errors() -> Iterator[None]:
    try:
        yield
    except ConnectionError as error:
        raise OperatorFailedError(str(error)) from None
    except Exception as error:
        raise OperatorFailedError(f"the operator adapter failed: {type(error).__name__}: {error}") from None


class Dispatcher:
    def __init__(self, operator: Operator, watches_for_other_runs: bool = False) -> None:
        self.operator, self._watches_for_other_runs = operator, watches_for_other_runs
        self._own_markers: set[bytes] = set()
        self._has_polled = False
        self.sees_requests = not isinstance(operator, HumanOperator)
        self._queues: dict[bytes, asyncio.Queue[Seen | OperatorFailedError]] = {}
        self._known: set[str] = set()
        self._polling: asyncio.Task[None] | None = None

    async def ask(self, method: Callable[P, Awaitable[T]], *args: P.args, **kwargs: P.kwargs) -> T:
        """Calls a method of the operator. Raises OperatorFailedError if it fails, or if an adapter takes too long."""
        try:
            async with asyncio.timeout(CALL_SECONDS if self.sees_requests else None):
                with adapter_errors():
                    return await method(*args, **kwargs)
        except TimeoutError:
            name = method.__name__.lstrip("_")
            raise OperatorFailedError(f"the operator adapter's `{name}` took over {CALL_SECONDS:g} s") from None

    @contextlib.contextmanager
    def watching(self, marker: str) -> Iterator[None]:
        self._queues[marker.encode()] = asyncio.Queue()
        self._own_markers.add(marker.encode())
        if self._polling is None or self._polling.done():
            self._polling = asyncio.create_task(self._keep_polling())
        try:
            yield
        finally:
            del self._queues[marker.encode()]
            if not self._queues and self._polling:
                # Polling renews the lease, which must not happen while another process has taken the target offline.
                self._polling.cancel()
                self._polling = None

    async def next(self, marker: str) -> Seen:
        if not self.sees_requests:
            return Seen(marker, [])
        seen = await self._queues[marker.encode()].get()
        if isinstance(seen, OperatorFailedError):
            raise seen
        return seen

    async def unclaimed(self, marker: str, look_again: bool) -> list[Seen]:
        """The requests with this marker that `next` has not returned."""
        if look_again:
            await self.ask(self._poll, 0)
        return [await self.next(marker) for _ in range(self._queues[marker.encode()].qsize())]

    async def submit(self, seen: Seen, submission: dict[str, Any]) -> str | None:
        """None if it was accepted, or else the reason."""
        return await self.ask(self._submit, seen, submission)

    async def _submit(self, seen: Seen, submission: dict[str, Any]) -> str | None:
        try:
            await self.operator.submit(seen.id, submission)
        except RejectedError as rejection:
            return str(rejection) or "no reason given"
        return None

    async def _keep_polling(self) -> None:
        try:
            while True:
                if not await self.ask(self._poll, 5):
                    await asyncio.sleep(_POLL_PAUSE)
        except OperatorFailedError as failure:
            for queue in self._queues.values():
                queue.put_nowait(failure)

    async def _poll(self, wait: float) -> bool:
        fresh = [seen for seen in await self.operator.poll(wait) if seen.id not in self._known]
        for seen in fresh:
            self._known.add(seen.id)
            markers = set(_MARKER.findall(msgspec.json.encode(seen)))
            # What waited before we came may be left from a run that was killed.
            if self._watches_for_other_runs and self._has_polled and markers and markers.isdisjoint(self._own_markers):
                raise ConnectionError(f"{ANOTHER_RUN} too: the console shows its requests")
            for marker in self._queues.keys() & markers:
                self._queues[marker].put_nowait(seen)
        self._has_polled = True
        return bool(fresh)
