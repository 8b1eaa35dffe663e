"""Correct exchanges in which the server runs a tool of its own."""

from benchmarks.correct_samples import CORRECT, message_item, responses

_CODE = {"type": "code_interpreter_call", "id": "ci_1", "status": "completed", "container_id": "c", "code": "1+1"}
_AT = {"item_id": "ci_1", "output_index": 0}
_TEXT_EVENTS = responses(message_item("2"), stream=True)
CODE_EVENTS = _TEXT_EVENTS.but(
    body=[
        *_TEXT_EVENTS.body[:2],
        {
            "type": "response.output_item.added",
            "output_index": 0,
            "item": {**_CODE, "status": "in_progress", "code": ""},
        },
        {"type": "response.code_interpreter_call.in_progress", **_AT},
        {"type": "response.code_interpreter_call_code.delta", **_AT, "delta": "1+1"},
        {"type": "response.code_interpreter_call_code.done", **_AT, "code": "1+1"},
        {"type": "response.output_item.done", "output_index": 0, "item": _CODE},
        _TEXT_EVENTS.set("/-1/response/output", [_CODE]).body[-1],
    ]
).renumbered()

_BLOCKS = CORRECT["messages-text-stream"]


def block_stream(block, *deltas):
    events = [
        {"type": "content_block_start", "index": 0, "content_block": block},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
    ]
    return _BLOCKS.but(body=[_BLOCKS.body[0], *events, *_BLOCKS.body[-2:]])
