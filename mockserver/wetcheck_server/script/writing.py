"""Writes an answered exchange as a script's rule, for people to read and edit."""

import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import msgspec
import yaml

from wetcheck_server.script.format import RECORDED, VERSION
from wetcheck_server.script.request import Request, is_secret
from wetcheck_server.turn import Call, Message, Reply, Turn

HEADER = f"version: {VERSION}\nrules:\n"
_WELL_KNOWN_KEYS = r"\b(?:sk-[\w-]{20,}|gsk_\w{20,}|AIza[\w-]{30,}|gh[pousr]_\w{30,}|hf_\w{30,}|AKIA[A-Z0-9]{16})"
_SHORTEST_SECRET = 8  # a dummy key such as `test` or `ollama` is an ordinary word


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Scripts take `1e3` and `nULL` for a number and a null, which PyYAML would leave unquoted.
        unsafe = re.search("[\x85\u2028\u2029]", data) or re.fullmatch(r"(?i)[-+.\de]+|null|true|false", data)
        return self.represent_scalar("tag:yaml.org,2002:str", data, '"' if unsafe else "|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def rule_yaml(turn: Turn, reply: Reply, match: Collection[str] = RECORDED, secrets: Iterable[str] = ()) -> str:
    """One item of `rules`, to follow HEADER, that gives this reply to this conversation on any API.

    The caller's credentials, `secrets` and well-known forms of key are left out wherever they stand.
    """
    request = Request(turn)
    sent = [value.rpartition(" ")[2] for name, value in request.headers.items() if is_secret(name)]
    known = sorted((secret for secret in (*sent, *secrets) if len(secret) >= _SHORTEST_SECRET), key=len, reverse=True)
    secret = re.compile("|".join([*map(re.escape, known), _WELL_KNOWN_KEYS]))
    when = {name: _condition(value, secret) for name, value in _when(request).items() if name in match}
    rule = {"when": when, "reply": _redacted(_content(reply), secret)}
    text = yaml.dump([rule], Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 30)
    # A block that keeps its closing blank lines makes PyYAML end the document.
    return textwrap.indent(re.sub(r"(?m)^\.\.\.\n\Z", "", text), "  ", lambda line: line != "\n")


def script_yaml(messages: Sequence[Message], reply: Reply) -> str:
    """A whole script with one rule, for an exchange of which only the messages were kept."""
    unknown: Any = None
    turn = Turn("", "", unknown, unknown, unknown, "", {}, b"", messages=messages)
    return HEADER + rule_yaml(turn, reply, ("user", "turn", "after_call", "tool_result"))


def _when(request: Request) -> dict[str, Any]:
    """What is absent is written too, or a plain request's rule would take a richer one."""
    when: dict[str, Any] = {"user": request.user, "turn": request.turn}
    if request.earlier:
        when["earlier"] = request.earlier
    if request.results:
        tools, texts = zip(*request.results, strict=True)
        when["after_call"] = tools[0] if len(set(tools)) == 1 else list(tools)
        when["tool_result"] = texts[0] if len(texts) == 1 else list(texts)
    return when | {name: getattr(request, name) for name in ("system", "tools", "extras", "model", "api")}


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
