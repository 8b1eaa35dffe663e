"""Serves the page's files, and says what a browser may do with anything that the console sends."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from aiohttp import web

from wetcheck_server.errors import ApiError

if TYPE_CHECKING:
    from wetcheck_server.server import Server

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# Windows' registry can give mimetypes a wrong type for .js, and a browser then refuses the modules.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def mount(server: Server) -> None:
    files = {path.name: path for path in (Path(__file__).parent / "page").iterdir() if path.suffix in _TYPES}

    async def send(request: web.BaseRequest, name: str = "index.html") -> web.Response:
        if request.path.endswith("/console"):
            return web.Response(status=302, headers={"Location": "console/"})
        if (path := files.get(name)) is None:
            raise ApiError(404, "The console has no such file.")
        return web.Response(body=path.read_bytes(), content_type=_TYPES[path.suffix], charset="utf-8", headers=HEADERS)

    for route in ("/console", "/console/", "/console/page/{name}"):
        server.router.add("GET", route, send)
