"""The requests that wait for a reply from the control API or the console, and who is online to give one."""

import asyncio
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal, NamedTuple

from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import Declined
from wetcheck_server.runtime.memory import Ending, Stored
from wetcheck_server.turn import Reply, Turn

Event = Literal["arrived"] | Ending


class Gone(LookupError):
    """The request no longer waits."""


@dataclass
class Waiting:
    turn: Turn
    expires_at: float
    """The deadline, in seconds since the epoch."""
    complete: Callable[[Reply], tuple[Encoded, Stored | None]]
    done: "asyncio.Future[Encoded]"
    source: str | None = None
    """Who answered or declined."""
    storing: bool = False


class _Lease(NamedTuple):
    until: float
    models: Collection[str] | None


class PendingRequests:
    """Use it only from the server's event loop."""

    def __init__(self) -> None:
        self.waiting: dict[str, Waiting] = {}
        self.reserved_by: str | None = None
        """While this is set, every request waits here, and only the lease of this holder counts."""
        self._leases: dict[str, _Lease] = {}
        self._subscribers: list[Callable[[Event, Waiting], None]] = []

    def set_online(self, holder: str, lease: float = 30, models: Collection[str] | None = None) -> None:
        """Marks `holder` as online for `lease` seconds, for these models. None means every model."""
        now = time.monotonic()
        self._leases = {name: held for name, held in self._leases.items() if held.until > now}
        self._leases[holder] = _Lease(now + lease, models)

    def set_offline(self, holder: str) -> None:
        self._leases.pop(holder, None)

    def online(self, model: str) -> bool:
        now = time.monotonic()
        return any(
            held.until > now and (held.models is None or model in held.models) and self.reserved_by in (None, holder)
            for holder, held in self._leases.items()
        )

    def subscribe(self, subscriber: Callable[[Event, Waiting], None]) -> Callable[[], None]:
        """Tells `subscriber` when a request arrives and how it ends. Call the result to stop."""
        self._subscribers.append(subscriber)
        return lambda: self._subscribers.remove(subscriber)

    def submit(self, request_id: str, reply: Reply) -> Stored | None:
        """Answers a request. If this raises Rejection, or the reply cannot be stored, the request still waits."""
        waiting = self._unanswered(request_id)
        encoded, stored = waiting.complete(reply)

        def finish(_: object = None) -> None:
            waiting.storing = False
            if stored is None or stored.result() is None:
                if not waiting.done.done():
                    waiting.done.set_result(encoded)
                waiting.source = reply.source
                self.remove(request_id, "answered")
            elif waiting.done.done():
                self.remove(request_id, "failed")

        if stored:
            waiting.storing = True
            stored.add_done_callback(finish)
        else:
            finish()
        return stored

    def decline(self, request_id: str, source: str) -> None:
        waiting = self._unanswered(request_id)
        waiting.done.set_exception(Declined(waiting.turn.model, source))
        waiting.source = source
        self.remove(request_id, "declined")

    def add(self, waiting: Waiting) -> None:
        self.waiting[waiting.turn.id] = waiting
        self._tell("arrived", waiting)

    def remove(self, request_id: str, ending: Ending) -> None:
        """While a reply is being stored, the result of that decides how its request ends."""
        if (waiting := self.waiting.get(request_id)) and not waiting.storing:
            del self.waiting[request_id]
            self._tell(ending, waiting)

    def _unanswered(self, request_id: str) -> Waiting:
        waiting = self.waiting.get(request_id)
        if waiting is None or waiting.storing or waiting.done.done():
            raise Gone(request_id)
        return waiting

    def _tell(self, event: Event, waiting: Waiting) -> None:
        for subscriber in tuple(self._subscribers):
            subscriber(event, waiting)
