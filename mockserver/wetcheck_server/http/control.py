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
from msgspec.structs import replace

from wetcheck_io.errors import InputError
from wetcheck_server import tokens
from wetcheck_server.errors import ApiError, Rejection
from wetcheck_server.hooks import Exchange
from wetcheck_server.http.body import read_body, read_form
from wetcheck_server.http.delivery import json_response
from wetcheck_server.http.router import Router
from wetcheck_server.http.seat import Seat
from wetcheck_server.http.transcripts import Transcript, Transcripts
from wetcheck_server.operators import delivery_options
from wetcheck_server.operators.auto import make_reply
from wetcheck_server.operators.submission import ControlledDelivery, read_with_delivery, submission_bytes
from wetcheck_server.rules import schema_jobs
from wetcheck_server.runtime.memory import Stored, on_disk
from wetcheck_server.runtime.pending import Event, Gone, Waiting
from wetcheck_server.runtime.state import ServerState
from wetcheck_server.settings import MIB, Capacity, Rate, Seconds
from wetcheck_server.turn import Count, Progress, Reply, Turn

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


class _Step(Struct, forbid_unknown_fields=True):
    events: Count = 1


class Control:
    def __init__(self, state: ServerState, router: Router) -> None:
        self._state = state
        self._log: deque[Raw] = deque()
        self._log_bytes = 0
        self._cursor = 0
        self._arrival = asyncio.Event()
        self._transcripts = Transcripts(MAX_LOG_BYTES)
        state.pending.subscribe(self._log_event)
        state.on_close.append(self._wake)
        Seat(router)
        router.add("PUT", "/control/presence", self._set_presence)
        router.add("DELETE", "/control/presence", self._end_control)
        router.add("GET", "/control/settings", self._settings)
        router.add("PUT", "/control/settings", self._change_settings)
        router.add("DELETE", "/control/settings", self._restore_settings)
        router.add("GET", "/control/requests", self._requests)
        router.add("POST", "/control/requests/{request_id}/reply", self._reply)
        router.add("GET", "/control/requests/{request_id}", self._show)
        router.add("POST", "/control/requests/{request_id}/step", self._step)
        router.add("GET", "/control/refused", self._refused)

    async def _set_presence(self, request: web.BaseRequest) -> web.StreamResponse:
        presence, pending = await read_form(request, _Presence), self._state.pending
        pending.reserved_by = HOLDER
        if self._log_refusal not in self._state.observers:
            self._state.observers.append(self._log_refusal)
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
            reply, options, stored = await schema_jobs.finish(self._submit, request_id, body)
        except Gone:
            raise ApiError(404, "The request no longer waits.") from None
        except (Rejection, InputError) as rejection:
            raise ApiError(422, str(rejection)) from None

        def begin(_: object = None) -> None:
            if options and not (stored and stored.result()) and (transcript := self._transcripts.by_id.get(request_id)):
                transcript.progress.state = "sending"
                transcript.allow(options.steps or 0)
                self._transcripts.count(transcript, _response_bytes(reply, options))

        if stored:
            stored.add_done_callback(begin)  # a callback runs before the request's own task goes on
        else:
            begin()
        if failure := await on_disk(stored):
            raise failure
        return json_response({})

    def _submit(self, request_id: str, body: bytes) -> tuple[Reply, ControlledDelivery | None, Stored | None]:
        if (waiting := self._state.pending.waiting.get(request_id)) is None:
            raise Gone
        reply, options = read_with_delivery(body, HOLDER, waiting.turn)
        if options:
            reply = self._with_delivery(request_id, reply, options)
        return reply, options, self._state.pending.submit(request_id, reply)

    def _with_delivery(self, request_id: str, reply: Reply, options: ControlledDelivery) -> Reply:
        turn, transcript = self._state.pending.waiting[request_id].turn, self._transcript(request_id)
        if not (reply.text or reply.calls or reply.refusal or reply.finish != "stop"):
            reply = replace(make_reply(turn), source=HOLDER, usage=reply.usage)
        gate = None if options.steps is None else transcript.gate
        faults = delivery_options.faults(options)
        return replace(reply, delivery=delivery_options.delivery(options, turn, faults, gate, transcript.progress))

    async def _show(self, request: web.BaseRequest, request_id: str) -> web.StreamResponse:
        return json_response(self._transcript(request_id).view())

    async def _step(self, request: web.BaseRequest, request_id: str) -> web.StreamResponse:
        self._transcript(request_id).allow((await read_form(request, _Step)).events)
        return json_response({})

    async def _refused(self, request: web.BaseRequest) -> web.StreamResponse:
        wanted = request.query.get("holding", "").encode(errors="replace")
        known = self._transcripts.by_id.values()
        return json_response([each.view() for each in known if each.refusal is not None and wanted in each.body])

    def _transcript(self, request_id: str) -> Transcript:
        if request_id not in self._transcripts.by_id:
            raise ApiError(404, "The request is unknown, or too old.")
        return self._transcripts.by_id[request_id]

    def _requests_after(self, after: int | None) -> list[Any]:
        if after is None:
            return [waiting.turn.view() for waiting in self._state.pending.waiting.values()]
        return list(islice(reversed(self._log), max(0, min(self._cursor - after, len(self._log)))))[::-1]

    def _log_refusal(self, exchange: Exchange) -> None:
        if exchange.error and exchange.body and exchange.id not in self._transcripts.by_id:
            transcript = self._transcripts.add(
                exchange.id, exchange.api, exchange.path, exchange.headers, exchange.body
            )
            transcript.refusal, transcript.progress = exchange.error.message, Progress("complete", exchange.status)

    def _log_event(self, event: Event, waiting: Waiting) -> None:
        turn = waiting.turn
        if event == "arrived":
            self._transcripts.add(turn.id, turn.api, turn.path, turn.headers, turn.body)
            self._log_arrival(turn)
        elif transcript := self._transcripts.by_id.get(turn.id):
            transcript.progress.state = "caller-left" if event == "abandoned" else "complete"

    def _log_arrival(self, turn: Turn) -> None:
        self._log.append(Raw(msgspec.json.encode(turn.view())))
        self._log_bytes += len(self._log[-1])
        self._cursor += 1
        while self._log_bytes > MAX_LOG_BYTES and len(self._log) > 1:
            self._log_bytes -= len(self._log.popleft())
        self._arrival.set()
        self._arrival.clear()

    async def _wake(self) -> None:
        self._arrival.set()


def _response_bytes(reply: Reply, options: ControlledDelivery) -> int:
    """An estimate, from above. A stream wraps each delta in an event, and may repeat the whole reply several times."""
    size = tokens.reply_bytes(reply)
    return 6 * size + 256 * (size // (options.delta_size or tokens.TOKEN_BYTES) + 32)
