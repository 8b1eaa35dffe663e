"""The progress of `wetcheck run`: a bar on a terminal, and a line now and then in a log."""

import threading
import time
from collections.abc import Sequence

import pytest
from rich import progress
from rich.console import Console

# Seconds between the lines of a log. The pause doubles, so that a long run does not fill the log.
FIRST_PAUSE = 5.0
LONGEST_PAUSE = 120.0


class Progress:
    def __init__(self, shown: bool) -> None:
        self._console = Console(stderr=True)
        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("[red]{task.description}"),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            disable=not (shown and self._console.is_terminal),
        )
        self._task = self._bar.add_task("", total=None)
        self._total = self._done = self._failed = 0
        self._ended = threading.Event()
        if shown and not self._console.is_terminal:
            # A thread, because one slow case may hold up all reports for minutes.
            threading.Thread(target=self._log, daemon=True).start()

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._expect(len(session.items))

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._expect(len(ids))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call":
            self._done, self._failed = self._done + 1, self._failed + report.failed
            if not self._bar.disable:
                self._bar.start()
                self._bar.update(self._task, advance=1, description=f"{self._failed} failed" if self._failed else "")

    def pytest_unconfigure(self) -> None:
        self._ended.set()
        if self._bar.live.is_started:
            self._bar.stop()

    def _expect(self, total: int) -> None:
        self._total = total
        self._bar.update(self._task, total=total)

    def _log(self) -> None:
        began, pause = time.monotonic(), FIRST_PAUSE
        while not self._ended.wait(pause):
            if self._total:
                seconds = time.monotonic() - began
                line = f"{self._done:,} of {self._total:,} cases after {seconds:.0f} s, {self._failed:,} failed"
                self._console.out(line, highlight=False)
                pause = min(pause * 2, LONGEST_PAUSE)
