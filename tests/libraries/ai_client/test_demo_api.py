"""The demo's server, in this process, against a daemon that the test holds in mid-answer."""

import asyncio
import os
import shutil
import socket
import sqlite3
import threading
import uuid
from pathlib import Path

import pytest
from aiohttp import DummyCookieJar
from aiohttp.test_utils import TestClient, TestServer
from click.testing import CliRunner

from ai_client import ollama
from ai_client.demo import access, titles
from ai_client.demo.__main__ import main
from ai_client.demo.app import ChatApp
from ai_client.demo.rendering import to_html
from ai_client.demo.store import Store, uuid7
from tests.libraries.ai_client.canned import END_OF_BODY, OPEN_BODY, ndjson, piece

ROOT = {"user": "root", "password": "secret"}
CAPABILITIES = {"chat": ["completion"], "wise": ["completion", "thinking"], "embed": ["embedding"]}


@pytest.fixture
def daemon(server):
    """Answers "Hel", waits for `go_on`, and sends `ending`."""

    def script(_):
        request = server.requests[-1]
        yield OPEN_BODY
        if request.path == "/api/tags":
            last = {"models": [{"name": name} for name in CAPABILITIES]}
        elif request.path == "/api/show":
            last = {"capabilities": CAPABILITIES[request.json["model"]]}
        elif request.json["stream"]:
            yield piece(ndjson({"message": {"content": "Hel", "thinking": "Hm"}, "done": False}))
            server.go_on.wait(60)
            last = server.ending
        else:
            last = {"message": {"content": '**"A greeting."**\nThat is the title.'}, "done": True}
        yield piece(ndjson(last)) + END_OF_BODY

    server.script, server.go_on = script, threading.Event()
    server.ending = {"message": {"content": "lo"}, "done": True}
    yield server
    server.go_on.set()


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "data")
    yield store
    store.close()


@pytest.fixture
async def stranger(store, daemon):
    app = ChatApp(store, ollama.AsyncClient(daemon.url), "secret").application()
    async with TestClient(TestServer(app), cookie_jar=DummyCookieJar()) as client:
        yield client


@pytest.fixture
async def root(stranger):
    response = await stranger.post("/api/session", json=ROOT)
    cookie = f"{access.COOKIE}={response.cookies[access.COOKIE].value}"
    stranger.session.headers.update({"Cookie": cookie, "X-CSRF-Token": (await response.json())["csrf"]})
    return stranger


def prompt(text="Hi", **fields):
    return {"id": str(uuid.uuid4()), "text": text, "model": "chat"} | fields


async def shown(client, key, until):
    """The conversation's title and turns, once `until` holds for them."""
    async with asyncio.timeout(60):
        while True:
            view = await (await client.get("/api/view", params={"conversation": key})).json()
            [listed] = [one for one in view["conversations"] if one["id"] == key]
            if until(listed, view["turns"][-1]):
                return listed | {"turns": view["turns"]}
            await asyncio.sleep(0.005)


async def ask(client, text="Hi", **fields):
    """Returns the conversation's id, once the first piece of the answer has come."""
    key = (await (await client.post("/api/prompts", json=prompt(text, **fields))).json())["conversation"]
    await shown(client, key, lambda _, turn: turn["answer"])
    return key


async def settled(client, key):
    return await shown(client, key, has_ended)


def has_ended(listed, turn):
    return listed["named"] if turn["state"] == "done" else turn["state"] != "answering"


def private_routes(client):
    routes = [(route.method, route.resource.canonical.replace("{id}", "1")) for route in client.app.router.routes()]
    return [(method, path) for method, path in routes if path.startswith("/api/") and path != "/api/session"]


async def test_every_endpoint_needs_a_session(stranger):
    assert {(await stranger.request(*route)).status for route in private_routes(stranger)} == {401}


async def test_every_change_needs_the_token_and_our_origin(root):
    changes = [route for route in private_routes(root) if route[0] not in ("GET", "HEAD")]
    for headers in {"X-CSRF-Token": "é"}, {"Origin": "http://localhost:1"}, {"Sec-Fetch-Site": "same-site"}:
        assert {(await root.request(*route, headers=headers)).status for route in changes} == {403}


async def test_signing_out_ends_the_session_on_the_server(root):
    await root.post("/api/sign-out")
    assert (await root.get("/api/conversations")).status == 401


