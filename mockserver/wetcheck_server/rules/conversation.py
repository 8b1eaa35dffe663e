"""Rules on the conversation that a caller sends."""

from collections.abc import Collection

from wetcheck_server import tokens
from wetcheck_server.errors import ApiError, clip, invalid
from wetcheck_server.rules import numbers
from wetcheck_server.turn import Call, Turn

LONGEST_CALL_ID = 64


def validate(turn: Turn) -> None:
    """Each call has exactly one result, before the conversation goes on."""
    pending: set[str] = set()
    param = turn.format.conversation_field
    is_vendor = turn.persona.has("full_schema")
    text_after_calls = turn.format.text_after_calls or (is_vendor and turn.format.vendor_merges_messages)
    # A tool message without a call's id answers something else, such as a request for approval.
    roles_before_results = ("assistant", "tool") if text_after_calls else ()
    checks_arguments = turn.format.vendor_checks_past_calls or not is_vendor
    # A vendor takes an id again once its call has a result.
    taken: set[str] = pending if is_vendor else set()
    for message in turn.messages:
        if (call_id := message.call_id) is not None:
            if call_id not in pending:
                check_result_has_call(call_id, pending, param)
            pending.discard(call_id)
            continue
        if pending and message.role not in roles_before_results:
            check_calls_have_results(pending, param)
        if not message.calls:
            continue
        for call in message.calls:
            if not call.id or call.id in taken:
                check_call_id(call.id, taken, param)
            pending.add(call.id)
            taken.add(call.id)
            if checks_arguments:
                check_past_arguments(call, param)
    if pending:
        check_calls_have_results(pending, param)


def check_result_has_call(call_id: str, pending: Collection[str], param: str) -> None:
    if call_id not in pending:
        message = f"The tool result for '{clip(call_id)}' answers no earlier call, or one that is already answered."
        raise invalid(message, param, "unmatched_tool_result")


def check_calls_have_results(pending: Collection[str], param: str) -> None:
    if pending:
        message = f"The tool call '{clip(min(pending))}' needs a result before the conversation continues."
        raise invalid(message, param, "unmatched_tool_call")


def check_call_id(call_id: str, taken: Collection[str], param: str) -> None:
    if not call_id or call_id in taken:
        raise invalid(f"The tool call id '{clip(call_id)}' is empty or used twice.", param, "duplicate_call_id")


def refuse_long_call_id(turn: Turn, param: str) -> None:
    if turn.persona.has("strict_history"):
        raise invalid(f"A call's id has at most {LONGEST_CALL_ID} characters.", param, "string_above_max_length")


def check_past_arguments(call: Call, param: str) -> None:
    if call.arguments is not None:
        try:
            numbers.scan_object(call.arguments)
        except ValueError as error:
            message = f"The arguments of the call '{clip(call.id)}' must be a JSON object: {clip(error, 200)}."
            raise invalid(message, param, "invalid_tool_arguments") from None


def check_prompt_size(turn: Turn) -> None:
    # A prompt is never larger than the body that carried it, so most are not measured.
    limit = turn.limits.prompt_bytes
    if len(turn.body) > limit and tokens.prompt_bytes(turn) > limit:
        raise ApiError(413, f"The prompt is larger than {limit} bytes.", "prompt_too_large")


def check_json_is_mentioned(turn: Turn) -> None:
    param = turn.format.conversation_field
    if not any("json" in message.text.lower() for message in turn.messages):
        raise invalid(f"'{param}' must contain the word 'json' for output of the type 'json_object'.", param, None)
