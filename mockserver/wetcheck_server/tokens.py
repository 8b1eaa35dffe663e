"""Sizes, and what a vendor's token limit, bias and stop sequences do to a reply. A token is four bytes."""

from collections.abc import Sequence

from msgspec.structs import replace

from wetcheck_server.turn import Call, Reply, Turn

TOKEN_BYTES = 4
_MESSAGE_TOKENS = 3
_IMAGE_TOKENS = 85
_RUNAWAY_TOKENS = 256


def count(size: int) -> int:
    return -(-size // TOKEN_BYTES)


def prompt_bytes(turn: Turn) -> int:
    """All that the operator is shown: text, calls, tool definitions, and attachments in base64."""
    return _text_bytes(turn) + sum(len(image.data) for message in turn.messages for image in message.images)


def prompt_tokens(turn: Turn) -> int:
    images = sum([len(message.images) for message in turn.messages])
    return count(_text_bytes(turn)) + _MESSAGE_TOKENS * len(turn.messages) + _IMAGE_TOKENS * images


def reply_bytes(reply: Reply) -> int:
    size = len(f"{reply.text or ''}{reply.thinking or ''}{reply.refusal or ''}".encode())
    return size + _call_bytes(reply.calls) if reply.calls else size


def reply_tokens(turn: Turn, reply: Reply) -> int:
    if reply.finish == "length" and turn.max_tokens:
        return min(turn.max_tokens, count(reply_bytes(reply) + TOKEN_BYTES - 1) or turn.max_tokens)
    return max(1, count(reply_bytes(reply)))


def pieces(text: str, reply: Reply) -> list[str]:
    """The deltas of a stream: five tokens each, unless the reply has a `delivery`."""
    size = reply.delivery.delta_size if reply.delivery else 5 * TOKEN_BYTES
    return [text[start : start + size] for start in range(0, len(text), size)]


def bias(turn: Turn, reply: Reply) -> Reply:
    """A `logit_bias` of 100 makes a model repeat one token until it reaches its limit."""
    if not reply.text or 100 not in turn.options["logit_bias"].values():
        return reply
    times = min(turn.max_tokens or _RUNAWAY_TOKENS, _RUNAWAY_TOKENS)
    return replace(reply, text=" the" * times, calls=(), thinking=None, finish="length")


def truncate(turn: Turn, reply: Reply) -> Reply:
    """Ends the reply at the first stop sequence or at the token limit, whichever comes first."""
    if stops := [(at, stop) for stop in turn.stop if stop and (at := (reply.text or "").find(stop)) >= 0]:
        at, stop = min(stops)
        reply = replace(reply, text=(reply.text or "")[:at], calls=(), finish="stop_sequence", stop_sequence=stop)
    if turn.max_tokens is None or reply_bytes(reply) <= (room := turn.max_tokens * TOKEN_BYTES):
        return reply
    thinking = reply.thinking and _head(reply.thinking, room)
    text = _head(reply.text or "", room - len((thinking or "").encode()))
    return replace(reply, text=text, thinking=thinking, calls=(), refusal=None, finish="length", stop_sequence=None)


def _head(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def _text_bytes(turn: Turn) -> int:
    texts, size = [], 0
    for message in turn.messages:
        texts.append(message.text)
        for call in message.calls:
            texts += (call.name, call.arguments or call.input or "")
        for document in message.documents:
            texts.append(document.data)
    for tool in turn.tools:
        texts += (tool.name, tool.description, str(tool.format.get("definition", "")) if tool.format else "")
        size += len(tool.parameters) if tool.kind == "function" else 0
    return size + sum(map(len, map(str.encode, texts)))


def _call_bytes(calls: Sequence[Call]) -> int:
    return sum(len((call.arguments or call.input or "").encode()) for call in calls)
