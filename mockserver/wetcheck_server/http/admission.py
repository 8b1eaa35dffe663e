"""Checks a request, and has it answered.

The order of the checks is: method, key, rate, size, validity, model, presence, capacity.
"""

from aiohttp import web

from wetcheck_server import errors
from wetcheck_server.apis import codec
from wetcheck_server.apis.endpoints import Endpoint
from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError
from wetcheck_server.hooks import Exchange
from wetcheck_server.http import auth
from wetcheck_server.http.body import read_body
from wetcheck_server.operators.auto import Takeover
from wetcheck_server.rules import conversation
from wetcheck_server.runtime.inference import Inference
from wetcheck_server.runtime.state import ServerState
from wetcheck_server.turn import Turn


async def serve(
    state: ServerState, endpoint: Endpoint, request: web.BaseRequest, exchange: Exchange
) -> Encoded | Takeover:
    """Raises ApiError for a request that is refused."""
    if exchange.method not in endpoint.methods:
        raise _no_route(exchange, endpoint)
    headers = exchange.headers
    wire_format = endpoint.format_for(headers)
    if endpoint.key_format:
        auth.require_key_header(headers, endpoint.key_format)
    key = auth.identify(headers, endpoint.key_format or wire_format, state.persona, state.keys)
    state.availability.check_rate(key.id)
    exchange.body = await read_body(request, state.limits.request_bytes)
    turn = Turn(exchange.id, wire_format, state.persona, state.limits, key, exchange.path, headers, exchange.body)
    try:
        if endpoint.codec is None:
            assert endpoint.serve
            return endpoint.serve(turn)
        endpoint.codec.read(turn)
    except ApiError:
        if wire_format.model_first and state.persona.has("model_first"):
            _refuse_wrong_model(state, turn)
        raise
    conversation.check_prompt_size(turn)
    state.models.check_model(turn)
    if ready := endpoint.codec.shortcut(turn):
        return ready
    exchange.turn = turn
    for fault in state.faults:
        fault.inspect(turn)
    inference = Inference(state, endpoint.codec, exchange, turn)
    idempotency_key = headers.get("Idempotency-Key")
    return await (inference.run() if idempotency_key is None else inference.run_once(idempotency_key))


def _refuse_wrong_model(state: ServerState, turn: Turn) -> None:
    if isinstance(model := codec.outline(turn.body).model, str):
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
