"""What changed between two runs."""

from collections import Counter
from collections.abc import Iterator, Sequence

from wetcheck.report.causes import cause_key, causes, counted
from wetcheck.report.markdown import MOST_CAUSES, describe
from wetcheck.report.markup import document, table, text
from wetcheck.report.summary import VERDICTS, plural, tally_words, titles
from wetcheck.results import CaseResult, Results

MOST_ROWS = 100
_KINDS = ("Newly failing", "No longer judged", "Fixed", "Otherwise changed", "Added", "Removed")


def aligned(runs: Sequence[Results]) -> list[list[CaseResult | None]]:
    """A row for each case, with a place for each run. Cases that share an id within a run keep a row each."""
    rows: dict[tuple[str, int], list[CaseResult | None]] = {}
    for column, run in enumerate(runs):
        seen: Counter[str] = Counter()
        for case in run.cases:
            seen[case.id] += 1
            rows.setdefault((case.id, seen[case.id]), [None] * len(runs))[column] = case
    return list(rows.values())


def state(case: CaseResult | None) -> object:
    """Equal for cases that a reader would call unchanged."""
    return case and (case.outcome, frozenset(map(cause_key, counted(case))))


def render(old: Results, new: Results) -> str:
    runs = (
        [age, text(name), VERDICTS[run.verdict], tally_words(run.cases)]
        for age, name, run in zip(("Old", "New"), titles([old, new]), (old, new), strict=True)
    )
    changes: dict[str, list[list[str]]] = {kind: [] for kind in _KINDS}
    for before, after in aligned([old, new]):
        if state(before) != state(after) and (case := after or before):
            changes[_kind(before, after)].append([text(case.id), _cell(before), _cell(after)])
    counts = ", ".join(f"{len(rows)} {kind.lower()}" for kind, rows in changes.items() if rows)
    parts = ["# wetcheck: what changed", table(["Run", "Target", "Verdict", "Cases"], runs)]
    parts += [f"Cases: {counts}." if counts else "No case changed.", *_new_causes(old, new)]
    for kind, rows in changes.items():
        if rows:
            parts += [f"## {kind}", table(["Case", "Old", "New"], rows[:MOST_ROWS]), _rest(len(rows) - MOST_ROWS)]
    return document(parts)


def _kind(before: CaseResult | None, after: CaseResult | None) -> str:
    if after is None:
        return "Removed"
    if after.outcome == "fail" and (before is None or before.outcome != "fail"):
        return "Newly failing"
    if before is None:
        return "Added"
    if before.is_judged and not after.is_judged:
        return "No longer judged"
    fixed = before.outcome in ("fail", "warn") and after.outcome == "pass" and not after.findings
    return "Fixed" if fixed else "Otherwise changed"


def _cell(case: CaseResult | None) -> str:
    if case is None:
        return "absent"
    broken = ", ".join(dict.fromkeys(finding.requirement for finding in counted(case)))
    return text(f"{case.outcome}: {broken}" if broken else case.outcome)


def _new_causes(old: Results, new: Results) -> Iterator[str]:
    known = {cause_key(cause.finding) for cause in causes(old)}
    if fresh := [cause for cause in causes(new) if cause_key(cause.finding) not in known]:
        yield f"## {plural(len(fresh), 'new cause')}"
        yield from map(describe, fresh[:MOST_CAUSES])
        yield _rest(len(fresh) - MOST_CAUSES)


def _rest(count: int) -> str:
    return f"And {count} more, which `--format html` shows." if count > 0 else ""
