"""`wetcheck proxy` beside mitmproxy. Our proxy and its judge share one core; the load and the server have the other."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from statistics import median, quantiles

import psutil

from benchmarks import speed_programs as programs
from benchmarks.npm import CACHE
from benchmarks.speed_programs import Served
from benchmarks.speed_requests import load
from benchmarks.speed_server import TITLES, hammer, ours
from benchmarks.speed_tables import heading, row

MITMPROXY = CACHE / "mitmproxy/bin/mitmdump"
INSTALL = f"python3.12 -m venv {CACHE / 'mitmproxy'} && {MITMPROXY.with_name('pip')} install mitmproxy==12.3.1"
ROUNDS, SECONDS, EVENTS = 3, 2, 1000


@contextmanager
def started(command: list[object], port_option: str) -> Iterator[Served]:
    port = programs.free_port()
    words = [*programs.SERVER_CORE, *map(str, command), port_option, str(port)]
    with subprocess.Popen(words, env=programs.ENVIRONMENT, stdout=subprocess.DEVNULL) as process:
        try:
            programs.wait_for_port(port, process)
            yield Served(process.pid, port)
        finally:
            process.send_signal(signal.SIGINT)


def wetcheck(upstream: str, folder: Path):
    return started(
        [*programs.WETCHECK, "proxy", "--upstream", upstream, "--profile=vendors", "--out", folder], "--port"
    )


def mitmproxy(upstream: str, folder: Path):
    """It would hold a stream back until its end, unless told not to."""
    options = ["-q", "--listen-host", "127.0.0.1", "--set", f"confdir={folder}", "--set", "stream_large_bodies=0"]
    return started([MITMPROXY, *options, "--mode", f"reverse:{upstream}"], "-p")


def cpu_when_idle(proxy: Served) -> float:
    """The processor time of the proxy and its judge, once the judge has caught up."""
    processes, before = [own := psutil.Process(proxy.pid), *own.children()], -1.0
    while (now := sum(sum(each.cpu_times()[:2]) for each in processes)) > before + 0.01 or any(
        each.status() == psutil.STATUS_RUNNING for each in processes
    ):
        before = now
        time.sleep(0.2)
    return now


def one_round(proxy: Served, given, folder: Path) -> tuple[float, float]:
    """Requests a second as they pass, and for each second of processor time, judging included."""
    before = cpu_when_idle(proxy)
    rate, _ = hammer(proxy, given, folder, SECONDS)
    return rate, rate * SECONDS / (cpu_when_idle(proxy) - before)


async def delays(front) -> list[float]:
    """From the writing of each event to its arrival, in milliseconds. `front` starts what stands between."""
    written, may_write = [], asyncio.Semaphore(0)

    async def stream(reader, writer):
        if not await reader.read(65536):
            return  # mitmproxy connects upstream even for the look at its port
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n")
        for _ in range(EVENTS):
            await may_write.acquire()
            await asyncio.sleep(0.002)
            written.append(time.perf_counter())
            writer.write(b"c8\r\ndata: %b\n\n\r\n" % (b"x" * 192))
        writer.write(b"0\r\n\r\n")

    server = await asyncio.start_server(stream, "127.0.0.1", 0)
    with front(Served(0, server.sockets[0].getsockname()[1])) as served:
        reader, writer = await asyncio.open_connection("127.0.0.1", served.port)
        writer.write(b"GET /events HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
        found = []
        for _ in range(EVENTS):
            may_write.release()
            await reader.readuntil(b"x\n\n")
            found.append((time.perf_counter() - written[-1]) * 1000)
        writer.close()
    server.close()
    return found


def measure(folder: Path) -> None:
    if not MITMPROXY.exists():
        sys.exit(f"Install the peer first: {INSTALL}")
    heading(
        "The proxy on one core, requests a second",
        "Request",
        "mitmproxy",
        "wetcheck",
        "Ratio",
        "Judged",
        "Ratio",
        "Goal",
    )
    with ours("vendors") as server:
        os.sched_setaffinity(server.pid, {int(programs.LOAD_CORE[-1])})
        with mitmproxy(server.url, folder) as peer, wetcheck(server.url, folder / "out") as own:
            for kind in ("plain", "streamed", "agent"):
                rounds = [[one_round(each, load("chat", kind), folder) for each in (peer, own)] for _ in range(ROUNDS)]
                (rate, by_cpu), (own_rate, judged) = [
                    map(median, zip(*one, strict=True)) for one in zip(*rounds, strict=True)
                ]
                cells = f"{own_rate:,.0f} | {own_rate / rate:.1f}x | {judged:,.0f} | {judged / by_cpu:.1f}x"
                row(f"chat, {TITLES.get(kind, kind)}", f"{rate:,.0f}", cells, "3x")
    print("\n" + "; ".join(json.loads((folder / "out/results.json").read_bytes())["reasons"]))
    heading("The delay of a streamed event, in ms", "Through", "Median", "99th percentile", "Goal")
    fronts = {
        "nothing": nullcontext,
        "mitmproxy": lambda server: mitmproxy(server.url, folder),
        "wetcheck": lambda server: wetcheck(server.url, folder / "out"),
    }
    for name, front in fronts.items():
        found = asyncio.run(delays(front))
        row(name, f"{median(found):.2f}", f"{quantiles(found, n=100)[-1]:.2f}", "under 1 more" * (name == "wetcheck"))
