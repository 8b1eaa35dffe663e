"""The upstream fails, and the caller cannot tell, or makes the wrong decision about retrying."""

from collections.abc import AsyncIterator

from ..documents import Object, child, parse, serialize
from ..events import Event, encode_event, map_events, read_events
from ..exchange import BrokenUpstreamError, Exchange, Reply, whole_reply
from ..fault import ALL_APIS, fault


def error_reply(exchange: Exchange, status: int, message: str) -> Reply:
    """An error in the right envelope, so that only its meaning is wrong."""
    error: Object = {"type": "invalid_request_error" if status < 500 else "api_error", "message": message}
    if exchange.api == "messages":
        return whole_reply(status, serialize({"type": "error", "error": error}))
    return whole_reply(status, serialize({"error": {**error, "param": None, "code": None}}))


@fault("failure", "https://github.com/BerriAI/litellm/issues/21553", *ALL_APIS)
async def retry_after_renamed(exchange: Exchange) -> Reply:
    """The retry headers of a 429 come back only under a prefix that no client reads."""
    reply = await exchange.forward()
    if reply.status == 429:
        for name in ("retry-after", "retry-after-ms"):
            if name in reply.headers:
                reply.headers[f"llm_provider-{name}"] = reply.headers.pop(name)
    return reply


@fault("failure", "https://github.com/maximhq/bifrost/issues/1911", *ALL_APIS)
async def stream_refusal_gets_200(exchange: Exchange) -> Reply:
    """When the upstream refuses a streamed request, the caller gets status 200 and the error as an event."""
    reply = await exchange.forward()
    if not exchange.wants_stream or reply.status < 400:
        return reply
    data = parse(await reply.read())
    if exchange.api == "responses":
        error = child(data, "error")
        data = {"type": "error", "sequence_number": 0, **{key: error.get(key) for key in ("code", "message", "param")}}
    return whole_reply(200, encode_event(data), "text/event-stream")


@fault("failure", "https://github.com/maximhq/bifrost/issues/3927", *ALL_APIS)
async def lost_connection_gets_400(exchange: Exchange) -> Reply:
    """A connection that the upstream closes before its first byte is reported as a 400, which no client retries."""
    try:
        return await exchange.forward()
    except BrokenUpstreamError:
        return error_reply(exchange, 400, "The request to the provider failed.")


@fault("failure", "https://github.com/kortix-ai/suna/pull/5986", "chat")
async def context_overflow_gets_502(exchange: Exchange) -> Reply:
    """A streamed request that is refused for its context length gets a bare 502, so the caller retries in vain."""
    reply = await exchange.forward()
    if not exchange.wants_stream or reply.status != 400:
        return reply
    body = await reply.read()
    if b"context length" in body.lower().replace(b"_", b" "):
        return error_reply(exchange, 502, "Bad Request")
    return reply.with_body(whole_reply(400, body).body)


@fault("failure", "https://github.com/StringKe/claudex/issues/10", "messages")
async def error_event_becomes_end_turn(exchange: Exchange) -> Reply:
    """An error event in the middle of a stream is replaced by a normal end of the message."""
    started = False
    open_block = None

    def change(event: Event) -> bytes:
        nonlocal started, open_block
        data = event.data
        match data.get("type"):
            case "message_start":
                started = True
            case "content_block_start":
                open_block = data["index"]
            case "content_block_stop":
                open_block = None
            case "error" if started:
                delta = {"stop_reason": "end_turn", "stop_sequence": None}
                ending: list[Object] = [
                    {"type": "content_block_stop", "index": open_block},
                    {"type": "message_delta", "delta": delta, "usage": {"output_tokens": 1}},
                    {"type": "message_stop"},
                ]
                return b"".join(map(encode_event, ending[1:] if open_block is None else ending))
        return event.raw

    return map_events(await exchange.forward(), change)


@fault("failure", "https://github.com/endolith/open-interpreter/issues/291", "chat")
async def broken_stream_restarted(exchange: Exchange) -> Reply:
    """A stream that breaks is requested again, and the second reply follows the part that was already sent."""
    reply = await exchange.forward()

    async def pieces() -> AsyncIterator[bytes]:
        try:
            async for event in read_events(reply):
                yield event.raw
        except BrokenUpstreamError:
            second = await exchange.forward()
            if not second.streamed:
                raise
            async for piece in second.body:
                yield piece

    return reply.with_body(pieces()) if reply.streamed else reply
