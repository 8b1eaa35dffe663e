"""Turns an error into the response that the caller gets."""

import logging

from wetcheck_server.apis.codec import Codec
from wetcheck_server.apis.decoding import outline
from wetcheck_server.apis.endpoints import Endpoint
from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError, invalid
from wetcheck_server.hooks import Exchange
from wetcheck_server.keys import ANONYMOUS
from wetcheck_server.operators.auto import AutoOperator
from wetcheck_server.runtime.state import ServerState
from wetcheck_server.turn import Delivery, Reply, Turn

logger = logging.getLogger(__name__)


def refuse(state: ServerState, endpoint: Endpoint, exchange: Exchange, raised: Exception) -> Encoded:
    error = _as_api_error(exchange, raised)
    if endpoint.codec and any(fault.excuses_request(exchange, error) for fault in state.faults):
        return _reply_anyway(state, endpoint.codec, exchange)
    # A traceback leads back to the exchange. That cycle would keep its body and connection in memory.
    error.__context__ = None
    exchange.error = error.with_traceback(None)
    return endpoint.format_for(exchange.headers).encode_error(error, exchange.id)


def interrupt(codec: Codec, exchange: Exchange, encoded: Encoded, delivery: Delivery) -> Encoded:
    """If the delivery has an error, that error ends the stream, or replaces a response that is not streamed."""
    if delivery.error is None:
        return encoded
    exchange.error = delivery.error
    if not encoded.streamed or delivery.error_after is None:
        return codec.format.encode_error(delivery.error, exchange.id)
    assert exchange.turn
    sent = min(delivery.error_after, len(encoded.frames) - 1)
    encoded.frames[sent:] = [codec.error_event(exchange.turn, delivery.error, sent)]
    return encoded


def _as_api_error(exchange: Exchange, raised: Exception) -> ApiError:
    if isinstance(raised, ApiError):
        return raised
    if isinstance(raised, RecursionError):
        return invalid("The request is nested too deeply.")
    logger.error("%s %s failed", exchange.method, ascii(exchange.path), exc_info=raised)
    return ApiError(500, "The server failed.", "internal_error")


def _reply_anyway(state: ServerState, codec: Codec, exchange: Exchange) -> Encoded:
    sent = outline(exchange.body)
    turn = Turn(exchange.id, codec.format, state.persona, state.limits, ANONYMOUS, exchange.path, {}, b"")
    turn.model, turn.stream = str(sent.model or state.settings.models[0]), sent.stream is True
    return codec.write(turn, Reply(AutoOperator.TEXT), state.ids)
