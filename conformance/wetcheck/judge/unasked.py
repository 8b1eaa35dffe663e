"""Looks for what a client did not ask for, and is therefore not written to handle."""

import re

from wetcheck.exchange import Response
from wetcheck.judge.breach_log import NOTHING, BreachLog, Description
from wetcheck.judge.judgement import Reply
from wetcheck.judge.values import Json, as_objects, as_text, member
from wetcheck.judge.wire_format import ParsedRequest

REQUIREMENT = "reply.nothing-unasked"

_EMPTY_LINE = re.compile(rb"(?:\A|\n)[ \r]*\n\s*\{")
_HOSTED_WORK = re.compile(r"(server|mcp)_tool_use|(web_search|file_search|code_interpreter|image_generation|mcp)_call")
_MAY_BRING_TOOLS = ("tools", "mcp_servers", "prompt", "previous_response_id", "conversation", "plugins")


def check_chunk(chunk: Json, request: ParsedRequest, log: BreachLog) -> None:
    # The results of moderation come in a chunk of their own too.
    is_asked_for = request.usage == "requested" or request.body.get("moderation")
    if chunk.get("choices") == [] and request.stream and not is_asked_for:
        message = "a chunk has no choices, although the request does not ask for usage"
        log.add(REQUIREMENT, message, "/choices", Description("one choice"), [])


def add_early_event(name: str, log: BreachLog) -> None:
    """Later in a stream of Responses, clients pass over events that they do not know."""
    message = "an extra event comes first, where the SDK's stream helper takes only response.created"
    log.add(REQUIREMENT, message, "", Description("response.created"), Description(name))


def check(response: Response, reply: Reply, request: ParsedRequest, log: BreachLog) -> None:
    body = request.body
    if request.format.stream_form == "lines" and request.stream and _EMPTY_LINE.search(response.body):
        log.add(REQUIREMENT, "the stream has an empty line, which Ollama's SDK reads as JSON", "", NOTHING)
    _check_encoding(response, request, log)
    if not body:
        return
    parts = as_objects(member(reply.document, "content")) + as_objects(member(reply.document, "output"))
    kinds = [as_text(part.get("type")) for part in parts]
    has_block = request.format.has_thinking_blocks and bool({"thinking", "redacted_thinking"} & {*kinds})
    if (reply.thinking.strip() or has_block) and _turns_thinking_off(body):
        log.add(REQUIREMENT, "the reply has thinking, which the request turns off", "", NOTHING, reply.thinking)
    elif has_block and "thinking" not in body and not _thinks_by_default(body):
        message = "the reply has a thinking block, although the request does not ask for thinking"
        log.add("reply.no-unasked-thinking", message, "/content", NOTHING, reply.thinking)
    if not any(map(body.get, _MAY_BRING_TOOLS)) and (kind := next(filter(_HOSTED_WORK.fullmatch, kinds), None)):
        log.add(REQUIREMENT, "the reply holds the work of a tool that the request does not offer", "", NOTHING, kind)
    for choice in as_objects(member(reply.document, "choices")):
        if member(choice, "message", "function_call") and "functions" not in body:
            message = "a call comes in the old form, which only a request with `functions` asks for"
            log.add(REQUIREMENT, message, "/choices/0/message/function_call", Description("tool_calls"))


def _check_encoding(response: Response, request: ParsedRequest, log: BreachLog) -> None:
    # Our own sender, the only one that records pieces, asks for `identity` unless the request says otherwise.
    accepted = request.http.headers.get("accept-encoding", "identity" if response.pieces else "*").lower()
    used = response.headers.get("content-encoding", "identity").lower()
    if used != "identity" and used not in accepted and "*" not in accepted:
        message = "the body is compressed in a way that the request does not accept"
        log.add(REQUIREMENT, message, "header content-encoding", accepted, used)


def _turns_thinking_off(body: Json) -> bool:
    efforts = body.get("reasoning_effort"), member(body, "reasoning", "effort")
    return body.get("think") is False or member(body, "thinking", "type") == "disabled" or "none" in efforts


def _thinks_by_default(body: Json) -> bool:
    """Anthropic's newer models do, so a client that names one has to expect it."""
    return as_text(body.get("model")).startswith("claude-")