@pytest.mark.parametrize(("host", "secure"), [("localhost:8080", False), ("[::1]", False), ("chat.invalid", True)])
async def test_the_cookie_is_hidden_from_scripts_and_other_sites(stranger, host, secure):
    response = await stranger.post("/api/session", json=ROOT, headers={"Host": host})
    cookie = response.cookies[access.COOKIE]
    assert (cookie["httponly"], cookie["samesite"], bool(cookie["secure"])) == (True, "Strict", secure)
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]


async def test_guessing_is_cut_off_for_a_while(stranger, monkeypatch):
    monkeypatch.setattr(access, "monotonic", lambda: 0)
    guesses = [ROOT | {"user": "admin"}, *[ROOT | {"password": "é"}] * 4, ROOT]
    assert [(await stranger.post("/api/session", json=guess)).status for guess in guesses] == [401] * 5 + [429]
    monkeypatch.setattr(access, "monotonic", lambda: 61)
    assert (await stranger.post("/api/session", json=ROOT)).status == 200


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"{", 400),
        (b'{"id": "1", "text": " ", "model": "m"}', 400),
        (b'{"id": "1", "text": "\xff", "model": "m"}', 400),
        (b'{"id": "1", "text": "a", "model": "m", "conversation": "gone"}', 404),
        pytest.param(b" " * (2**20 + 1), 413, id="large", marks=pytest.mark.filterwarnings("ignore::ResourceWarning")),
    ],
)
async def test_a_bad_prompt_is_refused_and_not_stored(root, store, body, status):
    assert (await root.post("/api/prompts", data=body, headers={"Content-Type": "application/json"})).status == status
    assert store.conversations() == []


async def test_only_models_that_chat_are_listed(root):
    models = (await (await root.get("/api/models")).json())["models"]
    assert models == [{"name": "chat", "thinks": False}, {"name": "wise", "thinks": True}]


async def test_an_answer_goes_on_after_its_reader_left_and_is_replayed_in_the_next_turn(root, daemon):
    key = await ask(root)
    assert (await root.post("/api/prompts", json=prompt(conversation=key, after=1))).status == 409
    daemon.go_on.set()
    first = await settled(root, key)
    assert (first["title"], first["turns"][0]["answer"]) == ("A greeting", "<p>Hello</p>\n")
    await settled(root, await ask(root, "More", conversation=key, after=1))
    assert [message["content"] for message in daemon.requests[-1].json["messages"]] == ["Hi", "Hello", "More"]


async def test_a_title_that_the_user_gave_is_kept(root, daemon):
    key = await ask(root)
    await root.patch(f"/api/conversations/{key}", json={"title": "Mine"})
    daemon.go_on.set()
    assert (await settled(root, key))["title"] == "Mine"


async def test_stopping_keeps_what_has_come(root):
    key = await ask(root)
    await root.post("/api/turns/1/stop")
    [turn] = (await settled(root, key))["turns"]
    assert (turn["answer"], turn["state"]) == ("<p>Hel</p>\n", "stopped")


async def test_a_failure_keeps_what_has_come_and_says_why(root, daemon):
    daemon.ending = {"error": "out of memory"}
    daemon.go_on.set()
    [turn] = (await settled(root, await ask(root)))["turns"]
    assert (turn["answer"], turn["state"], "out of memory" in turn["problem"]) == ("<p>Hel</p>\n", "failed", True)


async def test_deleting_in_mid_answer_leaves_nothing(root, store):
    key = await ask(root)
    await root.delete(f"/api/conversations/{key}")
    assert store.conversations() == store.turns(key) == []


async def test_a_full_disk_is_reported(root, store):
    store._db.execute("PRAGMA max_page_count = 1")
    response = await root.post("/api/prompts", json=prompt("a" * 50_000))
    assert (response.status, "full" in await response.text(), store.conversations()) == (507, True, [])


async def test_an_answer_that_cannot_be_saved_does_not_look_answered_or_pending(root, store, daemon):
    key = await ask(root)
    store._db.execute("PRAGMA max_page_count = 1")
    daemon.ending = {"message": {"content": "o" * 20_000}, "done": True}
    daemon.go_on.set()
    [turn] = (await settled(root, key))["turns"]
    assert (turn["state"], "could not be saved" in turn["problem"]) == ("failed", True)


async def test_a_prompt_that_comes_twice_is_asked_once(root, store):
    sent = prompt()
    first, second = [await (await root.post("/api/prompts", json=sent)).json() for _ in range(2)]
    assert first == second == await (await root.post(f"/api/prompts/{sent['id']}/settle")).json()
    assert len(store.turns(first["conversation"])) == len(store.conversations()) == 1


