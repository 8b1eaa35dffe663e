"""The server's features that no peer has: each at a usual size and at ten times that, and beside a costly schema."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import aiohttp

from benchmarks import speed_programs as programs
from benchmarks.speed_programs import KEY, MODEL, Served
from benchmarks.speed_requests import COUNTER, PATHS, PROSE, QUESTION, ROUNDS, body_of
from benchmarks.speed_server import ours
from benchmarks.speed_tables import duration, growth, heading, row

TIMES = 50
RESPONSES = PATHS["responses"]


def session(server: Served) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(server.url, headers={"Authorization": f"Bearer {KEY}"})


async def call(client: aiohttp.ClientSession, path: str, body: dict | None = None) -> str:
    async with client.request("POST" if body else "GET", path, json=body) as response:
        text = await response.text()
    assert response.status == 200, text
    return text


async def cpu_of(server: Served, job: Callable[[], Awaitable[str]]) -> float:
    """The server's CPU seconds for one job, after the first. The question and the answer both speak of the tide."""
    await job()
    before = server.cpu_seconds()
    for _ in range(TIMES):
        assert "tide" in await job()
    return (server.cpu_seconds() - before) / TIMES


async def over_socket(socket: aiohttp.ClientWebSocketResponse, body: dict) -> str:
    await socket.send_json(body | {"type": "response.create"})
    while json.loads(event := await socket.receive_str())["type"] != "response.completed":
        assert '"type":"error"' not in event, event
    return event


async def stored(server: Served, rounds: int) -> dict[str, float]:
    whole, small = body_of("responses", "agent", rounds) | {"stream": False}, body_of("responses", "plain")
    async with session(server) as client, client.ws_connect(RESPONSES) as socket:
        post, last = partial(call, client, RESPONSES), None
        for _ in range(4 * rounds):
            turn = {"input": [{"role": "user", "content": text} for text in (PROSE * 4, QUESTION)]}
            last = json.loads(await post(small | turn | {"previous_response_id": last}))["id"]
        kept, further = json.loads(await post(whole))["id"], small | {"previous_response_id": last}
        jobs = {
            "a small request, stored": partial(post, small),
            "a small request, not stored": partial(post, small | {"store": False}),
            "a small request, on a WebSocket": partial(over_socket, socket, small),
            "an agent turn, stored": partial(post, whole),
            "an agent turn, not stored": partial(post, whole | {"store": False}),
            "an agent turn, on a WebSocket": partial(over_socket, socket, whole),
            "continue an agent turn": partial(post, small | {"previous_response_id": kept}),
            "continue a chain of four responses a round": partial(post, further),
            "continue that chain on a WebSocket": partial(over_socket, socket, further),
            "retrieve a response": partial(call, client, f"{RESPONSES}/{kept}"),
            "list a page of its input": partial(call, client, f"{RESPONSES}/{kept}/input_items"),
        }
        return {name: await cpu_of(server, job) for name, job in jobs.items()}


async def recorded(upstream: Served, folder: Path, rounds: int) -> dict[str, float]:
    record = {"upstream": upstream.url, "file": str(folder / f"recorded-{rounds}.yaml"), "key_env": "EXAMPLE_KEY"}
    found = {}
    with programs.wetcheck_serving("vendors", {"record": record}) as server:
        async with session(server) as client:
            for name, body in (("a small request", "plain"), ("an agent turn", "agent")):
                sent, seeds = body_of("chat", body, rounds), iter(range(TIMES + 1))
                post = partial(call, client, PATHS["chat"])
                found[f"record {name}"] = await cpu_of(server, lambda: post(sent | {"seed": next(seeds)}))  # noqa: B023
                found[f"replay {name}"] = await cpu_of(server, partial(post, sent | {"seed": 0}))
    before = time.perf_counter()
    with programs.wetcheck_serving("vendors", {"record": record}):
        found[f"start with those {2 * TIMES + 2} recorded, in wall time"] = time.perf_counter() - before
    return found


def measure(folder: Path) -> None:
    with ours("vendors") as server:

        def both(rounds: int) -> dict[str, float]:
            return asyncio.run(stored(server, rounds)) | asyncio.run(recorded(server, folder, rounds))

        growth("Stored responses, WebSockets and recordings: the server's CPU time", ROUNDS, "rounds", both)


def _with_tool(schema: dict) -> dict:
    tool = {"type": "function", "function": {"name": "f", "parameters": schema}}
    return {
        "model": MODEL,
        "messages": [{"role": "user", "content": "Hi."}],
        "tools": [tool],
        "tool_choice": "required",
    }


async def _waits(server: Served, other: dict) -> list[float]:
    """How long each request of another caller took, while three costly ones were refused in turn."""
    levels = {f"d{level}": {"oneOf": [{"$ref": f"#/$defs/d{level + 1}"}] * 2} for level in range(60)}
    costly = {"properties": {"x": {"$ref": "#/$defs/d0"}}, "required": ["x"], "$defs": levels | {"d60": {}}}
    async with session(server) as client:

        async def refused() -> None:
            for _ in range(3):
                async with client.post(PATHS["chat"], json=_with_tool(costly)) as response:
                    assert "schema_too_costly" in await response.text()

        async def wait(number: int) -> float:
            began = time.perf_counter()
            await call(client, PATHS["chat"], json.loads(json.dumps(other).replace(COUNTER, str(number))))
            return time.perf_counter() - began

        await wait(0)
        await asyncio.sleep(1)  # the first schema starts the workers
        slow, waits = asyncio.create_task(refused()), []
        while not slow.done():
            waits.append(await wait(len(waits) + 1))
            await asyncio.sleep(0.01)
        await slow
    return sorted(waits)


def costly_schema(folder: Path) -> None:
    heading("Another caller's wait while a schema is costly", "That caller sends", "Median", "Longest", "Goal")
    patterned = {"properties": {"x": {"type": "string", "pattern": f"^a{COUNTER}$"}}, "required": ["x"]}
    others = {"a small request": body_of("chat", "plain"), "a new schema with a pattern": _with_tool(patterned)}
    for name, other in others.items():
        with programs.wetcheck_serving("vendors", {"otherwise": "auto"}) as server:
            waits = asyncio.run(_waits(server, other))
        row(name, duration(waits[len(waits) // 2]), duration(waits[-1]), "under 50 ms")
