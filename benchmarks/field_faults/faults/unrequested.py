"""The reply has something that the client did not ask for, and that trips it."""

from collections.abc import AsyncIterator

from ..documents import Object
from ..edits import chat_messages, edit_reply, follows_tool_result
from ..events import encode_event, read_events
from ..exchange import Exchange, Reply
from ..fault import fault

KEEPALIVE_CHUNK = {
    "id": "chatcmpl-keepalive",
    "object": "chat.completion.chunk",
    "created": 0,
    "model": "keepalive",
    "choices": [{"index": 0, "delta": {"content": ""}, "finish_reason": None}],
}


@fault("unrequested", "https://github.com/jundot/omlx/issues/1478", "chat")
async def keepalive_chunk_first(exchange: Exchange) -> Reply:
    """A stream opens with a keep-alive chunk that has another id, so an accumulator rejects the real chunks."""
    reply = await exchange.forward()

    async def pieces() -> AsyncIterator[bytes]:
        yield encode_event(KEEPALIVE_CHUNK)
        async for event in read_events(reply):
            yield event.raw

    return reply.with_body(pieces()) if reply.streamed else reply


@fault("unrequested", "https://github.com/vllm-project/vllm/issues/44104", "chat")
async def empty_call_list_after_result(exchange: Exchange) -> Reply:
    """The text that follows a tool result comes with `tool_calls: []`, which a client's loop takes for a call."""

    def edit(data: Object) -> None:
        for message in chat_messages(data):
            if message.get("content") and not message.get("tool_calls"):
                message["tool_calls"] = []

    reply = await exchange.forward()
    return edit_reply(reply, edit) if follows_tool_result(exchange) else reply
