"""The behaviours that the acceptance tests of Open Responses demand, and the limits of the WebSocket transport.

Where WETCHECK_SHARED is set, each response and event is also held to the specification's OpenAPI document.
"""

import json
import os
from contextlib import AsyncExitStack
from functools import cache
from pathlib import Path

import aiohttp
import jsonschema_rs
import pytest

from tests.mockserver.calls import body, image, png, result, tool
from wetcheck_server.errors import ApiError
from wetcheck_server.http import websocket
from wetcheck_server.settings import LimitChanges
from wetcheck_server.turn import Delivery, Reply

ENDINGS = ("response.completed", "response.incomplete", "response.failed", "error")
needs_document = pytest.mark.skipif("WETCHECK_SHARED" not in os.environ, reason="WETCHECK_SHARED is not set")


@cache
def validator(name):
    document = json.loads(Path(os.environ["WETCHECK_SHARED"], "vendor/open-responses-openapi.json").read_text())
    schema = {"$ref": f"#/components/schemas/{name}"}
    if name == "event":
        schema = document["paths"]["/responses"]["post"]["responses"]["200"]["content"]["text/event-stream"]["schema"]
    return jsonschema_rs.Draft202012Validator({**schema, "components": document["components"]})


def valid(name, value):
    if "WETCHECK_SHARED" in os.environ:
        validator(name).validate(value)
    return value


def message(role, content, **fields):
    return {"type": "message", "role": role, "content": content, **fields}


class Connection:
    def __init__(self, socket):
        self.socket = socket

    async def turn(self, content="hello", **fields):
        """The response that the turn ends with, or its error."""
        sent = {"type": "response.create", "model": "moses", "store": False, "input": content, **fields}
        await self.socket.send_json(sent)
        return await self.ending()

    async def ending(self):
        while (event := await self.socket.receive_json(timeout=30))["type"] not in ENDINGS:
            valid("event", event)
        return valid("WebSocketErrorEvent" if "status" in event else "event", event).get("response") or event["error"]


@pytest.fixture
async def running(start):
    return await start(Reply("Noted."), persona="open-responses")


@pytest.fixture
async def connect(running):
    async with aiohttp.ClientSession() as session, AsyncExitStack() as stack:

        async def connect(server=running, key="k"):
            opening = session.ws_connect(f"{server.url}/v1/responses", headers={"Authorization": f"Bearer {key}"})
            return Connection(await stack.enter_async_context(opening))

        yield connect


@pytest.mark.parametrize(
    "items",
    [
        [message("user", "Hi.")],
        [message("assistant", "Hm.", phase="commentary"), message("assistant", "4", phase="final_answer")],
        [message("system", "Be brief."), message("user", "Hi.")],
        [message("user", [{"type": "input_text", "text": "What is it?"}, image("responses", png())])],
        [message("user", "I am Ada."), message("assistant", "Hello."), message("user", "Who am I?")],
    ],
    ids=["basic", "assistant phase", "system prompt", "image", "several turns"],
)
async def test_a_request_gets_a_whole_response(running, items):
    response = valid("ResponseResource", (await running.post("responses", {"model": "moses", "input": items})).json())
    assert (response["status"], response["output"][0]["content"][0]["text"]) == ("completed", "Noted.")
    assert len(running.heard) == len(items)


@needs_document
async def test_the_document_allows_a_phase_on_an_output_message_and_no_missing_setting(running):
    response = (await running.post("responses", body("responses"))).json()
    response["output"] = [response["output"][0] | {"phase": phase} for phase in ("commentary", "final_answer")]
    assert validator("ResponseResource").is_valid(response)
    assert not validator("ResponseResource").is_valid(response | {"top_p": None})


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"tools": [tool("responses")]},
        {"reasoning": {"summary": "auto"}, "max_output_tokens": 16},
        {"text": {"format": {"type": "json_schema", "name": "x", "schema": {"type": "object"}}}},
    ],
)
async def test_a_stream_has_valid_events_and_ends_with_done(start, fields):
    sent = await (await start(persona="open-responses")).post("responses", body("responses", stream=True, **fields))
    *events, last = [line[6:] for line in sent.text.splitlines() if line.startswith("data: ")]
    assert ([valid("event", json.loads(event)) for event in events][-1]["type"] in ENDINGS[:2], last) == (
        True,
        "[DONE]",
    )


async def test_without_a_script_an_offered_tool_is_called_once(start):
    running, tools = await start(persona="open-responses"), [tool("responses")]
    first = valid("ResponseResource", (await running.post("responses", body("responses", tools=tools))).json())
    answer = {"input": [result("responses", first["output"][0]["call_id"])], "previous_response_id": first["id"]}
    second = await running.post("responses", body("responses", tools=tools) | answer)
    assert second.json()["output"][0]["type"] == "message"


