"""Stored responses, conversations and background responses, through the official SDK in its strict mode."""

import asyncio
import json
import tracemalloc

import openai
import pytest

from tests.mockserver.calls import body, error_of, result, tool
from wetcheck_server.apis import storage
from wetcheck_server.errors import ApiError
from wetcheck_server.runtime import background
from wetcheck_server.turn import Call, Delivery, Reply


@pytest.fixture
async def running(start):
    return await start(Reply("Noted."), persona="openai")


@pytest.fixture
def client(running):
    return running.openai()


async def ask(client, content, **fields):
    return await client.responses.create(model="moses", input=content, **fields)


@pytest.mark.parametrize("stream", [False, True])
async def test_a_stored_response_is_shown_until_it_is_deleted(running, client, stream):
    made = await ask(client, "one", stream=stream)
    made = [event async for event in made][-1].response if stream else made
    assert (await client.responses.retrieve(made.id)).model_dump() == made.model_dump()
    await client.responses.delete(made.id)
    with pytest.raises(openai.NotFoundError):
        await client.responses.retrieve(made.id)
    with pytest.raises(openai.BadRequestError):
        await ask(client, "two", previous_response_id=made.id)


async def test_a_chain_gives_the_whole_history_but_not_the_old_instructions(running, client):
    running.server.operator.reply = Reply(calls=[Call("double", '{"value": 1}')])
    first = await ask(client, "one", instructions="Old.", tools=[tool("responses")])
    running.server.operator.reply = Reply("Two.")
    with pytest.raises(openai.BadRequestError, match="needs a result"):
        await ask(client, "and?", previous_response_id=first.id)
    second = await ask(client, [result("responses", first.output[0].call_id)], previous_response_id=first.id)
    await client.responses.delete(first.id)
    third = await ask(client, "three", previous_response_id=second.id, instructions="New.")
    assert third.previous_response_id == second.id
    assert running.heard == ["New.", "one", "", "42", "Two.", "three"]


@pytest.mark.parametrize("typed", [{"type": "item_reference"}, {}])
async def test_a_reference_stands_for_its_item(running, client, typed):
    first = await ask(client, "one")
    given = (await client.responses.input_items.list(first.id)).data[0]
    references = [{"id": item.id, **typed} for item in (given, first.output[0])]
    second = await ask(client, [*references, {"role": "user", "content": "two"}])
    await client.responses.delete(first.id)
    await ask(client, "three", previous_response_id=second.id)
    assert running.heard == ["one", "Noted.", "two", "Noted.", "three"]


@pytest.mark.parametrize("why", ["another key", "not stored", "broken off"])
async def test_an_id_that_is_not_ones_own_gets_openais_error(running, why):
    if why == "broken off":
        running.server.operator.reply = Reply("Noted.", delivery=Delivery(error=ApiError(500, "No."), error_after=3))
    sent = await running.post("responses", body("responses", store=why != "not stored", stream=True))
    events = [json.loads(line[6:]) for line in sent.text.splitlines() if line.startswith("data: ")]
    response_id, item_id = events[0]["response"]["id"], events[2]["item"]["id"]
    http = running.client({"Authorization": "Bearer other"}) if why == "another key" else running.http
    chained = await http.post("/v1/responses", json=body("responses", previous_response_id=response_id))
    assert (chained.status_code, error_of("responses", chained)["code"]) == (400, "previous_response_not_found")
    referring = body("responses", history=[{"type": "item_reference", "id": item_id}])
    assert (await http.post("/v1/responses", json=referring)).status_code == 404
    for method, tail in (("GET", ""), ("DELETE", ""), ("GET", "/input_items"), ("POST", "/cancel")):
        assert (await http.request(method, f"/v1/responses/{response_id}{tail}")).status_code == 404


async def test_input_items_come_in_pages(running, client):
    made = await ask(client, [{"role": "user", "content": str(number)} for number in range(5)])
    for order, wanted in (("asc", "01234"), (openai.omit, "43210")):
        pages = client.responses.input_items.list(made.id, limit=2, order=order)
        assert "".join([item.content[0].text async for item in pages]) == wanted
    for query in ("limit=0", "limit=101", "limit=x", "order=up"):
        assert (await running.http.get(f"/v1/responses/{made.id}/input_items?{query}")).status_code == 400


async def test_a_conversation_is_read_and_extended_by_its_responses(running, client):
    conversation = await client.conversations.create(items=[{"role": "user", "content": "zero"}], metadata={"a": "b"})
    first = await ask(client, "one", conversation=conversation.id)
    added = await client.conversations.items.create(conversation.id, items=[{"role": "user", "content": "aside"}])
    await ask(client, "two", conversation={"id": conversation.id})
    assert (first.conversation.id, running.heard) == (conversation.id, ["zero", "one", "Noted.", "aside", "two"])
    aside = await client.conversations.items.retrieve(added.data[0].id, conversation_id=conversation.id)
    await client.conversations.items.delete(aside.id, conversation_id=conversation.id)
    listed = client.conversations.items.list(conversation.id, order="asc")
    assert [item.content[0].text async for item in listed] == ["zero", "one", "Noted.", "two", "Noted."]
    await ask(client, "fork", previous_response_id=first.id)
    assert running.heard == ["zero", "one", "Noted.", "fork"]
    assert (await client.conversations.update(conversation.id, metadata={"c": "d"})).metadata == {"c": "d"}
    with pytest.raises(openai.BadRequestError, match="both"):
        await ask(client, "x", conversation=conversation.id, previous_response_id=first.id)
    assert (await client.conversations.delete(conversation.id)).deleted
    with pytest.raises(openai.NotFoundError):
        await ask(client, "x", conversation=conversation.id)


