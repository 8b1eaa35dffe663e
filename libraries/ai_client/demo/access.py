"""Who may use the chat: one user, sessions in memory, and a token against forged requests."""

import hashlib
import hmac
import ipaddress
import math
import secrets
from collections import deque
from time import monotonic
from typing import NamedTuple
from urllib.parse import urlsplit

from aiohttp import web

USER = "root"
COOKIE = "ai_chat_session"
SESSION_SECONDS = 7 * 24 * 3600
ATTEMPTS = 5
ATTEMPT_SECONDS = 60


class Session(NamedTuple):
    csrf: str
    expires: float


class Access:
    def __init__(self, password: str) -> None:
        self._password = _digest(password)
        self._sessions: dict[str, Session] = {}
        self._failures: deque[tuple[float, str | None]] = deque()

    def session(self, request: web.Request) -> Session | None:
        session = self._sessions.get(request.cookies.get(COOKIE, ""))
        return session if session and session.expires > monotonic() else None

    def require(self, request: web.Request) -> None:
        session = self.session(request)
        if session is None:
            raise web.HTTPUnauthorized(text="Sign in to go on.")
        token = request.headers.get("X-CSRF-Token", "")
        if request.method not in ("GET", "HEAD") and not hmac.compare_digest(_digest(token), _digest(session.csrf)):
            raise web.HTTPForbidden(text="This page is out of date. Reload it.")

    def sign_in(self, request: web.Request, user: str, password: str) -> web.Response:
        now = monotonic()
        while self._failures and self._failures[0][0] < now - ATTEMPT_SECONDS:
            self._failures.popleft()
        recent = [at for at, address in self._failures if address == request.remote]
        if len(recent) >= ATTEMPTS:
            wait = math.ceil(recent[0] + ATTEMPT_SECONDS - now)
            raise web.HTTPTooManyRequests(
                text=f"Too many attempts. Try again in {wait} s.", headers={"Retry-After": str(wait)}
            )
        if not hmac.compare_digest(_digest(password), self._password) or user != USER:
            self._failures.append((now, request.remote))
            raise web.HTTPUnauthorized(text="Wrong user name or password.")
        key, session = secrets.token_urlsafe(32), Session(secrets.token_urlsafe(32), now + SESSION_SECONDS)
        self._sessions = {key: session} | {old: kept for old, kept in self._sessions.items() if kept.expires > now}
        response = web.json_response({"csrf": session.csrf})
        secure = not _is_loopback(request.headers.get("Origin") or f"//{request.host}")
        response.set_cookie(COOKIE, key, max_age=SESSION_SECONDS, httponly=True, samesite="Strict", secure=secure)
        return response

    def sign_out(self, request: web.Request) -> web.Response:
        self._sessions.pop(request.cookies[COOKIE], None)
        response = web.json_response({})
        response.del_cookie(COOKIE)
        return response


def refuse_other_origins(request: web.Request) -> None:
    """Sec-Fetch-Site comes first because it stays true behind a proxy that rewrites Host."""
    if site := request.headers.get("Sec-Fetch-Site"):
        ours = site in ("same-origin", "none")
    else:
        ours = request.headers.get("Origin") in (None, f"http://{request.host}", f"https://{request.host}")
    if not ours:
        raise web.HTTPForbidden(text="Requests from other sites are refused.")


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogateescape")).digest()


def _is_loopback(url: str) -> bool:
    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
