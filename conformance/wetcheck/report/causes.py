"""Groups findings by cause, so that one fault which breaks 200 cases is reported once."""

import re
from dataclasses import dataclass, field
from typing import get_args

from wetcheck.results import CaseResult, Finding, Level, Results

# What differs between two findings with one cause: quoted values, and words with a digit (ids, indexes, sizes).
_DETAILS = re.compile(r""""(?:[^"\\]|\\.)*"?|[\w-]+""")


@dataclass
class Cause:
    case: CaseResult  # the first that shows it
    finding: Finding  # as that case shows it
    cases: list[CaseResult] = field(default_factory=list)  # all that show it, each once, the first included


def counted(case: CaseResult) -> list[Finding]:
    return [finding for finding in case.findings if finding.excused is None]


def severity(finding: Finding) -> tuple[bool, int]:
    """A sort key: the most severe findings first, and the excused ones last."""
    return finding.excused is not None, get_args(Level).index(finding.level)


def cause_key(finding: Finding) -> tuple[str, ...]:
    """Equal for findings with one cause, also in different runs."""
    # A field that is wrong in every kind of event is one fault, so the event's name is left out.
    field_path = finding.where.rpartition(", ")[2]
    if finding.where.startswith("event ") and not field_path.startswith("/"):
        field_path = ""
    return finding.requirement, finding.level, _general(field_path), _general(finding.message)


def causes(results: Results) -> list[Cause]:
    """The counted findings by cause: the most severe level first, then the most cases."""
    found: dict[tuple[str, ...], Cause] = {}
    for case in results.cases:
        for finding in counted(case):
            cause = found.setdefault(cause_key(finding), Cause(case, finding))
            if not cause.cases or cause.cases[-1] is not case:
                cause.cases.append(case)
    return sorted(found.values(), key=lambda cause: (severity(cause.finding), -len(cause.cases)))


def _general(text: str) -> str:
    return _DETAILS.sub(lambda match: match[0] if re.fullmatch(r'[^"\d]+', match[0]) else "*", text)
