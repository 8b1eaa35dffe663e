"""The official Ollama SDK against the ollama persona."""

import time

import ollama
import pytest

from tests.mockserver.calls import png, tool
from wetcheck_server.ids import IdSource
from wetcheck_server.settings import KeyEntry
from wetcheck_server.turn import Call, Reply

HELLO = [{"role": "user", "content": "hello"}]


@pytest.fixture
async def connect(start):
    clients = []

    async def connect(*reply, **settings):
        clients.append(
            ollama.AsyncClient((await start(*reply, **{"persona": "ollama"} | settings)).url, trust_env=False)
        )
        return clients[-1]

    yield connect
    for client in clients:
        await client.close()


async def test_models_are_pulled_copied_shown_and_deleted(connect):
    client = await connect()
    progress = [step async for step in await client.pull("tiny:1b", stream=True)]
    assert (progress[-1].status, progress[-4].completed) == ("success", progress[-4].total)
    await client.copy("tiny:1b", "twin")
    await client.delete("tiny:1b")
    assert [model.model for model in (await client.list()).models] == ["moses:latest", "twin:latest"]
    assert "tools" in (await client.show("twin")).capabilities
    for attempt in (client.show("tiny:1b"), client.chat("tiny:1b", HELLO), client.delete("tiny:1b")):
        with pytest.raises(ollama.ResponseError, match="404"):
            await attempt
    with pytest.raises(ollama.ResponseError, match="manifest"):
        [step async for step in await client.pull("registry.invalid/a/b", stream=True)]


async def test_keep_alive_and_num_ctx_show_in_ps(connect):
    now = [round(time.time())]
    client = await connect(ids=IdSource(clock=lambda: now[0]))
    await client.chat("moses", HELLO, keep_alive="1m30s", options={"num_ctx": 512})
    (loaded,) = (await client.ps()).models
    assert (loaded.context_length, loaded.expires_at.timestamp()) == (512, now[0] + 90)
    now[0] += 91
    assert not (await client.ps()).models
    await client.chat("moses", HELLO, keep_alive=-1)
    assert (await client.ps()).models[0].expires_at.year > 2200
    assert (await client.chat("moses", [], keep_alive=0)).done_reason == "unload"
    assert not (await client.ps()).models


async def test_a_stream_carries_thinking_and_line_separators(connect):
    client = await connect(Reply("a\u2028b", thinking="Hm."), persona="vendors")
    parts = [part async for part in await client.chat("any", [HELLO[0] | {"images": [png()]}], stream=True, think=True)]
    assert "".join(part.message.content for part in parts) == "a\u2028b"
    assert (parts[0].message.thinking, parts[-1].done_reason) == ("Hm.", "stop")


async def test_a_tool_call_goes_round(connect):
    client = await connect(Reply(calls=[Call("double", '{"value": 21}')]))
    first = (await client.chat("moses", HELLO, tools=[tool("chat")])).message
    assert first.tool_calls[0].function.arguments == {"value": 21}
    history = [*HELLO, first, {"role": "tool", "tool_name": "double", "content": "42"}]
    assert (await client.chat("moses", history, tools=[tool("chat")])).done
    assert len((await client.embed("moses", ["a", "b"])).embeddings) == 2


async def test_a_key_for_some_models_can_use_the_name_that_the_list_gives(start):
    running = await start(persona="ollama", models=("moses", "aaron"), keys=(KeyEntry("k", ("moses",)),))
    client = running.client({"Authorization": "Bearer k"})
    assert [model["name"] for model in (await client.get("/api/tags")).json()["models"]] == ["moses:latest"]
    for name, status in (("moses:latest", 200), ("aaron:latest", 404)):
        for path in ("/api/show", "/api/chat"):
            assert (await client.post(path, json={"model": name})).status_code == status
