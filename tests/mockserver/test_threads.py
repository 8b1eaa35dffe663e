"""Anthropic's threads, and its blocks that change the history or the tools."""

import asyncio
import json

import anthropic
import pytest

from tests.mockserver.calls import body, result, tool
from tests.mockserver.script.asking import anthropic_for
from wetcheck import MockServer
from wetcheck_server.errors import ApiError
from wetcheck_server.script import assembling
from wetcheck_server.turn import Call, Delivery, Reply

CREATE = {"type": "create"}


@pytest.fixture
async def running(start):
    return await start(Reply("Noted."), persona="anthropic")


async def send(running, content, previous=None, **fields):
    thread = {"type": "continue", "previous_message_id": previous.id} if previous else CREATE
    return await running.anthropic().beta.messages.create(**body("messages", content, thread=thread, **fields))


async def test_a_thread_keeps_its_system_prompt_tools_and_messages(running):
    running.server.operator.reply = Reply(calls=[Call("double", '{"value": 1}')])
    first = await send(running, "one", system="Be brief.", tools=[tool("messages")])
    second = await send(running, result("messages", first.content[0].id)["content"], first)
    assert running.heard == ["Be brief.", "one", "", "42"]
    assert second.content[0].name == "double"
    with pytest.raises(anthropic.BadRequestError, match="needs a result"):
        await send(running, "two", second)
    with pytest.raises(anthropic.BadRequestError, match="keeps its own"):
        await send(running, result("messages", second.content[0].id)["content"], second, system="Be brief.")


async def test_a_reply_is_continued_once_and_only_if_it_began_a_thread(running):
    first, plain = await send(running, "one"), await running.anthropic().messages.create(**body("messages"))
    await send(running, "two", first)
    for previous, wanted in ((first, (400, "thread_already_continued")), (plain, (404, "thread_not_found"))):
        with pytest.raises(anthropic.APIStatusError) as refused:
            await send(running, "three", previous)
        assert (refused.value.status_code, refused.value.body["error"]["details"]["error_code"]) == wanted


async def test_a_continuation_in_flight_keeps_others_out_and_a_failed_one_can_be_tried_again(running):
    first, operator = await send(running, "one"), running.server.operator
    operator.reply = late = asyncio.get_running_loop().create_future()
    waiting = asyncio.create_task(send(running, "two", first))
    while running.heard[-1] != "two":
        await asyncio.sleep(0.01)
    with pytest.raises(anthropic.BadRequestError, match="thread_continue_in_flight"):
        await send(running, "three", first)
    late.set_result(Reply("Lost.", delivery=Delivery(error=ApiError(500, "No."))))
    with pytest.raises(anthropic.InternalServerError):
        await waiting
    operator.reply = Reply("Noted.")
    await send(running, "four", first)
    assert running.heard == ["one", "Noted.", "four"]


async def test_a_stream_from_another_server_can_be_continued(start, running):
    upstream = await start(Reply("Calling.", [Call("double", '{"value": 123}')]), persona="anthropic")
    sent = body("messages", "one", system="Be brief.", tools=[tool("messages")], stream=True)
    stream = (await upstream.post("messages", sent)).content
    events = [json.loads(line[6:]) for line in stream.splitlines() if line.startswith(b"data: ")]
    call_id = next(event["content_block"]["id"] for event in events if "id" in event.get("content_block", ()))

    class Relay:
        def answer(self, turn):
            self.body = json.loads(turn.whole_body())
            if "stream" in self.body:
                turn.keep(assembling.whole("/v1/messages", "text/event-stream", stream))
            return Reply("Ours.")

    running.server.operator = relay = Relay()
    await running.post("messages", sent | {"thread": CREATE})
    thread = {"type": "continue", "previous_message_id": events[0]["message"]["id"]}
    await running.post("messages", body("messages", result("messages", call_id)["content"], thread=thread))
    assert relay.body["messages"][1]["content"][1]["input"] == {"value": 123}
    assert (await upstream.post("messages", relay.body)).status_code == 200
    assert upstream.heard == ["Be brief.", "one", "Calling.", "42"]


@pytest.mark.parametrize("stream", [False, True])
async def test_a_compaction_block_brings_back_the_history(running, stream):
    messages, sent = running.anthropic().beta.messages, body("messages", "one", compaction={"type": "summarize"})
    if stream:
        async with messages.stream(**sent) as events:
            summary = await events.get_final_message()
    else:
        summary = await messages.create(**sent)
    assert summary.stop_reason == "compaction"
    history = [{"role": "assistant", "content": [summary.content[0].model_dump()]}, {"role": "user", "content": "two"}]
    await messages.create(model="moses", max_tokens=9, system="Be brief.", messages=history)
    assert running.heard == ["Be brief.", "one", "two"]


async def test_tools_are_added_and_removed_in_mid_conversation(running):
    def change(kind, **changed):
        return {"role": "system", "content": [{"type": f"tool_{kind}", "tool": changed}]}

    added = change("addition", type="tool_definition", definition=tool("messages", "triple"))
    removed, restored = (change(kind, type="tool_reference", name="double") for kind in ("removal", "addition"))
    for history, wanted in (([added, removed], ["triple"]), ([removed, restored], ["double"])):
        await running.post("messages", body("messages", history=history, tools=[tool("messages")]))
        assert [each.name for each in running.server.operator.turn.tools] == wanted
    first = await send(running, "one", history=[removed], tools=[tool("messages")])
    await send(running, "two", first, history=[restored])
    assert [each.name for each in running.server.operator.turn.tools] == ["double"]


def test_a_thread_goes_on_after_a_call_with_broken_arguments():
    with MockServer(environment=False) as mock:
        mock.when(step=1).call("double", '{"value": ', misbehave=True)
        mock.when(after_call="double").reply("Sorry.")
        messages = anthropic_for(mock).beta.messages
        events = list(messages.create(**body("messages", tools=[tool("messages")], thread=CREATE, stream=True)))
        thread = {"type": "continue", "previous_message_id": events[0].message.id}
        answer = result("messages", events[1].content_block.id)["content"]
        assert messages.create(**body("messages", answer, thread=thread)).content[0].text == "Sorry."
