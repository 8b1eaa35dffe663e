"""Keeps the order of a message's parts, so that an operator sees them as they were sent."""

from collections.abc import Sequence

from wetcheck_server.turn import Call, Document, Image, Message

_KINDS = {Image: "image", Document: "document", Call: "call"}

Placed = list[tuple[int, Image | Document | Call]]
"""The parts that are not text, each with the number of texts that came before it."""


def message_of(role: str, texts: Sequence[str], placed: Placed) -> Message:
    if len(placed) == 1:  # most of an agent's history is like this
        before, call = placed[0]
        if before == len(texts) and isinstance(call, Call):
            return Message(role, "\n".join(texts), (), [call])
    made = Message(role, "\n".join(texts))
    if not placed:
        return made
    made.images = [part for _, part in placed if isinstance(part, Image)] or ()
    made.documents = [part for _, part in placed if isinstance(part, Document)] or ()
    made.calls = [part for _, part in placed if isinstance(part, Call)] or ()
    if placed[0][0] < len(texts) or [part for _, part in placed] != [*made.images, *made.documents, *made.calls]:
        order: list[tuple[int, int | str]] = [(before, _KINDS[type(part)]) for before, part in placed]
        order += [(before, len(text)) for before, text in enumerate(texts)]
        made.order = [entry for _, entry in sorted(order, key=lambda pair: pair[0])]
    return made