async def test_a_prompt_that_was_said_not_to_have_come_is_refused_when_it_does(root, store):
    sent = prompt()
    assert await (await root.post(f"/api/prompts/{sent['id']}/settle")).json() == {"conversation": ""}
    assert ((await root.post("/api/prompts", json=sent)).status, store.conversations()) == (409, [])


async def test_a_prompt_from_a_page_that_lacks_the_last_turn_is_refused(root, daemon, store):
    daemon.go_on.set()
    key = await ask(root)
    await settled(root, key)
    await settled(root, await ask(root, "More", conversation=key, after=1))
    for replaces in (False, True):
        response = await root.post("/api/prompts", json=prompt(conversation=key, after=1, replaces=replaces))
        assert (response.status, [turn.prompt for turn in store.turns(key)]) == (409, ["Hi", "More"])


@pytest.mark.parametrize(
    ("reply", "title"),
    [
        ("Learning C#", "Learning C#"),
        (".NET basics", ".NET basics"),
        ("Python: the basics.", "Python: the basics"),
        ("Pointers in C: char*", "Pointers in C: char*"),
        ('"Dune" and "Emma" compared', '"Dune" and "Emma" compared'),
        ("OK Computer at thirty", "OK Computer at thirty"),
        ("Sure! Here is a title:\n\n**Learning C#**", "Learning C#"),
        ("Certainly, I can do that.\nTides", "Tides"),
        ('A good title would be "Tides".', "Tides"),
        ("**Title:** “Tides”", "Tides"),
        ("<think>Hm.\nWell.</think>\n## Tides", "Tides"),
        ("Here is what I suggest:", ""),
        ("Paris, the capital of France, is a city that is known for its museums.", ""),
    ],
)
def test_the_title_is_found_in_the_models_reply(reply, title):
    assert titles.suggested(reply) == title


def test_a_database_of_version_1_opens_whole(tmp_path):
    """The first release wrote this file, and was killed during the last answer."""
    shutil.copy(Path(__file__).with_name("chat-version-1.sqlite3"), tmp_path / "chat.sqlite3")
    store = Store(tmp_path)
    kept = {
        conversation.title: [
            (turn.prompt, turn.answer, turn.thinking, turn.state) for turn in store.turns(conversation.id)
        ]
        for conversation in store.conversations()
    }
    store.close()
    assert kept == {
        "Grüße": [("Hi", "**Hello** 世界", "Hm", "done"), ("More", "Hal", "", "stopped")],
        "Cut off": [("Cut off", "Ha", "", "failed")],
    }


def test_ids_are_uuid7_in_order_of_creation(monkeypatch):
    monkeypatch.setattr("time.time_ns", iter(range(10**18, 2 * 10**18, 300_000)).__next__)
    keys = [uuid7() for _ in range(50)]
    assert keys == sorted(keys)
    assert {(uuid.UUID(key).version, uuid.UUID(key).variant) for key in keys} == {(7, uuid.RFC_4122)}


@pytest.mark.skipif(os.name != "posix", reason="file modes are POSIX")
def test_the_files_are_private(store, tmp_path):
    store.ask("k", "Hi", "chat", "Hi")
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}


@pytest.mark.parametrize(
    "text",
    ["<img src=x onerror=alert(1)>", "[a](javascript:alert(1))", "![a](http://localhost/a.png)", '```"><img>\n```'],
)
def test_markup_in_an_answer_is_harmless(text):
    assert not any(part in to_html(text) for part in ("<img", 'href="javascript'))


def refusal(folder, *arguments, password="secret"):
    result = CliRunner().invoke(main, ["--port=0", f"--data-dir={folder}", *arguments], env={"CHAT_PASSWORD": password})
    assert result.exit_code == 2
    return result.output


def test_the_command_names_what_keeps_it_from_starting(tmp_path, store):
    assert "CHAT_PASSWORD" in refusal(tmp_path, password=None)
    assert "--ollama-url" in refusal(tmp_path, "--ollama-url=localhost")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen" in refusal(tmp_path, f"--port={taken.getsockname()[1]}")
    assert "locked" in refusal(tmp_path / "data")
    newer = sqlite3.connect(tmp_path / "chat.sqlite3")
    newer.execute("PRAGMA user_version = 2")
    newer.close()
    assert "format 2" in refusal(tmp_path)
