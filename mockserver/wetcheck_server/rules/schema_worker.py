"""Runs work on a caller's schema in another process, which ends itself when the work takes too long.

A few lines of references, or one pattern, can keep a validator busy for years, and native code cannot be interrupted.
"""

import asyncio
import atexit
import faulthandler
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from wetcheck_server.errors import invalid

T = TypeVar("T")

SECONDS: float = 2  # of processor time, so that a busy machine refuses no more than an idle one
MEMORY_BYTES = 2**30
_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from wetcheck_server.rules.schema_worker import work; work()"

_lock = threading.Lock()
_worker: "subprocess.Popen[bytes] | None" = None
_spent: "WeakKeyDictionary[asyncio.Task[Any], float]" = WeakKeyDictionary()


def run(function: Callable[..., T], *arguments: Any) -> T:
    """Gives the function's result or raises its error. Raises ApiError if it was too costly.

    All calls for one request (one asyncio task) share SECONDS. Otherwise each of its tools could take that long.
    """
    task = None
    with suppress(RuntimeError):  # off the event loop
        task = asyncio.current_task()
    spent = _spent.get(task, 0) if task else 0
    result, seconds = _ask(SECONDS - spent, function, arguments) if spent < SECONDS else (MemoryError(), 0)
    if task:
        _spent[task] = spent + seconds
    if isinstance(result, MemoryError):
        message = f"The schemas are too costly: they need more than {SECONDS:g} s or {MEMORY_BYTES >> 20} MiB to apply."
        raise invalid(message, None, "schema_too_costly")
    if isinstance(result, Exception):
        raise result
    return cast(T, result)


def _ask(seconds: float, function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, float]:
    """The result or the error, and the processor time that it took. A worker that ended gives MemoryError."""
    global _worker
    with _lock:
        if _worker is None or _worker.poll() is not None:
            _stop()
            # In a session of its own, it does not get Ctrl-C. It ends when its input closes.
            pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            _worker = subprocess.Popen([sys.executable, "-c", _PROGRAM, *sys.path], start_new_session=True, **pipes)
        assert _worker.stdin and _worker.stdout
        try:
            pickle.dump((seconds, function, arguments), _worker.stdin)
            _worker.stdin.flush()
            answer: tuple[Any, float] = pickle.load(_worker.stdout)
        except BaseException as error:
            _stop()  # or the next call would read this one's answer
            if not isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                raise
            return MemoryError(), seconds
    return answer


@atexit.register
def _stop() -> None:
    global _worker
    if _worker:
        with suppress(OSError), _worker:
            _worker.kill()
        _worker = None


def work() -> None:
    if sys.platform != "win32":
        import resource

        for kind, limit in ((resource.RLIMIT_DATA, MEMORY_BYTES), (resource.RLIMIT_CORE, 0)):
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (limit, limit))
    import jsonschema_rs  # noqa: F401  # the import must not count against a request's time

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
