"""The reference server beside aimock: under load, and with many callers waiting."""

import asyncio
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import product
from pathlib import Path
from statistics import median

from benchmarks import npm
from benchmarks import speed_programs as programs
from benchmarks.speed_programs import Served
from benchmarks.speed_requests import ANSWER, COUNTER, LARGE_ROUNDS, PATHS, PIECE, QUESTION, Load, load
from benchmarks.speed_requests import ROUNDS as USUAL_ROUNDS
from benchmarks.speed_tables import heading, row

AIMOCK = "@copilotkit/aimock@1.44.0"
PERSONAS = ("wetware", "vendors")
TITLES = {"agent": "agent turn", "cached": "agent turn with `cache_control`"}
ROUNDS, CONNECTIONS = 3, 32
CALLERS, WAIT_SECONDS = 5000, 10


def ours(persona: str, delay: float = 0) -> AbstractContextManager[Served]:
    rule = {"when": {"user": QUESTION}, "reply": ANSWER, "delay": delay}
    return programs.wetcheck_serving(persona, {"rules": [rule]})


@contextmanager
def aimock(delay: float = 0) -> Iterator[Served]:
    fixture = {"match": {"userMessage": QUESTION}, "response": {"content": ANSWER}}
    command = ["node", npm.program(AIMOCK, "dist/cli.js"), "--chunk-size", PIECE, "--log-level", "silent"]
    command += ["--chaos-latency", delay * 1000] if delay else []
    with programs.json_file({"fixtures": [fixture]}) as path, programs.listening([*command, "-f", path]) as served:
        yield served


def hammer(server: Served, given: Load, folder: Path, seconds: int = 1) -> tuple[float, float]:
    """Right replies a second, and the server's CPU seconds for each."""
    (folder / "request").write_bytes(given.request)
    command = [*programs.LOAD_CORE, "wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}", "--timeout", "10"]
    command += ["-s", Path(__file__).with_name("speed_load.lua"), server.url, "--", "request", COUNTER, *given.marks]
    before = server.cpu_seconds()
    right, wrong, microseconds = map(int, programs.run(command, folder).output.split()[-3:])
    if wrong or not right:
        sys.exit(f"{wrong} wrong replies and {right} right ones from {server.url} to {given.request[:40]}")
    return right * 1e6 / microseconds, (server.cpu_seconds() - before) / right


def throughput(folder: Path, seconds: int) -> None:
    columns = [cell for name in PERSONAS for cell in (f"`{name}`", "CPU", "Ratio", "By CPU time")]
    title = "The server on one core: requests a second, and CPU time for each"
    heading(title, "Request", "aimock", "CPU", *columns, "Goal")
    small = product(PATHS, ("plain", "streamed"), [0])
    agents = [*product(PATHS, ["agent"]), ("messages", "cached")]
    with ExitStack() as stack:
        servers = [stack.enter_context(server) for server in (aimock(), *map(ours, PERSONAS))]
        for api, kind, size in [*small, *((*each, size) for size in (USUAL_ROUNDS, LARGE_ROUNDS) for each in agents)]:
            given = load(api, kind, size)
            hammer(servers[0], given, folder, 2)  # V8 compiles what it runs often
            rounds = [[hammer(server, given, folder, seconds) for server in servers] for _ in range(ROUNDS)]
            (peer, peer_cpu), *own = [map(median, zip(*one, strict=True)) for one in zip(*rounds, strict=True)]
            cells = [
                f"{rate:,.0f} | {cpu * 1e6:,.0f} µs | {rate / peer:.1f}x | {peer_cpu / cpu:.1f}x" for rate, cpu in own
            ]
            name = f"{api}, {TITLES.get(kind, kind)}" + f", {len(given.request) // 1000} KB" * bool(size)
            row(name, f"{peer:,.0f}", f"{peer_cpu * 1e6:,.0f} µs", *cells, "3x" if size else "2x")
        peer, *peaks = [server.peak_megabytes() for server in servers]
        cells = [f"{peak:.0f} MiB | | {peer / peak:.1f}x | " for peak in peaks]
        row("Peak memory", f"{peer:.0f} MiB", "", *cells, "2x")


async def _call(server: Served, given: Load, door: asyncio.Semaphore) -> tuple[float, float] | None:
    """When the request was sent and when a right reply ended."""
    try:
        async with asyncio.timeout(WAIT_SECONDS + 30):
            async with door:
                reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
            try:
                writer.write(given.request)
                sent = time.monotonic()
                replies = [await reader.readuntil(mark.encode()) for mark in given.marks]
            finally:
                writer.close()
    except (OSError, asyncio.IncompleteReadError):
        return None
    return (sent, time.monotonic()) if replies[0].startswith(b"HTTP/1.1 200") else None


async def _crowd(server: Served) -> list[tuple[float, float]]:
    # Few connect at once, so that neither server's listen backlog decides.
    given, door = load("chat", "streamed"), asyncio.Semaphore(100)
    return list(filter(None, await asyncio.gather(*[_call(server, given, door) for _ in range(CALLERS)])))


def waiting(folder: Path) -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    title = f"{CALLERS:,} callers, each waiting {WAIT_SECONDS} s"
    heading(title, "Server", "Waiting at once", "Dropped", "Longest wait", "Peak memory", "Ratio", "Goal")
    peaks = []
    for name, starting in (("aimock", aimock(WAIT_SECONDS)), ("wetcheck", ours("wetware", WAIT_SECONDS))):
        with starting as server:
            calls = asyncio.run(_crowd(server))
            peaks.append(server.peak_megabytes())
        first_reply = min(ended for _, ended in calls)
        counts = f"{sum(sent < first_reply for sent, _ in calls):,} | {CALLERS - len(calls)}"
        longest = max(ended - sent for sent, ended in calls)
        verdict = (f"{peaks[0] / peaks[1]:.1f}x", "none dropped, over 1x") if peaks[1:] else ("", "")
        row(name, counts, f"{longest:.1f} s", f"{peaks[-1]:.0f} MiB", *verdict)
