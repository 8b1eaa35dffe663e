import asyncio
import json
import sqlite3
import sys
from contextlib import closing

import pytest

from benchmarks import crash
from wetcheck_io.errors import InputError
from wetcheck_server.errors import ApiError
from wetcheck_server.ids import IdSource
from wetcheck_server.store import search
from wetcheck_server.store.store import Store

ONCE = {"Idempotency-Key": "once"}


def outcomes(server):
    return [exchange["outcome"] for exchange in search.page(server.store.folder)[0]]


async def test_requests_and_replies_are_kept_although_store_is_false(durable):
    image = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
    content = [{"type": "input_image", "image_url": f"data:image/png;base64,{image}"}]
    tools = [{"type": "custom", "name": "patch", "format": {"type": "grammar", "syntax": "regex", "definition": "a+"}}]
    async with durable() as server:
        _, body = await server.post(
            [{"role": "user", "content": content}], tools=tools, tool_choice="required", store=False
        )
        assert (await server.post(model="nobody"))[0] == 404
    async with durable() as server:
        assert outcomes(server) == ["answered"]
        exchange = server.store.history.exchange(1)
    request, reply = (json.loads(bytes(exchange[part])) for part in ("request", "reply"))
    assert request["messages"][0]["images"][0]["data"] == image
    assert request["tools"][0]["format"]["definition"] == "a+"
    assert reply["calls"][0]["id"] == json.loads(body)["output"][0]["call_id"]


async def test_discarded_hints_and_credentials_never_reach_the_disk(durable, on_disk):
    said = [{"role": "user", "content": [{"type": "text", "text": "kept"}]}]
    hints = {
        "responses": {"prompt_cache_key": "HINT", "client_metadata": {"a": "HINT"}, "metadata": {"a": "HINT"}},
        "chat/completions": {"messages": said, "prompt_cache_key": "HINT", "user": "HINT"},
        "messages": {"messages": said, "max_tokens": 9, "metadata": {"user_id": "HINT"}},
    }
    async with durable() as server:
        for path, fields in hints.items():
            status, body = await server.post(path=path, headers={"Idempotency-Key": f"HINT {path}"}, **fields)
            assert status == 200, body
    assert b"kept" in on_disk()
    assert b"HINT" not in on_disk()
    assert b"sk-live" not in on_disk()


async def test_a_replay_survives_a_restart_and_another_body_conflicts(durable):
    async with durable() as server:
        first = await server.post(headers=ONCE, stream=True)
    async with durable(offline=True) as server:
        assert await server.post(headers=ONCE, stream=True) == first
        assert (await server.post("other", headers=ONCE))[0] == 409
        assert outcomes(server) == ["answered"]


async def test_a_seeded_server_that_repeats_its_ids_overwrites_nothing(durable):
    for _ in range(2):
        async with durable() as server:
            server.ids = IdSource(1)
            await server.post()
            kept = outcomes(server)
    assert kept == ["answered"] * 2


async def test_each_way_to_end_is_stored(durable):
    asked = asyncio.Event()

    class Unhelpful:
        async def answer(self, turn):
            if turn.messages[0].text == "fail":
                raise ApiError(500, "No.")
            asked.set()
            await asyncio.Event().wait()

    async with durable() as server:
        server.operator = Unhelpful()
        await server.post("fail")
        call = asyncio.create_task(server.post())
        await asked.wait()
        call.cancel()
        async with asyncio.timeout(60):
            while "waiting" in outcomes(server):
                await asyncio.sleep(0.01)
        server.availability.deadline = 0.01
        await server.post()
        assert outcomes(server) == ["expired", "abandoned", "failed"]


async def test_a_full_disk_is_a_clear_error_until_there_is_room(durable):
    async with durable() as server:
        server.store.writer.database.execute("PRAGMA max_page_count = 1")
        status, body = await server.post("long " * 10_000)
        assert (status, json.loads(body)["error"]["code"]) == (507, "storage_failed")
        assert "disk is full" in body
        server.store.writer.database.execute("PRAGMA max_page_count = 1000000")
        assert (await server.post("long " * 10_000))[0] == 200
        assert outcomes(server) == ["answered"]


async def test_an_outcome_that_could_not_be_written_goes_with_the_next_write(durable):
    async with durable() as server:
        automatic = server.operator

        class DiskBreaker:
            async def answer(self, turn):
                server.store.writer.database.execute("PRAGMA query_only = true")
                return automatic.answer(turn)

        server.operator = DiskBreaker()
        assert (await server.post(headers=ONCE))[0] == 507
        server.store.writer.database.execute("PRAGMA query_only = false")
        server.operator = automatic
        assert (await server.post(headers=ONCE))[0] == 200
        assert outcomes(server) == ["answered", "failed"]


async def test_pages_hold_each_exchange_once_and_can_be_searched(durable):
    async with durable() as server:
        for number in range(100):
            await server.post(f"Größe {number}%")
        first, older = search.page(server.store.folder)
        await server.post("newer")
        second, last = search.page(server.store.folder, older)
        assert ([exchange["number"] for exchange in first + second], last) == (list(range(100, 0, -1)), None)
        assert [exchange["preview"] for exchange in search.page(server.store.folder, None, "GRößE 7%")[0]] == [
            "Größe 7%"
        ]


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX file modes")
async def test_files_are_private_to_their_owner_even_after_a_restore(durable, folder):
    for _ in range(2):
        async with durable() as server:
            await server.post()
            assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}
        for path in folder.iterdir():
            path.chmod(0o644)


def test_a_newer_schema_is_refused_and_left_alone(folder):
    Store(folder).close()
    with closing(sqlite3.connect(folder / "wetcheck.sqlite3")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (1,)
        database.execute("PRAGMA user_version = 2")
    before = (folder / "wetcheck.sqlite3").read_bytes()
    with pytest.raises(InputError, match="written by a newer wetcheck"):
        Store(folder)
    assert (folder / "wetcheck.sqlite3").read_bytes() == before


def test_a_folder_that_cannot_be_used_is_named_with_the_cause(folder):
    with closing(Store(folder)), pytest.raises(InputError, match="another server uses this folder"):
        Store(folder)
    with pytest.raises(InputError, match="not a folder"):
        Store(folder / "digest.key")
    (folder / "wetcheck.sqlite3").write_text("something else " * 100)
    with pytest.raises(InputError, match=r"wetcheck\.sqlite3: file is not a database"):
        Store(folder)


async def test_killing_a_loaded_server_loses_nothing_that_a_caller_saw(tmp_path):
    assert (await crash.run(tmp_path, rounds=2, seed=1)).startswith("2 kills: all ")
    with closing(sqlite3.connect(tmp_path / "wetcheck.sqlite3")) as database, database:
        database.execute("UPDATE exchanges SET outcome = 'waiting' WHERE number = 1")
    with pytest.raises(AssertionError, match="no terminal outcome"):
        await crash.Ledger(tmp_path).after_restart(None)
