"""The judge's records of Messages and of its token count, and how it reads a request."""

from wetcheck.judge import request_fields
from wetcheck.judge.formats.messages.body import read_body, read_token_count
from wetcheck.judge.formats.messages.stream import read_stream
from wetcheck.judge.values import Json, as_object, as_objects, as_text, member
from wetcheck.judge.wire_format import ParsedRequest, Tool, WireFormat


def _read_tool(request: ParsedRequest, tool: Json) -> None:
    if name := as_text(tool.get("name")):
        request.tools["", name] = Tool(False, tool.get("input_schema"), tool.get("strict") is True)
    else:
        request.other_tools = True  # a set of tools, such as those of an MCP server


def _read_request(request: ParsedRequest) -> None:
    body = request.body
    request_fields.read_stream_flag(request)
    for tool in as_objects(body.get("tools")):
        _read_tool(request, tool)
    request_fields.read_conversation(request, body.get("messages"))
    for entry in as_objects(body.get("messages")):
        for block in as_objects(entry.get("content")):
            request.past_calls.add(as_text(block.get("tool_use_id")))
            # A tool may be defined in the middle of a conversation.
            for change in (block, *as_objects(block.get("tool_changes"))):
                if change.get("type") == "tool_addition" and (tool := member(change, "tool", "definition")):
                    _read_tool(request, as_object(tool))
    request_fields.read_tool_choice(request)
    request_fields.read_stops(request, body.get("stop_sequences"))
    request_fields.read_token_limit(request, body.get("max_tokens"), "params.max-tokens")
    request.parallel = member(body, "tool_choice", "disable_parallel_tool_use") is not True
    wanted = member(body, "output_config", "format") or body.get("output_format")  # the second is the older name
    request.output_format = {**as_object(wanted), "strict": True}


MESSAGES = WireFormat(
    api="messages",
    # OpenAI's Assistants API has /threads/ID/messages, which is another thing.
    routes=(("POST", "^(?!.*/threads/[^/]+/messages/?$).*/messages"),),
    vendor="anthropic",
    read_request=_read_request,
    read_body=read_body,
    read_stream=read_stream,
    reply_in_event="^/message(?=/|$)|^/delta(?=/stop_)",
    is_inference=True,
    has_approximate_counts=True,
    has_thinking_blocks=True,
    call_id_pattern=r"[a-zA-Z0-9_-]+",
    limit_may_cut=False,
    reports_stop_sequence=True,
)
COUNT_TOKENS = WireFormat(
    api="count_tokens",
    routes=(("POST", "/messages/count_tokens"),),
    recognised_by="path",
    vendor="anthropic",
    read_body=read_token_count,
    has_approximate_counts=True,
)
