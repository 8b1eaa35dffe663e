"""Requests beside the conversation that a script may answer: embeddings and token counts. No person sees them."""

import asyncio
import inspect

from msgspec.structs import replace

from wetcheck_server import errors
from wetcheck_server.apis import embeddings
from wetcheck_server.encoded import Encoded
from wetcheck_server.hooks import Exchange
from wetcheck_server.operators.auto import Takeover
from wetcheck_server.runtime.state import ServerState
from wetcheck_server.turn import Message, Reply, Turn

_APIS = {"embeddings": "embeddings", "embed": "embeddings", "count_tokens": "count_tokens"}


async def offer(state: ServerState, exchange: Exchange, turn: Turn, own: Encoded) -> Encoded | Takeover:
    """Lets the script replace `own`, the persona's response to a valid request."""
    last = turn.path.rpartition("/")[2]
    if state.script is None or last not in _APIS or exchange.method != "POST":
        return own
    path = (turn.format.path_prefix or "/v1").rstrip("/")
    turn.format = replace(turn.format, name=_APIS[last], path=f"{path}/{last}", usage_required=False)
    if turn.api == "embeddings":
        turn.model, inputs = embeddings.asked(turn.body)
        turn.messages = [Message("user", text) for text in inputs]
    exchange.turn = turn
    answer = state.script.answer(turn)
    if inspect.isawaitable(answer):
        try:
            answer = await asyncio.wait_for(answer, state.availability.deadline)
        except TimeoutError:
            raise errors.timed_out(turn.model) from None
    if isinstance(answer, Takeover):
        return answer
    exchange.reply = answer = answer if isinstance(answer, Reply) else Reply(source="auto")
    if answer.delivery and answer.delivery.error:
        raise answer.delivery.error
    if answer.recorded:
        return answer.recorded.copy()
    return own if answer.embedding is None and answer.usage is None else embeddings.with_reply(own, turn, answer)
