"""Runs work on a caller's schema in another process, which ends itself when the work takes too long.

A few lines of references, or one pattern, can keep a validator busy for years, and native code cannot be interrupted.
"""

import atexit
import faulthandler
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from mockserver.errors import invalid

T = TypeVar("T")

SECONDS: float = 2  # of processor time, so that a busy machine refuses no more than an idle one
MEMORY_BYTES = 2**30
_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from mockserver.confinement import work; work()"

_lock = threading.Lock()
_worker: "subprocess.Popen[bytes] | None" = None


def run(function: Callable[..., T], *arguments: Any) -> T:
    """Gives the function's result or raises its error. Raises ApiError if it was too costly."""
    global _worker
    with _lock:
        if _worker is None or _worker.poll() is not None:
            _stop()
            # Its own session keeps Ctrl-C from it. It ends when its input closes.
            pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            _worker = subprocess.Popen([sys.executable, "-c", _PROGRAM, *sys.path], start_new_session=True, **pipes)
        assert _worker.stdin and _worker.stdout
        try:
            pickle.dump((SECONDS, function, arguments), _worker.stdin)
            _worker.stdin.flush()
            result: T | Exception = pickle.load(_worker.stdout)
        except BaseException as error:
            _stop()  # or the next call would read this one's answer
            if not isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                raise
            result = MemoryError()
    if isinstance(result, MemoryError):
        message = f"A schema is too costly: it needs more than {SECONDS:g} s or {MEMORY_BYTES >> 20} MiB to apply."
        raise invalid(message, None, "schema_too_costly")
    if isinstance(result, Exception):
        raise result
    return result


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
    import jsonschema_rs  # noqa: F401  # before any clock runs

    while True:
        seconds, function, arguments = pickle.load(sys.stdin.buffer)
        _end_in(seconds)
        try:
            result = function(*arguments)
        except Exception as error:
            result = error
        _end_in(0)
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _end_in(seconds: float) -> None:
    """Zero stops the clock. Neither way needs the interpreter, which the validator holds."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()
