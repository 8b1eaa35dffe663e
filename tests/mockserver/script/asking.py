"""One neutral way to ask on each API, through the official SDKs."""

import json
from functools import cache
from typing import NamedTuple

import anthropic
import httpx2
import openai

APIS = ["chat", "responses", "messages"]
WEATHER = {
    "name": "get_weather",
    "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
}
HTTP = httpx2.Client(trust_env=False, timeout=60)


class Answer(NamedTuple):
    text: str
    calls: list


@cache
def _clients():
    return openai.OpenAI(api_key="-", max_retries=0), anthropic.Anthropic(api_key="-", max_retries=0)


def openai_for(mock, **options):
    return _clients()[0].with_options(base_url=f"{mock.url}/v1", api_key=mock.api_key, **options)


def anthropic_for(mock):
    return _clients()[1].with_options(base_url=mock.url, api_key=mock.api_key)


def post(server, user, headers=(), **fields):
    """A raw Chat Completions request."""
    body = {"model": "moses", "messages": [{"role": "user", "content": user}], **fields}
    headers = {"Authorization": f"Bearer {server.api_key}", **dict(headers)}
    return HTTP.post(f"{server.url}/v1/chat/completions", json=body, headers=headers)


def said(server, user, **options):
    """The reply's text, or the error's message."""
    body = post(server, user, **options).json()
    return body["error"]["message"] if "error" in body else body["choices"][0]["message"]["content"]


def ask(mock, api, *history, system=None, tools=(), stream=False, model="moses"):
    """`history` alternates user and assistant texts. A tuple is a call to get_weather with its result."""
    messages, users_turn = [], True
    for number, item in enumerate(history):
        if isinstance(item, tuple):
            messages += _round(api, f"call_{number}", *item)
        else:
            messages.append({"role": "user" if users_turn else "assistant", "content": item})
            users_turn = not users_turn
    if system and api != "messages":
        messages.insert(0, {"role": "system", "content": system})
    return {"chat": _chat, "responses": _responses, "messages": _messages}[api](
        mock, model, messages, system, tools, stream
    )


def _round(api, call_id, arguments, result):
    function = {"name": "get_weather", "arguments": json.dumps(arguments)}
    return {
        "chat": [
            {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": function}]},
            {"role": "tool", "tool_call_id": call_id, "content": result},
        ],
        "responses": [
            {"type": "function_call", "call_id": call_id, **function},
            {"type": "function_call_output", "call_id": call_id, "output": result},
        ],
        "messages": [
            {
                "role": "assistant",
                "content": [{"type": "tool_use", "id": call_id, "name": "get_weather", "input": arguments}],
            },
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call_id, "content": result}]},
        ],
    }[api]


def _chat(mock, model, messages, system, tools, stream):
    offered = {"tools": [{"type": "function", "function": tool} for tool in tools]} if tools else {}
    got = openai_for(mock).chat.completions.create(model=model, messages=messages, stream=stream, **offered)
    parts = [choice.delta for chunk in got for choice in chunk.choices] if stream else [got.choices[0].message]
    calls = []
    for call in (call for part in parts for call in part.tool_calls or ()):
        if call.function.name:
            calls.append([call.function.name, ""])
        calls[-1][1] += call.function.arguments or ""
    return Answer("".join(part.content or "" for part in parts), [(name, json.loads(text)) for name, text in calls])


def _responses(mock, model, messages, system, tools, stream):
    offered = [{"type": "function", **tool} for tool in tools]
    got = openai_for(mock).responses.create(model=model, input=messages, tools=offered, stream=stream, store=False)
    response = list(got)[-1].response if stream else got
    calls = [(item.name, json.loads(item.arguments)) for item in response.output if item.type == "function_call"]
    return Answer(response.output_text, calls)


def _messages(mock, model, messages, system, tools, stream):
    fields = {"model": model, "messages": messages, "max_tokens": 1000, **({"system": system} if system else {})}
    fields["tools"] = [{"name": tool["name"], "input_schema": tool["parameters"]} for tool in tools]
    if stream:
        with anthropic_for(mock).messages.stream(**fields) as events:
            message = events.get_final_message()
    else:
        message = anthropic_for(mock).messages.create(**fields)
    calls = [(block.name, block.input) for block in message.content if block.type == "tool_use"]
    return Answer("".join(block.text for block in message.content if block.type == "text"), calls)
