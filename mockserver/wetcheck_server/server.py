"""The reference server as an object: settings in, `start`, `close`. Any number can share an event loop."""

import asyncio
import hmac
import ipaddress
import os
import re
from collections.abc import Awaitable, Callable
from typing import Self

import msgspec
from aiohttp import web

from wetcheck_io.errors import InputError
from wetcheck_server import persona
from wetcheck_server.apis.envelopes import error_wire
from wetcheck_server.errors import ApiError
from wetcheck_server.hooks import Fault, Visit
from wetcheck_server.http import auth
from wetcheck_server.http.connection import HttpServer
from wetcheck_server.http.control import Control
from wetcheck_server.http.delivery import at_once, json_response
from wetcheck_server.http.endpoints import Endpoints
from wetcheck_server.ids import IdSource
from wetcheck_server.operators.auto import AutoOperator, Operator
from wetcheck_server.runtime.availability import Availability
from wetcheck_server.runtime.memory import AnyKey, FixedKeys, History, Keys, MemoryHistory, digest
from wetcheck_server.runtime.pending import PendingRequests
from wetcheck_server.settings import EXAMPLE_KEY, KeyEntry, Settings

Handler = Callable[..., Awaitable[web.StreamResponse]]

BACKLOG = 4096
GRACE_SECONDS = 1


class Server:
    def __init__(
        self,
        settings: Settings | None = None,
        operator: Operator | None = None,
        keys: Keys | None = None,
        history: History | None = None,
        ids: IdSource | None = None,
    ) -> None:
        self.settings = settings = settings or Settings()
        self.persona = persona.load(settings.persona)
        self.limits = msgspec.structs.replace(self.persona.limits, **msgspec.to_builtins(settings.limits))
        self.operator: Operator = operator or AutoOperator()
        self.keys: Keys | None = keys or self._default_keys()
        """None asks for no key."""
        self.history: History = history or MemoryHistory()
        self.ids = ids or IdSource()
        self.offline = settings.offline
        self.availability = Availability(settings)
        self.pending = PendingRequests()
        self.faults: list[Fault] = []
        self.observers: list[Callable[[Visit], None]] = []
        self.on_close: list[Callable[[], Awaitable[None]]] = []
        self.url = ""
        self.stopping = False
        self.timeouts: set[asyncio.Timeout] = set()
        """The deadlines of the requests that wait."""
        self.underway: dict[str, tuple[str, asyncio.Event]] = {}
        """For each idempotency slot whose first request waits: its fingerprint, and when it ends."""
        self._endpoints = Endpoints(self)
        self._mounts: list[tuple[str, re.Pattern[str], Handler]] = []
        self._running: tuple[web.Server, asyncio.Server] | None = None
        self.mount("GET", "/health", _health)
        if settings.persona == "wetware":
            self.mount("GET", "/openapi.json", self._openapi)
        if settings.control_token:
            Control(self)

    @property
    def on_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.settings.host).is_loopback
        except ValueError:
            return self.settings.host == "localhost"

    def mount(self, method: str, path: str, handler: Handler) -> None:
        """Adds a route. `{name}` matches one segment and `{name*}` the rest; each is passed by keyword.

        Everything under /control needs the control token.
        """
        pattern = re.sub(r"\\{(\w+)(\\\*)?\\}", lambda m: f"(?P<{m[1]}>{'.*' if m[2] else '[^/]+'})", re.escape(path))
        self._mounts.append((method, re.compile(pattern), handler))

    async def start(self) -> None:
        host, port = self.settings.host, self.settings.port
        # Cancellation is how a caller that hangs up frees its slot.
        http = HttpServer(self._handle, handler_cancellation=True)
        try:
            listener = await asyncio.get_running_loop().create_server(http, host, port, backlog=BACKLOG)
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or error
            raise InputError(f"cannot listen on {host}:{port}: {cause}") from None
        self._running, self.stopping = (http, listener), False
        address, port = listener.sockets[0].getsockname()[:2]
        self.url = f"http://{f'[{address}]' if ':' in address else address}:{port}"

    async def close(self) -> None:
        """Callers that still wait get a 503."""
        if self._running is None:
            return
        (http, listener), self._running, self.stopping = self._running, None, True
        listener.close()
        for timeout in self.timeouts:
            if not timeout.expired():
                timeout.reschedule(0)
        while self.timeouts:
            await asyncio.sleep(0)
        for close in self.on_close:
            await close()
        await asyncio.sleep(0)  # a connection that was just accepted must start before it can be closed
        http.pre_shutdown()
        await http.shutdown(GRACE_SECONDS)

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *raised: object) -> None:
        await self.close()

    def _default_keys(self) -> Keys | None:
        entries = self.settings.keys
        if not self.on_loopback and any(entry.key == EXAMPLE_KEY for entry in entries):
            raise InputError(f"the example key {EXAMPLE_KEY} works on loopback only; choose another")
        if any(entry.key == self.settings.control_token for entry in entries or [KeyEntry(EXAMPLE_KEY)]):
            raise InputError("the control token must differ from every API key")
        if entries or not self.on_loopback:
            return FixedKeys(entries)
        if self.persona.has("no_auth"):
            return None
        return AnyKey() if self.persona.has("any_key") else FixedKeys([KeyEntry(EXAMPLE_KEY)])

    def _handle(self, request: web.BaseRequest) -> Awaitable[web.StreamResponse]:
        route = self._endpoints.routes.get(request.path)
        return self._endpoints.handle(request, route) if route else self._handle_other(request)

    async def _handle_other(self, request: web.BaseRequest) -> web.StreamResponse:
        path = request.path
        controlled = path == "/control" or path.startswith("/control/")
        found = {method: (handler, at) for method, form, handler in self._mounts if (at := form.fullmatch(path))}
        if not found and not controlled:
            return await self._endpoints.handle(request, self._endpoints.find(request))
        try:
            if controlled:
                self._check_control_token(auth.bearer(request.headers))
            if not found:
                raise ApiError(404, "The control API has no such path.")
            chosen = found.get(request.method) or found.get("GET" if request.method == "HEAD" else "")
            if chosen is None:
                raise ApiError(405, "This method is not allowed here.", headers={"Allow": ", ".join(found)})
            return await chosen[0](request, **chosen[1].groupdict())
        except ApiError as error:
            return at_once(error_wire("control", error))

    def _check_control_token(self, token: str | None) -> None:
        if not self.settings.control_token:
            raise ApiError(404, "The control API is off. Start the server with --control-token.")
        if not hmac.compare_digest(digest(token or ""), digest(self.settings.control_token)):
            raise ApiError(401, "The control token is missing or wrong.", headers={"WWW-Authenticate": "Bearer"})

    async def _openapi(self, request: web.BaseRequest) -> web.StreamResponse:
        from wetcheck_server.openapi import document

        # The document needs no key, so it must not say which models there are.
        return json_response(document(None))


async def _health(request: web.BaseRequest) -> web.StreamResponse:
    return json_response({"status": "ok"})
