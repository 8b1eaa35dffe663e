"""Builds the same request for each API."""

import base64
import struct
import zlib

TOKEN = "control-token"
APIS = ["chat", "responses", "messages"]
DOUBLE = {
    "type": "object",
    "properties": {"value": {"type": "integer", "minimum": -1000, "maximum": 1000}},
    "required": ["value"],
    "additionalProperties": False,
}


def body(api, content="hello", history=(), **fields):
    messages = [{"role": "user", "content": content}, *history]
    base = {"input": messages} if api == "responses" else {"messages": messages}
    return {"model": "moses", **base, **({"max_tokens": 1024} if api == "messages" else {}), **fields}


def tool(api, name="double", schema=DOUBLE, **fields):
    if api == "messages":
        return {"name": name, "input_schema": schema, **fields}
    definition = {"name": name, "parameters": schema, **fields}
    return {"type": "function", **({"function": definition} if api == "chat" else definition)}


def choice(api, word):
    if word in ("auto", "none", "required"):
        return {"type": word.replace("required", "any")} if api == "messages" else word
    named = {"chat": {"type": "function", "function": {"name": word}}, "messages": {"type": "tool", "name": word}}
    return named.get(api, {"type": "function", "name": word})


def call(api, call_id="c1", arguments="{}"):
    if api == "chat":
        sent = {"id": call_id, "type": "function", "function": {"name": "double", "arguments": arguments}}
        return {"role": "assistant", "content": None, "tool_calls": [sent]}
    if api == "responses":
        return {"type": "function_call", "call_id": call_id, "name": "double", "arguments": arguments}
    return {"role": "assistant", "content": [{"type": "tool_use", "id": call_id, "name": "double", "input": {}}]}


def result(api, call_id="c1", content="42"):
    if api == "chat":
        return {"role": "tool", "tool_call_id": call_id, "content": content}
    if api == "responses":
        return {"type": "function_call_output", "call_id": call_id, "output": content}
    return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call_id, "content": content}]}


def image(api, data, media_type="image/png"):
    encoded = base64.b64encode(data).decode()
    if api == "messages":
        return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": encoded}}
    url = f"data:{media_type};base64,{encoded}"
    return (
        {"type": "image_url", "image_url": {"url": url}} if api == "chat" else {"type": "input_image", "image_url": url}
    )


def png(width=1, height=1):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"\0\0")) + chunk(b"IEND", b"")


def error_of(api, response):
    """Asserts that the response has that API's error envelope, and returns the error."""
    sent = response.json()
    if api in ("messages", "count_tokens"):
        assert sent["type"] == "error"
        assert set(sent["error"]) == {"type", "message"}
    else:
        assert set(sent["error"]) == {"message", "type", "param", "code"}
    return sent["error"]
