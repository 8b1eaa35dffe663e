"""The WebSocket of each open console page. It tells the page when a request arrives or ends."""

import asyncio
import hashlib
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
from wetcheck_server.store.history import StoredHistory, preview

LEASE_SECONDS = 30
RENEW_SECONDS = LEASE_SECONDS / 3
HISTORY_NEWS_SECONDS = 0.25
MAX_CONNECTIONS = 200
MAX_UNSENT_EVENTS = 10_000


class Presence(Struct, forbid_unknown_fields=True):
    """`models` is None for all of them. `viewing` tells colleagues which request this operator has open."""

    online: bool
    models: list[str] | None = None
    viewing: Annotated[str, Meta(max_length=100)] | None = None
    lease: Annotated[float, Meta(gt=0, le=LEASE_SECONDS)] = LEASE_SECONDS


@dataclass
class _Connection:
    session: Session
    socket: web.WebSocketResponse
    presence: Presence = field(default_factory=lambda: Presence(online=False))
    online_until: float = 0
    unsent: asyncio.Queue[bytes] = field(default_factory=lambda: asyncio.Queue(MAX_UNSENT_EVENTS))
    dismissed: asyncio.Event = field(default_factory=asyncio.Event)


class LiveConnections:
    """The console's HTTP interface calls a connection's id its `seat`."""

    def __init__(self, pending: PendingRequests, history: StoredHistory) -> None:
        self.handles: dict[str, str] = {}
        """Of the waiting requests, by id."""
        self._pending, self._history = pending, history
        self._history_news: asyncio.TimerHandle | None = None
        self._connections: dict[str, _Connection] = {}
        pending.subscribe(self._announce)
        history.on_change.append(self._history_changed)

    async def connect(self, request: web.BaseRequest, session: Session) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(heartbeat=LEASE_SECONDS, max_msg_size=1024, compress=False, timeout=1)
        if not socket.can_prepare(request):
            raise ApiError(400, "This address takes a WebSocket.")
        if len(self._connections) >= MAX_CONNECTIONS:
            raise ApiError(429, f"{MAX_CONNECTIONS} console pages are open already.")
        await socket.prepare(request)
        connection_id = f"seat_{secrets.token_hex(12)}"
        connection = self._connections[connection_id] = _Connection(session, socket)
        _send(
            connection,
            {
                "type": "hello",
                "seat": connection_id,
                "waiting": list(map(self._summary, self._pending.waiting.values())),
            },
        )
        jobs = [
            asyncio.create_task(job)
            for job in (_write(connection), _read(connection), self._remind(connection), connection.dismissed.wait())
        ]
        try:
            await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._disconnect(connection_id)
            for job in jobs:
                job.cancel()
        await socket.close(code=WSCloseCode.GOING_AWAY, drain=False)
        return socket

    def set_presence(self, connection_id: str, session: Session, presence: Presence) -> None:
        connection = self._connections.get(connection_id)
        if connection is None or connection.session is not session:
            raise ApiError(404, "That live connection has closed.", "no_seat")
        if presence.online:
            self._pending.set_online(connection_id, presence.lease, presence.models)
            connection.online_until = time.monotonic() + presence.lease
        else:
            self._pending.set_offline(connection_id)
        if presence != connection.presence:
            connection.presence = presence
            self._list_operators()

    def dismiss(self, session: Session) -> None:
        for connection_id in [
            connection_id for connection_id, connection in self._connections.items() if connection.session is session
        ]:
            self._disconnect(connection_id)

    async def close(self) -> None:
        sockets = [connection.socket for connection in self._connections.values()]
        await asyncio.gather(*(socket.close(code=WSCloseCode.GOING_AWAY, drain=False) for socket in sockets))

    def _disconnect(self, connection_id: str) -> None:
        if connection := self._connections.pop(connection_id, None):
            connection.dismissed.set()
            self._pending.set_offline(connection_id)
            self._list_operators()

    def _list_operators(self) -> None:
        operators = [
            {"name": connection.session.name, "presence": connection.presence}
            for connection in self._connections.values()
        ]
        for index, connection in enumerate(self._connections.values()):
            _send(connection, {"type": "colleagues", "colleagues": operators[:index] + operators[index + 1 :]})

    def _announce(self, event: Event, waiting: Waiting) -> None:
        request_id = waiting.turn.id
        if event != "arrived":
            ending = {"outcome": event, "source": waiting.source}
            self._tell_all({"type": "ended", "id": request_id, "handle": self.handles.pop(request_id), **ending})
            return
        self.handles[request_id] = self._history.handle(waiting.turn)
        if self._connections:
            self._tell_all({"type": "arrived", "request": self._summary(waiting)})

    def _history_changed(self) -> None:
        def tell() -> None:
            self._history_news = None
            self._tell_all({"type": "history"})

        if self._connections and not self._history_news:
            self._history_news = asyncio.get_running_loop().call_later(HISTORY_NEWS_SECONDS, tell)

    def _tell_all(self, message: dict[str, Any]) -> None:
        for connection in self._connections.values():
            _send(connection, message)

    def _summary(self, waiting: Waiting) -> dict[str, Any]:
        """Gives the time left and not the deadline, because the operator's clock may be wrong."""
        turn = waiting.turn
        return {
            "id": turn.id,
            "handle": self.handles[turn.id],
            "fingerprint": hashlib.sha256(msgspec.json.encode([turn.key.id, turn.messages])).hexdigest(),
            "model": turn.model,
            "api": turn.api,
            "preview": preview(turn),
            "seconds_left": waiting.expires_at - time.time(),
        }

    async def _remind(self, connection: _Connection) -> None:
        """Tells the page to renew its lease. Its own timer would not do: a browser slows those of a hidden tab."""
        while True:
            await asyncio.sleep(RENEW_SECONDS)
            _send(connection, {"type": "renew"})
            if connection.presence.online and connection.online_until < time.monotonic():
                connection.presence = Presence(online=False)
                self._list_operators()


def _send(connection: _Connection, message: dict[str, Any]) -> None:
    try:
        connection.unsent.put_nowait(msgspec.json.encode(message))
    except asyncio.QueueFull:
        connection.dismissed.set()  # the page reconnects, and gets the pending requests anew


async def _write(connection: _Connection) -> None:
    with suppress(ConnectionError):
        while True:
            await connection.socket.send_str((await connection.unsent.get()).decode())


async def _read(connection: _Connection) -> None:
    """Reads only to notice the close. The page sends its changes over HTTP, with a CSRF token."""
    async for _ in connection.socket:
        pass
