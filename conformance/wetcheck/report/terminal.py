"""Results for a terminal: each cause once, a summary by topic, and the verdict."""

import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from io import StringIO
from itertools import groupby
from textwrap import indent
from typing import get_args

from rich.console import Console
from rich.table import Table
from rich.text import Text

from wetcheck.report.causes import Cause, causes, counted
from wetcheck.report.explanation import explanation
from wetcheck.report.summary import VERDICTS, by_topic, known_failures, plural, tally
from wetcheck.results import CaseResult, Finding, Outcome, Results
from wetcheck_io.printable import one_line, printable

MAX_CAUSES = 25
MAX_REASONS = 10

_COLOURS = {"pass": "green", "fail": "red", "error": "red", "warn": "yellow"}
_VERDICT_COLOURS = {"conforms": "green", "fails": "red", "unjudged": "yellow"}


class _Terminal(Console):
    def on_broken_pipe(self) -> None:
        """If a reader such as `head` closes the pipe, the exit status must still give the verdict."""
        with contextlib.suppress(SystemExit):
            super().on_broken_pipe()


def say(text: str) -> None:
    _Terminal().out(text, highlight=False)


def explained(case: CaseResult, findings: Sequence[Finding] | None = None, label: str = "") -> str:
    lines = [f"{label or case.outcome.upper()} {one_line(case.id)}        {one_line(case.location)}".rstrip()]
    for _, of_exchange in groupby(counted(case) if findings is None else findings, lambda finding: finding.exchange):
        together = list(of_exchange)
        lines += [indent(explanation(case, each, with_command=each is together[-1]), "  ") for each in together]
    return "\n".join([*lines, indent(printable(case.note), "  ")] if case.outcome == "error" else lines)


def show(results: Results) -> None:
    console = _Terminal(highlight=False, soft_wrap=True)
    found = [cause for cause in causes(results) if cause.finding.level != "assumed" or results.target.embedded]
    # Causes that show in the very same cases are most likely one bug, so they share a heading.
    alike: defaultdict[tuple[str, ...], list[Cause]] = defaultdict(list)
    for cause in found[:MAX_CAUSES]:
        alike["WARN" if cause.finding.level == "should" else "FAIL", *(case.id for case in cause.cases)].append(cause)
    for (label, _, *others), group in alike.items():
        text = Text(explained(group[0].case, [cause.finding for cause in group], label))
        text.stylize(f"bold {_COLOURS[label.lower()]}", 0, len(label))
        if others:
            text.append(f"\n  the same shows in {plural(len(others), 'other case')}", "dim")
        console.print(text, end="\n\n")
    if len(found) > MAX_CAUSES:
        console.print(f"… and {plural(len(found) - MAX_CAUSES, 'more cause')}; `wetcheck report` shows them all.\n")
    errors = {case.note: case for case in results.cases if case.outcome == "error"}
    for case in list(errors.values())[:MAX_REASONS]:
        console.print(Text(explained(case)), end="\n\n")
    _summarise(results, console)


def summary_text(results: Results) -> str:
    buffer = StringIO()
    _summarise(results, Console(file=buffer, soft_wrap=True, width=120))
    return buffer.getvalue()


def _summarise(results: Results, console: Console) -> None:
    # When the run stopped at its start, the one message that matters should stand alone.
    has_judged = any(case.outcome != "skipped" for case in results.cases)
    if has_judged:
        console.print(_topics(results))
    if results.complete:
        _unjudged(results, console)
    if results.target.embedded and has_judged:
        # A user who forgot the URL must not think that this verdict is about their own server.
        console.print("The target was the embedded reference server; --base-url names another.")
    verdict = (f"{VERDICTS[results.verdict]}.", f"bold {_VERDICT_COLOURS[results.verdict]}")
    console.print(Text.assemble(verdict, _totals(results) if has_judged else ""))
    for reason in results.reasons[:MAX_REASONS]:
        console.print(Text(f"  {one_line(reason, 600)}"))
    if len(results.reasons) > MAX_REASONS:
        console.print(f"  … and {len(results.reasons) - MAX_REASONS:,} more in results.json")


def _counts(cases: Sequence[CaseResult]) -> dict[Outcome, int]:
    """With `pass` first."""
    counts = tally(cases)
    return {outcome: counts[outcome] for outcome in get_args(Outcome) if outcome in counts}


def _totals(results: Results) -> str:
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in _counts(results.cases).items())
    if known := known_failures(results):
        counts += f" ({known:,} in the baseline)"
    return f" {counts} in {results.seconds:.1f} s{'' if results.complete else '; incomplete'}."


def _topics(results: Results) -> Table:
    outcomes = _counts(results.cases)
    table = Table("topic", box=None, pad_edge=False)
    for outcome in outcomes:
        table.add_column(outcome, justify="right", style=_COLOURS.get(outcome, "dim"))
    for topic, cases in sorted(by_topic(results).items()):
        counts = tally(cases)
        table.add_row(Text(one_line(topic)), *(f"{counts[each]:,}" if each in counts else "" for each in outcomes))
    table.add_row()
    return table


def _unjudged(results: Results, console: Console) -> None:
    # Reasons are counted without their details, which follow a colon or a status in brackets.
    unjudged = [each.unjudged for each in results.requirements.values() if each.unjudged]
    reasons = Counter(re.split(r": | \(\d", reason)[0] for reason in unjudged)
    if reasons:
        console.print(f"{plural(reasons.total(), 'requirement')} not judged:")
        for reason, count in reasons.most_common(MAX_REASONS):
            console.print(Text(f"{count:>5}  {one_line(reason, 150)}"))
        console.print()
