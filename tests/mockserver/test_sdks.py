"""The official SDKs, in their strict mode, read what the server sends."""

import asyncio
import json
import os
import re
from pathlib import Path

import pytest

from tests.mockserver.calls import body, choice, tool
from wetcheck_server.operators.auto import AutoOperator
from wetcheck_server.turn import Call, Reply

PATCH = "  *** Begin\n\ttabs and 😀 stay \n"


async def test_chat_streams_add_up_to_text_and_calls(running):
    client = running.openai()
    plain = await client.chat.completions.create(**body("chat"))
    assert (plain.choices[0].message.content, plain.usage) == (AutoOperator.TEXT, None)
    async with client.chat.completions.stream(**body("chat")) as stream:
        assert (await stream.get_final_completion()).choices[0].message.content == AutoOperator.TEXT
    forced = body("chat", tools=[tool("chat", strict=True)], tool_choice="required")
    async with client.chat.completions.stream(**forced) as stream:
        final = (await stream.get_final_completion()).choices[0]
    assert (final.finish_reason, final.message.tool_calls[0].function.parsed_arguments) == ("tool_calls", {"value": 1})
    history = [
        final.message.model_dump(),
        {"role": "tool", "tool_call_id": final.message.tool_calls[0].id, "content": "2"},
    ]
    assert (await client.chat.completions.create(**body("chat", history=history))).choices[0].finish_reason == "stop"


async def test_responses_streams_custom_and_namespaced_calls(start):
    calls = [Call("patch", input=PATCH), Call("double", '{"value": 21}', namespace="maths")]
    client = (await start(Reply(calls=calls))).openai()
    tools = [{"type": "custom", "name": "patch"}, {"type": "namespace", "name": "maths", "tools": [tool("responses")]}]
    plain = await client.responses.create(**body("responses", tools=tools))
    async with client.responses.stream(**body("responses", tools=tools)) as stream:
        deltas = [event.delta async for event in stream if event.type == "response.custom_tool_call_input.delta"]
        streamed = await stream.get_final_response()
    assert "".join(deltas) == PATCH
    for response in (plain, streamed):
        assert response.output[0].input == PATCH
        assert (response.output[1].namespace, response.output[1].name) == ("maths", "double")
        assert response.tools[1].tools[0].strict is False
        assert (response.usage, response.store) == (None, False)


async def test_messages_streams_add_up_to_text_and_calls(running):
    client = running.anthropic()
    raw = await client.messages.with_raw_response.create(**body("messages"))
    assert raw.headers["X-Wetware-Token-Counting"] == "approximate"
    async with client.messages.stream(**body("messages")) as stream:
        assert await stream.get_final_text() == AutoOperator.TEXT
    forced = body("messages", tools=[tool("messages")], tool_choice=choice("messages", "double"))
    async with client.messages.stream(**forced) as stream:
        final = await stream.get_final_message()
    assert (final.stop_reason, final.content[0].input) == ("tool_use", {"value": 1})
    del forced["max_tokens"]
    assert (await client.messages.count_tokens(**forced)).input_tokens == final.usage.input_tokens


async def test_each_sdk_lists_models_in_its_own_shape(running):
    for client in (running.openai(), running.anthropic()):
        assert [model.id async for model in client.models.list()] == ["moses"]
        assert (await client.models.retrieve("moses")).id == "moses"


async def test_the_samples_of_the_wetware_documentation_run_unchanged(running, capsys):
    if "WETCHECK_SHARED" not in os.environ:
        pytest.skip("WETCHECK_SHARED does not name the folder that holds the Wetware documentation")
    text = Path(os.environ["WETCHECK_SHARED"], "spec/wetware-api.txt").read_text(encoding="utf-8")
    starts = r"(from |import |client = |response = |print\(|definition = |def |tools = |with client)"
    code = [part for part in text.split("\n\n") if re.match(starts, part)]
    # The streaming sample goes back to the OpenAI client.
    code.sort(key=lambda part: "Anthropic" in part)
    await asyncio.to_thread(exec, "\n".join(code).replace("http://localhost:8080", running.url), {})
    assert capsys.readouterr().out.count(AutoOperator.TEXT) == 6


async def test_json_output_is_a_json_object(running):
    response = await running.openai().responses.create(**body("responses", text={"format": {"type": "json_object"}}))
    assert isinstance(json.loads(response.output_text), dict)
