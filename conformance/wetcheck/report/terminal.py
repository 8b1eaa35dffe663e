"""Results for a terminal: what works, the worst causes, and the verdict, on little more than one screen."""

import contextlib
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from textwrap import indent
from typing import get_args

from rich.console import Console
from rich.text import Text

from wetcheck.report import summary, works
from wetcheck.report.causes import KNOWN, NEW, NOTES, Cause, causes, grouped, in_order
from wetcheck.report.explanation import explanation, reach
from wetcheck.report.summary import plural
from wetcheck.results import CaseResult, Outcome, Results
from wetcheck_io.printable import one_line, printable

# This leaves room for what a command prints around it, within 80 lines.
MAX_LINES = 72
MAX_REASONS = 5
_LISTED_CAUSES = 10
_LONGEST_COMMAND = 600
_WIDEST_CELL = 44

_STYLES = {
    "works": "green",
    "partly": "yellow",
    "broken": "red",
    "not offered": "blue",
    "not shown": "magenta",
    "FAIL": "bold red",
    "WARN": "bold yellow",
    "conforms": "bold green",
    "fails": "bold red",
    "unjudged": "bold yellow",
}


class _Terminal(Console):
    def on_broken_pipe(self) -> None:
        """If a reader such as `head` closes the pipe, the exit status must still give the verdict."""
        with contextlib.suppress(SystemExit):
            super().on_broken_pipe()


def say(text: str) -> None:
    _Terminal().out(text, highlight=False)


def show(results: Results, folder: object = None) -> None:
    """`folder` is where the results were written."""
    _Terminal(highlight=False, soft_wrap=True).print(Text("\n").join(_lines(results, folder)))


def summary_text(results: Results, folder: object = None) -> str:
    return "".join(f"{line.plain}\n" for line in _lines(results, folder))


def explained(case: CaseResult) -> str:
    """One case with its findings, for a test's failure."""
    lines = [f"{case.outcome.upper()} {one_line(case.id)}        {one_line(case.location)}".rstrip()]
    findings = [finding for finding in in_order(case.findings) if not finding.excused]
    for _, of_exchange in groupby(findings, lambda finding: finding.exchange):
        together = list(of_exchange)
        lines += [indent(explanation(case, each, with_command=each is together[-1]), "  ") for each in together]
    return "\n".join([*lines, indent(printable(case.note), "  ")] if case.outcome == "error" else lines)


def _lines(results: Results, folder: object) -> list[Text]:
    # When the run stopped at its start, the one message that matters should stand alone.
    if all(case.outcome == "skipped" for case in results.cases):
        return list(_verdict(results, ""))
    found = causes(results)
    opening = list(_what_works(results, works.table(results, found)))
    closing = [*map(Text, _about_the_run(results, found, folder)), *_verdict(results, _totals(results))]
    groups = grouped(found)
    shown = [cause for heading, group in groups.items() if heading not in (NOTES, KNOWN) for cause in group]
    opening += [Text("These failures are new. The baseline does not list them.", "bold")] * (NEW in groups)
    return [*opening, *_worst(shown, MAX_LINES - len(opening) - len(closing)), *closing]


def _what_works(results: Results, table: works.Table) -> Iterator[Text]:
    places = works.layout([table])
    if results.selection:  # rows that the user left out would only bury the others
        places = [place for place in places if any(place.row == each.row for each in table)]
    if not places:
        return
    apis = list(dict.fromkeys(place.api for place in places if place.api))
    cells = {place: table.get(place, works.Cell()) for place in places}
    rows = {"What works": [Text(one_line(api), "bold") for api in apis]}
    for row, label in {place.row: place.label for place in places if place.api}.items():
        in_row = [works.Place(row, api) for api in apis]
        rows[one_line(label)] = [_cell(cells.get(place, works.Cell())) if place.exists else Text() for place in in_row]
    first, widths = max(map(len, rows)), [max(map(len, column)) for column in zip(*rows.values(), strict=True)]
    for label, row_cells in rows.items():
        padded = (cell + " " * (width - len(cell)) for cell, width in zip(row_cells, widths, strict=True))
        line = Text("  ").join([Text(label.ljust(first)), *padded])
        line.rstrip()
        yield line
    if small := [Text(f"{place.label}: ") + _cell(cell) for place, cell in cells.items() if not place.api]:
        yield Text("; ").join(small)
    yield Text(one_line(f"Answered by {summary.who_answered(results)}."))
    yield Text()


