"""Known failures. Version 2 lists their causes, and version 1 lists the broken requirements of each case."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from wetcheck.catalog import BUNDLED
from wetcheck.catalog.cases import Case
from wetcheck.catalog.language import YamlStruct
from wetcheck.results import CaseResult, Finding
from wetcheck_io import yamlfile
from wetcheck_io.files import replace_file
from wetcheck_io.yamlwriter import to_yaml

_HEADING = "# Known failures for wetcheck: each cause, with one case that shows it.\n"
# When two replies share an id, timing decides which case fails. So only a run of all of them can tell that it is gone.
_UNIQUE_IDS = "ids.unique"
_SCENARIOS_AFTER_VERSION_1 = re.compile(
    r"(callers|clients|gateway-\w+|long-prompts|model|open-responses)/|replay/another-api-key"
)


class BaselineFile(YamlStruct):
    version: Literal[1, 2] = 1
    causes: dict[str, str | None] | None = None  # each with the id of a case that shows it
    failures: dict[str, list[str]] | None = None  # case id to requirement ids


@dataclass(frozen=True)
class JudgedRun:
    """What a run can say of a baseline's entries."""

    cases: Sequence[CaseResult]
    causes: Collection[str]  # of all the findings
    fully_checked: Collection[str]  # the ids of the cases in which a missing finding proves something
    is_whole: bool  # whether it judged the replies of the whole catalog
    exists: Callable[[str], bool]  # whether some run could have a case of this id


@dataclass(frozen=True)
class Baseline:
    causes: dict[str, str | None] = field(default_factory=dict)
    failures: dict[str, list[str]] = field(default_factory=dict)
    # A file of version 1 could not list these cases. They are excused for the causes that its own cases show.
    later_cases: Collection[str] = ()
    _shown_causes: set[str] = field(default_factory=set)

    def for_run(self, cases: Sequence[Case], had_every_driver: bool) -> "Baseline":
        """Fits the entries of version 1 to today's cases.

        With every driver, a variant may have gone through another of the SDK's clients than it does now.
        """
        listed = {_without_client(case_id): case_id for case_id in self.failures} if had_every_driver else {}
        moved = {
            case.id: self.failures[earlier]
            for case in cases
            if case.scenario.is_variant and (earlier := listed.get(_without_client(case.id)))
        }
        return Baseline(self.causes, moved | self.failures, {case.id for case in cases if _came_later(case)})

    def learn_causes(self, findings: Iterable[tuple[str, Finding]]) -> None:
        """Each finding comes with the id of its case."""
        self._shown_causes.update(
            finding.cause for case_id, finding in findings if finding.requirement in self.failures.get(case_id, ())
        )

    def excuses(self, case_id: str, finding: Finding) -> bool:
        if finding.requirement == _UNIQUE_IDS and _api(case_id) in self._apis_with_repeated_ids:
            return True
        if case_id in self.later_cases and finding.cause in self._shown_causes:
            return True
        return finding.cause in self.causes or finding.requirement in self.failures.get(case_id, ())

    @cached_property
    def _apis_with_repeated_ids(self) -> set[str]:
        return {_api(case_id) for case_id, listed in self.failures.items() if _UNIQUE_IDS in listed}

    def stale(self, run: JudgedRun) -> list[str]:
        """The entries that the run shows to be mended or void. One that it could not try is left alone."""
        gone = [f"{cause} no longer fails" for cause in self.causes if self._is_gone(cause, run)]
        return [*gone, *self._stale_failures(run)]

    def after(self, run: JudgedRun, failing: dict[str, str]) -> "Baseline":
        """With the causes that are `failing` now, and the entries that the run could not try."""
        kept = {cause: case_id for cause, case_id in self.causes.items() if not self._is_gone(cause, run)}
        judged = {case.id for case in run.cases if case.is_judged or case.outcome == "blocked"}
        untried = {each: listed for each, listed in self.failures.items() if each not in judged and run.exists(each)}
        return Baseline(kept | failing, untried)

    def _is_gone(self, cause: str, run: JudgedRun) -> bool:
        if cause in run.causes:
            return False
        case_id = self.causes[cause]
        if case_id and run.exists(case_id):
            return case_id in run.fully_checked and (run.is_whole or not cause.startswith(_UNIQUE_IDS))
        is_of_a_lost_scenario = bool(case_id and f"] {case_id.partition(' [')[0]}" in cause)
        return run.is_whole or is_of_a_lost_scenario

    def _stale_failures(self, run: JudgedRun) -> list[str]:
        broken = {case.id: {finding.requirement for finding in case.findings} for case in run.cases}
        undecided_apis = {_api(case_id) for case_id, requirements in broken.items() if _UNIQUE_IDS in requirements}
        undecided_apis |= {
            _api(case_id)
            for case_id, listed in self.failures.items()
            if _UNIQUE_IDS in listed and case_id not in run.fully_checked
        }
        found = []
        for case_id, requirements in self.failures.items():
            if case_id in run.fully_checked:
                failing = broken[case_id] | ({_UNIQUE_IDS} if _api(case_id) in undecided_apis else set())
                found += [f"{case_id} no longer fails {each}" for each in requirements if each not in failing]
            elif case_id not in broken and not run.exists(case_id):
                found.append(f"there is no case {case_id}")
        return found


def read(path: Path) -> Baseline:
    stored = yamlfile.read(path, BaselineFile).value
    return Baseline(stored.causes or {}, stored.failures or {})


def read_if_there(path: Path) -> Baseline:
    """Reads a baseline that the run will overwrite, so that a file of another kind is refused and not lost."""
    return read(path) if path.is_dir() or (path.is_file() and path.stat().st_size) else Baseline()


def write(known: Baseline, path: Path) -> None:
    document = {"version": 2, "causes": dict(sorted(known.causes.items()))}
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, _HEADING + to_yaml(document | ({"failures": known.failures} if known.failures else {})))


def _came_later(case: Case) -> bool:
    scenario = case.scenario
    is_bundled = scenario.job is not None or scenario.path.parent == BUNDLED
    return is_bundled and (
        bool(_SCENARIOS_AFTER_VERSION_1.match(scenario.id)) or scenario.covers == [scenario.elsewhere]
    )


def _without_client(case_id: str) -> str:
    return re.sub(r"(, (async|helper|async-helper))?\]$", "", case_id)


def _api(case_id: str) -> str:
    return case_id.partition(" [")[2].partition(",")[0]
