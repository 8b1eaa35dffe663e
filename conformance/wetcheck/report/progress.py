"""A progress bar for `wetcheck run`, shown on a terminal only."""

from collections.abc import Sequence

import pytest
from rich import progress
from rich.console import Console


class Progress:
    def __init__(self, shown: bool) -> None:
        console = Console(stderr=True)
        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("[red]{task.description}"),
            console=console,
            transient=True,
            redirect_stdout=False,
            disable=not (shown and console.is_terminal),
        )
        self._task = self._bar.add_task("", total=None)
        self._failed = 0

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._bar.update(self._task, total=len(session.items))

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._bar.update(self._task, total=len(ids))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and not self._bar.disable:
            self._failed += report.failed
            self._bar.start()
            self._bar.update(self._task, advance=1, description=f"{self._failed} failed" if self._failed else "")

    def pytest_unconfigure(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
