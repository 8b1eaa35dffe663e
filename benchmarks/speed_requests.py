"""The requests of the server's load, in each API's words, and the marks of a right reply."""

import json
from typing import NamedTuple

from benchmarks.speed_programs import KEY, MODEL

QUESTION = "What does the tide do?"
ANSWER = (
    "The tide comes in twice a day and goes out twice a day, because the Moon pulls the near side of the sea "
    "a little harder than the Earth, and the far side a little less hard than that."
)
PIECE = 20  # characters in a delta, on both servers
COUNTER = "@@@@@@@@"  # the load generator puts each request's number here
PATHS = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages"}
ENDINGS = {
    "chat": ('"finish_reason":"stop"', "data: [DONE]"),
    "responses": ('"status":"completed"', "event: response.completed"),
    "messages": ('"stop_reason":"end_turn"', "event: message_stop"),
}
ROUNDS, LARGE_ROUNDS, TOOLS = 20, 290, 14
PROSE = "Read the file before you change it, keep to its style, and run the tests when you are done. "
SOURCE = 'def total(rows):\n    """Adds up the prices."""\n    return sum(row["price"] for row in rows)  # in €\n'


class Load(NamedTuple):
    """A right reply has each of `marks`, in order."""

    request: bytes
    marks: list[str]


def body_of(api: str, kind: str, rounds: int = ROUNDS) -> dict:
    """`kind` is plain, streamed, agent, or cached: an agent turn that asks for Anthropic's prompt cache."""
    body = {"model": MODEL, **_SPELLINGS[api](rounds if kind in ("agent", "cached") else 0)}
    if kind == "cached":  # where agents put their marks: after the tools, the instructions and the history
        mark = {"cache_control": {"type": "ephemeral"}}
        body["tools"][-1] |= mark
        body["system"] = [{"type": "text", "text": body["system"], **mark}]
        body["messages"][-1]["content"] = [{"type": "text", "text": QUESTION, **mark}]
    return body if kind == "plain" else body | {"stream": True}


def load(api: str, kind: str, rounds: int = ROUNDS) -> Load:
    body = body_of(api, kind, rounds)
    data = json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode()
    key = f"x-api-key: {KEY}\r\nanthropic-version: 2023-06-01" if api == "messages" else f"Authorization: Bearer {KEY}"
    head = f"POST {PATHS[api]} HTTP/1.1\r\nHost: 127.0.0.1\r\n{key}\r\nContent-Type: application/json\r\n"
    request = f"{head}Content-Length: {len(data)}\r\n\r\n".encode() + data
    if kind == "plain":
        return Load(request, [json.dumps(ANSWER)] + [ENDINGS[api][0]] * (api != "responses"))
    pieces = [json.dumps(ANSWER[at : at + PIECE]) for at in range(0, len(ANSWER), PIECE)]
    return Load(request, [*pieces, ENDINGS[api][1]])


def _tools(schema_key: str) -> list[dict]:
    properties = {
        "path": {"type": "string", "description": PROSE},
        "limit": {"type": "integer", "minimum": 1, "description": PROSE},
        "mode": {"type": "string", "enum": ["read", "write", "append"]},
    }
    schema = {"type": "object", "properties": properties, "required": ["path"], "additionalProperties": False}
    return [{"name": f"tool_{n}", "description": PROSE * 5, schema_key: schema} for n in range(TOOLS)]


def _rounds(count: int) -> list[tuple[str, str, str, dict, str, str]]:
    """A question, a call with its id, name and arguments, its result, and a reply. None is ever sent twice."""
    return [
        (
            f"Step {n} of task {COUNTER}. {PROSE}",
            f"call_{COUNTER}_{n}",
            f"tool_{n % TOOLS}",
            {"path": f"src/{COUNTER}/module_{n}.py", "limit": 200},
            f"# {COUNTER}\n{SOURCE * 9}",
            f"Step {n} of task {COUNTER} is done. {PROSE * 2}",
        )
        for n in range(count)
    ]


def _said(role: str, content: object) -> dict:
    return {"role": role, "content": content}


def _chat(rounds: int) -> dict:
    if not rounds:
        return {"messages": [_said("user", QUESTION)]}
    history = [_said("system", PROSE * 45)]
    for asked, call_id, name, arguments, result, reply in _rounds(rounds):
        call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        history += [_said("user", asked), _said("assistant", None) | {"tool_calls": [call]}]
        history += [_said("tool", result) | {"tool_call_id": call_id}, _said("assistant", reply)]
    tools = [{"type": "function", "function": tool} for tool in _tools("parameters")]
    return {"messages": [*history, _said("user", QUESTION)], "tools": tools}


def _responses(rounds: int) -> dict:
    if not rounds:
        return {"input": [_said("user", QUESTION)]}
    history = []
    for asked, call_id, name, arguments, result, reply in _rounds(rounds):
        history += [
            _said("user", [{"type": "input_text", "text": asked}]),
            {"type": "function_call", "call_id": call_id, "name": name, "arguments": json.dumps(arguments)},
            {"type": "function_call_output", "call_id": call_id, "output": result},
            _said("assistant", [{"type": "output_text", "text": reply}]),
        ]
    tools = [{"type": "function", **tool} for tool in _tools("parameters")]
    return {"instructions": PROSE * 45, "input": [*history, _said("user", QUESTION)], "tools": tools}


def _messages(rounds: int) -> dict:
    if not rounds:
        return {"max_tokens": 1024, "messages": [_said("user", QUESTION)]}
    history = []
    for asked, call_id, name, arguments, result, reply in _rounds(rounds):
        history += [
            _said("user", asked),
            _said("assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": arguments}]),
            _said("user", [{"type": "tool_result", "tool_use_id": call_id, "content": result}]),
            _said("assistant", [{"type": "text", "text": reply}]),
        ]
    history.append(_said("user", QUESTION))
    return {"max_tokens": 1024, "system": PROSE * 45, "messages": history, "tools": _tools("input_schema")}


_SPELLINGS = {"chat": _chat, "responses": _responses, "messages": _messages}
