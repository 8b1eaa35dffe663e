"""The control API, through which a program acts as the operator. docs/control.md is its contract."""

import asyncio
import math
from collections import deque
from contextlib import suppress
from itertools import islice
from typing import Any

import msgspec
from aiohttp import web
from msgspec import UNSET, Raw, Struct, UnsetType

from wetcheck_server.errors import ApiError, Rejection
from wetcheck_server.http.body import read_body, read_form
from wetcheck_server.http.delivery import json_response
from wetcheck_server.http.router import Router
from wetcheck_server.operators.submission import read_submission, submission_bytes
from wetcheck_server.runtime.pending import Event, Gone, Waiting
from wetcheck_server.runtime.state import ServerState
from wetcheck_server.settings import MIB, Capacity, Rate, Seconds

HOLDER = "control"
MAX_WAIT_SECONDS = 300
MAX_LOG_BYTES = 64 * MIB


class _Presence(Struct, forbid_unknown_fields=True):
    online: bool
    lease: Seconds = 30


class _Changes(Struct, forbid_unknown_fields=True):
    capacity: Capacity | UnsetType | None = UNSET
    deadline: Seconds | UnsetType = UNSET
    rate: Rate | UnsetType | None = UNSET


class Control:
    def __init__(self, state: ServerState, router: Router) -> None:
        self._state = state
        self._log: deque[Raw] = deque()
        self._log_bytes = 0
        self._cursor = 0
        self._arrival = asyncio.Event()
        state.pending.subscribe(self._log_arrival)
        state.on_close.append(self._wake)
        router.add("PUT", "/control/presence", self._set_presence)
        router.add("DELETE", "/control/presence", self._end_control)
        router.add("GET", "/control/settings", self._settings)
        router.add("PUT", "/control/settings", self._change_settings)
        router.add("DELETE", "/control/settings", self._restore_settings)
        router.add("GET", "/control/requests", self._requests)
        router.add("POST", "/control/requests/{request_id}/reply", self._reply)

    async def _set_presence(self, request: web.BaseRequest) -> web.StreamResponse:
        presence, pending = await read_form(request, _Presence), self._state.pending
        pending.reserved_by = HOLDER
        if presence.online:
            pending.set_online(HOLDER, presence.lease)
        else:
            pending.set_offline(HOLDER)
        return json_response(presence)

    async def _end_control(self, request: web.BaseRequest) -> web.StreamResponse:
        self._state.pending.set_offline(HOLDER)
        self._state.pending.reserved_by = None
        return json_response({})

    async def _settings(self, request: web.BaseRequest) -> web.StreamResponse:
        return json_response({name: getattr(self._state.availability, name) for name in _Changes.__struct_fields__})

    async def _change_settings(self, request: web.BaseRequest) -> web.StreamResponse:
        changes = msgspec.to_builtins(await read_form(request, _Changes))
        for name, value in changes.items():
            setattr(self._state.availability, name, value)
        if "rate" in changes:
            self._state.availability.reset_rate()
        return await self._settings(request)

    async def _restore_settings(self, request: web.BaseRequest) -> web.StreamResponse:
        self._state.availability.restore()
        return await self._settings(request)

    async def _requests(self, request: web.BaseRequest) -> web.StreamResponse:
        try:
            after = int(request.query["after"]) if "after" in request.query else None
            wait = float(request.query.get("wait", 0))
            if math.isnan(wait):
                raise ValueError
        except ValueError:
            raise ApiError(400, "`after` is a cursor, and `wait` is a number of seconds.") from None
        if wait > 0 and not self._requests_after(after) and not self._state.stopping:
            with suppress(TimeoutError):
                async with asyncio.timeout(min(wait, MAX_WAIT_SECONDS)):
                    await self._arrival.wait()
        return json_response({"cursor": self._cursor, "requests": self._requests_after(after)})

    async def _reply(self, request: web.BaseRequest, request_id: str) -> web.StreamResponse:
        body = await read_body(request, submission_bytes(self._state.limits))
        try:
            if request_id not in self._state.pending.waiting:
                raise Gone
            self._state.pending.submit(request_id, read_submission(body, HOLDER))
        except Gone:
            raise ApiError(404, "The request no longer waits.") from None
        except Rejection as rejection:
            raise ApiError(422, str(rejection)) from None
        return json_response({})

    def _requests_after(self, after: int | None) -> list[Any]:
        if after is None:
            return [waiting.turn.view() for waiting in self._state.pending.waiting.values()]
        return list(islice(reversed(self._log), max(0, min(self._cursor - after, len(self._log)))))[::-1]

    def _log_arrival(self, event: Event, waiting: Waiting) -> None:
        if event != "arrived":
            return
        self._log.append(Raw(msgspec.json.encode(waiting.turn.view())))
        self._log_bytes += len(self._log[-1])
        self._cursor += 1
        while self._log_bytes > MAX_LOG_BYTES and len(self._log) > 1:
            self._log_bytes -= len(self._log.popleft())
        self._arrival.set()
        self._arrival.clear()

    async def _wake(self) -> None:
        self._arrival.set()
