"""The reference server as an object that listens between `start` and `close`. Several can share an event loop."""

import asyncio
import os
from functools import partial
from typing import Self

from aiohttp import web

from wetcheck_io.errors import InputError
from wetcheck_server.apis.endpoints import Endpoints
from wetcheck_server.http.connection import HttpServer
from wetcheck_server.http.control import Control
from wetcheck_server.http.delivery import json_response
from wetcheck_server.http.handler import handle
from wetcheck_server.http.router import Router
from wetcheck_server.http.websocket import Sockets
from wetcheck_server.ids import IdSource
from wetcheck_server.keys import Keys
from wetcheck_server.operators.auto import Operator
from wetcheck_server.runtime.memory import History, MemoryHistory
from wetcheck_server.runtime.state import ServerState
from wetcheck_server.settings import Settings

BACKLOG = 4096
GRACE_SECONDS = 1


class Server(ServerState):
    def __init__(
        self,
        settings: Settings | None = None,
        operator: Operator | None = None,
        keys: Keys | None = None,
        history: History | None = None,
        ids: IdSource | None = None,
    ) -> None:
        super().__init__(settings := settings or Settings(), operator, keys, history, ids)
        self.url = ""
        self._endpoints = Endpoints(self.persona, self.models, self.storage)
        self.router = Router(settings.control_token, self._unknown_path)
        # Every method is routed, so that a wrong one is refused in the endpoint's own format.
        sockets = Sockets(self)
        for path, endpoint in self._endpoints.by_path().items():
            if endpoint.codec and endpoint.codec.format.on_websocket and "websocket" in self.persona.endpoints:
                self.router.add("GET", path, partial(sockets.accept, endpoint))
            self.router.add("*", path, partial(handle, self, endpoint))
        self._running: tuple[web.Server, asyncio.Server] | None = None
        self.router.add("GET", "/health", _health)
        if settings.persona == "wetware":
            self.router.add("GET", "/openapi.json", self._openapi)
        if settings.control_token:
            Control(self, self.router)

    def forget(self) -> None:
        """Forgets what earlier requests left in memory, so that the next ones are answered as by a new server."""
        self.storage.clear()
        self.models.reset()
        self._endpoints.clear_prompt_cache()
        if isinstance(self.history, MemoryHistory):
            self.history = MemoryHistory()

    async def start(self) -> None:
        host, port = self.settings.host, self.settings.port
        # When a caller hangs up, its handler is cancelled, and that frees the capacity that it took.
        http = HttpServer(self.router.dispatch, handler_cancellation=True)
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

    async def _unknown_path(self, request: web.BaseRequest) -> web.StreamResponse:
        return await handle(self, self._endpoints.unknown(request.path), request)

    async def _openapi(self, request: web.BaseRequest) -> web.StreamResponse:
        from wetcheck_server.openapi import document

        # The document needs no key, so it must not say which models there are.
        return json_response(document(None))


async def _health(request: web.BaseRequest) -> web.StreamResponse:
    return json_response({"status": "ok"})
