"""The reply depends on how the upstream frames its events or cuts its bytes."""

import re
from collections.abc import AsyncIterator

from ..events import EVENT_END, Event, map_events, read_events
from ..exchange import BrokenUpstreamError, Exchange, Reply
from ..fault import ALL_APIS, fault

SCANNER_LINE_BYTES = 64 * 1024


@fault("splits", "https://github.com/fastclaw-ai/fastclaw/issues/116", "chat", "messages")
async def data_needs_space(exchange: Exchange) -> Reply:
    """An event is skipped when no space follows `data:`."""
    return map_events(
        await exchange.forward(), lambda event: b"" if re.search(rb"(?m)^data:\S", event.raw) else event.raw
    )


@fault("splits", "https://github.com/miruamel/xuan/issues/194", "chat")
async def crlf_events_lost(exchange: Exchange) -> Reply:
    """Events whose lines end in CRLF are never recognised, and are lost."""
    return map_events(await exchange.forward(), lambda event: b"" if b"\r\n" in event.raw else event.raw)


@fault("splits", "https://github.com/spiceai/spiceai/issues/12588", "chat")
async def split_event_lost(exchange: Exchange) -> Reply:
    """Each read is parsed alone, so an event whose data is cut between two reads is lost."""
    reply = await exchange.forward()

    async def pieces() -> AsyncIterator[bytes]:
        async for piece in reply.body:
            for part in EVENT_END.split(piece):
                if Event(part).data or re.search(rb"(?m)^data: ?\[DONE\]", part):
                    yield part.strip() + b"\n\n"

    return reply.with_body(pieces()) if reply.streamed else reply


@fault("splits", "https://github.com/mnfst/llm-gateway/issues/2053", "chat")
async def comment_becomes_data(exchange: Exchange) -> Reply:
    """A keep-alive comment of the upstream is passed on as the data of an event."""
    return map_events(await exchange.forward(), lambda event: re.sub(rb"(?m)^:", b"data: :", event.raw))


@fault("splits", "https://github.com/ferro-labs/ai-gateway/issues/129", *ALL_APIS)
async def long_line_ends_stream(exchange: Exchange) -> Reply:
    """The stream stops at the first line of more than 64 KiB."""
    reply = await exchange.forward()

    async def pieces() -> AsyncIterator[bytes]:
        async for event in read_events(reply):
            if any(len(line) > SCANNER_LINE_BYTES for line in event.raw.splitlines()):
                raise BrokenUpstreamError
            yield event.raw

    return reply.with_body(pieces()) if reply.streamed else reply


@fault("splits", "https://github.com/BerriAI/litellm/pull/30602", *ALL_APIS)
async def unicode_separator_ends_line(exchange: Exchange) -> Reply:
    """U+2028, U+2029 and U+0085 in an event's JSON are taken for line ends, which breaks the event."""
    separators = re.compile("\u2028|\u2029|\u0085".encode())
    return map_events(await exchange.forward(), lambda event: separators.sub(b"\n", event.raw))
