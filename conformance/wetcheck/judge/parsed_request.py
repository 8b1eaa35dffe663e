"""What a request asks for, in API-neutral words. A request may be malformed, so nothing in it is trusted."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from wetcheck.exchange import Api, Request
from wetcheck.judge.values import Json, as_count, as_object, as_objects, as_text, parse_or_none

# For each API, in order of precedence: the field, and the requirement that it is honoured.
_TOKEN_LIMITS = {
    "chat": {"max_completion_tokens": "params.max-completion-tokens", "max_tokens": "params.max-tokens"},
    "responses": {"max_output_tokens": "params.max-output-tokens"},
    "messages": {"max_tokens": "params.max-tokens"},
    "ollama": {"num_predict": "params.max-tokens"},
}
_OLLAMA_STREAMS = ("chat", "generate", "pull", "push", "create")


class Tool(Struct):
    custom: bool
    schema: Any
    strict: bool


class ParsedRequest(Struct):
    api: Api
    route: str  # what the path ends with: an Ollama endpoint's name, or a model's id
    request: Request
    body: Json
    limits: Mapping[str, int]
    stream: bool | None = False  # None where the request does not show it
    tools: dict[tuple[str, str], Tool] = {}  # by namespace and name
    other_tools: bool = False  # whether tools may come from somewhere that the request does not show
    choice: str = "auto"  # auto, none, required or named
    named: str = ""
    allowed: list[str] | None = None
    parallel: bool = True
    past_calls: set[str] = set()
    format: Json = {}  # type, and for json_schema also schema and strict
    stops: list[str] = []
    token_limit: tuple[str, int] | None = None  # the requirement, and the number


def read(api: Api, route: str, sent: Request, limits: Mapping[str, int]) -> ParsedRequest:
    body = as_object(parse_or_none(sent.body)) if sent.body else {}
    request = ParsedRequest(api, route, sent, body, limits)
    if api in ("chat", "responses", "messages") or (api == "ollama" and route in _OLLAMA_STREAMS):
        stream = api == "ollama" if body.get("stream") is None else body["stream"]
        request.stream = stream if body and isinstance(stream, bool) else None
        request.other_tools = not body or any(map(body.get, ("prompt", "previous_response_id", "conversation")))
        _read_tools(request, body.get("tools"))
        _read_history(request)
        _read_sampling(request, as_object(body.get("options")) if api == "ollama" else body)
        request.format = _format(api, body)
        if api != "ollama":
            _read_choice(request)
    return request


def _definition(tool: Json) -> Json:
    """Chat Completions nests under the type's name what the others spell flat."""
    return as_object(tool.get("function") or tool.get("custom")) or tool


def _read_tools(request: ParsedRequest, tools: Any, namespace: str = "") -> None:
    for tool in as_objects(tools):
        definition = _definition(tool)
        name = as_text(definition.get("name"))
        if tool.get("type") == "namespace":
            _read_tools(request, tool.get("tools"), name)
        elif name:
            custom = tool.get("type") == "custom" and request.api != "messages"
            schema = definition.get("input_schema" if request.api == "messages" else "parameters")
            request.tools[namespace, name] = Tool(custom, schema, definition.get("strict") is True)
        elif request.api == "messages" or tool.get("type") == "tool_search":
            request.other_tools = True


def _read_history(request: ParsedRequest) -> None:
    for entry in as_objects(request.body.get("input" if request.api == "responses" else "messages")):
        if entry.get("type") in ("additional_tools", "tool_search_output"):
            _read_tools(request, entry.get("tools"))
        if past := entry.get("call_id") or entry.get("tool_call_id"):
            request.past_calls.add(as_text(past))
        if request.api == "messages":
            request.past_calls.update(as_text(block.get("tool_use_id")) for block in as_objects(entry.get("content")))


def _read_choice(request: ParsedRequest) -> None:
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
    if request.api == "messages":
        request.parallel = details.get("disable_parallel_tool_use") is not True
    else:
        request.parallel = request.body.get("parallel_tool_calls") is not False


def _read_sampling(request: ParsedRequest, options: Json) -> None:
    stops = options.get("stop_sequences" if request.api == "messages" else "stop")
    request.stops = list(filter(None, map(as_text, stops if isinstance(stops, list) else [stops])))
    for name, requirement in _TOKEN_LIMITS[request.api].items():
        if limit := as_count(options.get(name)):
            request.token_limit = requirement, limit
            return


def _format(api: Api, body: Json) -> Json:
    if api == "chat":
        wanted = as_object(body.get("response_format"))
        return {**as_object(wanted.get("json_schema")), "type": wanted.get("type")}
    if api == "responses":
        return as_object(as_object(body.get("text")).get("format"))
    if api == "messages":
        return {**as_object(as_object(body.get("output_config")).get("format")), "strict": True}
    if schema := as_object(body.get("format")):
        return {"type": "json_schema", "schema": schema, "strict": True}
    return {"type": "json_object"} if body.get("format") == "json" else {}
