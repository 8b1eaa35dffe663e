"""The right bytes come late, or a caller's leaving does not reach the upstream."""

import re
import zlib
from collections.abc import AsyncIterator

from ..documents import child
from ..edits import chat_functions
from ..events import Event, hold_events, read_events
from ..exchange import BrokenUpstreamError, Exchange, Reply
from ..fault import ALL_APIS, fault


def argument_text(event: Event) -> str:
    data = event.data
    if data.get("type") == "response.function_call_arguments.delta":
        return str(data["delta"])
    parts = [function.get("arguments") for function in chat_functions(data)]
    return "".join(part or "" for part in [*parts, child(data, "delta").get("partial_json")])


@fault("time", "https://github.com/vercel/ai/issues/13429", *ALL_APIS)
async def argument_string_held(exchange: Exchange) -> Reply:
    """A string in a call's arguments is held until its closing quote, while text streams as it comes."""
    arguments = ""

    def inside_string(event: Event) -> bool:
        nonlocal arguments
        text = argument_text(event)
        arguments += text
        return bool(text) and re.sub(r"\\.", "", arguments).count('"') % 2 == 1

    return hold_events(await exchange.forward(), inside_string)


@fault("time", "https://github.com/miruamel/xuan/issues/160", "chat")
async def one_chunk_behind(exchange: Exchange) -> Reply:
    """Each chunk is sent only when the next one has arrived."""
    reply = await exchange.forward()

    async def pieces() -> AsyncIterator[bytes]:
        previous = b""
        try:
            async for event in read_events(reply):
                yield previous
                previous = event.raw
        except BrokenUpstreamError:
            yield previous
            raise
        yield previous

    return reply.with_body(pieces()) if reply.streamed else reply


@fault("time", "https://github.com/Crosstalk-Solutions/project-nomad/pull/798", *ALL_APIS)
async def compressor_never_flushed(exchange: Exchange) -> Reply:
    """For a caller that accepts gzip, a stream goes through a compressor that is not flushed until the end."""
    reply = await exchange.forward()
    accepted = "gzip" in exchange.headers.get("Accept-Encoding", "")
    if not (accepted and reply.streamed) or "Content-Encoding" in reply.headers:
        return reply

    async def pieces() -> AsyncIterator[bytes]:
        compressor = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)
        async for piece in reply.body:
            yield compressor.compress(piece)
        yield compressor.flush()

    reply.headers["Content-Encoding"] = "gzip"
    return reply.with_body(pieces())


@fault("time", "https://github.com/BerriAI/litellm/issues/37140", *ALL_APIS)
async def plain_request_not_cancelled(exchange: Exchange) -> Reply:
    """The upstream keeps working when the caller of a request that is not streamed hangs up."""
    exchange.outlives_caller = not exchange.wants_stream
    return await exchange.forward()


@fault("time", "https://github.com/BerriAI/litellm/issues/36123", "responses", "messages")
async def abandoned_stream_left_open(exchange: Exchange) -> Reply:
    """The upstream's stream stays open when the caller hangs up in the middle of it."""
    reply = await exchange.forward()
    exchange.outlives_caller = reply.streamed
    return reply


@fault("held-stream", "https://github.com/ollama/ollama/issues/9092", "chat")
async def stream_held_with_tools(exchange: Exchange) -> Reply:
    """When the request offers tools, even a reply of plain text comes all at once at the end."""
    reply = await exchange.forward()
    return hold_events(reply, lambda _: True) if exchange.request.get("tools") else reply


@fault("held-stream", "https://github.com/ZenMux/zenmux-doc/issues/274", "responses")
async def responses_stream_held(exchange: Exchange) -> Reply:
    """Responses sends its headers, and then every event in one burst at the end; the other APIs stream."""
    return hold_events(await exchange.forward(), lambda _: True)
