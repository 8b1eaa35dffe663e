"""Starts the programs that are measured, and reads what they used. Needs Linux and two cores."""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.npm import CACHE

PYTHON = [sys.executable, "-P"]
WETCHECK = [*PYTHON, "-m", "wetcheck"]
KEY, MODEL = "sk-live-example", "moses"
# An installed copy has its bytecode, whatever this shell says. No key or proxy is passed on.
ENVIRONMENT = {"PATH": os.environ["PATH"], "PYTHONPYCACHEPREFIX": str(CACHE / "bytecode"), "LANG": "C.UTF-8"}
ENVIRONMENT["EXAMPLE_KEY"] = KEY  # for a recorder's upstream
SERVER_CORE, LOAD_CORE = (["taskset", "-c", str(core)] for core in sorted(os.sched_getaffinity(0))[:2])
START_SECONDS = 60


class Served(NamedTuple):
    pid: int
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def cpu_seconds(self) -> float:
        threads = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def peak_megabytes(self) -> float:
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[1]) / 1024


class Ran(NamedTuple):
    seconds: float
    output: str


def run(command: Sequence[object], folder: Path, statuses: Sequence[int] = (0,)) -> Ran:
    began = time.perf_counter()
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=ENVIRONMENT | {"HOME": str(folder)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    seconds = time.perf_counter() - began
    if done.returncode not in statuses:
        sys.exit(f"{command} exited with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return Ran(seconds, done.stdout)


@contextmanager
def listening(command: Sequence[object]) -> Iterator[Served]:
    """Runs a server on one core and a free port."""
    port = free_port()
    command = [*SERVER_CORE, *map(str, command), "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, env=ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        try:
            wait_for_port(port, process)
            yield Served(process.pid, port)
        finally:
            process.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_port(port: int, process: subprocess.Popen) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not _accepts(port):
        if process.poll() is not None or time.monotonic() > deadline:
            sys.exit(f"{process.args} did not start")
        time.sleep(0.002)


def _accepts(port: int) -> bool:
    with socket.socket() as caller:
        return caller.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def json_file(value: object) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "given.json")
        path.write_text(json.dumps(value))
        yield path


@contextmanager
def wetcheck_serving(persona: str, script: object) -> Iterator[Served]:
    # Wetware's own limit is 256 KiB, and the largest load is twice that.
    limits = {"request_bytes": 2**20, "prompt_bytes": 2**20} if persona == "wetware" else {}
    with (
        json_file(script) as path,
        json_file({"limits": limits}) as config,
        listening([*WETCHECK, "serve", "--persona", persona, "--script", path, "--config", config]) as served,
    ):
        yield served
