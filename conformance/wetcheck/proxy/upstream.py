"""The server behind the proxy: how to connect to it, and what its paths are."""

import asyncio
import base64
import ssl
from functools import cache

from yarl import URL

from wetcheck.drivers.additions import NO_ADDITIONS, Additions
from wetcheck.drivers.connecting import CONNECT_SECONDS, proxy_for

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
_tls = cache(ssl.create_default_context)


class Upstream:
    def __init__(self, url: str, v1: str | None = None, additions: Additions = NO_ADDITIONS) -> None:
        """`v1` takes the place of `/v1` in paths, for a server with another prefix."""
        self._url, self._v1, self.additions = URL(url), v1, additions
        self._http_proxy = proxy_for(url)
        self._prefix = self._url.raw_path.rstrip("/")
        self.origin, self.host = str(self._url.origin()), self._url.host_port_subcomponent or ""

    def path(self, asked: str) -> str:
        if self._v1 is not None and asked.startswith("/v1/"):
            return self._prefix + self._v1 + asked[3:]
        # Behind a URL that ends in /v1, a caller may send that part of the path or leave it out.
        return (self._prefix.removesuffix("/v1") if asked.startswith(("/v1/", "/api/")) else self._prefix) + asked

    async def connect(self) -> Streams:
        """Raises OSError."""
        async with asyncio.timeout(CONNECT_SECONDS):
            return await (self._tunnel(URL(self._http_proxy)) if self._http_proxy else _open(self._url))

    async def _tunnel(self, http_proxy: URL) -> Streams:
        reader, writer = await _open(http_proxy)
        place = f"{self._url.host_subcomponent}:{self._url.port}"
        head = f"CONNECT {place} HTTP/1.1\r\nHost: {place}\r\n"
        if http_proxy.user:
            credential = base64.b64encode(f"{http_proxy.user}:{http_proxy.password or ''}".encode()).decode()
            head += f"Proxy-Authorization: Basic {credential}\r\n"
        writer.write(f"{head}\r\n".encode())
        status = (await reader.readline())[9:12]
        while (await reader.readline()).strip():
            pass
        if status != b"200":
            writer.close()
            raise ConnectionError(f"the HTTP proxy answered {status.decode('latin-1')}")
        if self._url.scheme == "https":
            await writer.start_tls(_tls(), server_hostname=self._url.raw_host)
        return reader, writer


async def _open(url: URL) -> Streams:
    return await asyncio.open_connection(url.raw_host, url.port, ssl=_tls() if url.scheme == "https" else None)
