"""Handles one request to a model API: gets a response or a refusal, applies faults, tells observers, and sends it."""

import asyncio

from aiohttp import web

from wetcheck_server import tokens
from wetcheck_server.apis.endpoints import Endpoint
from wetcheck_server.encoded import Encoded
from wetcheck_server.hooks import Exchange
from wetcheck_server.http import admission, delivery, refusals
from wetcheck_server.runtime.state import ServerState
from wetcheck_server.turn import Delivery


async def handle(
    state: ServerState, endpoint: Endpoint, request: web.BaseRequest, **parameters: str
) -> web.StreamResponse:
    exchange = Exchange(state.ids.id("req_"), endpoint.api, request.method, request.path, request.headers)
    try:
        outcome = await admission.serve(state, endpoint, request, exchange, parameters)
        if not isinstance(outcome, Encoded):
            try:
                response = await outcome.respond(request)
            finally:
                if exchange.turn and exchange.turn.continuation:
                    exchange.turn.continuation.release()
            tell_observers(state, exchange, response.status)
            return response
    except (asyncio.CancelledError, ConnectionError):
        tell_observers(state, exchange, 0)
        raise
    except Exception as error:
        outcome = refusals.refuse(state, endpoint, exchange, error)
    encoded = with_faults(state, endpoint, exchange, outcome)
    tell_observers(state, exchange, encoded.status)
    reply = exchange.reply
    pacing = reply.delivery if reply else None
    # The date comes from the server's clock, which a script can fix. An error or a fault may have its own.
    if (reply and not (pacing or state.faults)) or "date" not in map(str.lower, encoded.headers):
        encoded.headers["Date"] = delivery.http_date(int(state.ids.clock()))
    if pacing is None and not (encoded.drop or encoded.relays):
        return delivery.at_once(encoded)
    count = tokens.reply_tokens(exchange.turn, reply) if exchange.turn and reply else 0
    return await delivery.slowly(request, encoded, pacing or Delivery(), count, state.availability.deadline)


def with_faults(state: ServerState, endpoint: Endpoint, exchange: Exchange, encoded: Encoded) -> Encoded:
    """The request's id is added before the faults run, so that a fault can remove it."""
    reply = exchange.reply
    if reply and reply.delivery and endpoint.codec:
        encoded = refusals.interrupt(endpoint.codec, exchange, encoded, reply.delivery)
    encoded.headers[(endpoint.format or endpoint.format_for(exchange.headers)).request_id_header] = exchange.id
    for fault in state.faults_for(reply):
        encoded = fault.transform(exchange, encoded)
    return encoded


def tell_observers(state: ServerState, exchange: Exchange, status: int) -> None:
    exchange.status = status
    for observer in state.observers:
        observer(exchange)
