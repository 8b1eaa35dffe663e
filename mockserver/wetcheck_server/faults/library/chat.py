"""Chat Completions."""

import json
from copy import deepcopy
from dataclasses import replace

from wetcheck_server.faults.editable import EditableResponse, Event
from wetcheck_server.faults.edits import (
    Edit,
    at_first,
    change,
    drop,
    fill,
    numbered,
    postpone,
    put,
    remove,
    repeat,
    when,
)
from wetcheck_server.faults.kinds import AppliesTo, Editing, LibraryFault

ANY, BODY, STREAM = AppliesTo(("chat",)), AppliesTo(("chat",), "body"), AppliesTo(("chat",), "stream")
METERED, METERED_STREAM = replace(ANY, persona="openai"), replace(STREAM, persona="openai")
FINISH = "/choices/*/finish_reason"
CALLS = "/choices/*/*/tool_calls"
CALL = f"{CALLS}/*"
FILTER_RESULTS = {"id": "", "object": "", "created": 0, "model": "", "choices": [], "prompt_filter_results": []}
USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}


def _name_in_later_deltas(*, repeated: bool) -> Edit:
    def edit(response: EditableResponse) -> None:
        name = ""
        for function in response.values(f"{CALL}/function"):
            name = function.setdefault("name", name if repeated else "")

    return edit


def _name_comes_late(opening: Event, rest: list[Event]) -> list[Event]:
    late = deepcopy(opening)
    call = opening.data["choices"][0]["delta"]["tool_calls"][0]
    naming = {"index": call.get("index"), "function": {"name": call["function"].pop("name")}}
    late.data["choices"][0]["delta"] = {"tool_calls": [naming]}
    return [opening, late, *rest]


