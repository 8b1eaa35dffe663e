"""A cause as Markdown that a user can paste into the issue tracker of the target."""

from wetcheck.report.causes import Cause
from wetcheck.report.explanation import explanation, reach
from wetcheck.report.markup import block, document, text
from wetcheck.report.summary import title, who_answered
from wetcheck.results import Evidence

_EVENTS_BEFORE = 3
_LAST_EVENTS = 6


def render(cause: Cause) -> str:
    run, case, finding = cause.run, cause.case, cause.finding
    parts = [f"## {text(f'{case.api}: {finding.message}')}"]
    parts.append(text(f"Seen on {title(run)} on {run.started[:10]}, answered by {who_answered(run)}."))
    exchange = case.evidence_of(finding)
    if exchange:
        parts += ["### What was sent", block(_request(exchange))]
        if upstream := exchange.upstream:
            parts += ["### What the upstream got", block(_request(upstream))]
            parts += ["### What the upstream sent", block(_response(upstream, None))]
        parts += ["### What came", block(_response(exchange, finding.event))]
    parts += ["### What is wrong", block(explanation(case, finding, with_command=False))]
    if requirement := run.requirements.get(finding.requirement):
        parts.append(text(f"Expected: {requirement.text} Source: {requirement.source}."))
    parts += ["### Why it matters", text(f"{cause.effect} {reach(cause)}")]
    if exchange:
        parts += ["### To reproduce", "Set `BASE_URL` and `API_KEY`, and run:", block(exchange.reproduce)]
    version = f"wetcheck {run.versions.get('wetcheck', '')}".strip()
    return document([*parts, text(f"Found by {version} in {case.id}, as {cause.title}.")])


def _request(exchange: Evidence) -> str:
    return f"{exchange.method} {exchange.path}\n\n{exchange.request_body}".strip()


def _response(exchange: Evidence, event: int | None) -> str:
    """Of a stream, the events up to the offending one, or else the last ones."""
    status = f"HTTP {exchange.status or 'no response'}\n{_content_type(exchange)}\n"
    if not exchange.events:
        return status + exchange.response_body
    end = min(event or len(exchange.events), len(exchange.events))
    start = max(end - (_EVENTS_BEFORE + 1 if event else _LAST_EVENTS), 0)
    events = "\n\n".join(each.strip() for each in exchange.events[start:end])
    return f"{status}(events {start + 1} to {end} of {len(exchange.events)})\n\n{events}"


def _content_type(exchange: Evidence) -> str:
    label = exchange.response_headers.get("content-type")
    return f"content-type: {label}\n" if label else ""
