"""A reply in the JSON form that the control API and the console take."""

from typing import Literal

import msgspec
from msgspec import Raw, Struct

from wetcheck_server.errors import Rejection
from wetcheck_server.settings import MIB, Limits
from wetcheck_server.turn import Call, Reply


class _SubmittedCall(Struct, forbid_unknown_fields=True):
    name: str
    arguments: Raw = Raw(b"null")
    input: str | None = None
    namespace: str | None = None


class _Submission(Struct, forbid_unknown_fields=True):
    text: str | None = None
    calls: list[_SubmittedCall] | None = None
    thinking: str | None = None
    refusal: str | None = None
    finish: Literal["stop", "length", "content_filter"] = "stop"


def submission_bytes(limits: Limits) -> int:
    """Escaping can make the JSON of a valid reply six times its size."""
    return 6 * limits.reply_bytes + MIB


def read_submission(body: bytes, source: str) -> Reply:
    """A reply from its JSON form, as docs/control.md gives it. Raises Rejection."""
    try:
        sent = msgspec.json.decode(body, type=_Submission)
        calls = [Call(call.name, _text(call.arguments), "", call.input, call.namespace) for call in sent.calls or ()]
    except (ValueError, RecursionError) as error:
        raise Rejection(f"The reply is malformed: {error}") from None
    return Reply(sent.text, calls, sent.thinking, sent.refusal, sent.finish, source=source)


def _text(arguments: Raw) -> str | None:
    text = bytes(arguments).decode()
    return msgspec.json.decode(text, type=str | None) if text[0] in 'n"' else text
