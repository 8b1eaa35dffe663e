"""Rules on what an operator submits. Each raises Rejection."""

from typing import Any

from msgspec.structs import replace

from wetcheck_server import tokens
from wetcheck_server.errors import Rejection, clip
from wetcheck_server.rules import arguments, numbers
from wetcheck_server.turn import Call, Reply, Tool, Turn


def check_reply(turn: Turn, reply: Reply) -> None:
    check_size(reply, turn.limits.reply_bytes)
    if reply.thinking is not None or reply.refusal is not None or reply.finish != "stop":
        check_features(turn, reply)
    if reply.misbehave:
        check_can_be_sent(turn, reply)
        return
    check_one_kind(turn, reply)
    if not reply.calls:
        # A provider may decline, or run out of tokens, whatever the request demands.
        if reply.refusal is None and reply.finish == "stop":
            check_call_is_made(turn)
            if turn.json_output:
                check_json_output(turn, reply.text or "")
        return
    check_calls_are_allowed(turn)
    check_named(turn, reply)
    check_parallel(turn, reply)
    check_call_count(reply, turn.limits.calls)
    for index, call in enumerate(reply.calls):
        try:
            _validate_call(turn, call)
        except Rejection as rejection:
            rejection.call = index
            raise


def only_misbehaves(turn: Turn, reply: Reply) -> bool:
    """Whether a reply that was rejected would pass with `misbehave`."""
    try:
        check_reply(turn, replace(reply, misbehave=True))
    except Rejection:
        return False
    return True


def check_can_be_sent(turn: Turn, reply: Reply) -> None:
    """What holds even for a model that misbehaves: the wire format must be able to carry the reply."""
    check_call_count(reply, turn.limits.calls)
    parsed = turn.format.parsed_arguments
    for call in reply.calls:
        if call.input is not None and not turn.format.custom_calls:
            raise Rejection(f"The API `{turn.api}` has no custom calls: give arguments, and no input.", "invalid_input")
        if parsed == "always" or (parsed == "unless streamed" and not turn.stream):
            where = f"On the API `{turn.api}`{'' if parsed == 'always' else ', except in a stream'}, the arguments"
            _validate_json(call.arguments or "{}", None, where, "invalid_arguments")


def _validate_call(turn: Turn, call: Call) -> None:
    check_tool_is_defined(turn, call)
    tool = turn.tool(call.name, call.namespace)
    if tool and tool.kind == "custom":
        check_custom_input(call)
    elif tool:
        check_arguments(tool, call)


def check_size(reply: Reply, limit: int) -> None:
    try:
        size = tokens.reply_bytes(reply)
    except UnicodeEncodeError:
        raise Rejection("The reply holds a lone surrogate, which is not text.") from None
    if size > limit:
        raise Rejection(f"The reply has {size} bytes, and the limit is {limit}.", "reply_too_large")


def check_features(turn: Turn, reply: Reply) -> None:
    persona = turn.persona
    for what, lacking in (
        ("thinking", reply.thinking is not None and not persona.has("thinking")),
        ("refusals", (reply.refusal is not None or reply.finish == "content_filter") and not persona.has("refusal")),
        ("truncation", reply.finish in ("length", "stop_sequence") and not persona.has("truncation")),
    ):
        if lacking:
            raise Rejection(f"The {persona.name} persona has no {what}.", "unsupported_reply")


def check_one_kind(turn: Turn, reply: Reply) -> None:
    if reply.refusal is not None and (reply.text or reply.calls):
        raise Rejection("A refusal comes without text or calls.", "text_and_calls")
    if reply.text and reply.calls and not turn.persona.has("text_with_calls"):
        raise Rejection("Submit either text or calls, never both.", "text_and_calls")
    empty_text = reply.text == "" and turn.persona.has("empty_reply")
    if not (reply.text or reply.calls or reply.refusal or reply.finish != "stop" or empty_text):
        raise Rejection("The reply is empty: submit text or calls.", "empty_reply")


def check_call_is_made(turn: Turn) -> None:
    if turn.tool_choice in ("required", "named"):
        wanted = f"a call to '{turn.named_tool}'" if turn.named_tool else "at least one call"
        raise Rejection(f"The tool choice demands {wanted}, not text.", "tool_choice")


def check_calls_are_allowed(turn: Turn) -> None:
    if turn.tool_choice == "none":
        raise Rejection("The tool choice is none, which forbids calls.", "tool_choice")


def check_named(turn: Turn, reply: Reply) -> None:
    if turn.named_tool and [(call.name, call.namespace) for call in reply.calls] != [(turn.named_tool, None)]:
        raise Rejection(f"The tool choice demands exactly one call, to '{turn.named_tool}'.", "tool_choice")


def check_parallel(turn: Turn, reply: Reply) -> None:
    if len(reply.calls) > 1 and not turn.parallel_tool_calls:
        raise Rejection("Parallel calls are switched off: submit one call.", "too_many_calls")


def check_call_count(reply: Reply, limit: int) -> None:
    if len(reply.calls) > limit:
        raise Rejection(f"The reply has {len(reply.calls)} calls, and the limit is {limit}.", "too_many_calls")


def check_tool_is_defined(turn: Turn, call: Call) -> None:
    if turn.tool(call.name, call.namespace) is None:
        offered = clip(", ".join(tool.full_name for tool in turn.tools), 300) or "none"
        raise Rejection(f"The request offers no tool '{clip(call.full_name)}'. It offers: {offered}.", "unknown_tool")


def check_custom_input(call: Call) -> None:
    if not call.input or call.arguments is not None:
        raise Rejection(f"'{call.name}' is a custom tool: give it input text, and no arguments.", "invalid_input")


def check_arguments(tool: Tool, call: Call) -> None:
    if call.arguments is None or call.input is not None:
        raise Rejection(f"'{call.name}' is a function: give it arguments, and no input.", "invalid_arguments")
    _validate_json(call.arguments, bytes(tool.parameters), f"The arguments of '{call.name}'", "invalid_arguments")


def check_json_output(turn: Turn, text: str) -> None:
    _validate_json(text, turn.output_schema, "The request asks for JSON output, and its contents", "invalid_json")


def _validate_json(text: str, schema: bytes | None, subject: str, code: str) -> None:
    try:
        value: Any = numbers.read_exact(text)
        if type(value) is not dict:
            raise ValueError("the top level is something else")
        mismatch = schema and arguments.first_mismatch(schema, value)
    except ValueError as error:
        raise Rejection(f"{subject} must be a JSON object: {clip(error, 200)}.", code) from None
    if mismatch:
        raise Rejection(f"{subject} break the schema {mismatch}.", code)
