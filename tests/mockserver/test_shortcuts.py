"""The server's caches and event templates never change an answer."""

import json

import pytest

from tests.mockserver.calls import APIS, body, tool
from wetcheck_server.turn import Reply


@pytest.mark.parametrize("api", APIS)
async def test_an_option_that_passed_does_not_excuse_an_equal_value_of_another_type(running, api):
    statuses = [(await running.post(api, body(api, stream=value))).status_code for value in (True, 1, 1.0, True)]
    assert statuses == [200, 400, 400, 200]


async def test_an_option_that_passed_with_tools_is_still_refused_without(start):
    running = await start(persona="openai")
    for tools, status in (([tool("chat")], 200), (None, 400)):
        assert (await running.post("chat", body("chat", parallel_tool_calls=False, tools=tools))).status_code == status


async def test_requests_with_the_same_options_do_not_share_their_prompt(start):
    running = await start(persona="anthropic")
    marked = [{"type": "text", "text": "word " * 2000, "cache_control": {"type": "ephemeral"}}]
    usages = [(await running.post("messages", body("messages", text))).json()["usage"] for text in (marked, "hello")]
    assert [usage["cache_creation_input_tokens"] > 0 for usage in usages] == [True, False]
    assert usages[1]["cache_read_input_tokens"] == 0


@pytest.mark.parametrize("api", APIS)
async def test_percent_signs_in_a_stream_stay_text(start, api):
    text = "100%b %d %% %"
    response = await (await start(Reply(text))).post(api, body(api, stream=True))
    deltas = [line for line in response.text.splitlines() if line.startswith("data:") and "delta" in line]
    assert sum(json.dumps(text) in line for line in deltas) == 1
