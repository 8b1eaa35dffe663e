"""Known failures, by case and requirement."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Literal

import yaml

from wetcheck.catalog.language import YamlStruct
from wetcheck.results import CaseResult
from wetcheck_io import yamlfile
from wetcheck_io.files import replace_file

# Case id to requirement ids.
Failures = dict[str, list[str]]

# When two replies share an id, timing decides which case fails. So one entry for this excuses all cases of its API.
_UNIQUE_IDS = "ids.unique"


class BaselineFile(YamlStruct):
    version: Literal[1] = 1
    failures: Failures | None = None


def read(path: Path) -> Failures:
    return yamlfile.read(path, BaselineFile).value.failures or {}


def read_if_there(path: Path) -> Failures:
    """Reads a baseline that the run will overwrite, so that a file of another kind is refused and not lost."""
    return read(path) if path.is_dir() or (path.is_file() and path.stat().st_size) else {}


def write(failures: Failures, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    listed = {case: sorted(set(failures[case])) for case in sorted(failures) if failures[case]}
    text = yaml.safe_dump({"version": 1, "failures": listed}, sort_keys=False, default_flow_style=None, width=1000)
    replace_file(path, text)


def excuses(known: Failures, case_id: str, requirement: str) -> bool:
    if requirement == _UNIQUE_IDS:
        return any(_UNIQUE_IDS in listed and _api(other) == _api(case_id) for other, listed in known.items())
    return requirement in known.get(case_id, [])


def _api(case_id: str) -> str:
    return case_id.partition(" [")[2].partition(",")[0]


def stale(
    known: Failures, cases: Sequence[CaseResult], fully_checked: Collection[str], exists: Callable[[str], bool]
) -> list[str]:
    """An entry is stale if its case no longer exists, or was fully checked and no longer breaks the requirement."""
    excused = {case.id: _excused(case) for case in cases}
    # Only a run of all the cases that showed a repeated id can tell that it is gone.
    undecided_apis = {_api(case_id) for case_id, broken in excused.items() if _UNIQUE_IDS in broken}
    undecided_apis |= {
        _api(case_id) for case_id, listed in known.items() if _UNIQUE_IDS in listed and case_id not in fully_checked
    }
    found = []
    for case_id, requirements in known.items():
        if case_id in fully_checked:
            failing = excused[case_id] | ({_UNIQUE_IDS} if _api(case_id) in undecided_apis else set())
            found += [f"{case_id} no longer fails {each}" for each in requirements if each not in failing]
        elif case_id not in excused and not exists(case_id):
            found.append(f"there is no case {case_id}")
    return found


def _excused(case: CaseResult) -> set[str]:
    return {finding.requirement for finding in case.findings if finding.excused == "baseline"}
