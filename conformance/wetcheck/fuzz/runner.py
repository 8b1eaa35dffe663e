"""Lets Hypothesis, which is not asynchronous, play one scenario after another in a single run."""

import asyncio
import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from wetcheck.catalog import cases, files
from wetcheck.catalog.drivers import RAW
from wetcheck.catalog.language import Json, ScenarioFile
from wetcheck.fuzz import writing
from wetcheck.planning.plan import Plan
from wetcheck.play.case_record import CaseRecord
from wetcheck.session.run import Run
from wetcheck_io import yamlfile


@dataclass
class ExampleRunner:
    plan: Plan
    _run: Run
    _runner: asyncio.Runner
    _examples: int = 0

    @property
    def found(self) -> str:
        return self._run.found

    def play(self, scenario: Json, path: Path) -> list[CaseRecord]:
        """Plays the scenario from the same YAML text that would be saved at `path`."""
        self._examples += 1
        # A run remembers by id whether a refusal's twin was accepted.
        text = writing.as_file(scenario | {"id": f"example-{self._examples}"})
        catalog = replace(self.plan.catalog, scenarios={})
        files.add_scenarios(catalog, path, path.as_posix(), yamlfile.Document(path.name, text, ScenarioFile))
        expanded = cases.expand(catalog, self.plan.profile, via=[RAW])
        return [self._runner.run(self._run.play(case)) for case in expanded]


@contextlib.contextmanager
def opened(plan: Plan) -> Iterator[ExampleRunner]:
    with asyncio.Runner() as runner:
        resources = contextlib.AsyncExitStack()
        try:
            yield ExampleRunner(plan, runner.run(resources.enter_async_context(Run(plan, one_by_one=True))), runner)
        finally:
            runner.run(resources.aclose())
