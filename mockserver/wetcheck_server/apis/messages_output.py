"""Anthropic Messages: a reply as one object, or as the events that build it."""

import base64
import hashlib
import re
from functools import lru_cache

from msgspec import Raw
from msgspec.json import encode

from wetcheck_server import tokens
from wetcheck_server.apis.codec import TEXT_PLACEHOLDER, event_stream, named_event
from wetcheck_server.encoded import Encoded, as_json
from wetcheck_server.turn import Reply, Turn
from wetcheck_server.wire_format import Json

_STOP = {"stop": "end_turn", "length": "max_tokens", "stop_sequence": "stop_sequence", "content_filter": "refusal"}
_DELTAS = {
    "text": ("text_delta", "text"),
    "thinking": ("thinking_delta", "thinking"),
    "compaction": ("compaction_delta", "content"),
    "tool_use": ("input_json_delta", "partial_json"),
}
_LAST_EVENT = named_event({"type": "message_stop"})
_SENTENCE = re.compile(r".*?[.!?](?:\s+|$)|.*", re.DOTALL)


def write(turn: Turn, reply: Reply, message_id: str, blocks: list[Json], usage: Json) -> Encoded:
    further = turn.persona.replies
    reason = "refusal" if reply.refusal is not None else _STOP[reply.finish]
    if "compaction" in turn.options:
        reason = "compaction"
    ending = {
        "stop_reason": "tool_use" if reply.calls and reason == "end_turn" else reason,
        "stop_sequence": reply.stop_sequence,
        **further["message"],
    }
    head = {"id": message_id, "type": "message", "role": "assistant", "model": turn.model}
    made = tokens.reply_tokens(turn, reply) if turn.max_tokens != 0 else 0
    if stated := reply.usage:
        made, uncached = stated.output, stated.input - stated.cached - stated.cache_written
        cache = {"cache_read_input_tokens": stated.cached, "cache_creation_input_tokens": stated.cache_written}
        usage = {"input_tokens": uncached, **cache}
    counted = {**usage, "output_tokens": 0 if turn.stream else made, **further["message_usage"]}
    if not turn.stream:
        return with_counting_header(turn, as_json({**head, "content": blocks, **ending, "usage": counted}))
    opening = {**head, "content": (), **ending, "stop_reason": None, "stop_sequence": None, "usage": counted}
    frames = [named_event({"type": "message_start", "message": opening})]
    for index, block in enumerate(blocks):
        frames += _block_events(index, block, reply)
    # Anthropic repeats the input's counts at the end.
    final = {**usage, "output_tokens": made} if further["message_usage"] else {"output_tokens": made}
    final.pop("cache_creation", None)
    frames += (named_event({"type": "message_delta", "delta": ending, "usage": final}), _LAST_EVENT)
    return with_counting_header(turn, event_stream(frames))


def with_counting_header(turn: Turn, encoded: Encoded) -> Encoded:
    """Wetware has no tokenizer, and says in a header that its token counts are approximate."""
    if not turn.persona.has("usage"):
        encoded.headers["X-Wetware-Token-Counting"] = "approximate"
    return encoded


def signature(thinking: str) -> str:
    """Depends only on the text, so that any server accepts a saved conversation and refuses an edited one."""
    return base64.b64encode(hashlib.blake2b(thinking.encode(), person=b"thinking").digest()).decode()


def blocks_of(turn: Turn, reply: Reply) -> list[Json]:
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
        blocks.append(
            {
                "type": "tool_use",
                "id": call.id,
                "name": call.name,
                "input": arguments,
                **turn.persona.replies["tool_use"],
            }
        )
    return blocks


def _block_events(index: int, block: Json, reply: Reply) -> list[bytes]:
    kind = block["type"]
    if kind == "text":
        text, begun = block["text"], {**block, "text": ""}
    elif kind == "thinking":
        text, begun = block["thinking"], {**block, "thinking": "", "signature": ""}
    elif kind == "compaction":
        text, begun = "", block
    else:
        text, begun = str(block["input"], "utf-8"), {**block, "input": {}}
    if citations := block.get("citations", ()):
        begun["citations"] = ()
    frames = [named_event({"type": "content_block_start", "index": index, "content_block": begun})]
    for citation in citations:
        frames.append(_delta(index, {"type": "citations_delta", "citation": citation}))
    form, stop = _fixed_events(index, kind)
    frames += [form % encode(piece) for piece in tokens.pieces(text, reply)]
    if kind == "thinking":
        frames.append(_delta(index, {"type": "signature_delta", "signature": block["signature"]}))
    frames.append(stop)
    return frames


@lru_cache(maxsize=256)
def _fixed_events(index: int, kind: str) -> tuple[bytes, bytes]:
    """The template of a block's delta events, and its last event."""
    name, field = _DELTAS[kind]
    return _delta(index, {"type": name, field: TEXT_PLACEHOLDER}), named_event(
        {"type": "content_block_stop", "index": index}
    )


def _delta(index: int, delta: Json) -> bytes:
    return named_event({"type": "content_block_delta", "index": index, "delta": delta})


def _citations(turn: Turn) -> list[Json]:
    """For each document with citations on: the first sentence of a text, or the first page of a PDF."""
    citations = []
    documents = [document for message in turn.messages if message.documents for document in message.documents]
    for index, document in enumerate(documents):
        if not document.citations:
            continue
        place: Json = {"type": "page_location", "cited_text": "", "start_page_number": 1, "end_page_number": 2}
        if document.media_type == "text/plain":
            cited = _SENTENCE.findall(document.data[:2000])[0]
            place = {"type": "char_location", "cited_text": cited, "start_char_index": 0, "end_char_index": len(cited)}
        citations.append({**place, "document_index": index, "document_title": document.title})
    return citations
