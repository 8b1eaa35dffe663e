"""Plays generated scenarios until one fails, and shrinks that one, within a count and a time."""

import contextlib
import math
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.errors import Flaky
from hypothesis.strategies import SearchStrategy

from wetcheck.catalog.drivers import RAW
from wetcheck.catalog.language import Json
from wetcheck.fuzz.runner import ExampleRunner
from wetcheck.planning import rerun
from wetcheck.results import CaseResult, Outcome

PHASES = (Phase.generate, Phase.shrink)


@dataclass(frozen=True)
class Bounds:
    seed: int
    examples: int
    seconds: float  # for the search, and then again for shrinking


@dataclass
class PropertyResult:
    name: str
    examples: int = 0  # judged before any shrinking
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    scenario: Json | None = None  # the smallest that fails
    case: CaseResult | None = None  # what is wrong with it
    rerun: str = ""  # the command that plays it again
    warning: CaseResult | None = None
    skipped: str = ""
    stop: str = ""  # why the target cannot be judged


class _FailedError(Exception):
    pass


class _Done(BaseException):
    """Hypothesis would treat an Exception as a failure, and go on to shrink it."""


class Search:
    def __init__(self, name: str, runner: ExampleRunner, bounds: Bounds, path: Path) -> None:
        self._runner, self._bounds, self._path = runner, bounds, path
        command = rerun.command(runner.plan, "--via", RAW, "--scenarios", path.as_posix(), "-k", path.stem)
        self._found = PropertyResult(name, rerun=command)
        self._ends = math.inf
        self._failures: dict[str, CaseResult | None] = {}

    def run(self, scenarios: SearchStrategy[Json]) -> PropertyResult:
        # Everything is stated, so that neither a CI variable nor a user's Hypothesis profile changes the examples.
        @hypothesis.settings(
            max_examples=self._bounds.examples,
            phases=PHASES,
            database=None,
            deadline=None,
            derandomize=False,
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        @hypothesis.seed(self._bounds.seed)
        @hypothesis.given(scenarios)
        def conforms(scenario: Json) -> None:
            self._try(scenario)

        # A failure that does not come again is still a failure.
        with contextlib.suppress(_FailedError, Flaky, _Done):
            conforms()
        return self._found

    def _try(self, scenario: Json) -> None:
        # The clock starts at the first example, after Hypothesis has built its tables.
        self._ends = min(self._ends, time.monotonic() + self._bounds.seconds)
        if self._found.examples and time.monotonic() > self._ends:
            raise _Done
        # Many of the shrinker's attempts come to the same scenario, which need not be sent again.
        text = repr(scenario)
        if text not in self._failures:
            self._failures[text] = self._play(scenario)
        if failed := self._failures[text]:
            # The shrinker tries only what is simpler than its best, so the last failure is the smallest.
            self._found.scenario, self._found.case = scenario, failed
            raise _FailedError

    def _play(self, scenario: Json) -> CaseResult | None:
        found, records = self._found, self._runner.play(scenario, self._path)
        cases = [each.result for each in records]
        found.stop = next((each.stop or each.result.note for each in records if each.stop or each.blocked), "")
        if found.stop:
            raise _Done
        if not found.examples and all(case.outcome == "skipped" for case in cases):
            found.skipped = cases[0].note if cases else "the profile does not require it"
            raise _Done
        failed = next((case for case in cases if case.outcome in ("fail", "error")), None)
        if not found.case:
            found.examples += 1
            found.outcomes.update(case.outcome for case in cases)
            found.warning = found.warning or next((case for case in cases if case.outcome == "warn"), None)
            if failed:
                self._ends = time.monotonic() + self._bounds.seconds
        return failed
