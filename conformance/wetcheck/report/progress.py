"""The progress of `wetcheck run`: a bar on a terminal, and a line now and then in a log."""

import sys
import threading
import time
from collections.abc import Callable, Sequence

import pytest

# Seconds between the lines of a log. The pause doubles, so that a long run does not fill the log.
FIRST_PAUSE = 5.0
LONGEST_PAUSE = 120.0
_REDRAW_SECONDS = 0.1


class Progress:
    """It has a thread of its own, because pytest reports cases in order, and one slow case holds up all the others."""

    def __init__(self, counts: Callable[[], tuple[int, int]]) -> None:
        """`counts` gives how many cases have ended so far, and how many of those have failed."""
        self._counts, self._total, self._began = counts, 0, time.monotonic()
        self._is_over = threading.Event()
        self._thread = threading.Thread(target=self._draw if sys.stderr.isatty() else self._log, daemon=True)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._start(len(session.items))

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._start(len(ids))

    def pytest_unconfigure(self) -> None:
        self._is_over.set()
        if self._total:
            self._thread.join()

    def _start(self, total: int) -> None:
        if total and not self._total:
            self._total = total
            self._thread.start()

    def _log(self) -> None:
        pause = FIRST_PAUSE
        while not self._is_over.wait(pause):
            (ended, failed), seconds = self._counts(), time.monotonic() - self._began
            print(f"{ended:,} of {self._total:,} cases after {seconds:.0f} s, {failed:,} failed", file=sys.stderr)
            pause = min(pause * 2, LONGEST_PAUSE)

    def _draw(self) -> None:
        from rich import console, progress  # a log does without them

        bar = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("[red]{task.description}"),
            console=console.Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        )
        task = bar.add_task("", total=self._total)
        with bar:
            while not self._is_over.wait(_REDRAW_SECONDS):
                ended, failed = self._counts()
                bar.update(task, completed=ended, description=f"{failed} failed" if failed else "", refresh=True)
