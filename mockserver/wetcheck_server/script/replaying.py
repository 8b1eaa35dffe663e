"""Sends a recorded response again: as it came, or changed between a stream and a whole body."""

import hashlib
import re

import msgspec
from msgspec import UNSET, UnsetType

from wetcheck_server import tokens
from wetcheck_server.encoded import JSON, SSE, Encoded, as_json
from wetcheck_server.script import assembling, streaming
from wetcheck_server.script.format import Content, Form, Recorded
from wetcheck_server.turn import Reply, Turn
from wetcheck_server.wire_format import Json


def form(turn: Turn) -> Form:
    if turn.stream and (turn.options.get("stream_options") or {}).get("include_usage"):
        return "stream with usage"
    return "stream" if turn.stream else "whole"


def reply_digest(reply: str | Content | UnsetType) -> str:
    """Tells whether someone has edited a recorded rule's `reply`."""
    return hashlib.sha256(b"" if reply is UNSET else msgspec.json.encode(reply)).hexdigest()[:12]


def replay(recorded: Recorded, response: str, turn: Turn, reply: Reply) -> tuple[Encoded, Json]:
    """What to send, and the same as one object. Raises ValueError if the response is no longer whole."""
    data = response.encode()
    body = assembling.whole(recorded.path, recorded.content_type, data)
    if recorded.form == form(turn):
        return _as_it_came(recorded.content_type, data), body
    return _changed(recorded, body, turn, reply), body


def _as_it_came(content_type: str, data: bytes) -> Encoded:
    if content_type not in assembling.FRAMINGS:
        return Encoded(200, {"Content-Type": JSON}, [data.rstrip()])
    if content_type in SSE:
        return Encoded(200, {"Content-Type": SSE}, re.findall(rb"(?s).+?\n\n", data.rstrip() + b"\n\n"), True)
    return Encoded(200, {"Content-Type": content_type}, data.splitlines(keepends=True), True)


def _changed(recorded: Recorded, body: Json, turn: Turn, reply: Reply) -> Encoded:
    if "choices" in body and not body.get("usage"):  # the recorded stream did not ask for it
        given, made = tokens.prompt_tokens(turn), tokens.reply_tokens(turn, reply)
        body["usage"] = {"prompt_tokens": given, "completion_tokens": made, "total_tokens": given + made}
    try:
        return streaming.stream(recorded.path, body, form(turn) != "stream") if turn.stream else as_json(body)
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"it cannot be made into a stream: {error!r}") from None
