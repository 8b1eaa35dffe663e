"""The judge's record of Responses, and how it reads a request."""

from wetcheck.judge import request_fields
from wetcheck.judge.formats.responses.body import read_body
from wetcheck.judge.formats.responses.stream import read_stream
from wetcheck.judge.values import as_object, member
from wetcheck.judge.wire_format import ParsedRequest, WireFormat


def _read_request(request: ParsedRequest) -> None:
    body = request.body
    request_fields.read_stream_flag(request)
    request_fields.read_tools(request, body.get("tools"))
    request_fields.read_conversation(request, body.get("input"))
    request_fields.read_tool_choice(request)
    request_fields.read_stops(request, body.get("stop"))
    request_fields.read_token_limit(request, body.get("max_output_tokens"), "params.max-output-tokens")
    request.parallel = body.get("parallel_tool_calls") is not False
    request.output_format = as_object(member(body, "text", "format"))


RESPONSES = WireFormat(
    api="responses",
    routes=(("POST", "/responses"),),
    vendor="openai",
    read_request=_read_request,
    read_body=read_body,
    read_stream=read_stream,
    is_inference=True,
    has_unix_times=True,
    call_id_pattern=r"(?s).{1,64}",
    failed_reply_member="output",
)
