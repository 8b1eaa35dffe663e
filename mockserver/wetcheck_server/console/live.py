"""The live connections: each holds one seat at the desk, and hears what happens there."""

import asyncio
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec
from aiohttp import WSCloseCode, web
from msgspec import Meta, Struct

from wetcheck_server.console.sessions import Session
from wetcheck_server.errors import ApiError
from wetcheck_server.runtime.pending import Event, PendingRequests, Waiting
from wetcheck_server.store.history import preview

LEASE_SECONDS = 30
RENEW_SECONDS = LEASE_SECONDS / 3
MAX_SEATS = 200
MAX_UNSENT_EVENTS = 10_000


class Presence(Struct, forbid_unknown_fields=True):
    """`models` is None for all of them. `viewing` tells colleagues which request this operator has open."""

    online: bool
    models: list[str] | None = None
    viewing: Annotated[str, Meta(max_length=100)] | None = None
    lease: Annotated[float, Meta(gt=0, le=LEASE_SECONDS)] = LEASE_SECONDS


@dataclass
class _Seat:
    session: Session
    socket: web.WebSocketResponse
    presence: Presence = field(default_factory=lambda: Presence(online=False))
    unsent: asyncio.Queue[bytes] = field(default_factory=lambda: asyncio.Queue(MAX_UNSENT_EVENTS))
    dismissed: asyncio.Event = field(default_factory=asyncio.Event)


class Live:
    def __init__(self, pending: PendingRequests) -> None:
        self._pending = pending
        self._seats: dict[str, _Seat] = {}
        pending.subscribe(self._announce)

    async def connect(self, request: web.BaseRequest, session: Session) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(heartbeat=LEASE_SECONDS, max_msg_size=1024, compress=False, timeout=1)
        if not socket.can_prepare(request):
            raise ApiError(400, "This address takes a WebSocket.")
        if len(self._seats) >= MAX_SEATS:
            raise ApiError(429, f"{MAX_SEATS} console pages are open already.")
        await socket.prepare(request)
        seat_id = f"seat_{secrets.token_hex(12)}"
        seat = self._seats[seat_id] = _Seat(session, socket)
        _send(seat, {"type": "hello", "seat": seat_id, "waiting": list(map(_summary, self._pending.waiting.values()))})
        jobs = [asyncio.create_task(job) for job in (_write(seat), _read(seat), _remind(seat), seat.dismissed.wait())]
        try:
            await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._vacate(seat_id)
            for job in jobs:
                job.cancel()
        await socket.close(code=WSCloseCode.GOING_AWAY, drain=False)
        return socket

    def set_presence(self, seat_id: str, session: Session, presence: Presence) -> None:
        seat = self._seats.get(seat_id)
        if seat is None or seat.session is not session:
            raise ApiError(404, "That live connection has closed.", "no_seat")
        if presence.online:
            self._pending.set_online(seat_id, presence.lease, presence.models)
        else:
            self._pending.set_offline(seat_id)
        if presence != seat.presence:
            seat.presence = presence
            self._list_operators()

    def dismiss(self, session: Session) -> None:
        for seat_id in [seat_id for seat_id, seat in self._seats.items() if seat.session is session]:
            self._vacate(seat_id)

    async def close(self) -> None:
        sockets = [seat.socket for seat in self._seats.values()]
        await asyncio.gather(*(socket.close(code=WSCloseCode.GOING_AWAY, drain=False) for socket in sockets))

    def _vacate(self, seat_id: str) -> None:
        if seat := self._seats.pop(seat_id, None):
            seat.dismissed.set()
            self._pending.set_offline(seat_id)
            self._list_operators()

    def _list_operators(self) -> None:
        operators = [{"name": seat.session.name, "presence": seat.presence} for seat in self._seats.values()]
        for index, seat in enumerate(self._seats.values()):
            _send(seat, {"type": "colleagues", "colleagues": operators[:index] + operators[index + 1 :]})

    def _announce(self, event: Event, waiting: Waiting) -> None:
        if event == "arrived":
            news = {"type": "arrived", "request": _summary(waiting)}
        else:
            news = {"type": "ended", "id": waiting.turn.id, "outcome": event}
        for seat in self._seats.values():
            _send(seat, news)


def _summary(waiting: Waiting) -> dict[str, Any]:
    """The time left, not the deadline: the operator's clock may be wrong."""
    turn = waiting.turn
    left = waiting.expires_at - time.time()
    return {"id": turn.id, "model": turn.model, "api": turn.api, "preview": preview(turn), "seconds_left": left}


def _send(seat: _Seat, news: dict[str, Any]) -> None:
    try:
        seat.unsent.put_nowait(msgspec.json.encode(news))
    except asyncio.QueueFull:
        seat.dismissed.set()  # it reconnects, and starts again from what waits then


async def _write(seat: _Seat) -> None:
    with suppress(ConnectionError):
        while True:
            await seat.socket.send_str((await seat.unsent.get()).decode())


async def _read(seat: _Seat) -> None:
    """The page says nothing here: its mutations go over HTTP, with their CSRF token. Reading notices the close."""
    async for _ in seat.socket:
        pass


async def _remind(seat: _Seat) -> None:
    """A browser slows a hidden tab's timers to once a minute, but still delivers its messages."""
    while True:
        await asyncio.sleep(RENEW_SECONDS)
        _send(seat, {"type": "renew"})
