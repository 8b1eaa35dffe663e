"""Checks that a report's first cause is the fault that the server was given."""

from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import yaml

from wetcheck.report.causes import Cause


@cache
def _patterns() -> dict[str, list[str]]:
    by_pattern = yaml.safe_load(Path(__file__).with_name("faults_causes.yaml").read_text(encoding="utf-8"))
    by_fault: dict[str, list[str]] = {}
    for pattern, faults in by_pattern.items():
        for fault in faults:
            by_fault.setdefault(fault, []).append(pattern)
    return by_fault


def names_the_fault(cause: Cause, fault: str) -> bool:
    requirement, _, rest = cause.title.partition(" [")
    title = f"{requirement} {rest.partition(']')[2].strip()}"
    return any(fnmatchcase(title, f"{pattern}*") for pattern in _patterns().get(fault, []))
