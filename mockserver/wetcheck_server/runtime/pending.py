"""The desk: who is present, and which requests wait for them. The control API and the console share it."""

import asyncio
import time
from collections.abc import Callable, Collection
from typing import Literal, NamedTuple

from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError
from wetcheck_server.runtime.memory import Ending
from wetcheck_server.turn import Reply, Turn

Event = Literal["arrived"] | Ending


class Gone(LookupError):
    """The request no longer waits."""


class Waiting(NamedTuple):
    turn: Turn
    expires_at: float
    """The deadline, in seconds since the epoch."""
    complete: Callable[[Reply], Encoded]
    done: "asyncio.Future[Encoded]"


class _Seat(NamedTuple):
    until: float
    models: Collection[str] | None


class PendingRequests:
    """Use it only from the server's event loop."""

    def __init__(self) -> None:
        self.waiting: dict[str, Waiting] = {}
        self.reserved_by: str | None = None
        """While this is set, every request comes to the desk, and only this holder's lease counts."""
        self._seats: dict[str, _Seat] = {}
        self._subscribers: list[Callable[[Event, Waiting], None]] = []

    def sit(self, holder: str, lease: float = 30, models: Collection[str] | None = None) -> None:
        """Takes a seat for these models (None: all), or renews its lease."""
        now = time.monotonic()
        self._seats = {name: seat for name, seat in self._seats.items() if seat.until > now}
        self._seats[holder] = _Seat(now + lease, models)

    def leave(self, holder: str) -> None:
        self._seats.pop(holder, None)

    def online(self, model: str) -> bool:
        now = time.monotonic()
        return any(
            seat.until > now and (seat.models is None or model in seat.models) and self.reserved_by in (None, holder)
            for holder, seat in self._seats.items()
        )

    def subscribe(self, subscriber: Callable[[Event, Waiting], None]) -> Callable[[], None]:
        """Tells `subscriber` when a request arrives and how it ends. Call the result to stop."""
        self._subscribers.append(subscriber)
        return lambda: self._subscribers.remove(subscriber)

    def submit(self, request_id: str, reply: Reply) -> None:
        """Answers a request. After a Rejection, or an ApiError from the store, it still waits."""
        waiting = self.waiting.get(request_id)
        if waiting is None or waiting.done.done():
            raise Gone(request_id)
        waiting.done.set_result(waiting.complete(reply))
        self.remove(request_id, "answered")

    def fail(self, request_id: str, error: ApiError) -> None:
        """Ends a request with an error for its caller."""
        waiting = self.waiting.get(request_id)
        if waiting is None or waiting.done.done():
            raise Gone(request_id)
        waiting.done.set_exception(error)
        self.remove(request_id, "failed")

    def add(self, waiting: Waiting) -> None:
        self.waiting[waiting.turn.id] = waiting
        self._tell("arrived", waiting)

    def remove(self, request_id: str, ending: Ending) -> None:
        if waiting := self.waiting.pop(request_id, None):
            self._tell(ending, waiting)

    def _tell(self, event: Event, waiting: Waiting) -> None:
        for subscriber in tuple(self._subscribers):
            subscriber(event, waiting)
