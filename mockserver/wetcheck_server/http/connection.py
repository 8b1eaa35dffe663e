"""Changes how aiohttp treats a connection in two cases: broken HTTP, and a caller who stops reading."""

import asyncio
from typing import Any

from aiohttp import web
from aiohttp.http_exceptions import LineTooLong

from wetcheck_server.apis import formats
from wetcheck_server.errors import ApiError
from wetcheck_server.http.delivery import at_once

HEADER_BYTES = 64 * 1024
READING_SECONDS: float = 60


class HttpServer(web.Server):
    def __call__(self) -> web.RequestHandler:
        options: dict[str, Any] = {"auto_decompress": False, "access_log": None, "max_field_size": HEADER_BYTES}
        return _Connection(self, loop=asyncio.get_running_loop(), **options)


class _Connection(web.RequestHandler):
    __slots__ = ("_watch",)

    def handle_error(
        self, request: web.BaseRequest, status: int = 500, exc: BaseException | None = None, message: str | None = None
    ) -> web.StreamResponse:
        """aiohttp would log the line that it could not parse, and send it back. That line may hold a key."""
        if isinstance(exc, ConnectionError):
            raise exc  # the caller left during a write; aiohttp then ends the connection quietly
        if status != 400:
            return super().handle_error(request, status, exc, message)
        if exc:
            exc.__traceback__ = None  # a reference cycle that would keep the connection in memory
        cause = "has a header or a path that is too long" if isinstance(exc, LineTooLong) else "is not valid HTTP/1.1"
        response = at_once(formats.DEFAULT.encode_error(ApiError(400, f"The request {cause}.", "invalid_http")))
        response.force_close()
        return response

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._watch: asyncio.TimerHandle | None = None
        super().connection_made(transport)

    def pause_writing(self) -> None:
        super().pause_writing()
        if self.transport:
            self._watch_reader(self.transport, None)

    def resume_writing(self) -> None:
        self._stop_watching()
        super().resume_writing()

    def connection_lost(self, exc: BaseException | None) -> None:
        self._stop_watching()
        super().connection_lost(exc)

    def _watch_reader(self, transport: asyncio.Transport, unsent_before: int | None) -> None:
        """A caller who reads nothing would hold its reply in our memory forever."""
        unsent = transport.get_write_buffer_size()
        if unsent_before is not None and unsent >= unsent_before:
            transport.abort()
        else:
            self._watch = asyncio.get_running_loop().call_later(READING_SECONDS, self._watch_reader, transport, unsent)

    def _stop_watching(self) -> None:
        if self._watch:
            self._watch.cancel()
