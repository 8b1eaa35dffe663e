"""Reads the parts of a request that several wire formats write in the same way."""

from typing import Any

from wetcheck.judge.values import Json, as_count, as_object, as_objects, as_text
from wetcheck.judge.wire_format import ParsedRequest, Tool


def read_stream_flag(request: ParsedRequest, default: bool = False) -> None:
    stream = default if request.body.get("stream") is None else request.body["stream"]
    request.stream = stream if request.body and isinstance(stream, bool) else None


def read_conversation(request: ParsedRequest, history: Any) -> None:
    """Reads the calls that were answered before, and the tools that a history or a stored prompt may add."""
    body = request.body
    request.other_tools |= not body or any(map(body.get, ("prompt", "previous_response_id", "conversation")))
    for entry in as_objects(history):
        if entry.get("type") in ("additional_tools", "tool_search_output"):
            read_tools(request, entry.get("tools"), is_loaded=True)
        if past := entry.get("call_id") or entry.get("tool_call_id"):
            request.past_calls.add(as_text(past))


def _definition(tool: Json) -> Json:
    """Chat Completions puts a tool's fields under the name of its type. The other formats do not nest them."""
    return as_object(tool.get("function") or tool.get("custom")) or tool


def read_tools(request: ParsedRequest, tools: Any, namespace: str = "", is_loaded: bool = False) -> None:
    """`is_loaded`: the tools join the conversation on its way, and do not stand in the request's list."""
    for tool in as_objects(tools):
        definition = _definition(tool)
        name = as_text(definition.get("name"))
        if tool.get("type") == "namespace":
            read_tools(request, tool.get("tools"), name)
        elif name:
            is_custom, is_strict = tool.get("type") == "custom", definition.get("strict") is True
            request.tools[namespace, name] = Tool(is_custom, definition.get("parameters"), is_strict)
            # OpenAI puts such a tool in a namespace of its own name.
            if not namespace and (is_loaded or tool.get("defer_loading")):
                request.tools[name, name] = request.tools["", name]
        elif tool.get("type") in ("tool_search", "x_search"):  # xAI reports its searches as custom calls
            request.other_tools = True


def read_tool_choice(request: ParsedRequest) -> None:
    choice = request.body.get("tool_choice")
    details = as_object(choice)
    mode = details.get("type", choice)
    if mode == "allowed_tools":
        details = as_object(details.get("allowed_tools")) or details
        request.allowed = [as_text(_definition(tool).get("name")) for tool in as_objects(details.get("tools"))]
        mode = details.get("mode")
    if mode in ("function", "custom", "tool"):
        request.choice, request.named = "named", as_text(_definition(details).get("name"))
    elif mode in ("none", "required", "any"):
        request.choice = "none" if mode == "none" else "required"


def read_stops(request: ParsedRequest, stops: Any) -> None:
    request.stops = list(filter(None, map(as_text, stops if isinstance(stops, list) else [stops])))


def read_token_limit(request: ParsedRequest, limit: Any, requirement: str) -> None:
    """`requirement` is broken if the limit is not honoured. Of several limits, the first that is read counts."""
    if request.token_limit is None and (count := as_count(limit)):
        request.token_limit = requirement, count
