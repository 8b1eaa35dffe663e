"""The part of the control API that loads rules and reads the journal, for tests in any language."""

import asyncio
import re
from collections.abc import Callable

import msgspec
from aiohttp import web

from wetcheck_io.errors import InputError
from wetcheck_server.errors import ApiError, clip
from wetcheck_server.http.body import read_body, read_form
from wetcheck_server.http.delivery import json_response
from wetcheck_server.script import loading
from wetcheck_server.script.scope import Scope
from wetcheck_server.script.scope_router import ScopeRouter
from wetcheck_server.server import Server

MAX_SCOPES = 1000
MAX_RULES = 1_000_000
MAX_BYTES = 16 * 1024 * 1024


class _Presence(msgspec.Struct, forbid_unknown_fields=True):
    online: bool


class ScriptControl:
    """`restore` puts back what the server started with."""

    def __init__(self, server: Server, router: ScopeRouter, restore: Callable[[], None]) -> None:
        self._router = router
        self._restore = restore
        self._forget = server.forget
        for prefix in ("/control", "/control/scopes/{name}"):
            server.router.add("PUT", f"{prefix}/rules", self._load)
            server.router.add("POST", f"{prefix}/rules", self._load)
            server.router.add("GET", f"{prefix}/rules", self._rules)
            server.router.add("DELETE", f"{prefix}/rules", self._unload)
            server.router.add("POST", f"{prefix}/rewind", self._rewind)
            server.router.add("GET", f"{prefix}/journal", self._journal)
            server.router.add("DELETE", f"{prefix}/journal", self._clear)
        server.router.add("PUT", "/control/scopes/{name}", self._open)
        server.router.add("DELETE", "/control/scopes/{name}", self._close)
        server.router.add("PUT", "/control/scopes/{name}/presence", self._presence)

    async def _load(self, request: web.BaseRequest, name: str | None = None) -> web.StreamResponse:
        body = await read_body(request, MAX_BYTES)
        replace = request.method == "PUT"
        try:
            loaded = await asyncio.to_thread(loading.from_text, "script", body)
            scope = self._scope(name)
            if loaded.script.record:
                raise InputError("`record` writes files and reads the environment, so only a script's file may have it")
            if name and loaded.script.clock is not None:
                raise InputError("`clock` is the whole server's, so a scope cannot set it")
            if len(loaded.rules) + (0 if replace else len(scope.rule_index.rules)) > MAX_RULES:
                raise InputError(f"more than {MAX_RULES:,} rules")
            warnings = self._router.load(scope, loaded, replace=replace, first=request.query.get("first") == "true")
        except InputError as error:
            raise ApiError(400, str(error)) from None
        return json_response({"rules": len(scope.rule_index.rules), "warnings": warnings})

    async def _rules(self, request: web.BaseRequest, name: str | None = None) -> web.StreamResponse:
        return json_response(
            {"rules": [{"rule": rule.source, "uses": rule.uses} for rule in self._scope(name).rule_index.rules]}
        )

    async def _unload(self, request: web.BaseRequest, name: str | None = None) -> web.StreamResponse:
        if name is None:
            self._restore()
            self._forget()
        else:
            self._scope(name).load(loading.from_value("script", {}), replace=True)
        return json_response({})

    async def _rewind(self, request: web.BaseRequest, name: str | None = None) -> web.StreamResponse:
        self._router.rewind(self._scope(name))
        return json_response({})

    async def _journal(self, request: web.BaseRequest, name: str | None = None) -> web.StreamResponse:
        journal = self._scope(name).journal
        requests = [logged.as_json() for logged in journal.requests()]
        return json_response({"requests": requests, "dropped": journal.dropped, "mistakes": journal.script_error_count})

    async def _clear(self, request: web.BaseRequest, name: str | None = None) -> web.StreamResponse:
        self._scope(name).journal.clear()
        return json_response({})

    async def _open(self, request: web.BaseRequest, name: str) -> web.StreamResponse:
        if not re.fullmatch(r"[\w.-]{1,128}", name, re.ASCII):
            raise ApiError(400, "A scope's name is 1 to 128 letters, digits, dots, hyphens and underscores.")
        if name not in self._router.named and len(self._router.named) >= MAX_SCOPES:
            raise ApiError(409, f"There are {MAX_SCOPES:,} scopes already; delete those that are finished.")
        return json_response({"api_key": self._router.open(name)})

    async def _close(self, request: web.BaseRequest, name: str) -> web.StreamResponse:
        self._router.close(name)
        return json_response({})

    async def _presence(self, request: web.BaseRequest, name: str) -> web.StreamResponse:
        presence = await read_form(request, _Presence)
        self._scope(name).online = presence.online
        return json_response(presence)

    def _scope(self, name: str | None) -> Scope:
        if name is None:
            return self._router.main
        if name not in self._router.named:
            raise ApiError(404, f"There is no scope named {clip(name)!r}; start one with PUT /control/scopes/NAME.")
        return self._router.named[name]
