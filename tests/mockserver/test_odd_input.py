"""On every endpoint and persona, odd bytes get a reply or a 4xx, and no key is written anywhere."""

import asyncio
import gc
import json
import logging
import random
import weakref

import pytest

from benchmarks.fuzz_server import PATHS, SEEDS
from tests.mockserver.calls import TOKEN, body
from tests.mockserver.test_malformed import ODD_TEXT, mutants
from wetcheck_server import console, persona, script, store
from wetcheck_server.encoded import Encoded
from wetcheck_server.http import connection
from wetcheck_server.http.delivery import slowly
from wetcheck_server.settings import EXAMPLE_KEY
from wetcheck_server.turn import Delivery, Reply

NAMED = {"model": "moses", "source": "moses", "destination": "copy", "input": ["a"], "dimensions": 2, "stream": False}
REQUESTS = {PATHS[api]: sent | {"model": "moses"} for api, sent in SEEDS["requests"].items()}
REQUESTS["/v1/messages/count_tokens"] = REQUESTS["/v1/messages"]
REQUESTS["/v1/embeddings"] = {"model": "moses", "input": [[1], [2]], "dimensions": 2, "encoding_format": "float"}
REQUESTS |= {f"/api/{name}": NAMED for name in ("show", "pull", "copy", "embed")}
RULE = {"when": {"user": {"regex": "a"}}, "delay": 1, "template": {"json": {"a": "{{ user }}"}}}
CONTROL = [
    ("PUT", "/control/settings", {"capacity": 9, "deadline": 9, "rate": None}),
    ("PUT", "/control/scopes/one/presence", {"online": True}),
    ("PUT", "/control/scopes/one/rules", {"seed": 1, "rules": [RULE]}),
    ("PUT", "/control/presence", {"online": True, "lease": 1}),
]
ODD_BYTES = [b"\xff", b"\xed\xa0\x80", b"%ff%00", b"%ed%a0%80", b"9" * 5000, b"-1", b"\x01", b"[", b""]


@pytest.fixture(autouse=True)
def nothing_is_logged(caplog):
    yield
    assert [record.getMessage() for record in caplog.get_records("call") if record.levelno >= logging.WARNING] == []


@pytest.fixture
async def whole(start, tmp_path):
    """A server with every part attached."""
    running = await start(persona="vendors")
    durable = store.attach(running.server, tmp_path)
    console.attach(running.server, durable, "a-password")
    script.attach(running.server, None)
    yield running
    durable.close()


async def raw(running, line, headers=(), content=b""):
    sent = {b"Host": b"x", b"Connection": b"close", b"Content-Length": b"%d" % len(content)}
    sent |= {b"Authorization": f"Bearer {TOKEN if b'/control' in line else EXAMPLE_KEY}".encode(), **dict(headers)}
    reader, writer = await asyncio.open_connection("127.0.0.1", running.url.rpartition(":")[2])
    writer.write(b"\r\n".join([line + b" HTTP/1.1", *map(b": ".join, sent.items()), b"", content]))
    try:
        response = await asyncio.wait_for(reader.read(), 30)
    finally:
        writer.close()
    return int(response.split()[1]), response


@pytest.fixture(scope="module")
def odd_requests():
    return {path: list(mutants(json.loads(json.dumps(sent)))) for path, sent in REQUESTS.items()}


@pytest.mark.parametrize("name", persona.names())
async def test_no_odd_value_fails_a_persona(start, odd_requests, name):
    running = await start(persona=name)
    for path, sent in odd_requests.items():
        for mutant in random.Random(name).sample(sent, 8):
            response = await running.http.post(path, content=mutant, headers={"anthropic-version": "2023-06-01"})
            assert response.status_code in (200, 400, 404), (path, mutant[:2000])


async def test_no_odd_value_fails_the_control_api(whole):
    await whole.control.put("/control/scopes/one")
    for method, path, sent in CONTROL:
        for mutant in [*ODD_TEXT, *mutants(sent)]:
            response = await whole.control.request(method, path, content=mutant)
            assert response.status_code in (200, 400, 413), (path, mutant[:2000])


async def test_no_odd_reply_fails_the_control_api(whole):
    caller, shown = await whole.waiting("chat", REQUESTS[PATHS["chat"]])
    for mutant in mutants({"calls": [{"name": "f", "arguments": {"n": 1}}]}):
        response = await whole.control.post(f"/control/requests/{shown['id']}/reply", content=mutant)
        assert response.status_code == 422, mutant[:2000]
    assert not caller.done()


