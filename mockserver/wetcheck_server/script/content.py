"""Turns what a rule says into the server's Reply."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import UNSET
from msgspec.structs import asdict, replace

from wetcheck_io.yamlfile import suggestion
from wetcheck_server.errors import Rejection
from wetcheck_server.operators.auto import make_call, make_reply
from wetcheck_server.script.format import SIDE_APIS, Content, InvalidRule, ToolCall
from wetcheck_server.turn import Call, Reply, Tool, Turn


def check(content: Content, *location: str) -> None:
    if content.text is not UNSET and content.json is not UNSET:
        raise InvalidRule("give `text` or `json`, not both", *location)
    if content == Content():
        raise InvalidRule('the reply is empty; give `text`, `json`, `calls` or `refusal`, or write ""', *location)
    if content.embedding is not UNSET and says_something(content):
        raise InvalidRule("an `embedding` comes alone, or with `usage`", *location)
    if isinstance(content.embedding, dict) and len(set(map(len, content.embedding.values()))) > 1:
        raise InvalidRule("the vectors differ in length", *location, "embedding")
    if content.usage:
        try:
            content.usage.filled(0, 0)
        except ValueError as error:
            raise InvalidRule(str(error), *location, "usage") from None
    for index, call in enumerate(content.calls):
        if isinstance(call, ToolCall) and call.arguments is not UNSET and call.input is not UNSET:
            raise InvalidRule("give `arguments` for a function or `input` for a custom tool", *location, "calls", index)


def with_strings(content: Content, change: Callable[[str], str]) -> Content:
    """A copy with every string changed, however deep it lies."""
    changed: Content = _changed(content, change)
    return changed


def _changed(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, Content | ToolCall):
        return replace(value, **{name: _changed(item, change) for name, item in asdict(value).items()})
    if isinstance(value, dict):
        return {key: _changed(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_changed(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def says_something(content: Content) -> bool:
    """False for a reply with nothing but `usage` or `embedding`."""
    return replace(content, usage=None, embedding=UNSET) != Content()


def to_reply(content: Content, turn: Turn, misbehave: bool) -> Reply:
    """Raises Rejection for a call to a tool that is not offered."""
    if turn.api in SIDE_APIS:
        reply = Reply(embedding=None if content.embedding is UNSET else content.embedding)
    elif not says_something(content):
        reply = make_reply(turn)
    else:
        reply = Reply(
            _given(content.text) if content.json is UNSET else _json(content.json),
            [_call(ToolCall(name=call) if isinstance(call, str) else call, turn, misbehave) for call in content.calls],
            _given(content.thinking),
            _given(content.refusal),
            content.finish,
            misbehave=misbehave,
        )
    if content.usage:
        if not (turn.persona.has("usage") or turn.format.usage_required):
            raise Rejection(f"The {turn.persona.name} persona reports no `usage` on this API.")
        reply.usage = content.usage.usage(turn, reply)
    return reply


def _call(call: ToolCall, turn: Turn, misbehave: bool) -> Call:
    name = call.name if call.namespace is UNSET else f"{call.namespace}.{call.name}"
    tools = [tool for tool in turn.tools if tool.full_name == name] or [
        tool for tool in turn.tools if tool.name == name
    ]
    if len(tools) > 1:
        raise Rejection(f"`{name}` stands in several namespaces; give the call a `namespace`.")
    if not tools and misbehave:
        tools = [Tool("function", call.name, namespace=_given(call.namespace))]
    if not tools:
        hint = suggestion(name, [tool.full_name for tool in turn.tools]) if turn.tools else "; it offers none."
        advice = "To call it anyway, give the rule `misbehave: true`."
        raise Rejection(f"The request offers no tool named `{name}`{hint}{'' if hint[-1:] in '.?' else '.'} {advice}")
    if call.arguments is UNSET and call.input is UNSET:
        return make_call(tools[0])
    arguments = _json(call.arguments) if isinstance(call.arguments, dict) else _given(call.arguments)
    return Call(tools[0].name, arguments, "", _given(call.input), tools[0].namespace)


def _given(value: str | msgspec.UnsetType) -> str | None:
    return None if value is UNSET else value


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
