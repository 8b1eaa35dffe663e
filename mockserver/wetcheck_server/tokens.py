"""Sizes, and what a vendor's token limit, bias and stop sequences do to a reply. A token is four bytes."""

from msgspec.structs import replace

from wetcheck_server.turn import Image, Reply, Turn

TOKEN_BYTES = 4
_MESSAGE_TOKENS = 3
_IMAGE_TOKENS = 85
_RUNAWAY_TOKENS = 256


def count(size: int) -> int:
    return -(-size // TOKEN_BYTES)


def prompt_bytes(turn: Turn) -> int:
    """All that the operator is shown: text, calls, tool definitions, and attachments in base64."""
    size, images = _contents(turn)
    return size + sum(len(image.data) for image in images)


def prompt_tokens(turn: Turn) -> int:
    size, images = _contents(turn)
    return count(size) + _MESSAGE_TOKENS * len(turn.messages) + _IMAGE_TOKENS * len(images)


def reply_bytes(reply: Reply) -> int:
    size = len(reply.text.encode()) if reply.text else 0
    if reply.thinking or reply.refusal:
        size += len(f"{reply.thinking or ''}{reply.refusal or ''}".encode())
    for call in reply.calls:
        size += len((call.arguments or call.input or "").encode())
    return size


def reply_tokens(turn: Turn, reply: Reply) -> int:
    if reply.finish == "length" and turn.max_tokens:
        return min(turn.max_tokens, count(reply_bytes(reply) + TOKEN_BYTES - 1) or turn.max_tokens)
    return count(reply_bytes(reply)) or 1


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
    if turn.stop and (
        stops := [(at, stop) for stop in turn.stop if stop and (at := (reply.text or "").find(stop)) >= 0]
    ):
        at, stop = min(stops)
        reply = replace(reply, text=(reply.text or "")[:at], calls=(), finish="stop_sequence", stop_sequence=stop)
    if turn.max_tokens is None or reply_bytes(reply) <= (room := turn.max_tokens * TOKEN_BYTES):
        return reply
    thinking = reply.thinking and _head(reply.thinking, room)
    text = _head(reply.text or "", room - len((thinking or "").encode()))
    return replace(reply, text=text, thinking=thinking, calls=(), refusal=None, finish="length", stop_sequence=None)


def _head(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def _contents(turn: Turn) -> tuple[int, list[Image]]:
    """The bytes of all but the images, and the images."""
    size = 0
    images: list[Image] = []
    for message in turn.messages:
        text = message.text
        size += len(text) if text.isascii() else len(text.encode())
        if message.calls:
            for call in message.calls:
                size += len(f"{call.name}{call.arguments or call.input or ''}".encode())
        if message.images or message.documents:
            images += message.images
            size += sum(len(document.data.encode()) for document in message.documents)
    for tool in turn.tools:
        size += len(f"{tool.name}{tool.description}".encode())
        size += len(str(tool.format.get("definition", "")).encode()) if tool.format else 0
        size += len(tool.parameters) if tool.kind == "function" else 0
    return size, images
