"""Messages and token counting."""

import json
from dataclasses import replace

from wetcheck_server.faults.edits import change, drop, header, instead, postpone, put, remove, repeat, when
from wetcheck_server.faults.kinds import AppliesTo, Editing, LibraryFault

ANY, BODY, STREAM = AppliesTo(("messages",)), AppliesTo(("messages",), "body"), AppliesTo(("messages",), "stream")
COUNT = AppliesTo(("count_tokens",))
STOP = "/**/stop_reason"
NOT_FOUND = {"type": "error", "error": {"type": "not_found_error", "message": "Not found."}}

FAULTS: dict[str, LibraryFault] = {
    "messages-content-text": Editing(BODY, "`content` is a string.", put("/content", "Hello.")),
    "messages-no-usage": Editing(BODY, "A Message has no `usage`.", remove("/usage")),
    "messages-input-encoded": Editing(BODY, "A call's `input` is JSON text.", change("/content/*/input", json.dumps)),
    "messages-stop-foreign": Editing(ANY, "`stop_reason` is `stop`.", put(STOP, "stop")),
    "messages-tool-use-without": Editing(
        ANY, "A text reply stops with `tool_use`.", when(STOP, "end_turn", put(STOP, "tool_use"))
    ),
    "messages-end-turn-after-call": Editing(
        STREAM, "A streamed call stops with `end_turn`.", when(STOP, "tool_use", put(STOP, "end_turn"))
    ),
    "messages-stop-sequence-unreported": Editing(
        replace(ANY, persona="anthropic"),
        "A stop sequence is reported as `end_turn`.",
        when(STOP, "stop_sequence", put(STOP, "end_turn"), put("/**/stop_sequence", None)),
    ),
    "messages-thinking-unsigned": Editing(
        replace(BODY, persona="anthropic"), "A thinking block has no signature.", remove("/content/*/signature")
    ),
    "messages-no-start": Editing(STREAM, "`message_start` is not sent.", drop("message_start")),
    "messages-no-stop": Editing(STREAM, "`message_stop` is not sent.", drop("message_stop")),
    "messages-stop-twice": Editing(STREAM, "`message_stop` is sent twice.", repeat("message_stop")),
    "messages-stop-early": Editing(STREAM, "`message_stop` precedes `message_delta`.", postpone("message_delta")),
    "messages-no-block-start": Editing(STREAM, "No event opens a block.", drop("content_block_start")),
    "messages-no-block-stop": Editing(STREAM, "No event closes a block.", drop("content_block_stop")),
    "messages-block-index-gap": Editing(STREAM, "The second block has index 2.", change("/index", lambda n: n * 2)),
    "messages-start-no-usage": Editing(STREAM, "`message_start` has no `usage`.", remove("/message/usage")),
    "messages-delta-no-usage": Editing(STREAM, "`message_delta` has no `usage`.", remove("message_delta/usage")),
    "messages-input-tokens-zero": Editing(STREAM, "The input counts as no tokens.", put("/**/usage/input_tokens", 0)),
    "messages-arguments-cut": Editing(
        STREAM, "A call's JSON lacks its closing brace.", change("/delta/partial_json", lambda t: t.removesuffix("}"))
    ),
    "messages-not-marked-approximate": Editing(
        AppliesTo(("messages", "count_tokens"), persona="wetware"),
        "Usage is not marked as approximate.",
        header("X-Wetware-Token-Counting", None),
    ),
    "count-tokens-missing": Editing(COUNT, "`count_tokens` answers 404.", instead(404, NOT_FOUND)),
    "count-tokens-constant": Editing(COUNT, "Every request counts as 10 tokens.", put("/input_tokens", 10)),
}
