"""One finding as plain text: what was broken, where, what was required, what came, and how to see it again."""

from wetcheck.results import CaseResult, Finding
from wetcheck_io.printable import one_line, printable


def place(finding: Finding) -> str:
    event = "" if finding.event is None or finding.where.startswith("event ") else f"event {finding.event}"
    return ", ".join(filter(None, [event, finding.where]))


def explanation(case: CaseResult, finding: Finding, with_command: bool = True) -> str:
    lines = [one_line(f"{finding.requirement} ({finding.level}): {finding.message}", 1000)]
    if where := place(finding):
        lines.append(one_line(where))
    if finding.required is not None:
        lines.append(f"  required  {one_line(finding.required)}")
    if finding.got is not None:
        lines.append(f"  got       {one_line(finding.got)}")
    if with_command and 0 <= finding.exchange < len(case.evidence):
        lines.append(f"reproduce: {printable(case.evidence[finding.exchange].reproduce)}")
    return "\n".join(lines)
