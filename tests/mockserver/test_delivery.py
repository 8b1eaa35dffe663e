"""What operators, observers and seeds can do to a response."""

import httpx2
import pytest

from tests.mockserver.calls import APIS, body, error_of, tool
from wetcheck_server.errors import ApiError
from wetcheck_server.ids import IdSource
from wetcheck_server.turn import Delivery, Reply


@pytest.mark.parametrize("api", APIS)
async def test_a_seed_and_a_fixed_clock_give_the_same_bytes(start, api):
    sent = body(api, tools=[tool(api)], stream=True)
    first, second = [await (await start(ids=IdSource(1, lambda: 0))).post(api, sent) for _ in range(2)]
    assert (first.status_code, first.content) == (200, second.content)


@pytest.mark.parametrize("delivery", [None, Delivery()])
async def test_a_fixed_clock_dates_replies_and_refusals(start, delivery):
    running = await start(Reply("Hi.", delivery=delivery), IdSource(1, lambda: 0))
    for sent in (body("chat"), b"{"):
        assert (await running.post("chat", sent)).headers["Date"] == "Thu, 01 Jan 1970 00:00:00 GMT"


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("delivery", [Delivery(drop_after=2), Delivery(stall_after=2)])
async def test_a_dropped_or_stalled_reply_never_looks_complete(start, stream, delivery):
    running = await start(Reply("Some words.", delivery=delivery), deadline=0.01)
    with pytest.raises(httpx2.RemoteProtocolError):
        await running.post("chat", body("chat", stream=stream))


@pytest.mark.parametrize("api", APIS)
async def test_an_error_in_mid_stream_is_the_last_event(start, api):
    running = await start(Reply("Some words.", delivery=Delivery(error=ApiError(529, "Overloaded."))))
    events = (await running.post(api, body(api, stream=True))).text.strip().split("\n\n")
    assert (len(events), "Overloaded." in events[-1]) == (3, True)
    assert (await running.post(api, body(api))).status_code == 529


async def test_an_operators_bad_reply_is_a_script_error_that_observers_see(start):
    running, seen = await start(Reply("Text.", source="rule 3")), []
    running.server.observers.append(seen.append)
    response = await running.post("chat", body("chat", tools=[tool("chat")], tool_choice="required"))
    await running.post("chat", b"{")
    assert error_of("chat", response)["message"].startswith("rule 3: The tool choice demands")
    assert response.headers["x-should-retry"] == "false"
    assert [(exchange.status, exchange.error.code) for exchange in seen] == [
        (500, "script_error"),
        (400, "invalid_json"),
    ]


async def test_a_caller_who_asks_to_close_the_connection_is_told_that_it_closes(running):
    assert (await running.post("chat", body("chat"), Connection="close")).headers["Connection"] == "close"


async def test_the_automatic_operator_passes_over_a_tool_that_no_arguments_satisfy(running):
    impossible = tool("chat", "impossible", {"required": ["x"], "additionalProperties": False})
    sent = body("chat", tools=[impossible, tool("chat")], tool_choice="required")
    assert '"name":"double"' in (await running.post("chat", sent)).text
    assert (
        error_of("chat", await running.post("chat", sent | {"tools": [impossible]}))["code"] == "unsatisfiable_schema"
    )
