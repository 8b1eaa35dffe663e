"""Presence, capacity, the deadline, replay and the rules on replies, through the control API."""

import asyncio

import pytest

from tests.mockserver.calls import APIS, body, call, choice, error_of, image, png, result, tool
from wetcheck_server.runtime import pending

GOOD = {"name": "double", "arguments": {"value": 21}}


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.005)


@pytest.mark.parametrize("api", APIS)
async def test_the_operator_sees_the_whole_request_in_order(running, api):
    sent = body(
        api, [image(api, png())], [call(api), result(api)], tools=[tool(api)], tool_choice=choice(api, "double")
    )
    _, shown = await running.waiting(api, sent)
    user, assistant, answer = shown["messages"]
    assert user["images"][0]["media_type"] == "image/png"
    assert assistant["calls"] == [{"id": "c1", "name": "double", "arguments": "{}"}]
    assert answer == {"role": "tool", "text": "42", "call_id": "c1"}
    assert (shown["api"], shown["tool_choice"], shown["tools"][0]["kind"]) == (api, {"name": "double"}, "function")


@pytest.mark.parametrize(
    ("fields", "rejected", "accepted"),
    [
        ({"tool_choice": "none"}, {"calls": [GOOD]}, {"text": "x"}),
        ({"tool_choice": "required"}, {"text": "x"}, {"calls": [GOOD]}),
        ({"tool_choice": choice("chat", "double")}, {"calls": [GOOD] * 2}, {"calls": [GOOD]}),
        ({"parallel_tool_calls": False}, {"calls": [GOOD] * 2}, {"calls": [GOOD]}),
        ({}, {"calls": [GOOD] * 9}, {"calls": [GOOD] * 8}),
        ({}, {"text": "x", "calls": [GOOD]}, {"calls": [GOOD]}),
        ({}, {"text": "é" * 32768 + "x"}, {"text": "é" * 32768}),
        ({}, {"text": "x", "thinking": "y"}, {"text": "x"}),
        ({}, {"calls": [GOOD | {"name": "other"}]}, {"calls": [GOOD]}),
        ({}, {"calls": [GOOD | {"arguments": {"value": True}}]}, {"calls": [GOOD | {"arguments": '{"value": 1.0}'}]}),
        ({}, {"calls": [GOOD | {"arguments": '{"value": "x", "value": 1}'}]}, {"calls": [GOOD]}),
        ({"response_format": {"type": "json_object"}}, {"text": "[]"}, {"text": "{}"}),
    ],
)
async def test_a_rejected_reply_can_be_corrected(running, fields, rejected, accepted):
    caller, shown = await running.waiting("chat", body("chat", tools=[tool("chat")], **fields))
    assert (await running.reply(shown, **rejected)).status_code == 422
    assert (await running.reply(shown, **accepted)).status_code == 200
    assert (await caller).status_code == 200
    assert (await running.reply(shown, **accepted)).status_code == 404


async def test_usage_that_the_operator_leaves_out_is_counted(running):
    caller, shown = await running.waiting("messages", body("messages"))
    assert (await running.reply(shown, text="x", usage={"output": 1, "reasoning": 2})).status_code == 422
    assert (await running.reply(shown, text="x", usage={"output": 900})).status_code == 200
    usage = (await caller).json()["usage"]
    assert usage["output_tokens"] == 900 and usage["input_tokens"] > 0


async def test_numbers_are_judged_and_passed_on_exactly(running):
    tenths = tool("messages", schema={"properties": {"x": {"multipleOf": 0.1}}})
    caller, shown = await running.waiting("messages", body("messages", tools=[tenths]))
    for number, status in (("0.3000000000000000000001", 422), ("10000000000000000000000.3", 200)):
        sent = await running.reply(shown, calls=[{"name": "double", "arguments": f'{{"x": {number}}}'}])
        assert sent.status_code == status
    assert '"x": 10000000000000000000000.3' in (await caller).text


@pytest.mark.parametrize("api", APIS)
async def test_offline_capacity_and_the_deadline(start, api):
    running = await start(offline=True, capacity=1)
    assert (await running.post(api, body(api, stream=True))).status_code == 503
    await running.waiting(api, body(api))
    full = await running.post(api, body(api))
    assert (full.status_code, full.headers["Retry-After"]) == (429, "1")
    await running.control.put("/control/settings", json={"capacity": None, "deadline": 0.01})
    late = await running.post(api, body(api, stream=True))
    assert (late.status_code, error_of(api, late)["type"]) == (504, "timeout_error")
    await running.control.delete("/control/presence")
    assert (await running.post(api, body(api))).status_code == 503
    restored = await running.control.delete("/control/settings")
    assert restored.json() == {"capacity": 1, "deadline": 120, "rate": None}


async def test_a_lease_runs_out(running, monkeypatch):
    await running.set_presence(lease=30)
    assert running.server.pending.online("moses")
    monkeypatch.setattr(pending, "time", type("Later", (), {"monotonic": lambda: 1e12}))
    assert error_of("chat", await running.post("chat", body("chat")))["code"] == "model_unavailable"


async def test_a_caller_that_hangs_up_frees_its_slot(start):
    running = await start(capacity=1)
    caller, shown = await running.waiting("chat", body("chat"))
    caller.cancel()
    await until(lambda: not running.server.availability.busy)
    assert (await running.reply(shown, text="x")).status_code == 404
    assert [seen["id"] for seen in (await running.control.get("/control/requests?after=0")).json()["requests"]] == [
        shown["id"]
    ]


async def test_counting_needs_no_operator_but_is_rate_limited(start):
    running = await start(offline=True, rate=1)
    sent = body("messages")
    assert [(await running.post("count_tokens", sent)).status_code for _ in range(2)] == [200, 429]
    await running.control.put("/control/settings", json={"rate": 1})
    assert (await running.post("count_tokens", sent)).status_code == 200


async def test_a_replay_has_the_same_ids_and_asks_nobody(running):
    sent = body("responses", tools=[tool("responses")])
    first, shown = await running.waiting("responses", sent, Idempotency_Key="k")
    early = asyncio.create_task(running.post("responses", sent, Idempotency_Key="k"))
    await until(lambda: len(running.server.timeouts) == 2)
    await running.reply(shown, calls=[GOOD])
    await running.set_presence(online=False)
    late = await running.post("responses", dict(reversed(sent.items())), Idempotency_Key="k")
    assert (await first).json() == (await early).json() == late.json()
    assert (await running.post("responses", body("responses"), Idempotency_Key="k")).status_code == 409
    assert (await running.control.get("/control/requests")).json() == {"cursor": 1, "requests": []}


async def test_closing_ends_a_waiting_caller_with_503(running):
    caller, _ = await running.waiting("chat", body("chat"))
    await running.server.close()
    assert error_of("chat", await caller)["code"] == "server_stopping"


async def test_the_control_token_and_an_api_key_do_not_stand_in_for_each_other(running):
    assert (await running.http.get("/control/settings")).status_code == 401
    assert (await running.control.get("/v1/models")).status_code == 401
    assert (await running.control.put("/control/settings", json={"deadline": -1})).status_code == 400
