"""Anthropic Messages: a reply as one object, or as the events that build it."""

import base64
import hashlib
import re
from typing import Any

from msgspec import Raw

from mockserver import tokens
from mockserver.apis import codec
from mockserver.apis.envelopes import json_wire
from mockserver.mint import Mint
from mockserver.turn import Reply, Turn
from mockserver.wire import Wire

Json = dict[str, Any]

_STOP = {"stop": "end_turn", "length": "max_tokens", "stop_sequence": "stop_sequence", "content_filter": "refusal"}
_SENTENCE = re.compile(r".*?[.!?](?:\s+|$)|.*", re.DOTALL)


def write(turn: Turn, reply: Reply, usage: Json, mint: Mint) -> Wire:
    reason = "refusal" if reply.refusal is not None else _STOP[reply.finish]
    ending = {
        "stop_reason": "tool_use" if reply.calls and reason == "end_turn" else reason,
        "stop_sequence": reply.stop_sequence,
    }
    head = {"id": mint.id("msg_"), "type": "message", "role": "assistant", "model": turn.model}
    blocks = _blocks(turn, reply)
    made = tokens.reply_tokens(turn, reply)
    if not turn.stream:
        return marked(turn, json_wire({**head, "content": blocks, **ending, "usage": {**usage, "output_tokens": made}}))
    opening = {**head, "content": (), "stop_reason": None, "stop_sequence": None, "usage": usage | {"output_tokens": 0}}
    events: list[Json] = [{"type": "message_start", "message": opening}]
    for index, block in enumerate(blocks):
        begun, deltas = _streamed(block, reply)
        events.append({"type": "content_block_start", "index": index, "content_block": begun})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += ({"type": "message_delta", "delta": ending, "usage": {"output_tokens": made}}, {"type": "message_stop"})
    return marked(turn, codec.event_stream(codec.named_events(events)))


def marked(turn: Turn, wire: Wire) -> Wire:
    """Wetware says that its counts are no tokenizer's."""
    if not turn.persona.has("usage"):
        wire.headers["X-Wetware-Token-Counting"] = "approximate"
    return wire


def signature(thinking: str) -> str:
    """The same on every server, so that a saved conversation still replays, and an edited one does not."""
    return base64.b64encode(hashlib.blake2b(thinking.encode(), person=b"thinking").digest()).decode()


def _blocks(turn: Turn, reply: Reply) -> list[Json]:
    blocks: list[Json] = []
    if reply.thinking and turn.thinking:
        blocks.append({"type": "thinking", "thinking": reply.thinking, "signature": signature(reply.thinking)})
    if text := reply.text or reply.refusal:
        blocks.append({"type": "text", "text": text})
        if turn.persona.has("documents") and (citations := _citations(turn)):
            blocks[-1]["citations"] = citations
    for call in reply.calls:
        # Raw keeps the operator's numbers exact.
        arguments = Raw(call.arguments or "{}")
        blocks.append({"type": "tool_use", "id": call.id, "name": call.name, "input": arguments})
    return blocks


def _streamed(block: Json, reply: Reply) -> tuple[Json, list[Json]]:
    deltas: list[Json]
    if block["type"] == "text":
        deltas = [{"type": "citations_delta", "citation": citation} for citation in block.get("citations", ())]
        begun: Json = {"type": "text", "text": "", "citations": []} if deltas else {"type": "text", "text": ""}
        return begun, deltas + [{"type": "text_delta", "text": piece} for piece in tokens.pieces(block["text"], reply)]
    if block["type"] == "thinking":
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in tokens.pieces(block["thinking"], reply)]
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
        return {"type": "thinking", "thinking": "", "signature": ""}, deltas
    pieces = tokens.pieces(str(block["input"], "utf-8"), reply)
    return {**block, "input": {}}, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]


def _citations(turn: Turn) -> list[Json]:
    """The first sentence of each text that asks to be cited, and the first page of each such PDF, which is not read."""
    citations = []
    for index, document in enumerate(document for message in turn.messages for document in message.documents):
        if not document.citations:
            continue
        place: Json = {"type": "page_location", "cited_text": "", "start_page_number": 1, "end_page_number": 2}
        if document.media_type == "text/plain":
            cited = _SENTENCE.findall(document.data[:2000])[0]
            place = {"type": "char_location", "cited_text": cited, "start_char_index": 0, "end_char_index": len(cited)}
        citations.append({**place, "document_index": index, "document_title": document.title})
    return citations
