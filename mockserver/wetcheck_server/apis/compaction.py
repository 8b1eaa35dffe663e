"""Compaction without a model. What stands for the summary is the whole history, so that rules still see all of it."""

import base64
import zlib
from collections.abc import Sequence

import msgspec

from wetcheck_server.apis.storage import ENTRY_BYTES
from wetcheck_server.errors import invalid
from wetcheck_server.turn import Message, Turn

PREFIX = "wetcheck."
SUMMARY = "A summary of the conversation so far."
INSTRUCTION_ROLES = ("system", "developer")


def pack(messages: Sequence[Message]) -> str:
    """Instructions are left out, because a caller sends them again."""
    kept = [message for message in messages if message.role not in INSTRUCTION_ROLES]
    return PREFIX + base64.b64encode(zlib.compress(msgspec.json.encode(kept), 1)).decode()


def restore(turn: Turn, packed: str | None, messages: list[Message], param: str, summary: object = None) -> None:
    """Puts what was packed in place of the messages so far. For a real provider's, there is only its `summary`."""
    if packed is None or not packed.startswith(PREFIX):
        messages.append(Message("assistant", summary if isinstance(summary, str) else SUMMARY))
        return
    # The limit is shared by all the summaries of one request.
    room, inflater = turn.limits.prompt_bytes - turn.unpacked_bytes, zlib.decompressobj()
    try:
        text = inflater.decompress(base64.b64decode(packed.removeprefix(PREFIX)), max(room, 1))
        if not inflater.eof:
            raise ValueError
        restored = msgspec.json.decode(text, type=list[Message])
    except (ValueError, zlib.error):
        message = f"The compacted content was changed, or holds more than {turn.limits.prompt_bytes} bytes."
        raise invalid(message, param, "invalid_encrypted_content") from None
    turn.unpacked_bytes += len(text) + ENTRY_BYTES * len(restored)
    messages[:] = [*(message for message in messages if message.role in INSTRUCTION_ROLES), *restored]
