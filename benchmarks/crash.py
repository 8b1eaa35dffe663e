"""Kills a loaded server at random moments, and checks that it forgot nothing that a caller saw.

python benchmarks/crash.py [--rounds 50] [--seed 0]
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import random
import re
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, NamedTuple

import aiohttp

CALLERS = 12
WAITERS = 4
SCRIPT = """
rules:
  - {when: {user: {contains: waiter}}, delay: 100, reply: Too late.}
  - {when: {user: {contains: slow}}, delay: 0.02, reply: After a pause.}
otherwise: auto
"""
HEADERS = {"Authorization": "Bearer sk-live-example", "anthropic-version": "2023-06-01"}
TOOL = {"name": "ping", "parameters": {"type": "object"}}
FORCED_CALLS: dict[str, dict[str, Any]] = {
    "chat/completions": {"tools": [{"type": "function", "function": TOOL}], "tool_choice": "required"},
    "responses": {"tools": [{"type": "function", **TOOL}], "tool_choice": "required"},
    "messages": {"tools": [{"name": "ping", "input_schema": {"type": "object"}}], "tool_choice": {"type": "any"}},
}


class Request(NamedTuple):
    marker: str  # the user message, and the idempotency key
    path: str
    body: dict[str, Any]


def make_request(name: str, chance: random.Random) -> Request:
    path = chance.choice(list(FORCED_CALLS))
    kind = "waiter" if name.startswith("waiter") else chance.choice(["text", "slow", "call"])
    marker = f"{name}-{kind}"
    messages = [{"role": "user", "content": marker}]
    body = {"input": messages} if path == "responses" else {"messages": messages, "max_tokens": 99}
    tools = FORCED_CALLS[path] if kind == "call" else {}
    return Request(marker, path, {"model": "moses", "stream": chance.random() < 0.5, **body, **tools})


async def send(http: aiohttp.ClientSession, request: Request) -> bytes:
    async with http.post(
        f"/v1/{request.path}", json=request.body, headers={"Idempotency-Key": request.marker}
    ) as reply:
        content = await reply.read()
    require(reply.status == 200, f"{request.marker} got {reply.status}: {content[:200]!r}")
    return content


def require(condition: object, problem: str) -> None:
    if not condition:
        raise AssertionError(problem)


@contextlib.asynccontextmanager
async def serving(folder: Path) -> AsyncIterator[tuple[asyncio.subprocess.Process, aiohttp.ClientSession]]:
    options = ["--port", "0", "--data-dir", str(folder), "--script", str(folder / "script.yaml")]
    command = [sys.executable, "-m", "wetcheck", "serve", *options]
    server = await asyncio.create_subprocess_exec(*command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    try:
        assert server.stdout
        said = ""
        while not (url := re.search(r"http://127\.0\.0\.1:\d+", said)):
            line = await server.stdout.readline()
            require(line, f"the server did not start: {said}")
            said += line.decode()
        async with aiohttp.ClientSession(url[0], headers=HEADERS) as http:
            yield server, http
    finally:
        if server.returncode is None:
            server.kill()
        await server.wait()


def query(folder: Path, sql: str) -> list[Any]:
    with contextlib.closing(sqlite3.connect(folder / "wetcheck.sqlite3")) as database:
        return database.execute(sql).fetchall()


class Ledger:
    """What the callers know, to hold against what the server remembers."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.received: list[tuple[Request, bytes]] = []
        self.waiters: list[Request] = []
        self.replayed = 0

    async def after_restart(self, http: aiohttp.ClientSession) -> None:
        rows = query(self.folder, "SELECT preview, outcome, json FROM exchanges LEFT JOIN replies USING (number)")
        stored = {marker: (outcome, reply) for marker, outcome, reply in rows}
        require(len(stored) == len(rows), "a request reached the operator twice")
        require(all(outcome != "waiting" for outcome, _ in stored.values()), "a request has no terminal outcome")
        for request in self.waiters:
            require(stored.get(request.marker) == ("interrupted", None), f"{request.marker} is not marked interrupted")
        for request, content in self.received[self.replayed :]:
            outcome, reply = stored.get(request.marker, (None, None))
            require(outcome == "answered", f"the reply to {request.marker} is not in the history")
            for call in json.loads(reply)["calls"]:
                require(call["id"].encode() in content, f"the history has another call id for {request.marker}")
            require(await send(http, request) == content, f"{request.marker} replays differently")
        self.replayed = len(self.received)


async def load_and_kill(folder: Path, number: int, chance: random.Random, ledger: Ledger) -> None:
    async with serving(folder) as (server, http):
        await ledger.after_restart(http)
        flowing = asyncio.Event()

        async def call(caller: int) -> None:
            with contextlib.suppress(aiohttp.ClientError):
                for count in itertools.count():
                    request = make_request(f"round{number}-{caller}-{count}", chance)
                    ledger.received.append((request, await send(http, request)))
                    flowing.set()

        async def wait(request: Request) -> None:
            with contextlib.suppress(aiohttp.ClientError):
                await send(http, request)

        waiters = [make_request(f"waiter{number}-{index}", chance) for index in range(WAITERS)]
        ledger.waiters += waiters
        async with asyncio.timeout(60), asyncio.TaskGroup() as load:
            for request in waiters:
                load.create_task(wait(request))
            while len(query(folder, "SELECT 1 FROM exchanges WHERE outcome = 'waiting'")) < WAITERS:
                await asyncio.sleep(0.01)
            for caller in range(CALLERS):
                load.create_task(call(caller))
            await flowing.wait()
            await asyncio.sleep(chance.uniform(0, 0.4))
            server.kill()
        await server.wait()


async def run(folder: Path, rounds: int, seed: int) -> str:
    (folder / "script.yaml").write_text(SCRIPT, encoding="utf-8")
    chance, ledger = random.Random(seed), Ledger(folder)
    for number in range(rounds):
        await load_and_kill(folder, number, chance, ledger)
    ledger.replayed = 0  # a later crash must not have harmed what an earlier one left whole
    async with serving(folder) as (_, http):
        await ledger.after_restart(http)
    require(query(folder, "PRAGMA integrity_check") == [("ok",)], "the database is damaged")
    [(interrupted,)] = query(folder, "SELECT count(*) FROM exchanges WHERE outcome = 'interrupted'")
    return (
        f"{rounds} kills: all {len(ledger.received):,} received replies are in the history and replay byte for byte; "
        f"all {interrupted:,} requests left waiting are marked interrupted"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(asyncio.run(run(Path(scratch), arguments.rounds, arguments.seed)))
