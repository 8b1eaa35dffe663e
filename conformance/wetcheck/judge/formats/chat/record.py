"""The judge's record of Chat Completions, and how it reads a request."""

from wetcheck.judge import request_fields
from wetcheck.judge.formats.chat.body import read_body
from wetcheck.judge.formats.chat.stream import read_stream
from wetcheck.judge.values import as_object, member
from wetcheck.judge.wire_format import ParsedRequest, WireFormat


def _read_request(request: ParsedRequest) -> None:
    body = request.body
    request_fields.read_stream_flag(request)
    request_fields.read_tools(request, body.get("tools"))
    request_fields.read_conversation(request, body.get("messages"))
    request_fields.read_tool_choice(request)
    request_fields.read_stops(request, body.get("stop"))
    request_fields.read_token_limit(request, body.get("max_completion_tokens"), "params.max-completion-tokens")
    request_fields.read_token_limit(request, body.get("max_tokens"), "params.max-tokens")
    request.parallel = body.get("parallel_tool_calls") is not False
    wanted = as_object(body.get("response_format"))
    request.output_format = {**as_object(wanted.get("json_schema")), "type": wanted.get("type")}
    if request.stream:
        request.usage = "requested" if member(body, "stream_options", "include_usage") is True else "optional"


CHAT = WireFormat(
    api="chat",
    routes=(("POST", "/chat/completions"),),
    recognised_by="path",
    vendor="openai",
    read_request=_read_request,
    read_body=read_body,
    read_stream=read_stream,
    is_inference=True,
    has_unix_times=True,
    call_id_pattern=r"(?s).{1,64}",
)
