"""Faults that keep the response well-formed: the operator sees another request, or the caller another reply."""

import re
from collections.abc import Callable
from dataclasses import replace as narrowed

from msgspec.structs import replace

from wetcheck_server.faults.kinds import AppliesTo, ChangingReply, ChangingRequest, LibraryFault
from wetcheck_server.turn import Call, Reply

ANY, WETWARE, OPENAI = AppliesTo(), AppliesTo(persona="wetware"), AppliesTo(("chat", "responses"), persona="openai")


def _text(new: Callable[[str], str]) -> Callable[[Reply], Reply]:
    return lambda reply: replace(reply, text=reply.text and new(reply.text))


def _calls(new: Callable[[Call], Call]) -> Callable[[Reply], Reply]:
    return lambda reply: replace(reply, calls=[new(call) for call in reply.calls])


FAULTS: dict[str, LibraryFault] = {
    "ignores-tool-choice": ChangingRequest(ANY, "`tool_choice` is taken as `auto`.", "tool_choice", lambda _: "auto"),
    "ignores-serial-calls": ChangingRequest(
        ANY, "Parallel calls cannot be turned off.", "parallel_tool_calls", lambda _: True
    ),
    "ignores-later-choice": ChangingRequest(
        narrowed(WETWARE, request='"(tool_call_id|tool_use_id|function_call_output)"'),
        "After a result, `tool_choice` is taken as `auto`.",
        "tool_choice",
        lambda _: "auto",
    ),
    "ignores-completion-limit": ChangingRequest(
        narrowed(OPENAI, request="max_completion_tokens"),
        "`max_completion_tokens` is ignored.",
        "max_tokens",
        lambda _: None,
    ),
    "ignores-stop": ChangingRequest(OPENAI, "Stop sequences are ignored.", "stop", lambda _: ()),
    "ignores-output-schema": ChangingReply(
        narrowed(OPENAI, apis=("responses",), request='"json_schema"'),
        "A schema for the output is ignored.",
        _text(lambda _: "Certainly, here it is."),
    ),
    "loses-instructions": ChangingRequest(
        ANY,
        "System and developer messages are lost.",
        "messages",
        lambda turn: [message for message in turn.messages if message.role not in ("system", "developer")],
    ),
    "loses-images": ChangingRequest(
        ANY, "Images are lost.", "messages", lambda t: [replace(m, images=()) for m in t.messages]
    ),
    "loses-descriptions": ChangingRequest(
        ANY, "Tools lose their descriptions.", "tools", lambda t: [replace(tool, description="") for tool in t.tools]
    ),
    "reverses-history": ChangingRequest(
        ANY, "The history is reversed.", "messages", lambda turn: [*turn.messages][::-1]
    ),
    "garbles-unicode": ChangingReply(
        AppliesTo(request=r'"stream": ?true'),
        "Streamed characters beyond ASCII become U+FFFD.",
        _text(lambda text: re.sub(r"[^\0-\x7f]", "\ufffd", text)),
    ),
    "trims-text": ChangingReply(WETWARE, "Text loses the whitespace at its ends.", _text(str.strip)),
    "trims-custom-input": ChangingReply(
        WETWARE,
        "A custom input is trimmed.",
        _calls(lambda call: replace(call, input=call.input and call.input.strip())),
    ),
    "loses-namespace": ChangingReply(
        WETWARE, "A call loses its namespace.", _calls(lambda c: replace(c, namespace=None))
    ),
    "loses-arguments": ChangingReply(
        ANY, "A call loses its arguments.", _calls(lambda call: replace(call, arguments=call.arguments and "{}"))
    ),
    "renames-call": ChangingReply(
        ANY, "A call names no defined tool.", _calls(lambda c: replace(c, name=f"fn_{c.name}"))
    ),
    "loses-parallel-calls": ChangingReply(ANY, "Only the first call is sent.", lambda r: replace(r, calls=r.calls[:1])),
    "reverses-calls": ChangingReply(ANY, "Calls come in reverse order.", lambda r: replace(r, calls=r.calls[::-1])),
    "adds-text-to-calls": ChangingReply(
        WETWARE, "Text comes with calls.", lambda r: replace(r, text=r.text or "Calling.")
    ),
}
