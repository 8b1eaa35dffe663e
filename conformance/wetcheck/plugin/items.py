"""Cases as pytest items."""

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any, get_args

import pytest

from wetcheck.catalog.basics import PLAIN
from wetcheck.catalog.cases import Case
from wetcheck.catalog.clients import CLIENTS
from wetcheck.catalog.drivers import DRIVERS
from wetcheck.exchange import Api
from wetcheck.outcome.grading import Grader
from wetcheck.planning.plan import Plan
from wetcheck.play.case_record import CaseRecord
from wetcheck.plugin.background import Background
from wetcheck.report.terminal import explained
from wetcheck.results import CaseResult, Level

MARKERS = (*get_args(Api), *DRIVERS, *CLIENTS, *get_args(Level), "stream", "plain", "refusal", "client")
BACKGROUND = pytest.StashKey[Background]()
_PLAIN_RESULTS = pytest.StashKey[list[CaseResult]]()


class NotConformingError(Exception):
    pass


class ScenarioCollector(pytest.File):
    def __init__(self, *, plan: Plan, cases: list[Case], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._plan, self._cases = plan, cases

    def collect(self) -> Iterator["CaseItem"]:
        marks = {name: getattr(pytest.mark, name) for name in MARKERS}
        for case in self._cases:
            item = CaseItem.from_parent(
                self, name=case.id, nodeid=f"{self.nodeid}::{case.id}", case=case, grader=self._plan.grader
            )
            level = self._plan.grader.level(case.scenario.covers[0])
            names = [case.api, case.via, level, "stream" if case.stream else "plain", case.scenario.twin and "refusal"]
            for name in filter(None, [*names, case.scenario.job and "client"]):
                item.add_marker(marks[name])
            item.extra_keyword_matches.update(case.scenario.covers)
            yield item


class CaseItem(pytest.Item):
    def __init__(self, *, case: Case, grader: Grader, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.case, self._grader = case, grader
        self.record: CaseRecord | None = None

    def runtest(self) -> None:
        self.record = self.config.stash[BACKGROUND].result(self.case)
        result = self.record.result
        if result.outcome == "fail" or result.scenario in PLAIN:
            result = self._attributed(result)
        required = list(filter(self._grader.fails, result.findings))
        if required and all(finding.excused for finding in required):
            pytest.xfail("the baseline lists it")
        if result.outcome in ("fail", "error"):
            raise NotConformingError(explained(result))
        if result.outcome not in ("pass", "warn"):
            pytest.skip(f"{result.outcome}: {result.note}")

    def _attributed(self, result: CaseResult) -> CaseResult:
        """A forecast for pytest's own outcome. The verdict is drawn later, from all the cases."""
        attributed, plain = deepcopy(result), self.config.stash.setdefault(_PLAIN_RESULTS, [])
        self._grader.attribute([*plain, attributed])
        if result.scenario in PLAIN:
            plain.append(attributed)
        return attributed

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        # pytest also asks for the traceback of an expected failure, which costs many times more than the case itself.
        is_outcome = isinstance(excinfo.value, NotConformingError | pytest.xfail.Exception)
        return str(excinfo.value) if is_outcome else super().repr_failure(excinfo)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.case.scenario.line - 1, self.name


class CallOnly:
    """A plugin for a session with no other plugins of the user's. A case has no setup or teardown to report."""

    def pytest_runtest_protocol(self, item: pytest.Item) -> bool:
        call = pytest.CallInfo.from_call(item.runtest, "call", reraise=KeyboardInterrupt)
        hook = item.config.hook
        hook.pytest_runtest_logreport(report=hook.pytest_runtest_makereport(item=item, call=call))
        return True
