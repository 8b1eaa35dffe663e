import asyncio
import json
import sys

import httpx2
import pytest

from wetcheck_server import script
from wetcheck_server.operators.auto import TO_PERSON
from wetcheck_server.script import journal, serving
from wetcheck_server.server import Server
from wetcheck_server.settings import EXAMPLE_KEY, Settings
from wetcheck_server.turn import Reply

TRANSPORT_OPTIONS = {"trust_env": False, "verify": False, "timeout": 60}  # loading certificates is slow


@pytest.fixture
async def serve():
    started = []

    async def start(path=None, operator=None):
        server = Server(Settings(control_token="token"), operator)
        script.attach(server, path)
        await server.start()
        client = httpx2.AsyncClient(base_url=server.url, headers={"Authorization": "Bearer token"}, **TRANSPORT_OPTIONS)
        client.server = server
        started.append(client)
        return client

    yield start
    for client in started:
        await client.aclose()
        await client.server.close()


async def said(client, user, key=EXAMPLE_KEY, **headers):
    body = {"model": "moses", "messages": [{"role": "user", "content": user}]}
    response = await client.post(
        "/v1/chat/completions", json=body, headers={"Authorization": f"Bearer {key}", **headers}
    )
    return response.json()["choices"][0]["message"]["content"] if response.is_success else response.status_code


async def told(capsys, words):
    async with asyncio.timeout(60):
        while words not in (text := capsys.readouterr().err):
            await asyncio.sleep(0.01)
    return text


async def test_a_saved_script_reloads_and_a_broken_one_leaves_the_last_good_one(serve, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(serving, "POLL_SECONDS", 0.01)
    path = tmp_path / "s.yaml"
    path.write_text("rules:\n- reply: one\n")
    client = await serve(path)
    assert await said(client, "hi") == "one"
    path.write_text("rules:\n- reply: second\n")
    await told(capsys, "reloaded")
    path.write_text("rules:\n- repyl: three\n")
    assert "s.yaml:2: unknown key `repyl`" in await told(capsys, "last good script")
    assert await said(client, "hi") == "second"
    path.unlink()
    await told(capsys, "No such file")
    path.write_text("rules:\n- reply: four\n")
    await told(capsys, "reloaded")
    assert await said(client, "hi") == "four"


async def test_a_terminal_shows_each_request_and_its_rule_as_plain_text(serve, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    (tmp_path / "s.yaml").write_text("rules:\n- {name: greeting, reply: one}\n")
    await said(await serve(tmp_path / "s.yaml"), "hi\x1b[2J")
    assert capsys.readouterr().err == f"200 chat moses 'hi\\x1b[2J' -> greeting ({tmp_path / 's.yaml'}:2)\n"


async def test_otherwise_console_hands_the_rest_to_a_person(serve, tmp_path):
    (tmp_path / "s.yaml").write_text("rules:\n- {when: {user: a}, reply: scripted}\notherwise: console\n")
    client = await serve(tmp_path / "s.yaml", TO_PERSON)
    assert [await said(client, user) for user in "ab"] == ["scripted", 503]
    pending = client.server.pending
    pending.set_online("person")
    soon = asyncio.get_running_loop().call_soon
    pending.subscribe(
        lambda event, waiting: event == "arrived" and soon(pending.submit, waiting.turn.id, Reply("typed"))
    )
    assert await said(client, "b") == "typed"


async def test_rules_are_replaced_added_rewound_and_taken_away(serve):
    client = await serve()
    assert "automatic" in await said(client, "a")
    await client.put("/control/rules", content="rules:\n- {when: {user: a}, reply: A, times: 1}")
    escaped = json.dumps({"rules": [{"when": {"user": "b"}, "reply": "😀"}]})
    assert (await client.post("/control/rules", content=escaped)).json() == {"rules": 2, "warnings": []}
    assert [await said(client, user) for user in "aab"] == ["A", 500, "😀"]
    assert [rule["uses"] for rule in (await client.get("/control/rules")).json()["rules"]] == [1, 1]
    await client.post("/control/rewind")
    await client.post("/control/rules?first=true", json={"rules": [{"when": {"user": "b"}, "reply": "B"}]})
    assert [await said(client, user) for user in "ab"] == ["A", "B"]
    await client.delete("/control/rules")
    assert "automatic" in await said(client, "a")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("rules:\n- repyl: a", "script:2: unknown key"),
        ('{"rules": [{"repyl": "a"}]}', "unknown field `repyl`"),
        ("record: {upstream: 'http://127.0.0.1', file: a}", "only a script's file"),
        ("[" * 100_000, "nest"),
        (b"\xff\x00", "UTF-8"),
        ("", "empty"),
    ],
    ids=range(6),
)
async def test_bad_rules_are_refused_and_change_nothing(serve, body, cause):
    client = await serve()
    response = await client.put("/control/rules", content=body)
    assert response.status_code == 400 and cause in response.json()["error"]["message"]
    assert "automatic" in await said(client, "a")


