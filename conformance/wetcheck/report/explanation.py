"""Findings and causes as plain text: what was broken, where, what was required, what came, and how to see it again."""

from wetcheck.catalog import harmed_clients
from wetcheck.report.causes import Cause
from wetcheck.report.summary import plural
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
    exchange = case.evidence_of(finding)
    if with_command and exchange and (upstream := exchange.upstream):
        sent = f"{upstream.status} and {plural(len(upstream.events), 'event')}" if upstream.events else upstream.status
        lines.append(one_line(f"upstream: it got {upstream.method} {upstream.path}, and sent {sent or 'nothing'}"))
    if with_command and exchange:
        lines.append(f"reproduce: {printable(exchange.reproduce)}")
    return "\n".join(lines)


def reach(cause: Cause) -> str:
    """How far the fault goes, in a sentence."""
    blocked = sum(case.outcome == "blocked" for case in cause.cases)
    parts = [f"shows in {plural(len(cause.cases) - blocked, 'case')}"] if blocked < len(cause.cases) else []
    parts += [f"blocks {plural(blocked, 'case')}"] if blocked else []
    clients = dict.fromkeys([*cause.clients, *harmed_clients.by_causes(cause.names)])
    parts += [f"breaks {', '.join(clients)}"] if clients else []
    return f"It {', and '.join(parts)}."
