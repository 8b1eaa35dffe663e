"""Promises that no caller can check on another party's server, checked on ours."""

import asyncio
import socket

import pytest
from aiohttp import ClientSession

from wetcheck_server.settings import LimitChanges

REMOTE = """
scenarios:
  - id: urls
    covers: [wetware.images.remote]
    send: {user: [Describe this., {image: png}]}
    refuse:
      image: {user: [Describe this., {image: {url: "URL"}}]}
      in-a-result:
        history:
          - {user: Look.}
          - {calls: [{id: call_1, name: look}]}
          - {result: [{image: {url: "URL"}}], call_id: call_1}
      document: {apis: [messages], user: [Read this., {raw: {type: document, source: {type: url, url: "URL"}}}]}
      file: {apis: [responses], user: [Read this., {raw: {type: input_file, file_url: "URL"}}]}
      reference: {tools: [{name: f, parameters: {type: object, properties: {a: {$ref: "URL"}}}}]}
      dialect: {tools: [{name: f, parameters: {type: object, $schema: "URL"}}]}
"""


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


async def test_no_remote_url_is_fetched(serve, play, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        path = tmp_path / "remote.yaml"
        path.write_text(REMOTE.replace("URL", f"http://127.0.0.1:{listener.getsockname()[1]}/a.png"))
        cases = await play(await serve(), lambda scenario: scenario.id.startswith("remote/"), scenarios=[path])
        assert {case.outcome for case in cases} == {"pass"}
        with pytest.raises(BlockingIOError):
            listener.accept()


async def test_the_server_opens_no_connection(serve, play, monkeypatch):
    server, connect, addresses = await serve(), socket.socket.connect, set()

    def recorded(self, address):
        addresses.add(f"http://{address[0]}:{address[1]}")
        return connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", recorded)
    cases = await play(server, {"tools/round-trip", "images/inline", "custom-tools/grammar", "messages/count"})
    assert {case.outcome for case in cases} == {"pass"}
    assert addresses == {server.url}


async def test_an_api_key_cannot_take_the_operators_seat(serve):
    server = await serve(offline=True)
    request = {"model": "moses", "messages": [{"role": "user", "content": "hello"}]}
    async with ClientSession(server.url, headers=bearer(server.settings.keys[0].key)) as caller:
        assert (await caller.put("/control/presence", json={"online": True})).status == 401
        assert (await caller.post("/v1/chat/completions", json=request)).status == 503


async def test_nothing_is_streamed_but_the_submission(serve):
    server = await serve()
    request = {"model": "moses", "messages": [{"role": "user", "content": "hello"}], "stream": True}
    async with (
        ClientSession(server.url, headers=bearer(server.settings.keys[0].key)) as caller,
        ClientSession(server.url, headers=bearer(server.settings.control_token)) as operator,
    ):
        await operator.put("/control/presence", json={"online": True, "lease": 30})
        calling = asyncio.ensure_future(caller.post("/v1/chat/completions", json=request))
        (waiting,) = (await (await operator.get("/control/requests?after=0&wait=30")).json())["requests"]
        await operator.put("/control/presence", json={"online": True, "lease": 30})
        reply = f"/control/requests/{waiting['id']}/reply"
        assert (await operator.post(reply, json={"calls": [{"name": "draft", "arguments": {}}]})).status == 422
        assert not calling.done()
        await operator.post(reply, json={"text": "Hello."})
        *chunks, done = (await (await calling).text()).strip().split("\n\n")
    assert done == "data: [DONE]"
    assert all('"chat.completion.chunk"' in chunk and "draft" not in chunk for chunk in chunks)


async def test_raised_limits_hold_under_a_profile_that_states_them(serve, play, tmp_path):
    raised = {"request_bytes": 400_000, "prompt_bytes": 300_000, "reply_bytes": 100_000}
    server = await serve(limits=LimitChanges(**raised))
    profile = tmp_path / "ours.yaml"
    profile.write_text(f"extends: wetware\nlimits: {raised}")

    def sizes(scenario):
        return scenario.id.startswith(("limits/request", "limits/prompt", "limits/reply", "images/size"))

    assert [case.id for case in await play(server, sizes, profile) if case.outcome != "pass" or case.findings] == []
    assert {case.outcome for case in await play(server, {"limits/request/one-more"})} == {"fail"}
