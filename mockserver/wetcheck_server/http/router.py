"""Finds the handler of a request with aiohttp's router, and guards the paths under /control."""

import hmac
from collections.abc import Awaitable, Callable

from aiohttp import web

from wetcheck_server.encoded import as_json
from wetcheck_server.errors import ApiError
from wetcheck_server.http import auth
from wetcheck_server.http.delivery import at_once
from wetcheck_server.keys import digest

Handler = Callable[..., Awaitable[web.StreamResponse]]


class Router:
    """`fallback` answers a path that has no route.

    There is no `web.Application`, because it would invite a body (`100 Continue`) before the key and size are checked.
    """

    def __init__(self, control_token: str | None, fallback: Handler) -> None:
        self.dispatcher = web.UrlDispatcher()
        self._control_token = control_token
        self._fallback = fallback

    def add(self, method: str, path: str, handler: Handler) -> None:
        """`path` is in aiohttp's syntax. The handler gets each `{name}` as a keyword argument."""
        self.dispatcher.add_routes([web.route(method, path, handler)])

    async def dispatch(self, request: web.BaseRequest) -> web.StreamResponse:
        match = await self.dispatcher.resolve(request)  # type: ignore[arg-type]
        is_control = f"{request.path}/".startswith("/control/")
        try:
            if is_control:
                self._check_control_token(auth.bearer(request.headers))
            if (miss := match.http_exception) is None:
                handler: Handler = match.handler
                return await (handler(request, **match) if match else handler(request))
            if isinstance(miss, web.HTTPMethodNotAllowed):
                allowed = ", ".join(sorted(miss.allowed_methods))
                raise ApiError(405, "This method is not allowed here.", headers={"Allow": allowed})
            if is_control:
                raise ApiError(404, "The control API has no such path.")
            return await self._fallback(request)
        except ApiError as error:
            return at_once(as_json({"error": {"message": error.message}}, error.status, error.headers))

    def _check_control_token(self, token: str | None) -> None:
        if not self._control_token:
            raise ApiError(404, "The control API is off. Start the server with --control-token.")
        if not hmac.compare_digest(digest(token or ""), digest(self._control_token)):
            raise ApiError(401, "The control token is missing or wrong.", headers={"WWW-Authenticate": "Bearer"})
