"""Responses."""

import json
from dataclasses import replace
from typing import Any

from wetcheck_server.faults.editable import EditableResponse
from wetcheck_server.faults.edits import change, drop, numbered, postpone, put, remove, repeat, when
from wetcheck_server.faults.kinds import AppliesTo, Editing, LibraryFault

ANY, BODY, STREAM = AppliesTo(("responses",)), AppliesTo(("responses",), "body"), AppliesTo(("responses",), "stream")
METERED = replace(BODY, persona="openai")
WETWARE, WETWARE_STREAM = replace(BODY, persona="wetware"), replace(STREAM, persona="wetware")


def _chat_usage(usage: dict[str, Any]) -> dict[str, Any]:
    names = {"prompt_tokens": "input_tokens", "completion_tokens": "output_tokens", "total_tokens": "total_tokens"}
    return {wrong: usage.get(right) for wrong, right in names.items()}


def _incomplete_ends_as_completed(response: EditableResponse) -> None:
    for event in response.events:
        if event.matches("response.incomplete"):
            event.name = event.data["type"] = "response.completed"


def _echo_hints(response: EditableResponse) -> None:
    request = json.loads(response.exchange.body)
    response.events[0].data |= {
        name: request[name] for name in ("prompt_cache_key", "client_metadata") if name in request
    }


FAULTS: dict[str, LibraryFault] = {
    "responses-no-tool-fields": Editing(
        BODY, "A Response does not state its tools.", remove("/tools", "/tool_choice", "/parallel_tool_calls")
    ),
    "responses-no-annotations": Editing(ANY, "A text part has no `annotations`.", remove("/**/annotations")),
    "responses-part-type": Editing(BODY, "A text part has the type `text`.", put("/output/*/content/*/type", "text")),
    "responses-never-completed": Editing(BODY, "A finished Response is `in_progress`.", put("/status", "in_progress")),
    "responses-no-call-id": Editing(ANY, "A call has no `call_id`.", remove("/**/call_id")),
    "responses-call-id-shared": Editing(ANY, "Parallel calls have one `call_id`.", put("/**/call_id", "call_0")),
    "responses-no-created": Editing(STREAM, "`response.created` is not sent.", drop("response.created")),
    "responses-no-completed": Editing(STREAM, "`response.completed` is not sent.", drop("response.completed")),
    "responses-completed-twice": Editing(STREAM, "`response.completed` is sent twice.", repeat("response.completed")),
    "responses-no-part-added": Editing(STREAM, "No event opens a text part.", drop("*.content_part.added")),
    "responses-no-text-done": Editing(STREAM, "No event closes the text.", drop("*.output_text.done")),
    "responses-no-item-done": Editing(STREAM, "No event closes an item.", drop("*.output_item.done")),
    "responses-no-arguments-done": Editing(STREAM, "No event closes the arguments.", drop("*_arguments.done")),
    "responses-only-ends": Editing(
        STREAM, "Items are neither opened nor sent in deltas.", drop("*.added", "*.delta", "*_part.done", "*_item.done")
    ),
    "responses-delta-before-part": Editing(STREAM, "Text precedes its part.", postpone("*.content_part.added")),
    "responses-delta-repeated": Editing(STREAM, "A delta is sent twice.", repeat("*.delta")),
    "responses-final-output-empty": Editing(
        STREAM, "The last event has no output.", put("response.completed/response/output", [])
    ),
    "responses-final-text-differs": Editing(
        STREAM,
        "The last event has other text than the deltas.",
        change("response.completed/response/output/*/content/*/text", lambda text: f"{text} "),
    ),
    "responses-no-output-index": Editing(STREAM, "Events have no `output_index`.", remove("/output_index")),
    "responses-output-index-shared": Editing(STREAM, "Every item has `output_index` 0.", put("/output_index", 0)),
    "responses-no-sequence": Editing(STREAM, "Events have no `sequence_number`.", remove("/sequence_number")),
    "responses-no-first-sequence": Editing(
        STREAM, "The first event has no `sequence_number`.", remove("response.created/sequence_number")
    ),
    "responses-sequence-jumps": Editing(
        STREAM, "`sequence_number` has gaps.", change("/sequence_number", lambda n: n * 2)
    ),
    "responses-sequence-stuck": Editing(STREAM, "`sequence_number` stays 0.", put("/sequence_number", 0)),
    "responses-opens-without-output": Editing(
        STREAM,
        "The opening events have no `output`.",
        remove("*.created/response/output", "*_progress/response/output"),
    ),
    "responses-item-no-status": Editing(STREAM, "Streamed items have no `status`.", remove("/item/status")),
    "responses-item-id-changes": Editing(
        STREAM, "An item is closed under another id.", change("*.done/item/id", lambda old: f"{old}b")
    ),
    "responses-id-changes": Editing(
        STREAM, "The Response changes its id.", numbered("/response/id", lambda old, count: f"{old}{count}")
    ),
    "responses-usage-no-details": Editing(
        METERED, "`usage` lacks its details.", remove("/usage/output_tokens_details")
    ),
    "responses-usage-chat-names": Editing(METERED, "`usage` has Chat's field names.", change("/usage", _chat_usage)),
    "responses-cut-off-completed": Editing(
        METERED,
        "A truncated Response is `completed`.",
        when("/status", "incomplete", put("/**/status", "completed"), put("/incomplete_details", None)),
    ),
    "responses-cut-off-wrong-event": Editing(
        replace(STREAM, persona="openai"),
        "A truncated stream ends with `response.completed`.",
        _incomplete_ends_as_completed,
    ),
    "responses-stored": Editing(WETWARE, "`store` is true by default.", put("/store", True)),
    "responses-hints-echoed": Editing(WETWARE, "Cache and client hints are echoed.", _echo_hints),
    "responses-no-custom-done": Editing(WETWARE_STREAM, "No event closes a custom input.", drop("*_call_input.done")),
}
