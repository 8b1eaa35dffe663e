"""Runs work on a caller's schema in other processes. Each ends itself when its work takes too long.

A few lines of references, or one pattern, can keep a validator busy for years, and native code cannot be interrupted.
"""

import asyncio
import atexit
import faulthandler
import pickle
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from typing import Any

MAX_AT_ONCE = 4
MEMORY_BYTES = 2**30
_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from wetcheck_server.rules.schema_worker import work; work()"

_threads = ThreadPoolExecutor(MAX_AT_ONCE)
_idle: "deque[subprocess.Popen[bytes]]" = deque()
"""Workers are taken from the right. A new one joins on the left, since it needs a moment to start."""


async def ask_later(seconds: float, function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, float]:
    return await asyncio.get_running_loop().run_in_executor(_threads, ask, seconds, function, arguments)


def ask(seconds: float, function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, float]:
    """The result or the error, and the processor time that it took. A worker that ended gives MemoryError."""
    worker = _take()
    assert worker.stdin and worker.stdout
    try:
        pickle.dump((seconds, function, arguments), worker.stdin)
        worker.stdin.flush()
        answer: tuple[Any, float] = pickle.load(worker.stdout)
    except BaseException as error:
        _stop(worker)  # or the next call would read this one's answer
        _idle.appendleft(_start())
        if not isinstance(error, EOFError | OSError | pickle.UnpicklingError):
            raise
        return MemoryError(), seconds
    _idle.append(worker)
    return answer


def _take() -> "subprocess.Popen[bytes]":
    """Leaves a spare worker, so that the next caller waits neither for this job nor for Python to start."""
    try:
        while (worker := _idle.pop()).poll() is not None:
            _stop(worker)
    except IndexError:
        worker = _start()
    if not _idle:
        _idle.appendleft(_start())
    return worker


def _start() -> "subprocess.Popen[bytes]":
    # In a session of its own, it does not get Ctrl-C. It ends when its input closes.
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return subprocess.Popen([sys.executable, "-c", _PROGRAM, *sys.path], start_new_session=True, **pipes)


def _stop(worker: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), worker:
        worker.kill()


@atexit.register
def _stop_all() -> None:
    while _idle:
        _stop(_idle.pop())


def work() -> None:
    if sys.platform != "win32":
        import resource

        for kind, limit in ((resource.RLIMIT_DATA, MEMORY_BYTES), (resource.RLIMIT_CORE, 0)):
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (limit, limit))
    # The imports must not count against a request's time.
    import_module("jsonschema_rs")
    import_module("wetcheck_server.operators.schema_example")

    while True:
        seconds, function, arguments = pickle.load(sys.stdin.buffer)
        started = time.process_time()
        _end_in(seconds)
        try:
            result = function(*arguments)
        except Exception as error:
            result = error
        _end_in(0)
        pickle.dump((result, time.process_time() - started), sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _end_in(seconds: float) -> None:
    """Ends this process after `seconds`; zero cancels that. Both timers work while the validator holds the GIL."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()
