"""Lets programs take turns as the operator. Two that share the seat would change each other's presence and settings."""

import time
from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from wetcheck_server.errors import ApiError
from wetcheck_server.http.body import read_form
from wetcheck_server.http.delivery import json_response
from wetcheck_server.http.router import Router
from wetcheck_server.settings import Seconds


class _Reservation(Struct, forbid_unknown_fields=True):
    holder: Annotated[str, Meta(min_length=1, max_length=200)]
    lease: Seconds = 30


class Seat:
    def __init__(self, router: Router) -> None:
        self._holder, self._until = "", 0.0
        router.add("PUT", "/control/seat", self._reserve)
        router.add("DELETE", "/control/seat", self._release)

    async def _reserve(self, request: web.BaseRequest) -> web.StreamResponse:
        reservation = await read_form(request, _Reservation)
        if reservation.holder != self._holder and time.monotonic() < self._until:
            raise ApiError(409, "Another program has reserved the operator's seat.")
        self._holder, self._until = reservation.holder, time.monotonic() + reservation.lease
        return json_response(reservation)

    async def _release(self, request: web.BaseRequest) -> web.StreamResponse:
        if (await read_form(request, _Reservation)).holder == self._holder:
            self._until = 0.0
        return json_response({})