async def test_control_takes_only_its_own_token(serve):
    client = await serve()
    key = (await client.put("/control/scopes/a")).json()["api_key"]
    for wrong in (EXAMPLE_KEY, key):
        for method, path in (("PUT", "rules"), ("GET", "journal"), ("GET", "scopes/a/journal")):
            response = await client.request(method, f"/control/{path}", headers={"Authorization": f"Bearer {wrong}"})
            assert response.status_code == 401


async def test_scopes_have_their_own_rules_presence_and_journal(serve):
    client, keys = await serve(), {}
    for name in "ab":
        keys[name] = (await client.put(f"/control/scopes/{name}")).json()["api_key"]
        await client.put(f"/control/scopes/{name}/rules", json={"rules": [{"reply": name}]})
    assert await said(client, "1", keys["a"]) == await said(client, "2", **{"X-Wetcheck-Scope": "a"}) == "a"
    await client.put("/control/scopes/a/presence", json={"online": False})
    assert [await said(client, "3", keys[name]) for name in "ab"] == [503, "b"]
    journals = [(await client.get(f"/control{at}/journal")).json()["requests"] for at in ("/scopes/a", "/scopes/b", "")]
    assert [[entry["user"] for entry in entries] for entries in journals] == [["1", "2", "3"], ["3"], []]
    await client.delete("/control/scopes/b")
    assert [await said(client, "4", keys["b"]), await said(client, "4", **{"X-Wetcheck-Scope": "b"})] == [401, 500]
    assert (await client.get("/control/scopes/b/journal")).status_code == 404


async def test_the_journal_is_bounded_hides_keys_and_clears_without_touching_the_rules(serve, monkeypatch):
    monkeypatch.setattr(journal, "MAX_ENTRIES", 2)
    monkeypatch.setattr(journal, "MAX_BYTES", 1000)
    client = await serve()
    await client.put("/control/rules", content="rules:\n- {when: {user: {contains: a}}, reply: A, times: 3}")
    for user in ("x", "a1", "a2"):
        await said(client, user)
    response = await client.get("/control/journal")
    assert EXAMPLE_KEY not in response.text
    assert (response.json()["dropped"], response.json()["mistakes"]) == (1, 1)
    seen = [(entry["user"], entry["rule"], entry["reply"]["text"]) for entry in response.json()["requests"]]
    assert seen == [("a1", "script:2", "A"), ("a2", "script:2", "A")]
    await said(client, "x" * 2000)
    assert len((await client.get("/control/journal")).json()["requests"]) == 1
    await client.delete("/control/journal")
    assert (await client.get("/control/journal")).json() == {"requests": [], "dropped": 0, "mistakes": 0}
    assert [await said(client, "a") for _ in range(2)] == ["A", 500]


async def test_loading_a_seed_again_never_gives_out_the_id_of_a_waiting_request(serve):
    client = await serve(operator=TO_PERSON)
    pending, arrivals, callers = client.server.pending, asyncio.Queue(), []
    pending.set_online("person", lease=600)
    pending.subscribe(lambda event, waiting: event == "arrived" and arrivals.put_nowait(waiting))
    for user in "ab":
        await client.put("/control/rules", json={"seed": 1, "otherwise": "console"})
        callers.append(asyncio.create_task(said(client, user)))
        await arrivals.get()
    assert len(pending.waiting) == 2
    for request_id, waiting in list(pending.waiting.items()):
        pending.submit(request_id, Reply(waiting.turn.messages[0].text))
    assert await asyncio.gather(*callers) == ["a", "b"]


async def test_rules_over_http_may_misbehave(serve):
    client = await serve()
    rules = [{"misbehave": True, "when": {"user": "nothing"}, "reply": ""}, {"reply": "hi 😀"}]
    assert (await client.put("/control/rules", content=json.dumps({"rules": rules}))).is_success
    assert [await said(client, user) for user in ("nothing", "other")] == ["", "hi 😀"]
