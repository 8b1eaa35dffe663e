"""The objects and events that Open Responses defines. Nearly every member is required, even if it is null."""

from wetcheck.judge.shape import (
    BOOLEAN,
    COUNT,
    NAME,
    NUMBER,
    OBJECT,
    SECONDS,
    STRING,
    Shape,
    array,
    enum,
    fields,
    kinds,
)
from wetcheck.judge.shape import nullable as or_null
from wetcheck.judge.values import Json

REQUIREMENT = "open-responses.shape"


def _one_of(by_type: dict[str, dict[str, Json]]) -> Json:
    return kinds(by_type, tag=enum(*by_type))


_ANY: Json = {"title": "any value"}
_STATUS = enum("in_progress", "completed", "incomplete")
_MODE = enum("none", "auto", "required")
_TOKEN = {"token": STRING, "logprob": NUMBER, "bytes": array(COUNT)}
_LOGPROBS = array(fields({**_TOKEN, "top_logprobs": array(fields(_TOKEN))}))
_CITATION = _one_of({"url_citation": {"url": STRING, "title": STRING, "start_index": COUNT, "end_index": COUNT}})
_PART = _one_of(
    {
        "output_text": {"text": STRING, "annotations": array(_CITATION), "logprobs?": _LOGPROBS},
        **{kind: {"text": STRING} for kind in ("text", "input_text", "summary_text", "reasoning_text")},
        "refusal": {"refusal": STRING},
        "input_image": {"image_url": or_null(STRING), "detail": enum("low", "high", "auto")},
        "input_file": {"filename?": STRING, "file_url?": STRING},
        "input_video": {"video_url": STRING},
    }
)
_RESULT: Json = {"type": ["string", "array"], "items": _PART, "title": "a string or an array"}
# The text wants a status in every item, but the schema has none for reasoning and compaction. So those need none.
ITEMS: dict[str, dict[str, Json]] = {
    "message": {
        "id": NAME,
        "status": _STATUS,
        "role": enum("user", "assistant", "system", "developer"),
        "content": array(_PART),
        "phase?": enum("commentary", "final_answer"),
    },
    "function_call": {"id": NAME, "status": _STATUS, "call_id": STRING, "name": NAME, "arguments": STRING},
    "function_call_output": {"id": NAME, "status": _STATUS, "call_id": STRING, "output": _RESULT},
    "reasoning": {"id": NAME, "summary": array(_PART), "content?": array(_PART), "encrypted_content?": STRING},
    "compaction": {"id": NAME, "encrypted_content": STRING, "created_by?": STRING},
}
_IS_EXTENSION = {**OBJECT, "properties": {"type": {**STRING, "pattern": ":"}}, "required": ["type"]}
_ITEM = {**kinds(ITEMS), "if": _IS_EXTENSION, "then": fields({"id": NAME, "status": STRING})}
_FUNCTION = {"name": NAME, "description": or_null(STRING), "parameters": or_null(OBJECT), "strict": or_null(BOOLEAN)}
_CHOICE = {"function": {"name?": STRING}}
# The published schema allows only null as `schema`, which cannot be meant: a request sends an object there.
_JSON_SCHEMA = {"name": STRING, "description": or_null(STRING), "schema": or_null(OBJECT), "strict": BOOLEAN}
_USAGE = fields(
    {
        **dict.fromkeys(("input_tokens", "output_tokens", "total_tokens"), COUNT),
        "input_tokens_details": fields({"cached_tokens": COUNT}),
        "output_tokens_details": fields({"reasoning_tokens": COUNT}),
    }
)
_RESPONSE = fields(
    {
        "id": NAME,
        "object": enum("response"),
        "created_at": SECONDS,
        "completed_at": or_null(SECONDS),
        **dict.fromkeys(("status", "model", "service_tier"), STRING),
        "output": array(_ITEM),
        "error": or_null(fields({"code": STRING, "message": STRING})),
        "incomplete_details": or_null(fields({"reason": STRING})),
        "usage": or_null(_USAGE),
        "tools": array(kinds({"function": _FUNCTION})),
        "tool_choice": {
            **kinds({**_CHOICE, "allowed_tools": {"tools": array(_one_of(_CHOICE)), "mode": _MODE}}),
            "type": ["string", "object"],
            "pattern": "^(none|auto|required)$",
            "title": '"none", "auto", "required" or an object',
        },
        "text": fields(
            {
                "format": _one_of({"text": {}, "json_object": {}, "json_schema": _JSON_SCHEMA}),
                "verbosity?": enum("low", "medium", "high"),
            }
        ),
        "reasoning": or_null(
            fields(
                {
                    "effort": or_null(enum("none", "low", "medium", "high", "xhigh")),
                    "summary": or_null(enum("concise", "detailed", "auto")),
                }
            )
        ),
        "truncation": enum("auto", "disabled"),
        "top_logprobs": COUNT,
        "metadata": _ANY,
        **dict.fromkeys(("parallel_tool_calls", "store", "background"), BOOLEAN),
        **dict.fromkeys(("temperature", "top_p", "presence_penalty", "frequency_penalty"), NUMBER),
        **dict.fromkeys(("max_output_tokens", "max_tool_calls"), or_null(COUNT)),
        **dict.fromkeys(("previous_response_id", "instructions"), or_null(STRING)),
        **dict.fromkeys(("safety_identifier", "prompt_cache_key"), or_null(STRING)),
    }
)
_OF_ITEM = {"item_id": NAME, "output_index": COUNT}
_OF_CONTENT, _OF_SUMMARY = {**_OF_ITEM, "content_index": COUNT}, {**_OF_ITEM, "summary_index": COUNT}
_STATES = ("created", "queued", "in_progress", "completed", "incomplete", "failed")
SNAPSHOTS = [f"response.{state}" for state in _STATES]
# What comes in deltas, by the stem of its events: the member that holds it whole, and the other members.
_STREAMED = {
    "output_text": ("text", {**_OF_CONTENT, "logprobs?": _LOGPROBS}),
    "refusal": ("refusal", _OF_CONTENT),
    "reasoning": ("text", _OF_CONTENT),
    "reasoning_summary_text": ("text", _OF_SUMMARY),
    "function_call_arguments": ("arguments", _OF_ITEM),
}
_AROUND = {
    "output_item": {"output_index": COUNT, "item": or_null(_ITEM)},
    "content_part": {**_OF_CONTENT, "part": _PART},
    "reasoning_summary_part": {**_OF_SUMMARY, "part": _PART},
}
_EVENTS: dict[str, dict[str, Json]] = {
    **{name: {"response": _RESPONSE} for name in SNAPSHOTS},
    **{f"response.{stem}.{end}": members for stem, members in _AROUND.items() for end in ("added", "done")},
    **{f"response.{stem}.delta": {**members, "delta": STRING} for stem, (_, members) in _STREAMED.items()},
    **{f"response.{stem}.done": {**members, whole: STRING} for stem, (whole, members) in _STREAMED.items()},
    "response.output_text.annotation.added": {
        **_OF_CONTENT,
        "annotation_index": COUNT,
        "annotation": or_null(_CITATION),
    },
    "error": {"error": fields({"type": STRING, "message": STRING, "code": or_null(STRING), "param": or_null(STRING)})},
}

RESPONSE = Shape(REQUIREMENT, _RESPONSE)
EVENTS = {name: Shape(REQUIREMENT, fields(members)) for name, members in _EVENTS.items()}
COMPACTION = Shape(
    "open-responses.compaction.shape",
    fields(
        {
            "id": NAME,
            "object": enum("response.compaction"),
            "created_at": SECONDS,
            "output": array(_ITEM),
            "usage": _USAGE,
        }
    ),
)
WEBSOCKET_ERROR = Shape(
    "open-responses.websocket.error",
    fields({"status": COUNT, "error": fields({"code": NAME, "message": STRING, "type?": STRING, "param?": STRING})}),
)