@pytest.mark.parametrize("items", [[{"role": "user"}], [{"type": "x"}], [1], [{"role": "user", "content": "x"}] * 21])
async def test_a_conversation_takes_no_bad_items(running, items):
    assert (await running.http.post("/v1/conversations", json={"items": items})).status_code == 400


async def test_a_background_response_is_queued_and_can_be_cancelled_until_it_is_seen_to_end(client):
    kept, unwanted = await ask(client, "one", background=True), await ask(client, "two", background=True)
    assert (kept.status, kept.output, (await client.responses.retrieve(kept.id)).output_text) == (
        "queued",
        [],
        "Noted.",
    )
    with pytest.raises(openai.BadRequestError):
        await client.responses.cancel(kept.id)
    assert (await client.responses.cancel(unwanted.id)).status == "cancelled"
    assert (await client.responses.retrieve(unwanted.id)).status == "cancelled"


@pytest.mark.parametrize("ending", ["completed", "failed", "cancelled"])
async def test_a_background_response_does_not_wait_for_its_operator(running, client, monkeypatch, ending):
    monkeypatch.setattr(background, "MAX_RUNNING", 1)
    running.server.operator.reply = reply = asyncio.get_running_loop().create_future()
    queued = await ask(client, "one", background=True)
    assert (await client.responses.retrieve(queued.id)).status == "in_progress"
    with pytest.raises(openai.RateLimitError, match="running already"):
        await ask(client, "two", background=True)
    if ending == "cancelled":
        await client.responses.cancel(queued.id)
    elif ending == "failed":
        reply.set_exception(ApiError(500, "No."))
    else:
        reply.set_result(Reply("Late."))
    ended = await client.responses.retrieve(queued.id)
    assert (ended.id, ended.status, ended.output_text) == (queued.id, ending, "Late." * (ending == "completed"))
    assert not running.server.in_background
    assert not running.server.availability.busy


async def test_a_background_stream_can_be_taken_up_again(client):
    events = [event async for event in await ask(client, "one", background=True, stream=True)]
    assert [event.type for event in events[:2]] == ["response.created", "response.queued"]
    rest = await client.responses.retrieve(events[0].response.id, stream=True, starting_after=3)
    assert [event async for event in rest] == events[4:]


async def test_input_tokens_counts_the_stored_history(client):
    first = await ask(client, "one " * 100)
    counted = await client.responses.input_tokens.count(model="moses", input="two", previous_response_id=first.id)
    assert counted.input_tokens == (await ask(client, "two", previous_response_id=first.id)).usage.input_tokens > 100


async def test_another_server_can_be_given_the_history_and_its_ids_are_kept(running, client):
    class Relay:
        def answer(self, turn):
            self.body = json.loads(turn.whole_body())
            said = {"id": "msg_x", "type": "message", "role": "assistant", "content": "Theirs."}
            turn.keep({"id": "resp_x", "output": [said]})
            return Reply("Ours.")

    running.server.operator = relay = Relay()
    await ask(client, "one")
    await ask(client, "two", previous_response_id="resp_x")
    assert "previous_response_id" not in relay.body
    assert [(item.get("id"), item["content"]) for item in relay.body["input"]] == [
        (None, text) for text in ("one", "Theirs.", "two")
    ]


async def extend(running, last, turns, text):
    for _ in range(turns):
        response = await running.post("responses", body("responses", text, previous_response_id=last))
        if response.status_code != 200:
            return response
        last = response.json()["id"]
    return last


async def test_a_chain_takes_memory_in_proportion_to_its_length(running):
    last = await extend(running, None, 2, "x")
    tracemalloc.start()
    try:
        await extend(running, last, 60, "x" * 50_000)
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert len(running.heard) == 123
    assert held < 5 * 60 * 50_000


async def test_the_least_used_entries_are_forgotten_and_a_history_that_is_too_large_is_refused(running, monkeypatch):
    monkeypatch.setattr(storage, "MAX_BYTES", 200_000)
    monkeypatch.setattr(storage, "MAX_HISTORY_BYTES", 100_000)
    old = await extend(running, None, 1, "x")
    assert error_of("responses", await extend(running, None, 20, "x" * 10_000))["code"] == "context_length_exceeded"
    for _ in range(30):
        await extend(running, None, 1, "x" * 10_000)
    assert running.server.storage.size <= 200_000
    assert (await running.http.get(f"/v1/responses/{old}")).status_code == 404


async def test_wetware_stores_nothing(start):
    wetware = await start()
    made = (await wetware.post("responses", body("responses"))).json()
    assert (await wetware.http.get(f"/v1/responses/{made['id']}")).status_code == 404
    assert (made["store"], wetware.server.storage.size) == (False, 0)