def _cell(cell: works.Cell) -> Text:
    return Text(one_line(cell.words, _WIDEST_CELL), _STYLES[cell.state])


def _worst(found: Sequence[Cause], room: int) -> list[Text]:
    """The first causes in full, and the next ones on a line each."""
    lines: list[Text] = []
    rest = list(found)
    while rest and len(lines) + len(block := _in_full(rest[0])) + min(len(rest) - 1, _LISTED_CAUSES) + 2 <= room:
        lines += block
        del rest[0]
    # What fails the run must not be crowded out by warnings.
    listed = sorted(rest, key=lambda cause: not cause.fails)[: max(room - len(lines) - 2, 1)]
    lines += [_in_short(cause) for cause in rest if cause in listed]
    if len(rest) > len(listed):
        lines.append(Text(f"… and {plural(len(rest) - len(listed), 'more cause')}"))
    return [*lines, Text()] if rest else lines


def _heading(cause: Cause) -> Text:
    label = "FAIL" if cause.fails else "WARN"
    return Text.assemble((label, _STYLES[label]), f" {cause.harm}: ", (one_line(cause.title, 150), "bold"))


def _in_short(cause: Cause) -> Text:
    clients = f"; it breaks {', '.join(cause.clients)}" if cause.clients else ""
    why = f"; it fails through {cause.fails_through}" if cause.fails_through else ""
    return _heading(cause) + f": {one_line(cause.finding.message, 90)}{one_line(why + clients)}"


def _in_full(cause: Cause) -> list[Text]:
    case, exchange = cause.case, cause.case.evidence_of(cause.finding)
    has_short_command = exchange is not None and len(exchange.reproduce) <= _LONGEST_COMMAND
    lines = [
        one_line(f"{cause.effect} {reach(cause)}"),
        f"in {one_line(case.id)}    {one_line(case.location)}".rstrip(),
        *explanation(case, cause.finding, has_short_command).split("\n"),
    ]
    return [_heading(cause), *(Text(f"  {line}") for line in lines), Text()]


def _about_the_run(results: Results, found: Sequence[Cause], folder: object) -> Iterator[str]:
    if broken := next((case for case in results.cases if case.outcome == "error"), None):
        yield from [*explained(broken).split("\n")[:6], ""]
    # Reasons are counted without their details, which follow a colon or a status in brackets.
    unjudged = [each.unjudged for each in results.requirements.values() if each.unjudged and results.complete]
    if reasons := Counter(re.split(r": | \(\d", reason)[0] for reason in unjudged):
        yield f"{plural(reasons.total(), 'requirement')} not judged:"
        yield from (f"{count:>5}  {one_line(reason, 150)}" for reason, count in reasons.most_common(MAX_REASONS))
    if found:
        counts = [f"{heading}: {len(group)}." for heading, group in grouped(found).items()]
        where = shlex.quote(str(folder)) if folder else "FOLDER"
        yield one_line(
            f"{' '.join(counts)} To see all, with their evidence: wetcheck report {where} --out report.html", 999
        )
    if tokens := summary.tokens_used(results):
        yield tokens
    if results.target.embedded:
        # A user who forgot the URL must not think that this verdict is about their own server.
        yield "The target was the embedded reference server; --base-url names another."


def _verdict(results: Results, totals: str) -> Iterator[Text]:
    style = _STYLES["unjudged" if summary.scope(results) and results.verdict == "conforms" else results.verdict]
    yield Text.assemble((f"{summary.headline(results)}.", style), totals)
    reasons = [*results.reasons, *([f"selected: {results.selection}"] if results.selection else [])]
    yield from (Text(f"  {one_line(reason, 600)}") for reason in reasons[:MAX_REASONS])
    if len(reasons) > MAX_REASONS:
        yield Text(f"  … and {len(reasons) - MAX_REASONS:,} more in results.json")


def _totals(results: Results) -> str:
    tally = summary.tally(results.cases)
    counts = ", ".join(f"{tally[outcome]:,} {outcome}" for outcome in get_args(Outcome) if outcome in tally)
    if known := summary.known_failures(results):
        counts += f" ({known:,} in the baseline)"
    return f" {counts} in {results.seconds:.1f} s{'' if results.complete or results.selection else '; incomplete'}."
