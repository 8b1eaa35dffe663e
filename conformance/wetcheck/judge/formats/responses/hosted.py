"""The items and events of the tools that the vendor defines: search, code, shell, MCP and the like."""

from collections import defaultdict

from wetcheck.judge.breach_log import BreachLog, Description
from wetcheck.judge.shape import BOOLEAN, COUNT, NAME, OBJECT, STRING, array
from wetcheck.judge.values import Json, as_text

REQUIREMENT = "responses.stream.hosted"

_RESULT: Json = {"type": ["string", "array"], "title": "a string or an array"}
_TOOLS = {"tools": array(OBJECT)}
_ANSWERED = {"call_id": STRING}  # a call that gets a result, or that result
_MCP_CALL = {"server_label": STRING, "name": STRING, "arguments": STRING}
# An item is first sent without what the tool has yet to produce, so those members are optional.
_MEMBERS: dict[str, dict[str, Json]] = {
    "web_search_call": {"status": STRING, "action?": OBJECT},
    "file_search_call": {"status": STRING, "queries?": array(STRING), "results?": array(OBJECT)},
    "code_interpreter_call": {"status": STRING, "container_id?": STRING, "code?": STRING, "outputs?": array(OBJECT)},
    "image_generation_call": {"status": STRING, "result?": STRING},
    "mcp_list_tools": {"server_label": STRING, **_TOOLS},
    "mcp_call": {**_MCP_CALL, "output?": STRING},
    "mcp_approval_request": _MCP_CALL,
    "mcp_approval_response": {"approval_request_id": STRING, "approve": BOOLEAN},
    "tool_search_call": {"execution?": STRING, "call_id?": STRING},
    "tool_search_output": {"execution?": STRING, "call_id?": STRING, **_TOOLS},
    "additional_tools": _TOOLS,
    "computer_call": {**_ANSWERED, "action?": OBJECT, "pending_safety_checks?": array(OBJECT)},
    "computer_call_output": {**_ANSWERED, "output?": OBJECT},
    "shell_call": {**_ANSWERED, "action?": OBJECT},
    "shell_call_output": {**_ANSWERED, "output?": array(OBJECT)},
    "local_shell_call": {**_ANSWERED, "action?": OBJECT},
    "local_shell_call_output": {"output?": STRING},
    "apply_patch_call": {**_ANSWERED, "operation?": OBJECT},
    "apply_patch_call_output": _ANSWERED,
    "function_call_output": {"call_id?": STRING, "output?": _RESULT},
    "custom_tool_call_output": {**_ANSWERED, "output?": _RESULT},
    "program": {**_ANSWERED, "code?": STRING},
    "program_output": {**_ANSWERED, "result?": STRING},
    **{f"{tool}_call{end}": _ANSWERED for tool in ("clock", "video_metadata", "video_read") for end in ("", "_output")},
    "compaction": {"encrypted_content~": STRING},
    "reasoning_deadline": {"deadline?": STRING},
    "current_time_reminder": {"current_time?": STRING},
    "configuration_update": {},
}
ITEMS = {kind: {"id": NAME, "status?": STRING, **members} for kind, members in _MEMBERS.items()}

_OF_ITEM = {"item_id": NAME, "output_index": COUNT}
_OF_COMMAND = {"output_index": COUNT, "command_index": COUNT}
_STAGES = {
    "web_search_call": ("in_progress", "searching", "completed"),
    "file_search_call": ("in_progress", "searching", "completed"),
    "code_interpreter_call": ("in_progress", "interpreting", "completed"),
    "image_generation_call": ("in_progress", "generating", "completed"),
    "mcp_call": ("in_progress", "completed", "failed"),
    "mcp_list_tools": ("in_progress", "completed", "failed"),
    "compaction": ("compacting",),
}
# Texts that come in deltas, by the stem of their events: the item's type, the text's name, and the other members.
_TEXTS = {
    "response.code_interpreter_call_code": ("code_interpreter_call", "code", _OF_ITEM),
    "response.mcp_call_arguments": ("mcp_call", "arguments", _OF_ITEM),
    "response.shell_call_command": ("shell_call", "command", _OF_COMMAND),
    "response.apply_patch_call_operation_diff": ("apply_patch_call", "diff", _OF_ITEM),
}
# Each event: the type of its item, and its members.
EVENTS: dict[str, tuple[str, dict[str, Json]]] = {
    **{f"response.{kind}.{stage}": (kind, _OF_ITEM) for kind, stages in _STAGES.items() for stage in stages},
    **{f"{stem}.delta": (kind, {**others, "delta": STRING}) for stem, (kind, _, others) in _TEXTS.items()},
    **{f"{stem}.done": (kind, {**others, text: STRING}) for stem, (kind, text, others) in _TEXTS.items()},
    "response.shell_call_command.added": ("shell_call", {**_OF_COMMAND, "command": STRING}),
    "response.shell_call_output_content.delta": ("shell_call_output", {**_OF_COMMAND, "delta": OBJECT}),
    "response.shell_call_output_content.done": ("shell_call_output", {**_OF_COMMAND, "output": array(OBJECT)}),
    "response.image_generation_call.partial_image": (
        "image_generation_call",
        {**_OF_ITEM, "partial_image_index": COUNT, "partial_image_b64": STRING},
    ),
}
# Events that belong to no item.
FREE_EVENTS: dict[str, dict[str, Json]] = {
    "keepalive": {},
    **{f"response.{stem}.delta": {"delta": STRING} for stem in ("audio", "audio.transcript")},
    **{f"response.{stem}.done": {} for stem in ("audio", "audio.transcript")},
}


class Progress:
    """Follows the events that tell how far the hosted tools of one stream have come."""

    def __init__(self, log: BreachLog) -> None:
        self._log = log
        self._pieces: defaultdict[tuple[str, int | None, int | None], list[str]] = defaultdict(list)

    def take(self, name: str, event: Json, item: Json | None) -> None:
        """`item` is the open item at the event's index, if there is one."""
        log, kind = self._log, EVENTS[name][0]
        if item is None:
            if "output_index" in event:
                due = Description(f"the index of an open {kind}")
                log.add(REQUIREMENT, "the event belongs to no open item", "/output_index", due, event["output_index"])
            return
        log.same(REQUIREMENT, "the event does not suit its item", "", item.get("type"), kind)
        log.same(REQUIREMENT, "the event names another item", "/item_id", item.get("id"), event.get("item_id"))
        stem, _, stage = name.rpartition(".")
        if stem not in _TEXTS:
            return
        text, pieces = _TEXTS[stem][1], self._pieces[stem, event.get("output_index"), event.get("command_index")]
        if stage != "done":
            pieces.append(as_text(event.get("delta" if stage == "delta" else text)))
        elif any(pieces):  # a text may come whole
            log.same(
                REQUIREMENT, f"{text} is not what its deltas add up to", f"/{text}", "".join(pieces), event.get(text)
            )
