"""An adapter's process. One process does many jobs, one after another."""

import asyncio
import contextlib
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Sequence
from typing import Self

import msgspec

from wetcheck.clients import ClientUnavailableError, install, protocol
from wetcheck.clients.protocol import Ended, Job
from wetcheck_io.printable import one_line

START_SECONDS = 30
MAX_RESULT_BYTES = 64 * 1024 * 1024


class Adapter:
    def __init__(self, name: str, command: Sequence[str], is_isolated: bool = False) -> None:
        """An isolated adapter gets an empty home and folder, and none of the user's environment."""
        self.name, self._command, self._is_isolated = name, command, is_isolated
        self._process: asyncio.subprocess.Process | None = None
        self._resources = contextlib.ExitStack()
        self._has_answered = False
        self.turn = asyncio.Lock()

    @classmethod
    def bundled(cls, name: str) -> Self:
        return cls(name, install.command(name), is_isolated=True)

    async def do(self, job: Job, seconds: float, has_sent: Callable[[], bool]) -> Ended:
        """Raises ClientUnavailableError if the adapter fails before it has sent a request or given a result."""
        seconds += 0 if self._process else min(START_SECONDS, 10 * seconds)
        process = self._process = self._process or await self._start()
        assert process.stdin and process.stdout
        line = b"\n"
        try:
            async with asyncio.timeout(seconds):
                process.stdin.write(msgspec.json.encode(job) + b"\n")
                while line.isspace():
                    line = await process.stdout.readline()
                if line:
                    ended, self._has_answered = protocol.read(line), True
                    return ended
                problem = f"ended with status {await process.wait()} and no result{self._last_words()}"
        except TimeoutError:
            await self.close()
            return Ended("no result", f"it gave no result within {seconds:g} s")
        except (ValueError, RecursionError) as error:
            problem = f"printed a line that is no result ({error}): {one_line(line.decode(errors='replace'), 200)}"
        except asyncio.CancelledError:
            await self.close()
            raise
        await self.close()
        if self._has_answered or has_sent():
            return Ended("no result", f"it {problem}")
        raise ClientUnavailableError(f"the adapter of {self.name} {problem}")

    async def finish(self) -> None:
        """Ends the adapter's input, and gives it a moment to exit by itself."""
        if self._process and self._process.stdin:
            self._process.stdin.close()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._process.wait(), 2)
        await self.close()

    async def close(self) -> None:
        process, self._process = self._process, None
        with self._resources:
            if process:
                with contextlib.suppress(OSError):
                    if sys.platform == "win32":
                        process.kill()
                    else:
                        os.killpg(process.pid, signal.SIGKILL)
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(process.communicate(), 2)

    async def _start(self) -> asyncio.subprocess.Process:
        enter = self._resources.enter_context
        self._complaints = enter(tempfile.TemporaryFile())  # noqa: SIM115
        home = enter(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)) if self._is_isolated else None
        try:
            return await asyncio.create_subprocess_exec(
                *self._command,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=self._complaints,
                cwd=home,
                env=self._environment(home) if home else None,
                limit=MAX_RESULT_BYTES,
                start_new_session=True,  # so that we can end it together with its children
            )
        except OSError as error:
            raise ClientUnavailableError(f"cannot start {self._command[0]}: {error.strerror}") from None

    def _environment(self, home: str) -> dict[str, str]:
        environment = dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "PATH"), home)
        environment |= {name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ}
        if self._command[0] == sys.executable:
            environment["PYTHONPATH"] = os.pathsep.join(filter(os.path.isabs, sys.path))
        return environment | {"DO_NOT_TRACK": "1", "LANGSMITH_TRACING": "false", "no_proxy": "*"}

    def _last_words(self) -> str:
        self._complaints.seek(max(0, self._complaints.seek(0, os.SEEK_END) - 4000))
        lines = self._complaints.read().decode(errors="replace").strip().splitlines()
        telling = [line for line in lines if "error" in line.lower() and not line.startswith(" ")] or lines
        return f": {one_line(telling[-1], 400)}" if telling else ""
