"""Groups findings by cause, so that one fault which breaks 200 cases is told once."""

import re
from dataclasses import dataclass, field
from typing import get_args

from wetcheck.results import CaseResult, Finding, Level, Results

# What differs between two sightings of one fault: quoted values, and words with a digit (ids, indexes, sizes).
_PARTICULARS = re.compile(r""""(?:[^"\\]|\\.)*"?|[\w-]+""")


@dataclass
class Cause:
    case: CaseResult  # the first that shows it
    finding: Finding  # as that case shows it
    cases: list[CaseResult] = field(default_factory=list)  # all that show it, each once, the first included


def counted(case: CaseResult) -> list[Finding]:
    return [finding for finding in case.findings if finding.excused is None]


def gravity(finding: Finding) -> tuple[bool, int]:
    """Sorts the gravest first, and the excused last."""
    return finding.excused is not None, get_args(Level).index(finding.level)


def cause_key(finding: Finding) -> tuple[str, ...]:
    """Equal for findings with one cause, also in different runs."""
    # A field that is wrong in every kind of event is one fault, so the event's name is left out.
    spot = finding.where.rpartition(", ")[2]
    if finding.where.startswith("event ") and not spot.startswith("/"):
        spot = ""
    return finding.requirement, finding.level, _general(spot), _general(finding.message)


def causes(results: Results) -> list[Cause]:
    """The counted findings by cause: the gravest level first, then the most cases."""
    found: dict[tuple[str, ...], Cause] = {}
    for case in results.cases:
        for finding in counted(case):
            cause = found.setdefault(cause_key(finding), Cause(case, finding))
            if not cause.cases or cause.cases[-1] is not case:
                cause.cases.append(case)
    return sorted(found.values(), key=lambda cause: (gravity(cause.finding), -len(cause.cases)))


def _general(text: str) -> str:
    return _PARTICULARS.sub(lambda match: match[0] if re.fullmatch(r'[^"\d]+', match[0]) else "*", text)
