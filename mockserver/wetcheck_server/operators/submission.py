"""A reply in the JSON form that the control API and the console take."""

from typing import Literal, TypeVar

import msgspec
from msgspec import Raw, Struct

from wetcheck_server.errors import Rejection
from wetcheck_server.operators.delivery_options import DeliveryOptions, first_problem
from wetcheck_server.operators.token_counts import TokenCounts
from wetcheck_server.settings import MIB, Limits
from wetcheck_server.turn import Call, Count, Reply, Turn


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


class ControlledDelivery(DeliveryOptions, kw_only=True):
    steps: Count | None = None  # events that may be sent before the operator allows more


class _ControlledSubmission(_Submission):
    usage: TokenCounts | None = None
    misbehave: bool = False
    delivery: ControlledDelivery | None = None


S = TypeVar("S", bound=_Submission)


def submission_bytes(limits: Limits) -> int:
    """Escaping can make the JSON of a valid reply six times its size."""
    return 6 * limits.reply_bytes + MIB


def read_submission(body: bytes, source: str) -> Reply:
    """A reply from its JSON form, as docs/control.md gives it. Raises Rejection."""
    return _read(body, _Submission, source)[1]


def read_with_delivery(body: bytes, source: str, turn: Turn) -> tuple[Reply, ControlledDelivery | None]:
    """The same, with the members that only the control API takes."""
    sent, reply = _read(body, _ControlledSubmission, source)
    if sent.delivery and (problem := first_problem(sent.delivery)):
        raise Rejection(f"The delivery is malformed: {problem[0]}.")
    reply.usage, reply.misbehave = sent.usage.usage(turn, reply) if sent.usage else None, sent.misbehave
    return reply, sent.delivery


def _read(body: bytes, form: type[S], source: str) -> tuple[S, Reply]:
    try:
        sent = msgspec.json.decode(body, type=form)
        calls = [Call(call.name, _text(call.arguments), "", call.input, call.namespace) for call in sent.calls or ()]
    except (ValueError, RecursionError) as error:
        raise Rejection(f"The reply is malformed: {error}") from None
    return sent, Reply(sent.text, calls, sent.thinking, sent.refusal, sent.finish, source=source)


def _text(arguments: Raw) -> str | None:
    text = bytes(arguments).decode()
    return msgspec.json.decode(text, type=str | None) if text[0] in 'n"' else text
