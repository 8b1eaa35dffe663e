"""Correct exchanges on every API, written from the vendors' documents."""

import gzip
import json
import os
import struct
from base64 import b64encode
from pathlib import Path

from benchmarks.sample import DONE, Sample

TEXT = "Grüße, 世界"
ARGUMENTS = ['{"city": "Oslo"}', '{"city": "Lima"}']
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
FUNCTION = {"name": "get_weather", "parameters": SCHEMA}
USER = [{"role": "user", "content": "hello"}]
NOW, DATE = 1_790_000_000, "2026-09-21T14:13:20Z"
WETWARE = {"groups": ("wire", "wetware"), "headers": {"x-wetware-token-counting": "approximate"}}


def halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def chat(text=None, calls=(), stream=False, split=halves):
    request = {"model": "m", "messages": USER, "tools": [{"type": "function", "function": FUNCTION}]}
    head = {"id": "chatcmpl-1", "object": "chat.completion", "created": NOW, "model": "m"}
    usage = {"prompt_tokens": 9, "completion_tokens": 4, "total_tokens": 13}
    finish = "tool_calls" if calls else "stop"

    def call(place, arguments):
        return {"id": f"call_{place}", "type": "function", "function": {"name": "get_weather", "arguments": arguments}}

    if not stream:
        message = {"role": "assistant", "content": text, "refusal": None}
        message |= {"tool_calls": [call(*each) for each in enumerate(calls)]} if calls else {}
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": finish}
        return Sample("/v1/chat/completions", request, {**head, "choices": [choice], "usage": usage})
    deltas = [{"role": "assistant"}, *({"content": piece} for piece in (split(text) if text else ()))]
    for place, arguments in enumerate(calls):
        deltas.append({"tool_calls": [{"index": place, **call(place, "")}]})
        deltas += [{"tool_calls": [{"index": place, "function": {"arguments": piece}}]} for piece in split(arguments)]
    head["object"] = "chat.completion.chunk"
    choices = [{"index": 0, "delta": delta, "finish_reason": None if delta else finish} for delta in (*deltas, {})]
    chunks = [*({**head, "choices": [choice]} for choice in choices), {**head, "choices": [], "usage": usage}, DONE]
    request |= {"stream": True, "stream_options": {"include_usage": True}}
    return Sample("/v1/chat/completions", request, chunks, "sse")


def message_item(text):
    part = {"type": "output_text", "text": text, "annotations": []}
    return {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}


def call_item(place, arguments):
    ids = {"id": f"fc_{place}", "call_id": f"call_{place}"}
    return {"type": "function_call", **ids, "name": "get_weather", "arguments": arguments, "status": "completed"}


