"""Responses over a WebSocket. Each `response.create` is handled like a streamed request, one after another."""

import asyncio
import re

from aiohttp import WSCloseCode, WSMsgType, web
from msgspec import Raw
from msgspec.json import Decoder, encode

from wetcheck_server.apis import decoding
from wetcheck_server.apis.endpoints import Endpoint
from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError, invalid, script_error, unsupported
from wetcheck_server.hooks import Exchange
from wetcheck_server.http import admission, delivery, refusals
from wetcheck_server.http.handler import handle, tell_observers, with_faults
from wetcheck_server.keys import Key
from wetcheck_server.runtime.state import ServerState
from wetcheck_server.turn import Delivery, Socket

MAX_SOCKETS = 1000
LIFE_SECONDS: float = 3600
_MESSAGE = Decoder(dict[str, Raw])
_DATA = re.compile(rb"^data: ?(\{[^\r\n]*)", re.MULTILINE)


class Sockets:
    def __init__(self, state: ServerState) -> None:
        self._state = state
        self._open: set[web.WebSocketResponse] = set()
        state.on_close.append(self._close_all)

    async def accept(self, endpoint: Endpoint, request: web.BaseRequest, **parameters: str) -> web.StreamResponse:
        state = self._state
        # aiohttp refuses a message that is as large as its limit.
        connection = web.WebSocketResponse(max_msg_size=state.limits.request_bytes + 1, compress=False, timeout=1)
        if not connection.can_prepare(request):
            return await handle(state, endpoint, request, **parameters)
        exchange = Exchange(state.ids.id("req_"), endpoint.api, request.method, request.path, request.headers)
        try:
            key = admission.identify(state, endpoint, request.headers)
            if len(self._open) >= MAX_SOCKETS:
                raise ApiError(429, f"{MAX_SOCKETS} WebSockets are open already.", "rate_limit_exceeded", retry_after=1)
        except ApiError as error:
            refusal = refusals.refuse(state, endpoint, exchange, error)
            tell_observers(state, exchange, refusal.status)
            return delivery.at_once(refusal)
        self._open.add(connection)
        try:
            await connection.prepare(request)
            await Session(state, endpoint, request, connection, key).run()
        finally:
            self._open.discard(connection)
        return connection

    async def _close_all(self) -> None:
        await asyncio.gather(*(each.close(code=WSCloseCode.GOING_AWAY, drain=False) for each in tuple(self._open)))


class Session:
    def __init__(
        self,
        state: ServerState,
        endpoint: Endpoint,
        request: web.BaseRequest,
        connection: web.WebSocketResponse,
        key: Key,
    ) -> None:
        self._state = state
        self._endpoint = endpoint
        self._request = request
        self._connection = connection
        self._key = key
        self._socket = Socket()

    async def run(self) -> None:
        ends_at = asyncio.get_running_loop().time() + LIFE_SECONDS
        while not self._connection.closed:
            try:
                async with asyncio.timeout_at(ends_at):
                    message = await self._connection.receive()
            except TimeoutError:
                text = f"A connection lasts {LIFE_SECONDS:g} s. Open a new one."
                error = invalid(text, None, "websocket_connection_limit_reached")
                await self._send_error(self._endpoint.format_for({}).encode_error(error))
                return
            if message.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
                return
            data = message.data.encode() if message.type is WSMsgType.TEXT else message.data
            await asyncio.create_task(self._answer(data))  # each task has its own time for schemas

    async def _answer(self, message: bytes) -> None:
        state, endpoint, request = self._state, self._endpoint, self._request
        exchange = Exchange(state.ids.id("req_"), endpoint.api, "POST", request.path, request.headers, message)
        latest, named = self._socket.latest, None
        try:
            state.availability.check_rate(self._key.id)
            sent = decoding.decode(message, _MESSAGE)
            named = sent.get("previous_response_id")
            exchange.body = self._as_request(sent)
            outcome = await admission.answer(state, endpoint, exchange, self._key, {}, self._socket)
            if not isinstance(outcome, Encoded):
                raise script_error("A request on a WebSocket cannot be forwarded to an upstream.")
        except asyncio.CancelledError:
            tell_observers(state, exchange, 0)
            raise
        except Exception as error:
            outcome = refusals.refuse(state, endpoint, exchange, error)
        encoded = with_faults(state, endpoint, exchange, outcome)
        tell_observers(state, exchange, encoded.status)
        # A continuation that fails takes the response that it named out of the connection's memory.
        if exchange.error and named == Raw(encode(latest)):
            self._socket.latest = None
        if encoded.streamed:
            await self._send_events(encoded, exchange.reply.delivery if exchange.reply else None)
        else:
            await self._send_error(encoded)

    def _as_request(self, sent: dict[str, Raw]) -> bytes:
        if bytes(sent.pop("type", b"")) != b'"response.create"':
            raise invalid("A message on this connection has the type 'response.create'.", "type")
        self._socket.generate = bytes(sent.pop("generate", b"true")) != b"false"
        for name in ("background", "stream_id"):
            if bytes(sent.pop(name, b"null")) not in (b"null", b"false"):
                raise unsupported(f"On a WebSocket, '{name}'", name)
        return encode({**sent, "stream": True})

    async def _send_events(self, encoded: Encoded, pacing: Delivery | None) -> None:
        async def send(frame: bytes) -> None:
            for event in _DATA.findall(frame):
                await self._connection.send_frame(event, WSMsgType.TEXT)

        whole = not encoded.drop
        if pacing is None:
            await send(b"".join(encoded.frames))
        else:
            whole &= await delivery.as_messages(send, encoded, pacing, self._state.availability.deadline)
        if not whole and self._request.transport:
            self._request.transport.close()

    async def _send_error(self, encoded: Encoded) -> None:
        error = decoding.object_in(b"".join(encoded.frames)).get("error")
        event = {"type": "error", "status": encoded.status, "error": error}
        await self._connection.send_frame(encode(event), WSMsgType.TEXT)
