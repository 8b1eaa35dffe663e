"""The routes under /console/api/, and the checks of session, origin and CSRF token that guard them."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from aiohttp import web
from msgspec import Meta, Struct

from wetcheck_server.console.files import HEADERS
from wetcheck_server.console.live import LiveConnections, Presence
from wetcheck_server.console.sessions import Session, Sessions, new_cookie
from wetcheck_server.console.skeletons import skeletons
from wetcheck_server.errors import ApiError, Rejection
from wetcheck_server.http.body import read_body, read_form
from wetcheck_server.operators.submission import read_submission, submission_bytes
from wetcheck_server.rules import schema_jobs
from wetcheck_server.runtime.memory import Stored, on_disk
from wetcheck_server.runtime.pending import Gone
from wetcheck_server.script.writing import LEFT_OUT, script_yaml
from wetcheck_server.store import search
from wetcheck_server.store.store import Store
from wetcheck_server.turn import Call, Finish, Message, Reply, Turn

if TYPE_CHECKING:
    from wetcheck_server.server import Server

Handler = Callable[..., Awaitable[web.StreamResponse]]
LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d+){3}|\[::1])(:\d+)?")


class _SignIn(Struct):
    password: str
    name: Annotated[str, Meta(max_length=40)] = ""


class _StoredRequest(Struct):
    messages: list[Message]


class _StoredReply(Struct):
    text: str | None
    calls: list[Call]
    thinking: str | None
    refusal: str | None
    finish: Finish


class ConsoleApi:
    def __init__(self, server: Server, store: Store, sessions: Sessions) -> None:
        self._server, self._history, self._sessions = server, store.history, sessions
        self._folder = store.folder
        self._live = LiveConnections(server.pending, store.history)

    def mount(self) -> None:
        routes: list[tuple[str, str, Handler]] = [
            ("GET", "session", self._show_session),
            ("POST", "session", self._sign_in),
            ("DELETE", "session", self._sign_out),
            ("GET", "live", self._connect),
            ("PUT", "seats/{seat}", self._set_presence),
            ("GET", "requests/{id}", self._show_request),
            ("GET", "requests/{id}/skeletons/{tool}", self._show_skeletons),
            ("POST", "requests/{id}/reply", self._reply),
            ("POST", "requests/{id}/decline", self._decline),
            ("GET", "endings/{handle}", self._show_ending),
            ("GET", "history", self._list_history),
            ("GET", "history/{number}", self._show_exchange),
            ("GET", "history/{number}/rule", self._show_rule),
        ]
        for method, path, handler in routes:
            public = handler in (self._show_session, self._sign_in)
            self._server.router.add(method, f"/console/api/{path}", self._guarded(handler, public))
        self._server.on_close.append(self._live.close)

    def _guarded(self, handler: Handler, public: bool) -> Handler:
        async def guarded(request: web.BaseRequest, **steps: str) -> web.StreamResponse:
            cookie = self._cookie(request)
            session = self._sessions.find(cookie)
            try:
                if "Origin" in request.headers:
                    _check_origin(request)
                if session is None and not public:
                    raise ApiError(401, "Sign in first.", "signed_out")
                if request.method != "GET":
                    self._sessions.check_csrf_token(cookie, request.headers.get("X-CSRF-Token", ""))
                return await handler(request, session, **steps)
            except Gone:
                return _json({"error": {"message": "This request no longer waits.", "code": "gone"}}, 404)
            except Rejection as rejection:
                return _json(
                    {"error": {"message": str(rejection), "code": rejection.code, "call": rejection.call}}, 422
                )
            except ApiError as error:
                response = _json({"error": {"message": error.message, "code": error.code}}, error.status)
                response.headers.update(error.headers)
                return response

        return guarded

    async def _show_session(self, request: web.BaseRequest, session: Session | None) -> web.Response:
        cookie = session.cookie if session else self._cookie(request) or new_cookie()
        about = {"name": session.name, "models": self._server.settings.models} if session else {}
        response = _json({"csrf_token": self._sessions.csrf_token(cookie), **about})
        if cookie != self._cookie(request):
            secure = not (self._server.on_loopback and LOOPBACK_HOST.fullmatch(request.host))
            # With no path the cookie goes only to this folder, under whatever prefix a proxy has put it.
            response.set_cookie(self._cookie_name, cookie, path="", httponly=True, samesite="Strict", secure=secure)
        return response

    async def _sign_in(self, request: web.BaseRequest, earlier: Session | None) -> web.Response:
        form = await read_form(request, _SignIn)
        session = self._sessions.sign_in(form.name.strip() or "operator", form.password, request.remote or "")
        if earlier:
            await self._sign_out(request, earlier)
        return await self._show_session(request, session)

    async def _sign_out(self, request: web.BaseRequest, session: Session) -> web.Response:
        self._sessions.sign_out(session)
        self._live.dismiss(session)
        return _json({})

    async def _connect(self, request: web.BaseRequest, session: Session) -> web.StreamResponse:
        _check_origin(request)
        return await self._live.connect(request, session)

    async def _set_presence(self, request: web.BaseRequest, session: Session, seat: str) -> web.Response:
        self._live.set_presence(seat, session, await read_form(request, Presence))
        return _json({})

    async def _show_request(self, request: web.BaseRequest, session: Session, id: str) -> web.Response:
        turn = self._turn(request, id)
        return _json(
            turn.view() | {"max_calls": turn.limits.calls, "text_with_calls": turn.persona.has("text_with_calls")}
        )

    async def _show_skeletons(self, request: web.BaseRequest, session: Session, id: str, tool: str) -> web.Response:
        tools, index = self._turn(request, id).tools, _number(tool)
        if index >= len(tools):
            raise ApiError(404, "This request has no such tool.")
        return _json(await schema_jobs.finish(skeletons, tools[index]))

    async def _reply(self, request: web.BaseRequest, session: Session, id: str) -> web.Response:
        body = await read_body(request, submission_bytes(self._turn(request, id).limits))

        def submit() -> Stored | None:
            self._turn(request, id)  # it may have ended meanwhile
            return self._server.pending.submit(id, read_submission(body, f"console: {session.name}"))

        if error := await on_disk(await schema_jobs.finish(submit)):
            raise error
        return _json({})

    async def _decline(self, request: web.BaseRequest, session: Session, id: str) -> web.Response:
        self._server.pending.decline(self._turn(request, id).id, f"console: {session.name}")
        return _json({})

    async def _show_ending(self, request: web.BaseRequest, session: Session, handle: str) -> web.Response:
        return _json(self._history.ending(handle))

    async def _list_history(self, request: web.BaseRequest, session: Session) -> web.Response:
        before = _number(request.query.get("before") or "0")
        exchanges, older = await asyncio.to_thread(
            search.page, self._folder, before, request.query.get("containing", "")
        )
        return _json({"exchanges": exchanges, "older": older})

    async def _show_exchange(self, request: web.BaseRequest, session: Session, number: str) -> web.Response:
        return _json(self._exchange(number))

    async def _show_rule(self, request: web.BaseRequest, session: Session, number: str) -> web.Response:
        exchange = self._exchange(number)
        if exchange["reply"] is None:
            raise ApiError(409, "Only an answered exchange can become a rule.")
        asked = msgspec.json.decode(exchange["request"], type=_StoredRequest)
        answered = msgspec.json.decode(exchange["reply"], type=_StoredReply)
        script = script_yaml(asked.messages, Reply(**msgspec.structs.asdict(answered)))
        return _json({"yaml": script, "note": LEFT_OUT if script.startswith("#") else ""})

    def _turn(self, request: web.BaseRequest, request_id: str) -> Turn:
        waiting = self._server.pending.waiting.get(request_id)
        if waiting is None or request.query.get("handle") not in (None, self._live.handles[request_id]):
            raise Gone(request_id)
        return waiting.turn

    def _exchange(self, number: str) -> dict[str, Any]:
        if (exchange := self._history.exchange(_number(number))) is None:
            raise ApiError(404, "The history has no such exchange.")
        return exchange

    @property
    def _cookie_name(self) -> str:
        """Cookies ignore ports, and two consoles on one machine must not sign each other out."""
        return f"wetcheck_console_{self._server.url.rpartition(':')[2]}"

    def _cookie(self, request: web.BaseRequest) -> str:
        return request.cookies.get(self._cookie_name, "")


def _check_origin(request: web.BaseRequest) -> None:
    """The scheme is not compared, because a proxy may have ended TLS."""
    if request.headers.get("Origin", "").partition("://")[2].lower() != request.host.lower():
        raise ApiError(403, "The Origin is not this console. A proxy must pass the Host header on.", "wrong_origin")


def _number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= 18):
        raise ApiError(400, "Expected a whole number.")
    return int(text)


def _json(content: object, status: int = 200) -> web.Response:
    body = msgspec.json.encode(content)
    return web.Response(body=body, status=status, content_type="application/json", headers=HEADERS)
