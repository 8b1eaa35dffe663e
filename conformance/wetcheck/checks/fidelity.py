"""Checks that content arrives unchanged: at the operator, in the response, and in a client library's result."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from wetcheck.catalog.language import Json
from wetcheck.checks.matching import mismatch, parsed, same, shown
from wetcheck.drivers.dialects import DIALECTS
from wetcheck.drivers.dialects.shared_fields import arguments_text, content_of, role_of
from wetcheck.drivers.driver import View
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.drivers.views import reply_in
from wetcheck.judge.judgement import Breach, Reply
from wetcheck.operators import Seen
from wetcheck_io.printable import one_line

SEES = "operator.sees-request"
DELIVERED = "operator.reply-delivered"
TRIMMED = "operator.outer-whitespace"
LINE_ENDS = "operator.line-ends"

_WITHOUT_TOOL_CHOICE = {api for api, dialect in DIALECTS.items() if not dialect.has_tool_choice}

# A piece of a history: who gave it, what kind it is, and its value.
_Piece = tuple[str, str, Any]


def to_operator(outgoing: Outgoing, seen: Seen, gap: Callable[[str], object] = lambda _: None) -> Iterator[Breach]:
    """Compares the request with what the operator sees. `gap` tells whether the profile excuses a requirement.

    Fields that the scenario wrote in an API's own format are not compared; its `seen` block checks those.
    """
    send = outgoing.send
    if "raw" in send:
        return
    native_fields = {*send.get("body", {}), *send.get(outgoing.api, {}), *send.get("omit", [])}
    if not native_fields & {"messages", "input", "system", "instructions"}:
        yield from _history(send, seen)
    if "tools" not in native_fields:
        yield from _tools(send.get("tools") or [], None, seen, is_translated=seen.api not in ("", outgoing.api))
    if (
        not native_fields & {"tool_choice", "parallel_tool_calls"}
        and send.get("tools")
        and not gap("field.tool_choice")
        and seen.api not in _WITHOUT_TOOL_CHOICE  # a gateway cannot pass it on there
    ):
        choice = send.get("tool_choice")
        if choice is not None and choice != seen.tool_choice:
            yield mismatch(SEES, "the operator sees another tool choice", "tool choice", choice, seen.tool_choice)
        if (
            send.get("parallel_tool_calls") is False
            and choice in (None, "auto", "required")
            and seen.parallel_tool_calls
            and not gap("tools.parallel.off")
        ):
            yield mismatch(SEES, "the operator may make parallel calls", "parallel_tool_calls", False, True)


def _history(send: Json, seen: Seen) -> Iterator[Breach]:
    entries = [{"system": send["system"]}] if send.get("system") else []
    wanted = [piece for entry in entries + send["history"] if "raw" not in entry for piece in _sent_pieces(entry)]
    shown_pieces = list(_seen_pieces(seen))
    # An API may put images and calls beside the text, so each kind keeps its own order.
    for kind in ("text", "image", "call"):
        rest = [piece for piece in shown_pieces if piece[1] == kind]
        for role, _, value in (piece for piece in wanted if piece[1] == kind):
            while rest and not (rest[0][0] == role and _holds(rest[0][2], value)):
                del rest[0]
            if not rest:
                got = [each for who, what, each in shown_pieces if (who, what) == (role, kind)]
                message = f"the operator does not see this {role} {kind} in its place"
                yield Breach(SEES, message, "history", required=shown(value), got=shown(got))
                return
            text = rest[0][2] if kind == "text" else ""
            if (
                kind == "text"
                and value not in text
                and (_with_lf(value) in _with_lf(text) or value.strip() not in text)
            ):
                yield mismatch(
                    LINE_ENDS, f"the operator sees other line ends in this {role} text", "history", value, text
                )
                value, text = _with_lf(value), _with_lf(text)
            if kind == "text" and value not in text:
                yield mismatch(TRIMMED, f"the operator sees this {role} text trimmed", "history", value, text)
                value = value.strip()
            rest[0] = (role, kind, text[text.index(value) + len(value) :] if kind == "text" else None)


def _holds(shown_value: Any, value: Any) -> bool:
    if isinstance(shown_value, str):
        return _with_lf(value.strip()) in _with_lf(shown_value)
    return same(shown_value, value)


def _with_lf(text: str) -> str:
    """A browser's text box changes line ends. They must be exact only in a custom call's input."""
    return text.replace("\r\n", "\n")


def _role(role: str) -> str:
    """Not every API tells the roles `system` and `developer` apart."""
    return "system" if role == "developer" else role


def _sent_pieces(entry: Json) -> Iterator[_Piece]:
    role, content = _role(role_of(entry)), content_of(entry)
    for part in content if isinstance(content, list) else [content]:
        text = part.get("text") if isinstance(part, dict) else part
        if text and isinstance(text, str):
            yield role, "text", text
        elif isinstance(part, dict) and part.get("image", {}).get("data"):
            yield role, "image", part["image"]["data"]
    for call in entry.get("calls", []):
        yield role, "call", [call["name"], call["input"] if "input" in call else parsed(arguments_text(call))]


def _seen_pieces(seen: Seen) -> Iterator[_Piece]:
    for message in seen.messages:
        role = _role(message.role)
        yield role, "text", message.text
        yield from ((role, "image", image.data) for image in message.images)
        for call in message.calls:
            yield role, "call", [call.name, parsed(call.arguments) if call.input is None else call.input]


def _tools(tools: list[Json], namespace: str | None, seen: Seen, is_translated: bool) -> Iterator[Breach]:
    shown_tools = {tool.name: tool for tool in seen.tools if (tool.namespace or None) == namespace}
    for tool in tools:
        name = tool["name"]
        if "tools" in tool:
            yield from _tools(tool["tools"], name, seen, is_translated)
        elif name not in shown_tools:
            yield mismatch(SEES, "the operator does not see a tool", "tools", name, list(shown_tools))
        else:
            for key in ("description", "parameters"):
                wanted, got = parsed(msgspec.json.encode(tool.get(key))), getattr(shown_tools[name], key)
                is_same = same(_in_effect(wanted, is_translated), _in_effect(got, is_translated))
                if wanted and key not in tool.get("extra", {}) and not is_same:
                    yield mismatch(SEES, f"the operator sees other {key} for a tool", f"tool {name}", wanted, got)


def _in_effect(schema: Any, is_translated: bool) -> Any:
    """Without the keywords that say nothing, which a gateway may add or leave out."""
    if not isinstance(schema, dict):
        return schema
    kept = {key: value for key, value in schema.items() if not is_translated or key not in ("$schema", "title")}
    return {key: value for key, value in kept.items() if value or key not in ("required", "properties", "$defs")}


def to_caller(submission: Json, reply: Reply, may_be_cut: bool) -> Iterator[Breach]:
    text = submission.get("text", "")
    if reply.text != text and not (may_be_cut and text.startswith(reply.text)):
        if _with_lf(reply.text) == _with_lf(text):
            yield mismatch(LINE_ENDS, "the operator's text has other line ends", "text", text, reply.text)
        elif _with_lf(reply.text) in _with_lf(text) and _with_lf(reply.text).strip() == _with_lf(text).strip():
            yield mismatch(TRIMMED, "the operator's text is trimmed", "text", text, reply.text)
        else:
            yield mismatch(DELIVERED, "the text is not the operator's", "text", text, reply.text)
    wanted = [_call(call) for call in submission.get("calls", [])]
    got = [_call(msgspec.structs.asdict(call)) for call in reply.calls]
    if not same(wanted, got) and not (may_be_cut and reply.finish == "length"):
        yield mismatch(DELIVERED, "the calls are not the operator's", "calls", wanted, got)


def _call(call: Json) -> Json:
    fields = {key: call[key] for key in ("namespace", "name", "input") if call.get(key) is not None}
    return fields if "input" in fields else fields | {"arguments": parsed(call.get("arguments") or "{}")}


def to_library_user(outgoing: Outgoing, view: View, status: int, reply: Reply) -> Iterator[Breach]:
    is_error = status >= 300 or reply.error is not None
    if view.raised is not None:
        # The openai helpers raise by design on a reply that was cut off.
        if not is_error and reply.finish not in ("length", "filtered"):
            got = one_line(f"{type(view.raised).__name__}: {view.raised}")
            yield Breach("sdk.reads-reply", "the client crashed on the reply", required="a result", got=got)
    elif status >= 400:
        yield Breach("sdk.reads-reply", "the client did not raise on an error", required="an exception", got="a result")
    elif not is_error:
        yield from _compare_view(outgoing, view, reply)


def _compare_view(outgoing: Outgoing, view: View, reply: Reply) -> Iterator[Breach]:
    read = reply_in(outgoing.api, view)
    if read is None:
        return
    if read.text != reply.text:
        yield mismatch("sdk.agrees", "the client gives other text than the response", "text", reply.text, read.text)
    wanted, got = (
        [[call.name, parsed((call.arguments if call.input is None else call.input) or "{}")] for call in each.calls]
        for each in (reply, read)
    )
    if not same(wanted, got) and reply.finish != "length":
        yield mismatch("sdk.agrees", "the client gives other calls than the response", "calls", wanted, got)
