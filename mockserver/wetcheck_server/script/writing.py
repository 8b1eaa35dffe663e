"""Writes an answered exchange as a script's rule, for people to read and edit."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

import msgspec

from wetcheck_io.yamlwriter import json_block, to_yaml
from wetcheck_server.encoded import JSON
from wetcheck_server.errors import clip
from wetcheck_server.script import assembling, credentials, replaying
from wetcheck_server.script.conversation import Conversation
from wetcheck_server.script.credentials import REDACTED
from wetcheck_server.script.format import RECORDABLE, SIDE_APIS, VERSION, Content, Record, Recordable
from wetcheck_server.script.matching import text_digest
from wetcheck_server.script.request import Request
from wetcheck_server.script.request_fields import ANY_VALUE
from wetcheck_server.script.upstream import read_reply
from wetcheck_server.turn import Call, Message, Reply, Turn

HEADER = f"version: {VERSION}\nrules:\n"
LEFT_OUT = f"Text that looks like an API key is left out of the conditions, and is {REDACTED} in the reply."
# These are written even when empty. Otherwise the rule of a request without tools would answer one with tools.
_SETTINGS = ("system", "tools", "model", "api")


def rule_yaml(turn: Turn, settings: Record, key: str, content_type: str, response: bytes) -> str:
    """One item of `rules`, to follow HEADER. Raises ValueError for a response that is not a whole reply.

    The caller's credentials, `key` and well-known forms of key are left out wherever they stand.
    """
    request, path = Request(turn), turn.format.path
    sent = [value.rpartition(" ")[2] for name, value in request.headers.items() if credentials.is_secret(name)]
    secret = credentials.pattern([*sent, *request.fields.secrets, key])
    body, form, text = assembling.whole(path, content_type, response), replaying.form(turn), response.decode()
    # In a stream and in log probabilities a key comes in pieces, so it is looked for in the whole body.
    if secret.search(whole := msgspec.json.encode(body).decode()) or secret.search(text):
        text = secret.sub(REDACTED, msgspec.json.encode(_without_logprobs(body)).decode())
        body, form, content_type = assembling.whole(path, JSON, text.encode()), "whole", JSON
    elif content_type not in assembling.FRAMINGS:
        text, content_type = whole, JSON
    rule = _head(_when(request, settings, secret), secret)
    recorded = {
        "path": path,
        "form": form,
        "content_type": content_type,
        "reply": replaying.reply_digest(msgspec.UNSET),
    }
    rule["recorded"] = recorded
    if turn.api not in SIDE_APIS:
        rule["reply"] = _content(_sendable(read_reply(path, body), turn))
        recorded["reply"] = replaying.reply_digest(msgspec.convert(rule["reply"], str | Content))
    # The response comes last: a rule that a crash has cut short then never passes for a whole one.
    return f"{_indented(rule)}    response: {json_block(text, 6)}"


def script_yaml(messages: Sequence[Message], reply: Reply) -> str:
    """A whole script with one rule, for an exchange of which only the messages were kept."""
    when, secret = _conversation(Conversation(messages)), credentials.pattern()
    when.pop("earlier", None)
    note = f"# {LEFT_OUT}\n" if secret.search(msgspec.json.encode([when, _content(reply)]).decode()) else ""
    return note + HEADER + _indented(_head(when, secret) | {"reply": _redacted(_content(reply), secret)})


def _indented(rule: dict[str, Any]) -> str:
    return textwrap.indent(to_yaml([rule]), "  ", lambda line: line != "\n")


def _when(request: Request, settings: Record, secret: re.Pattern[str]) -> dict[str, Any]:
    wanted: set[Recordable] = set(settings.match).difference(settings.ignore)
    ignored = [name for name in settings.ignore if name not in RECORDABLE or name in ("system", "tools")]
    fields = request.fields.written(secret) | dict.fromkeys(ignored, ANY_VALUE)
    if request.api in SIDE_APIS:
        # No other request has the same vectors or count, however loosely conversations are matched.
        return {"api": request.api, "model": request.model, "request": fields}
    when = _conversation(request) | {name: getattr(request, name) for name in _SETTINGS}
    when |= {"request": fields} if "request" in wanted else {"extras": request.extras}
    return {name: value for name, value in when.items() if name in wanted}


def _conversation(conversation: Conversation) -> dict[str, Any]:
    when: dict[str, Any] = {"user": conversation.user, "turn": conversation.turn}
    if conversation.earlier:
        when["earlier"] = conversation.earlier
    if conversation.results:
        tools, texts = zip(*conversation.results, strict=True)
        when["after_call"] = tools[0] if len(set(tools)) == 1 else list(tools)
        when["tool_result"] = texts[0] if len(texts) == 1 else list(texts)
    return when


def _head(when: dict[str, Any], secret: re.Pattern[str]) -> dict[str, Any]:
    """Text with a secret in it is matched by its digest. The rule's name then shows what was asked."""

    def condition(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(condition, value))
        return {"digest": text_digest(value)} if isinstance(value, str) and secret.search(value) else value

    head: dict[str, Any] = {"when": {name: condition(value) for name, value in when.items()}}
    if secret.search(user := when.get("user", "")):
        head["name"] = clip(secret.sub(REDACTED, user))
    return head


def _without_logprobs(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_logprobs(item) for name, item in value.items() if name != "logprobs"}
    return list(map(_without_logprobs, value)) if isinstance(value, list) else value


def _redacted(value: Any, secret: re.Pattern[str]) -> Any:
    return msgspec.json.decode(secret.sub(REDACTED, msgspec.json.encode(value).decode()))


def _sendable(reply: Reply, turn: Turn) -> Reply:
    """The reply without the parts that this persona cannot send, for when it is edited or asked on another API."""
    has = turn.persona.has
    return Reply(
        reply.text if has("text_with_calls") or not reply.calls else None,
        reply.calls,
        reply.thinking if has("thinking") else None,
        reply.refusal,
        reply.finish if has("truncation") else "stop",
    )


def _content(reply: Reply) -> Any:
    parts = {
        "thinking": reply.thinking,
        "text": reply.text,
        "refusal": reply.refusal,
        "calls": [_call(call) for call in reply.calls],
        "finish": reply.finish if reply.finish in ("length", "content_filter") else None,
    }
    content = {name: value for name, value in parts.items() if value}
    return reply.text or "" if content.keys() <= {"text"} else content


def _call(call: Call) -> dict[str, Any]:
    written = {"name": call.name, "namespace": call.namespace, "input": call.input, "arguments": _arguments(call)}
    return {name: value for name, value in written.items() if value is not None}


def _arguments(call: Call) -> Any:
    """A mapping, unless YAML could not hold the same values; then the JSON text."""

    def exact(number: str) -> float:
        if repr(float(number)) != number:
            raise ValueError(number)
        return float(number)

    text = call.arguments
    try:
        value = msgspec.json.Decoder(dict[str, Any], float_hook=exact).decode(text or "")
    except (ValueError, RecursionError):
        return text
    return value if (text or "").count("{") + (text or "").count("[") < 150 else text
