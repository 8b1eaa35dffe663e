"""Checks a request, and has it answered.

The order of the checks is: method, key, rate, size, validity, model, presence, capacity.
"""

from collections.abc import Mapping

from aiohttp import web
from msgspec import Raw
from msgspec.json import Decoder, encode
from msgspec.structs import replace

from wetcheck_server import errors
from wetcheck_server.apis import codec, decoding
from wetcheck_server.apis.endpoints import Endpoint
from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError
from wetcheck_server.hooks import Exchange
from wetcheck_server.http import auth
from wetcheck_server.http.body import read_body
from wetcheck_server.keys import Key
from wetcheck_server.operators.auto import Takeover
from wetcheck_server.rules import conversation, schema_jobs
from wetcheck_server.runtime import background, side_requests
from wetcheck_server.runtime.inference import Inference
from wetcheck_server.runtime.state import ServerState
from wetcheck_server.turn import Socket, Turn

_WITHOUT_MODEL = ("conversations", "moderations", "stored_responses")
_BODY = Decoder(dict[str, Raw])


async def serve(
    state: ServerState, endpoint: Endpoint, request: web.BaseRequest, exchange: Exchange, parameters: dict[str, str]
) -> Encoded | Takeover:
    """Raises ApiError for a request that is refused. `parameters` are those of the path."""
    if (exchange.method != "POST" or endpoint.codec is None) and exchange.method not in endpoint.methods:
        raise _no_route(exchange, endpoint)
    key = identify(state, endpoint, exchange.headers)
    state.availability.check_rate(key.id)
    exchange.body = await read_body(request, state.limits.request_bytes)
    if endpoint.codec is None:
        parameters = {**request.query, **parameters}
    return await answer(state, endpoint, exchange, key, parameters)


def identify(state: ServerState, endpoint: Endpoint, headers: Mapping[str, str]) -> Key:
    if endpoint.key_format:
        auth.require_key_header(headers, endpoint.key_format)
    if endpoint.on_azure and "api-key" in headers:
        headers = {"Authorization": f"Bearer {headers['api-key']}"}
    return auth.identify(
        headers, endpoint.key_format or endpoint.format or endpoint.format_for(headers), state.persona, state.keys
    )


async def answer(
    state: ServerState,
    endpoint: Endpoint,
    exchange: Exchange,
    key: Key,
    parameters: dict[str, str],
    socket: Socket | None = None,
) -> Encoded | Takeover:
    try:
        turn, own = _read(state, endpoint, exchange, key, parameters, socket)
    except schema_jobs.Postponed:
        turn, own = await schema_jobs.finish(_read, state, endpoint, exchange, key, parameters, socket)
    if endpoint.codec is None:
        assert own
        return await side_requests.offer(state, exchange, turn, own)
    outcome: Encoded | Takeover | None = None
    try:
        conversation.check_prompt_size(turn)
        state.models.check_model(turn)
        if outcome := endpoint.codec.shortcut(turn):
            return outcome
        exchange.turn = turn
        for fault in state.faults:
            fault.inspect(turn)
        if turn.batch and (outcome := await _answer_batch(state, endpoint.codec, exchange, turn)):
            return outcome
        inference = Inference(state, endpoint.codec, exchange, turn)
        idempotency_key = None if socket else exchange.headers.get("Idempotency-Key")
        work = inference.run() if idempotency_key is None else inference.run_once(idempotency_key)
        outcome = await (background.start(state, endpoint.codec, exchange, turn, work) if turn.background else work)
        return outcome
    finally:
        if turn.continuation and not turn.background and type(outcome) is not Takeover:
            turn.continuation.release()


def _read(
    state: ServerState,
    endpoint: Endpoint,
    exchange: Exchange,
    key: Key,
    parameters: dict[str, str],
    socket: Socket | None,
) -> tuple[Turn, Encoded | None]:
    """The valid request; and, for an endpoint without a codec, its response."""
    headers, body = exchange.headers, exchange.body
    wire_format = endpoint.format or endpoint.format_for(headers)
    if "deployment" in parameters:
        # On Azure the path names the model, whatever the body says.
        body = encode({**decoding.decode(body, _BODY), "model": parameters["deployment"]})
    turn = Turn(exchange.id, wire_format, state.persona, state.limits, key, exchange.path, headers, body)
    turn.parameters, turn.socket = parameters, socket
    try:
        if endpoint.codec is None:
            return turn, endpoint.serve[exchange.method](turn)
        endpoint.codec.read(turn)
    except ApiError:
        if wire_format.model_first and state.persona.has("model_first") and endpoint.api not in _WITHOUT_MODEL:
            _refuse_wrong_model(state, turn)
        raise
    return turn, None


async def _answer_batch(state: ServerState, reader: codec.Codec, exchange: Exchange, turn: Turn) -> Takeover | None:
    """Asks the operator about each prompt but the last. The codec finds the replies in the turn's options."""
    answered = []
    for number, messages in enumerate(turn.batch):
        one, own = replace(turn, id=f"{turn.id}_{number}", messages=messages, batch=()), replace(exchange)
        if isinstance(outcome := await Inference(state, reader, own, one).run(), Takeover):
            return outcome
        answered.append((one, own.reply))
    turn.options = turn.options | {"answered": answered}
    return None


def _refuse_wrong_model(state: ServerState, turn: Turn) -> None:
    if isinstance(model := decoding.outline(turn.body).model, str):
        if not model:
            raise errors.invalid("You must provide a model parameter.", None, None)
        turn.model = model
        state.models.check_model(turn)


def _no_route(exchange: Exchange, endpoint: Endpoint) -> ApiError:
    where = f"{exchange.method} {errors.clip(exchange.path, 200)}"
    if endpoint.methods:
        allowed = {"Allow": ", ".join(endpoint.methods)}
        return ApiError(405, f"{where} is not allowed.", "method_not_allowed", headers=allowed)
    return ApiError(404, f"There is no endpoint {where}.", "unknown_url")