CALL_ITEMS = [call_item(*each) for each in enumerate(ARGUMENTS)]
CUSTOM_ITEM = {
    "type": "custom_tool_call",
    "id": "ctc_1",
    "call_id": "call_9",
    "namespace": "files",
    "name": "patch",
    "input": " a\n",
}
REASONING_ITEM = {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": "Think."}]}


def _item_events(index, item, split):
    place = {"item_id": item["id"], "output_index": index}

    def flow(stem, member, value, where, **on_done):
        extra = {"logprobs": []} if stem == "output_text" else {}
        deltas = [(f"{stem}.delta", {**where, "delta": piece, **extra}) for piece in split(value)]
        return [*deltas, (f"{stem}.done", {**where, member: value, **extra, **on_done})]

    if item["type"] == "function_call":
        member, inner = (
            "arguments",
            flow("function_call_arguments", "arguments", item["arguments"], place, name=item["name"]),
        )
    elif item["type"] == "custom_tool_call":
        member, inner = "input", flow("custom_tool_call_input", "input", item["input"], place)
    else:
        member, wrapper, stem = {
            "message": ("content", "content_part", "output_text"),
            "reasoning": ("summary", "reasoning_summary_part", "reasoning_summary_text"),
        }[item["type"]]
        part, where = item[member][0], {**place, f"{member}_index": 0}
        added, done = ({**where, "part": each} for each in ({**part, "text": ""}, part))
        inner = [(f"{wrapper}.added", added), *flow(stem, "text", part["text"], where), (f"{wrapper}.done", done)]
    empty = {**item, member: type(item[member])(), **({"status": "in_progress"} if "status" in item else {})}
    added, done = ({"output_index": index, "item": each} for each in (empty, item))
    return [("output_item.added", added), *inner, ("output_item.done", done)]


def responses(*items, stream=False, split=halves):
    namespace = {"type": "namespace", "name": "files", "tools": [{"type": "custom", "name": "patch"}]}
    tools = [namespace] if CUSTOM_ITEM in items else [{"type": "function", "name": "get_weather"}]
    settings = {"model": "m", "instructions": "Be brief.", "tool_choice": "auto", "parallel_tool_calls": True}
    request = {**settings, "input": "hello", "tools": [{"type": "function", **FUNCTION}]}
    request |= {"tools": tools} if CUSTOM_ITEM in items else {}
    usage = {
        "input_tokens": 9,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": 4,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": 13,
    }
    response = {
        "id": "resp_1",
        "object": "response",
        "created_at": NOW,
        "status": "completed",
        **settings,
        "tools": request["tools"],
        "output": list(items),
        "usage": usage,
        "error": None,
        "incomplete_details": None,
        "metadata": {},
        "temperature": 1.0,
        "top_p": 1.0,
    }
    if not stream:
        return Sample("/v1/responses", request, json.loads(json.dumps(response)))
    opening = {"response": {**response, "status": "in_progress", "output": [], "usage": None}}
    inner = [event for index, item in enumerate(items) for event in _item_events(index, item, split)]
    events = [("created", opening), ("in_progress", opening), *inner, ("completed", {"response": response})]
    # Through JSON, so that no two events share an object.
    body = json.loads(json.dumps([{"type": f"response.{name}", **members} for name, members in events]))
    return Sample("/v1/responses", {**request, "stream": True}, body, "named").renumbered()


def text_block(text):
    return {"type": "text", "text": text}


def tool_block(place, arguments):
    return {"type": "tool_use", "id": f"toolu_{place}", "name": "get_weather", "input": json.loads(arguments)}


TOOL_BLOCKS = [tool_block(*each) for each in enumerate(ARGUMENTS)]
THINKING_BLOCK = {"type": "thinking", "thinking": "Think.", "signature": "c2ln"}


def _block_events(index, block, split):
    member = "input" if block["type"] == "tool_use" else block["type"]
    if member == "input":
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in split(json.dumps(block["input"]))]
    else:
        deltas = [{"type": f"{member}_delta", member: piece} for piece in split(block[member])]
    start = {name: value for name, value in block.items() if name != "signature"} | {member: type(block[member])()}
    deltas += [{"type": "signature_delta", "signature": block["signature"]}] if member == "thinking" else []
    return [
        {"type": "content_block_start", "index": index, "content_block": start},
        *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": index},
    ]


def messages(*blocks, stream=False, split=halves):
    tools = [{"name": "get_weather", "input_schema": SCHEMA}]
    request = {"model": "m", "max_tokens": 99, "messages": USER, "tools": tools}
    request |= {"thinking": {"type": "adaptive"}} if THINKING_BLOCK in blocks else {}
    stop = {"stop_reason": "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn", "stop_sequence": None}
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m"}
    if not stream:
        usage = {"input_tokens": 9, "output_tokens": 4}
        return Sample("/v1/messages", request, {**head, "content": list(blocks), **stop, "usage": usage})
    opening = {**head, "content": [], **dict.fromkeys(stop), "usage": {"input_tokens": 9, "output_tokens": 1}}
    events = [
        {"type": "message_start", "message": opening},
        *(event for index, block in enumerate(blocks) for event in _block_events(index, block, split)),
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 4}},
        {"type": "message_stop"},
    ]
    return Sample("/v1/messages", {**request, "stream": True}, events, "named")


def ollama(message, stream=False):
    request = {"model": "m", "messages": USER, "tools": [{"type": "function", "function": FUNCTION}]}

    def line(members, done=False):
        return {"model": "m", "created_at": DATE, "message": {"role": "assistant", **members}, "done": done}

    end = {"done_reason": "stop", "prompt_eval_count": 9, "eval_count": 4}
    if stream:
        return Sample("/api/chat", request, [line(message), line({"content": ""}, True) | end], "lines")
    return Sample("/api/chat", {**request, "stream": False}, line(message, True) | end)


def embeddings(vectors, **members):
    data = [{"object": "embedding", "index": index, "embedding": vector} for index, vector in enumerate(vectors)]
    body = {"object": "list", "model": "m", "data": data, "usage": {"prompt_tokens": 2, "total_tokens": 2}}
    return Sample("/v1/embeddings", {"model": "m", "input": ["a", "b"], **members}, body)


def _cut_off():
    whole = responses(message_item(TEXT), stream=True)
    for pointer in ("/8/item", "/-1/response", "/-1/response/output/0"):
        whole = whole.set(f"{pointer}/status", "incomplete")
    details = {"reason": "max_output_tokens"}
    return whole.set("/-1/type", "response.incomplete").set("/-1/response/incomplete_details", details)