FAULTS: dict[str, LibraryFault] = {
    "chat-no-id": Editing(ANY, "A completion has no id.", remove("/id")),
    "chat-created-fraction": Editing(ANY, "`created` has a fraction.", change("/created", lambda old: old + 0.25)),
    "chat-created-date": Editing(ANY, "`created` is a date in words.", put("/created", "2025-03-01 12:00:00")),
    "chat-created-milliseconds": Editing(ANY, "`created` is in milliseconds.", change("/created", lambda s: s * 1000)),
    "chat-model-null": Editing(ANY, "`model` is null.", put("/model", None)),
    "chat-no-choices": Editing(BODY, "`choices` is empty.", put("/choices", [])),
    "chat-choice-index": Editing(ANY, "The only choice has index 1.", put("/choices/0/index", 1)),
    "chat-role-wrong": Editing(ANY, "The reply's role is `model`.", put("/choices/*/*/role", "model")),
    "chat-content-parts": Editing(
        ANY, "`content` is a list of parts.", change("/choices/*/*/content", lambda t: [{"type": "text", "text": t}])
    ),
    "chat-finish-foreign": Editing(ANY, "`finish_reason` is `end_turn`.", put(FINISH, "end_turn")),
    "chat-finish-calls-without": Editing(
        ANY, "A text reply finishes with `tool_calls`.", when(FINISH, "stop", put(FINISH, "tool_calls"))
    ),
    "chat-finish-stop-after-call": Editing(
        replace(STREAM, request=r'\A(?!.*"tool_choice": ?(\{|"required"))'),
        "A call that was not forced finishes with `stop`.",
        when(FINISH, "tool_calls", put(FINISH, "stop")),
    ),
    "chat-finish-empty": Editing(STREAM, "Early chunks have an empty `finish_reason`.", fill(FINISH, "")),
    "chat-finish-early": Editing(STREAM, "Every chunk has a `finish_reason`.", fill(FINISH, "stop")),
    "chat-finish-missing": Editing(STREAM, "No chunk has a `finish_reason`.", put(FINISH, None)),
    "chat-finish-twice": Editing(STREAM, "The finishing chunk is sent twice.", repeat(FINISH)),
    "chat-finish-after-done": Editing(STREAM, "The finishing chunk changes places with the next.", postpone(FINISH)),
    "chat-no-role": Editing(STREAM, "No chunk states the role.", remove("/choices/*/delta/role")),
    "chat-no-role-with-usage": Editing(
        replace(METERED_STREAM, request="include_usage"),
        "With `include_usage`, no chunk states the role.",
        remove("/choices/*/delta/role"),
    ),
    "chat-created-zero": Editing(STREAM, "`created` is 0.", put("/created", 0)),
    "chat-id-changes": Editing(STREAM, "Each chunk has another id.", numbered("/id", lambda old, n: f"{old}{n}")),
    "chat-chunk-object": Editing(STREAM, "A chunk's `object` is `chat.completion`.", put("/object", "chat.completion")),
    "chat-blank-first-chunk": Editing(
        STREAM,
        "The stream opens with a chunk whose id, model and object are empty.",
        at_first("*", lambda first, rest: [Event(dict(FILTER_RESULTS)), first, *rest]),
    ),
    "chat-delta-repeated": Editing(STREAM, "A piece of text is sent twice.", repeat("/choices/*/delta/content")),
    "chat-call-no-index": Editing(STREAM, "A streamed call has no index.", remove(f"{CALL}/index")),
    "chat-call-index-from-one": Editing(STREAM, "Calls are counted from 1.", change(f"{CALL}/index", lambda n: n + 1)),
    "chat-call-index-negative": Editing(STREAM, "A streamed call has index -1.", put(f"{CALL}/index", -1)),
    "chat-call-index-shared": Editing(STREAM, "Parallel calls all have index 0.", put(f"{CALL}/index", 0)),
    "chat-call-no-type": Editing(
        replace(STREAM, request=r'"tool_choice": ?\{'),
        "A named call is streamed with no `type`.",
        remove(f"{CALL}/type"),
    ),
    "chat-call-name-repeated": Editing(STREAM, "Each delta repeats the name.", _name_in_later_deltas(repeated=True)),
    "chat-call-name-blanked": Editing(
        STREAM, "Later deltas have an empty name.", _name_in_later_deltas(repeated=False)
    ),
    "chat-call-name-late": Editing(
        STREAM, "A call's first delta has no name.", at_first(f"{CALL}/function/name", _name_comes_late)
    ),
    "chat-calls-not-a-list": Editing(STREAM, "`tool_calls` is one object.", change(CALLS, lambda calls: calls[0])),
    "chat-call-id-empty": Editing(ANY, "A call's id is empty.", put(f"{CALL}/id", "")),
    "chat-call-id-shared": Editing(ANY, "Parallel calls have one id.", put(f"{CALL}/id", "call_0")),
    "chat-arguments-object": Editing(
        BODY, "`arguments` is an object.", change(f"{CALL}/function/arguments", json.loads)
    ),
    "chat-arguments-twice-encoded": Editing(
        BODY, "`arguments` is encoded twice.", change(f"{CALL}/function/arguments", json.dumps)
    ),
    "chat-arguments-cut": Editing(
        ANY, "`arguments` lacks its closing brace.", change(f"{CALL}/function/arguments", lambda t: t.removesuffix("}"))
    ),
    "chat-usage-counted": Editing(replace(BODY, persona="wetware"), "`usage` is not null.", fill("/usage", USAGE)),
    "chat-usage-total-wrong": Editing(
        METERED, "The total is not the sum.", change("/usage/total_tokens", lambda n: n + 7)
    ),
    "chat-usage-prompt-zero": Editing(
        METERED,
        "The prompt counts as no tokens.",
        change("/usage", lambda usage: usage | {"prompt_tokens": 0, "total_tokens": usage["completion_tokens"]}),
    ),
    "chat-usage-chunk-missing": Editing(METERED_STREAM, "`include_usage` brings no usage.", drop("/usage")),
    "chat-usage-chunk-no-choices": Editing(
        METERED_STREAM,
        "The usage chunk has no `choices`.",
        at_first("/usage", lambda chunk, rest: [Event({k: v for k, v in chunk.data.items() if k != "choices"}), *rest]),
    ),
    "chat-length-as-stop": Editing(
        METERED, "A truncated reply finishes with `stop`.", when(FINISH, "length", put(FINISH, "stop"))
    ),
}
