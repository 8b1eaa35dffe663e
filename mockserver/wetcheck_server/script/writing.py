"""Writes an answered exchange as a script's rule, for people to read and edit."""

import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import msgspec

from wetcheck_io.yamlwriter import to_yaml
from wetcheck_server.script.conversation import Conversation
from wetcheck_server.script.format import RECORDED, VERSION
from wetcheck_server.script.request import Request, is_secret
from wetcheck_server.turn import Call, Message, Reply, Turn

HEADER = f"version: {VERSION}\nrules:\n"
# These are written even when empty. Otherwise the rule of a request without tools would answer one with tools.
_SETTINGS = ("system", "tools", "extras", "model", "api")
_WELL_KNOWN_KEYS = r"\b(?:sk-[\w-]{20,}|gsk_\w{20,}|AIza[\w-]{30,}|gh[pousr]_\w{30,}|hf_\w{30,}|AKIA[A-Z0-9]{16})"
_SHORTEST_SECRET = 8  # a dummy key such as `test` or `ollama` is an ordinary word


def rule_yaml(turn: Turn, reply: Reply, match: Collection[str] = RECORDED, secrets: Iterable[str] = ()) -> str:
    """One item of `rules`, to follow HEADER, that gives this reply to this conversation on any API.

    The caller's credentials, `secrets` and well-known forms of key are left out wherever they stand.
    """
    request = Request(turn)
    when = _conversation(request) | {name: getattr(request, name) for name in _SETTINGS}
    sent = [value.rpartition(" ")[2] for name, value in request.headers.items() if is_secret(name)]
    return _rule({name: value for name, value in when.items() if name in match}, reply, [*sent, *secrets])


def script_yaml(messages: Sequence[Message], reply: Reply) -> str:
    """A whole script with one rule, for an exchange of which only the messages were kept."""
    when = _conversation(Conversation(messages))
    when.pop("earlier", None)
    return HEADER + _rule(when, reply, ())


def _rule(when: dict[str, Any], reply: Reply, secrets: Iterable[str]) -> str:
    known = sorted((secret for secret in secrets if len(secret) >= _SHORTEST_SECRET), key=len, reverse=True)
    secret = re.compile("|".join([*map(re.escape, known), _WELL_KNOWN_KEYS]))
    conditions = {name: _condition(value, secret) for name, value in when.items()}
    text = to_yaml([{"when": conditions, "reply": _redacted(_content(reply), secret)}])
    return textwrap.indent(text, "  ", lambda line: line != "\n")


def _conversation(conversation: Conversation) -> dict[str, Any]:
    when: dict[str, Any] = {"user": conversation.user, "turn": conversation.turn}
    if conversation.earlier:
        when["earlier"] = conversation.earlier
    if conversation.results:
        tools, texts = zip(*conversation.results, strict=True)
        when["after_call"] = tools[0] if len(set(tools)) == 1 else list(tools)
        when["tool_result"] = texts[0] if len(texts) == 1 else list(texts)
    return when


def _condition(value: Any, secret: re.Pattern[str]) -> Any:
    """Text with a secret in it is matched by the pieces around the secret."""
    texts = value if isinstance(value, list) else [value]
    if not any(isinstance(text, str) and secret.search(text) for text in texts):
        return value
    tests: list[Any] = []
    for text in texts:
        pieces = secret.split(text)
        tests += pieces if len(pieces) == 1 else [{"contains": piece} for piece in pieces if piece]
    return tests or {"contains": ""}


def _redacted(value: Any, secret: re.Pattern[str]) -> Any:
    if isinstance(value, dict):
        return {_redacted(key, secret): _redacted(item, secret) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item, secret) for item in value]
    return secret.sub("REDACTED", value) if isinstance(value, str) else value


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
