"""The one place where the harness talks to a target: bounded in time and size, recorded, and never redirected."""

import asyncio
import gzip
import time
from collections.abc import AsyncIterator
from types import SimpleNamespace

import aiohttp
from yarl import URL

from wetcheck.drivers.additions import NO_ADDITIONS, Additions
from wetcheck.drivers.connecting import CONNECT_SECONDS, UnreachableError, proxy_for, why_it_failed
from wetcheck.drivers.trace import Trace
from wetcheck.drivers.watchdog import Watchdog
from wetcheck.drivers.websocket import WebSocket
from wetcheck.exchange import Piece, Request

MAX_RESPONSE_BYTES = 8 * 1024 * 1024
# A request may stand in the target's queue for this many timeouts, as long as other requests get their answers.
QUEUE_FACTOR = 10
_NOT_CONNECTED = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)
# aiohttp sets these itself, or they would not be true of what it sends.
_HOP_HEADERS = {"host", "content-length", "connection", "accept-encoding", "transfer-encoding"}


class Sender:
    def __init__(
        self, root: str, head_seconds: float, body_seconds: float, tokens: int = 0, additions: Additions = NO_ADDITIONS
    ) -> None:
        """A model may be slow, so each of a body's first `tokens` pieces extends the timeout, up to threefold."""
        self._tokens, self._additions = tokens, additions
        self._root, self._head_seconds, self._body_seconds = root, head_seconds, body_seconds
        self._last_answer = 0.0
        tracing = aiohttp.TraceConfig()
        tracing.on_connection_reuseconn.append(_mark_reused)
        tracing.on_request_redirect.append(_refuse_redirect)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"accept-encoding": "identity", "user-agent": "wetcheck"},
            skip_auto_headers=["content-type"],
            proxy=proxy_for(root),
            trace_configs=[tracing],
        )

    async def aclose(self) -> None:
        await self._session.close()

    async def send(self, request: Request, trace: Trace) -> None:
        trace.request, trace.started = request, time.time()
        began = trace.began = trace.progressed = time.monotonic()
        try:
            async with asyncio.timeout(None) as timeout:
                watchdog = Watchdog(lambda paused: self._is_overdue(trace, paused), timeout)
                try:
                    await self._transfer(request, trace)
                finally:
                    watchdog.stop()
            self._last_answer = time.monotonic()
        except TimeoutError:
            if not timeout.expired():
                raise
            what = "the response did not end" if trace.response.status else "no response came"
            trace.response.ending, trace.problem = "timeout", f"{what} within {self._allowed(trace):g} s (--timeout)"
        finally:
            trace.response.body, trace.seconds = b"".join(trace.chunks), time.monotonic() - began

    def _allowed(self, trace: Trace) -> float:
        return (self._body_seconds if trace.response.status else self._head_seconds) + trace.extra_seconds

    def _is_overdue(self, trace: Trace, paused: float) -> bool:
        allowed = self._allowed(trace)
        latest = trace.began + QUEUE_FACTOR * max(allowed, self._head_seconds)
        return time.monotonic() >= min(max(trace.progressed, self._last_answer) + allowed + paused, latest)

    async def _transfer(self, request: Request, trace: Trace) -> None:
        while True:
            trace.reused_connection = False
            try:
                return await self._attempt(request, trace)
            except _NOT_CONNECTED as error:
                raise UnreachableError(f"cannot reach {self._root}: {why_it_failed(error)}") from None
            except (aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
                # A server may close an idle connection at the moment when we use it again.
                is_stale = trace.reused_connection and isinstance(error, aiohttp.ClientConnectionError)
                if trace.response.status or not is_stale:
                    trace.response.ending, trace.problem = "cut", f"the connection broke: {error}"
                    return None

    async def _attempt(self, request: Request, trace: Trace) -> None:
        # A scenario may ask for compression. A client library may not, so that every driver gets the same bytes.
        left_out = _HOP_HEADERS - {"accept-encoding"} if trace.is_raw else _HOP_HEADERS
        headers = {name: value for name, value in request.headers.items() if name not in left_out}
        url, headers = (
            URL(self._additions.url(request.url)),
            self._additions.remaining(headers) | self._additions.headers,
        )
        if trace.websocket:
            return await self._turn(trace.websocket, url, headers, trace)
        data: bytes | AsyncIterator[bytes] | None = request.body or None
        if trace.transfer == "gzip":
            data, headers["content-encoding"] = gzip.compress(request.body, 1), "gzip"
        elif trace.transfer == "chunked":
            data = _pieces(request.body)
        async with self._session.request(
            request.method, url, headers=headers, data=data, allow_redirects=False, trace_request_ctx=trace
        ) as response:
            _note_head(trace, response.status)
            trace.response.headers = {
                name.lower(): ", ".join(response.headers.getall(name)) for name in response.headers
            }
            async for chunk in response.content.iter_any():
                if not self._keep(chunk, trace):
                    response.close()
                    break
        return None

    async def _turn(self, websocket: WebSocket, url: URL, headers: dict[str, str], trace: Trace) -> None:
        trace.reused_connection = websocket.is_open
        if not websocket.is_open:
            try:
                await websocket.open(self._session, url, headers, MAX_RESPONSE_BYTES)
            except aiohttp.WSServerHandshakeError as refusal:
                _note_head(trace, refusal.status)
                trace.response.headers = {name.lower(): value for name, value in (refusal.headers or {}).items()}
                return
        async for status, event in websocket.turn(trace.exchange.request.body):
            if not trace.response.status:
                _note_head(trace, status)
            if not self._keep(event, trace):
                break

    def _keep(self, chunk: bytes, trace: Trace) -> bool:
        """False if the response has grown too large."""
        response = trace.response
        size = len(chunk) + (response.pieces[-1].end if response.pieces else 0)
        if size > MAX_RESPONSE_BYTES:
            response.ending, trace.problem = "oversize", f"the response is larger than {MAX_RESPONSE_BYTES >> 20} MiB"
            return False
        trace.chunks.append(chunk)
        response.pieces.append(Piece(time.monotonic() - trace.began, size))
        if len(trace.chunks) <= self._tokens and b"{" in chunk and b"ping" not in chunk:
            latest = max(trace.began + response.head_seconds, self._last_answer) + 2 * self._body_seconds
            trace.progressed = min(time.monotonic(), latest)
        return True


def _note_head(trace: Trace, status: int) -> None:
    trace.progressed = time.monotonic()
    trace.response.status, trace.response.head_seconds = status, trace.progressed - trace.began


async def _mark_reused(session: aiohttp.ClientSession, context: SimpleNamespace, params: object) -> None:
    if context.trace_request_ctx:
        context.trace_request_ctx.reused_connection = True


async def _refuse_redirect(
    session: aiohttp.ClientSession, context: SimpleNamespace, params: aiohttp.TraceRequestRedirectParams
) -> None:
    """For the handshake of a WebSocket, where aiohttp has no option for it."""
    params.response.close()
    raise aiohttp.WSServerHandshakeError(params.response.request_info, (), status=params.response.status)


async def _pieces(body: bytes) -> AsyncIterator[bytes]:
    size = min(max(len(body) // 3, 1), 16384)
    for start in range(0, len(body), size):
        yield body[start : start + size]
