"""Known failures, by case and requirement."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Literal

import yaml

from wetcheck.catalog.language import Word
from wetcheck.results import CaseResult
from wetcheck_io import yamlfile

# Case id to requirement ids.
Failures = dict[str, list[str]]

# Which of the cases that share an id is charged depends on which ends first, so an entry stands for its whole API.
_WANDERING = "ids.unique"


class BaselineFile(Word):
    version: Literal[1] = 1
    failures: Failures | None = None


def read(path: Path) -> Failures:
    return yamlfile.read(path, BaselineFile).value.failures or {}


def read_if_there(path: Path) -> Failures:
    """Before it is written over, so that a path which holds something else is refused before the run."""
    return read(path) if path.is_dir() or (path.is_file() and path.stat().st_size) else {}


def write(failures: Failures, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    listed = {case: sorted(set(failures[case])) for case in sorted(failures) if failures[case]}
    text = yaml.safe_dump({"version": 1, "failures": listed}, sort_keys=False, default_flow_style=None, width=1000)
    path.write_text(text, encoding="utf-8")


def excuses(known: Failures, case_id: str, requirement: str) -> bool:
    if requirement == _WANDERING:
        return any(_WANDERING in listed and _api(other) == _api(case_id) for other, listed in known.items())
    return requirement in known.get(case_id, [])


def _api(case_id: str) -> str:
    return case_id.partition(" [")[2].partition(",")[0]


def stale(
    known: Failures, cases: Sequence[CaseResult], whole: Collection[str], exists: Callable[[str], bool]
) -> list[str]:
    """An entry is stale if its case no longer exists, or was judged `whole` and no longer fails so."""
    excused = {case.id: _excused(case) for case in cases}
    # Only a run of all the cases that showed a repeated id can tell that it is gone.
    unsettled = {_api(case_id) for case_id, broken in excused.items() if _WANDERING in broken}
    unsettled |= {_api(case_id) for case_id, listed in known.items() if _WANDERING in listed and case_id not in whole}
    found = []
    for case_id, requirements in known.items():
        if case_id in whole:
            failing = excused[case_id] | ({_WANDERING} if _api(case_id) in unsettled else set())
            found += [f"{case_id} no longer fails {each}" for each in requirements if each not in failing]
        elif case_id not in excused and not exists(case_id):
            found.append(f"there is no case {case_id}")
    return found


def _excused(case: CaseResult) -> set[str]:
    return {finding.requirement for finding in case.findings if finding.excused == "baseline"}
