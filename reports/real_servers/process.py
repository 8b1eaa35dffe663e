"""Runs a server's process for as long as a block lasts."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2

from .install import CACHE, REPORTS

API_KEY = "sk-loopback-example"
START_SECONDS = 600


@dataclass(frozen=True)
class Server:
    url: str
    version: str
    options: list[str]  # what `wetcheck run` needs to judge it


def profile(name: str) -> list[str]:
    return ["--profile", os.path.relpath(REPORTS / "profiles" / f"{name}.yaml")]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(
    name: str,
    command: Sequence[str | Path],
    ready_url: str,
    variables: Mapping[str, str] = {},
    files: Mapping[str, str] = {},
) -> Iterator[None]:
    """The program starts in a new home that holds only `files`. It sees none of the user's keys or settings."""
    CACHE.mkdir(parents=True, exist_ok=True)
    log = CACHE / f"{name}.log"
    with tempfile.TemporaryDirectory(dir=CACHE, prefix="home-") as home, log.open("a") as output:
        for file, text in files.items():
            Path(home, file).parent.mkdir(exist_ok=True)
            Path(home, file).write_text(text, encoding="utf-8")
        environment = {"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": home, "DO_NOT_TRACK": "1", **variables}
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output, cwd=home)
        try:
            give_up = time.monotonic() + START_SECONDS
            while not _answers(ready_url):
                if process.poll() is not None or time.monotonic() > give_up:
                    sys.exit(f"{name} did not start; see {log}")
                time.sleep(0.3)
            yield
        finally:
            process.terminate()
            # Some wait for replies that nobody reads any more.
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()
            process.wait()


def _answers(url: str) -> bool:
    with suppress(httpx2.TransportError):
        return httpx2.get(url, trust_env=False).status_code < 500
    return False