def _citing():
    document = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "Red. Blue. Grey."}}
    place = {"document_index": 0, "document_title": None, "start_char_index": 5, "end_char_index": 10}
    citations = [{"type": "char_location", "cited_text": "Blue.", **place}]
    cited = messages({**text_block("Blue."), "citations": citations})
    return cited.asking(messages=[{"role": "user", "content": [document]}])


def _generating(stream):
    call = {"function": {"name": "get_weather", "arguments": {"city": "Oslo"}}}
    return {
        "chat-text": chat(TEXT, stream=stream),
        "chat-calls": chat(calls=ARGUMENTS, stream=stream),
        "responses-text": responses(message_item(TEXT), stream=stream),
        "responses-calls": responses(*CALL_ITEMS, stream=stream),
        "responses-custom": responses(CUSTOM_ITEM, stream=stream),
        "responses-reasoning": responses(REASONING_ITEM, message_item(TEXT), stream=stream),
        "messages-text": messages(text_block(TEXT), stream=stream),
        "messages-calls": messages(*TOOL_BLOCKS, stream=stream),
        "messages-thinking": messages(THINKING_BLOCK, text_block(TEXT), TOOL_BLOCKS[0], stream=stream),
        "ollama-text": ollama({"content": TEXT}, stream=stream),
        "ollama-calls": ollama({"content": "", "tool_calls": [call]}, stream=stream),
    }


OPENAI_ERROR = {"error": {"message": "No such model.", "type": "server_error", "param": None, "code": "gone"}}
ANTHROPIC_ERROR = {"type": "error", "error": {"type": "api_error", "message": "Try again."}}
_VECTORS = [[0.5, -0.25], [0.125, 1.0]]
_MODEL = {"id": "org/m", "object": "model", "created": NOW, "owned_by": "org"}
_CLAUDE = {"id": "m-2026", "type": "model", "display_name": "M", "created_at": DATE, "lifecycle": "active"}
_PAGE = {"data": [_CLAUDE], "has_more": False, "first_id": "m-2026", "last_id": "m-2026"}
_VERSION = {"anthropic-version": "2023-06-01"}
_TAG = {"name": "m:latest", "model": "m:latest", "size": 7, "digest": "ab", "details": {"format": "gguf"}}
_SHOWN = {"details": {"format": "gguf"}, "model_info": {}, "capabilities": ["tools"]}

CORRECT = {
    **_generating(stream=False),
    **{f"{name}-stream": sample for name, sample in _generating(stream=True).items()},
    "responses-cut-off": _cut_off(),
    "messages-citation": _citing(),
    "chat-error": chat(TEXT).but(status=500, body=OPENAI_ERROR),
    "messages-error": messages(text_block(TEXT)).but(status=500, body=ANTHROPIC_ERROR),
    "ollama-error": ollama({}).but(status=404, body={"error": "No such model."}),
    "count-tokens": Sample("/v1/messages/count_tokens", {"model": "m", "messages": USER}, {"input_tokens": 9}),
    "models": Sample("/v1/models", None, {"object": "list", "data": [_MODEL]}),
    "model": Sample("/v1/models/org%2Fm", None, _MODEL),
    "anthropic-models": Sample("/v1/models?limit=5", None, _PAGE, request_headers=_VERSION),
    "anthropic-model": Sample("/v1/models/m", None, _CLAUDE, request_headers=_VERSION),
    "embeddings": embeddings(_VECTORS),
    "embeddings-base64": embeddings(
        [b64encode(struct.pack("<2f", *vector)).decode() for vector in _VECTORS], encoding_format="base64"
    ),
    "ollama-embed": Sample("/api/embed", {"model": "m", "input": ["a", "b"]}, {"model": "m", "embeddings": _VECTORS}),
    "ollama-tags": Sample("/api/tags", None, {"models": [{**_TAG, "modified_at": DATE}]}),
    "ollama-show": Sample("/api/show", {"model": "m"}, _SHOWN),
    "ollama-version": Sample("/api/version", None, {"version": "0.24.0"}),
    "ollama-pull": Sample("/api/pull", {"model": "m"}, [{"status": "pulling"}, {"status": "success"}], "lines"),
}


def recordings():
    """Real exchanges with OpenAI, if $WETCHECK_SHARED names a folder that has them."""
    if not (folder := os.environ.get("WETCHECK_SHARED")):
        return []
    with gzip.open(Path(folder, "vendor", "openai-recordings.jsonl.gz")) as file:
        rows = [json.loads(line) for line in file]
    return [
        Sample(row["path"], row["request"], row["body"], status=row["status"])
        .but(**{"body": [*row["body"], DONE], "form": "sse"} if isinstance(row["body"], list) else {})
        .labelled(row["content_type"])
        for row in rows
    ]
