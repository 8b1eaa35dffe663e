"""Checks that a Response repeats the settings of its request. So does every snapshot of it in a stream."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from wetcheck.judge.breach_log import NOTHING, BreachLog
from wetcheck.judge.values import Json, as_object, as_objects, as_text, member
from wetcheck.judge.wire_format import ParsedRequest

_PLAIN = ("instructions", "tool_choice", "parallel_tool_calls", "temperature", "top_p", "max_output_tokens")
_CALLERS_TOOLS = ("function", "custom", "namespace")
_HINTS = ("prompt_cache_key", "prompt_cache_retention", "prompt_cache_options", "client_metadata")
# OpenAI leaves these out of a tool that it echoes.
_DROPPED = ("defer_loading", "$schema")

Loss = tuple[str, Any, Any]  # where, what was sent, and what is echoed


def fixed_settings(request: ParsedRequest) -> tuple[str, ...]:
    """The settings that stay the same throughout a stream. Hosted tools are filled in on the way, or load others."""
    tools = as_objects(request.body.get("tools"))
    return (*_PLAIN, "tools") if all(tool.get("type") in _CALLERS_TOOLS for tool in tools) else _PLAIN


def check(response: Json, where: str, request: ParsedRequest, log: BreachLog) -> None:
    for name in _PLAIN:
        sent = request.body.get(name)
        if name == "tool_choice" and as_object(sent).get("type") not in (None, "allowed_tools", *_CALLERS_TOOLS):
            continue  # a hosted tool is echoed under its current name
        if name in response and sent != "" and (lost := _not_echoed(sent, response[name], f"{where}/{name}")):
            log.add("responses.echo", f"{name} is not the request's", *lost)
    if "tools" in response:
        for lost in _lost_tools(request.body.get("tools"), response["tools"], f"{where}/tools"):
            log.add("responses.echo", "tools is not the request's", *lost)
    # These may be left out of the echo.
    for path in (("text", "format"), ("reasoning", "effort"), ("store",)):
        echoed = member(response, *path)
        if echoed is not None and (lost := _not_echoed(member(request.body, *path), echoed, "/".join((where, *path)))):
            log.add("responses.echo", f"{path[0]} is not the request's", *lost)
    # A stored prompt or conversation may bring instructions of its own.
    for name in ("background", "previous_response_id", *(() if request.other_tools else ("instructions",))):
        if request.body and response.get(name) and not request.body.get(name):
            log.add("responses.echo", f"{name} is not the request's", f"{where}/{name}", NOTHING, response[name])
    for name in _HINTS:
        hint = request.body.get(name)
        if hint and (hint == response.get(name) or hint == response.get("metadata") != request.body.get("metadata")):
            log.add("wetware.reply.no-hints", f"{name} is echoed", f"{where}/{name}", None, hint)
    if response.get("store"):
        log.add("wetware.reply.not-stored", "the Response says that it is stored", f"{where}/store", False, True)


def _lost_tools(sent: Any, echoed: Any, where: str) -> Iterator[Loss]:
    """Tools are matched by name, because OpenAI reorders them. Hosted tools are rewritten, and are not compared."""
    by_name: dict[str, tuple[str, Json]] = {}
    for place, tool in enumerate(echoed if isinstance(echoed, list) else []):
        by_name.setdefault(as_text(as_object(tool).get("name")), (f"{where}/{place}", as_object(tool)))
    for tool in as_objects(sent):
        if tool.get("type") not in _CALLERS_TOOLS:
            continue
        name = as_text(tool.get("name"))
        if name not in by_name:
            # A deferred tool need not be listed until it is loaded.
            if not all(each.get("defer_loading") for each in as_objects(tool.get("tools")) or [tool]):
                yield where, name, NOTHING
            continue
        at, echo = by_name[name]
        if tool.get("defer_loading") and tool["type"] != "namespace" == echo.get("type"):
            # Once it is loaded, it may stand in a namespace of its own name.
            yield from _lost_tools([tool], echo.get("tools"), f"{at}/tools")
        elif lost := _not_echoed({key: value for key, value in tool.items() if key != "tools"}, echo, at):
            yield lost
        else:
            yield from _lost_tools(tool.get("tools"), echo.get("tools"), f"{at}/tools")


def _not_echoed(sent: Any, echoed: Any, where: str) -> Loss | None:
    """The first thing sent that the echo lacks. An echo may add to it: defaults, or what makes a schema strict."""
    if sent is None or sent == echoed or (sent == "" and echoed is None):
        return None
    if isinstance(sent, dict) and isinstance(echoed, dict):
        pairs = [(name, sent[name], echoed.get(name)) for name in sent if name in echoed or name not in _DROPPED]
    elif isinstance(sent, list) and isinstance(echoed, list) and len(echoed) >= len(sent):
        if where.endswith("/required"):
            return None if Counter(map(str, echoed)) == Counter({*map(str, sent + echoed)}) else (where, sent, echoed)
        if len(echoed) > len(sent):
            return where, sent, echoed
        pairs = [(place, *both) for place, both in enumerate(zip(sent, echoed, strict=True))]
    elif where.endswith("/instructions") and isinstance(echoed, list):
        return None
    elif isinstance(sent, float) and isinstance(echoed, float) and math.isclose(sent, echoed, rel_tol=1e-6):
        return None  # the server kept it as a float32
    else:
        return where, sent, echoed
    return next(filter(None, (_not_echoed(one, other, f"{where}/{step}") for step, one, other in pairs)), None)