async def test_no_odd_path_or_header_fails_the_server_or_its_journal(whole):
    paths = [b"/", b"/v1/models/", b"/api/", b"/console/", b"/console/api/history/", b"/control/requests?after="]
    paths += [b"/control/scopes/", b"//", b"http://"]
    names = [b"Authorization", b"x-api-key", b"Idempotency-Key", b"Content-Encoding", b"anthropic-version", b"Host"]
    names += [b"X-Wetcheck-Scope", b"Cookie", b"Origin", b"Transfer-Encoding", b"Expect", b"Upgrade"]
    content, version = json.dumps(body("messages")).encode(), {b"anthropic-version": b"2023-06-01"}
    for odd in ODD_BYTES:
        for path in paths:
            assert (await raw(whole, b"GET " + path + odd))[0] < 500, (path, odd)
        for name in names:
            for line in (b"POST /v1/messages", b"GET /console/api/session"):
                status, response = await raw(whole, line, version | {name: odd}, content)
                assert status < 500 or b"no scope named" in response, (line, name, odd)
    for odd in ODD_TEXT:
        await whole.post("chat", b'{"model": "m", "messages": [{"role": "user", "content": "a", "x": %b}]}' % odd)
    assert (await whole.control.get("/control/journal")).status_code == 200


@pytest.mark.parametrize("ending", [b"\x01", b"x" * 70_000, b"\r\n bad"], ids=["control", "long", "folded"])
async def test_a_broken_header_is_refused_without_its_key(running, ending):
    status, response = await raw(running, b"GET /v1/models", {b"x-api-key": b"sk-a-real-key" + ending})
    assert (status, b"invalid_http" in response, b"sk-a-real-key" in response) == (400, True, False)


async def test_no_key_reaches_the_journal_or_the_data_folder(whole, tmp_path):
    key = "sk-a-real-key-0123456789"
    headers = {"Authorization": f"Bearer {key}", "api-key": key, "Cookie": f"a={key}", "Idempotency-Key": "1"}
    response = await whole.http.post("/v1/responses", params={"key": key}, headers=headers, json=body("responses"))
    assert response.status_code == 200
    journal = (await whole.control.get("/control/journal")).content
    written = b"".join(path.read_bytes() for path in tmp_path.glob("*.sqlite3*"))
    for record in (journal, written):
        assert (b"hello" in record, key.encode() in record) == (True, False)


async def test_a_caller_who_reads_nothing_is_dropped(start, monkeypatch):
    monkeypatch.setattr(connection, "READING_SECONDS", 0.05)
    running = await start(Reply("x" * 2**20), persona="vendors")
    dropped, lose = asyncio.Event(), connection._Connection.connection_lost
    monkeypatch.setattr(connection._Connection, "connection_lost", lambda *given: (lose(*given), dropped.set()))
    content = json.dumps(body("chat", n=40)).encode()
    _, writer = await asyncio.open_connection("127.0.0.1", running.url.rpartition(":")[2])
    head = b"POST /v1/chat/completions HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer x\r\nContent-Length: %d\r\n\r\n"
    writer.write(head % len(content) + content)
    assert await asyncio.wait_for(dropped.wait(), 30)
    writer.close()


async def test_a_caller_who_leaves_just_before_a_paced_write_is_no_error(running):
    async def paced(request):
        async def leave(index):
            # This makes the next write find the connection closed before the handler is cancelled.
            request.transport.is_closing = lambda: True

        return await slowly(request, Encoded(200, {}, [b"a", b"b"], True), Delivery(gate=leave), 0, 30)

    running.server.router.add("GET", "/paced", paced)
    assert (await raw(running, b"GET /paced"))[0] == 200


@pytest.mark.parametrize("sent", [b"{", json.dumps(body("chat")).encode()], ids=["malformed", "past the deadline"])
async def test_a_refused_request_is_freed_without_the_garbage_collector(start, request, sent):
    class Marker:
        pass

    running, markers = await start(deadline=0.01), weakref.WeakSet()

    def mark(exchange):
        exchange.error.marker = Marker()
        markers.add(exchange.error.marker)

    gc.disable()  # it seldom looks at what a journal has kept for a while
    request.addfinalizer(gc.enable)
    running.server.observers.append(mark)
    await running.set_presence()
    for _ in range(5):
        assert (await running.post("chat", sent)).status_code in (400, 504)
    assert len(markers) <= 1  # the connection may still hold its last