async def test_a_socket_answers_one_request_after_another(running, connect):
    connection = await connect()
    first, second = await connection.turn("one", store=True), await connection.turn("two")
    assert (first["status"], second["status"], running.heard) == ("completed", "completed", ["two"])
    assert (await running.http.get(f"/v1/responses/{second['id']}")).status_code == 404


async def test_a_socket_continues_its_latest_response_although_it_is_not_stored(running, connect):
    connection, last = await connect(), None
    for text in ("one", "two", "three"):
        last = (await connection.turn(text, previous_response_id=last))["id"]
    assert running.heard == ["one", "Noted.", "two", "Noted.", "three"]


@pytest.mark.parametrize("stored", [False, True])
async def test_a_new_socket_knows_only_stored_responses_and_can_start_again(connect, stored):
    first, connection = await (await connect()).turn(store=stored), await connect()
    ending = await connection.turn(previous_response_id=first["id"])
    assert ending.get("code") == (None if stored else "previous_response_not_found")
    assert (await connection.turn())["status"] == "completed"


async def test_an_unknown_previous_response_is_an_error_event(connect):
    assert (await (await connect()).turn(previous_response_id="resp_0"))["code"] == "previous_response_not_found"


async def test_a_failed_continuation_forgets_the_response_that_it_named(connect):
    connection = await connect()
    named = {"previous_response_id": (await connection.turn())["id"]}
    assert (await connection.turn([result("responses")], **named))["code"] == "unmatched_tool_result"
    assert (await connection.turn(**named))["code"] == "previous_response_not_found"


async def test_a_compacted_history_starts_a_new_chain_and_rules_still_see_it(running, connect):
    items = [
        message("system", "Be brief."),
        message("user", "one"),
        message("assistant", "Yes."),
        message("user", "two"),
    ]
    sent = await running.post("responses/compact", {"model": "moses", "input": items, "prompt_cache_key": "k"})
    compacted = valid("CompactResource", sent.json())
    assert (compacted["object"], compacted["output"][-1]["type"]) == ("response.compaction", "compaction")
    response = await (await connect()).turn([*compacted["output"], message("user", "three")], tools=[])
    assert (response["status"], running.heard) == ("completed", ["Be brief.", "one", "Yes.", "two", "three"])
    compacted["output"][-1]["encrypted_content"] = compacted["output"][-1]["encrypted_content"][:-8]
    assert (await running.post("responses", {"model": "moses", "input": compacted["output"]})).status_code == 400


async def test_compaction_needs_a_model(running):
    assert (await running.post("responses/compact", {"input": "one"})).status_code == 400


async def test_a_warm_up_asks_no_operator_and_can_be_continued(running, connect):
    connection = await connect()
    warmed = await connection.turn("one", generate=False)
    await connection.turn("two", previous_response_id=warmed["id"])
    assert (warmed["output"], running.heard) == ([], ["one", "two"])


@pytest.mark.parametrize("sent", ["{", "[]", '{"type": "other"}', '{"type": "response.create", "background": true}'])
async def test_a_bad_message_is_refused_and_the_socket_stays_open(connect, sent):
    connection = await connect()
    await connection.socket.send_str(sent)
    assert (await connection.ending())["type"] == "invalid_request_error"
    assert (await connection.turn())["status"] == "completed"


async def test_a_scripted_failure_reaches_a_socket(running, connect):
    connection, operator = await connect(), running.server.operator
    operator.reply = Reply("Noted.", delivery=Delivery(error=ApiError(500, "No.", "broken")))
    assert (await connection.turn())["code"] == "broken"
    operator.reply = Reply("Noted.", delivery=Delivery(drop_after=2))
    with pytest.raises(TypeError, match="is not"):
        await connection.turn()


async def test_a_socket_needs_a_key_and_has_limits(start, connect, monkeypatch):
    small = await start(persona="open-responses", limits=LimitChanges(request_bytes=1024))
    monkeypatch.setattr(websocket, "MAX_SOCKETS", 1)
    socket = (await connect(small)).socket
    for key, status in (("", 401), ("k", 429)):
        with pytest.raises(aiohttp.WSServerHandshakeError, match=str(status)):
            await connect(small, key)
    await socket.send_str("x" * 1025)
    assert (await socket.receive(timeout=30)).data == aiohttp.WSCloseCode.MESSAGE_TOO_BIG
    monkeypatch.setattr(websocket, "LIFE_SECONDS", 0)
    assert (await (await connect()).ending())["code"] == "websocket_connection_limit_reached"


async def test_a_server_that_stops_closes_its_sockets(running, connect):
    socket = (await connect()).socket
    await running.server.close()
    assert (await socket.receive(timeout=30)).data == aiohttp.WSCloseCode.GOING_AWAY
