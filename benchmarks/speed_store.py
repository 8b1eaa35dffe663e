"""The durable store, and the history that the console shows."""

import asyncio
import os
import subprocess
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks import crash
from benchmarks.speed_tables import duration, growth, heading, row, timed
from wetcheck_server import persona
from wetcheck_server.apis import formats
from wetcheck_server.encoded import Encoded
from wetcheck_server.keys import Key
from wetcheck_server.runtime.memory import Replay, Stored
from wetcheck_server.store import search
from wetcheck_server.store.store import Store
from wetcheck_server.turn import Message, Reply, Turn

WETWARE = persona.load("wetware")
CALLERS = 32
SECONDS = 5
# Loaded into the server, this makes each of SQLite's syncs take 10 ms longer.
SLOW_DISK = """
#include <sys/syscall.h>
#include <unistd.h>
int fsync(int file) { usleep(10000); return syscall(SYS_fsync, file); }
int fdatasync(int file) { usleep(10000); return syscall(SYS_fdatasync, file); }
"""


def keep(store: Store, number: int, size: int) -> Stored:
    messages = [Message("user", f"Question {number} ".ljust(size, "x"))]
    turn = Turn(str(number), formats.CHAT, WETWARE, WETWARE.limits, Key("key"), "", {}, b"", "moses", messages)
    encoded = Encoded(200, {}, [bytes(400)])
    return store.history.answer(turn, Reply("An answer."), encoded, Replay(turn.id, "", encoded))


async def _fill(store: Store, numbers: range, size: int) -> bool:
    return not any(await asyncio.gather(*(keep(store, number, size) for number in numbers)))


def _times(scratch: Path, count: int) -> dict[str, float]:
    folder = scratch / str(count)
    with closing(Store(folder)) as store:
        asyncio.run(_fill(store, range(count), 1000))
    figures = {"open and recover": timed(lambda: Store(folder).close())}
    with closing(Store(folder)) as store, asyncio.Runner() as loop:
        history, (_, secret) = store.history, store.keys.create()
        jobs = {
            "first page": lambda: len(search.page(folder)[0]) == 50,
            "last page": lambda: len(search.page(folder, 51)[0]) == 50,
            "search that matches nothing": lambda: search.page(folder, None, "absent") == ([], None),
            "open an exchange": lambda: history.exchange(count // 2) is not None,
            "look up a replay": lambda: history.recall(str(count // 2)) is not None,
            "look up a key": lambda: store.keys.record(secret) is not None,
            "store a 1 KB exchange": lambda: loop.run(_fill(store, range(1), 1000)),
            "store a 50 KB exchange": lambda: loop.run(_fill(store, range(1), 50_000)),
            "store a 500 KB exchange": lambda: loop.run(_fill(store, range(1), 500_000)),
        }
        return figures | {name: timed(job, 3 if "search" in name else 21) for name, job in jobs.items()}


async def _load(folder: Path) -> tuple[float, float]:
    """Requests a second, and how long a request that needs no disk takes meanwhile."""
    (folder / "script.yaml").write_text("otherwise: auto", encoding="utf-8")
    request = {"model": "moses", "input": "Hello " * 170}
    answered, waits = 0, []
    async with crash.serving(folder) as (_, http):
        start = time.perf_counter()

        async def call() -> None:
            nonlocal answered
            while time.perf_counter() < start + SECONDS:
                async with http.post("/v1/responses", json=request) as response:
                    crash.require(response.status == 200, await response.text())
                answered += 1

        async def probe() -> None:
            while (began := time.perf_counter()) < start + SECONDS:
                async with http.get("/health"):
                    waits.append(time.perf_counter() - began)
                await asyncio.sleep(0.05)

        await asyncio.gather(probe(), *(call() for _ in range(CALLERS)))
        seconds = time.perf_counter() - start
    # The server was killed, so only what it had committed is there.
    stored = crash.query(folder, "SELECT count(*) FROM replies")
    crash.require(stored == [(answered,)], f"{answered} replies came, and {stored} are stored")
    return answered / seconds, median(waits)


def slow_disk(scratch: Path) -> None:
    folder, library = scratch / "slow", scratch / "slow_disk.so"
    folder.mkdir()
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=SLOW_DISK, text=True, check=True)
    heading("A disk that syncs in 10 ms", "Callers", "Requests a second", "Goal", "Median wait for `/health`")
    with patch.dict(os.environ, LD_PRELOAD=str(library)):
        rate, wait = asyncio.run(_load(folder))
    row(CALLERS, f"{rate:,.0f}", "1,000", duration(wait))


def measure(folder: Path) -> None:
    slow_disk(folder)
    growth("History and the durable store", 10_000, "exchanges", partial(_times, folder))
