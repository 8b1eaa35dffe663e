"""A summary for a pull request or a CI job: the verdicts, the topics, and each cause once."""

from collections import Counter
from collections.abc import Iterator, Sequence

from wetcheck.report.causes import Cause, causes
from wetcheck.report.explanation import explanation
from wetcheck.report.markup import block, document, table, text
from wetcheck.report.summary import VERDICTS, NotMeasured, caveats, plural, tally_words, titles, topic_rows
from wetcheck.results import CaseResult, Results

# GitHub drops a job summary of more than 1 MiB.
MOST_CAUSES = 50
MOST_NOTES = 10
LONGEST_EXPLANATION = 4000


def render(results: Sequence[Results], not_measured: Sequence[NotMeasured] = ()) -> str:
    names = [text(name) for name in titles(results)]
    verdicts = [
        [name, f"**{VERDICTS[run.verdict]}**", tally_words(run.cases), text(run.target.profile), text(run.started[:10])]
        for name, run in zip(names, results, strict=True)
    ]
    verdicts += [[text(absent.name), "not measured", "", "", ""] for absent in not_measured]
    parts = ["# wetcheck report", table(["Target", "Verdict", "Cases", "Profile", "Date"], verdicts)]
    if topics := topic_rows(results):
        rows = ([text(topic), *map(_cell, cells)] for topic, cells in topics.items())
        parts.append(table(["Topic", *names], rows))
    for name, run in zip(names, results, strict=True):
        parts += [f"## {name}: {VERDICTS[run.verdict].lower()}", *_details(run)]
    if not_measured:
        parts += ["## Not measured", *(f"{text(name)}:\n\n{block(command)}" for name, command in not_measured)]
    return document(parts)


def describe(cause: Cause) -> str:
    finding, others = cause.finding, len(cause.cases) - 1
    heading = f"**{text(finding.requirement)}** ({finding.level}) in {text(cause.case.id)}"
    details = explanation(cause.case, finding)
    if len(details) > LONGEST_EXPLANATION:
        details = details.partition("\nreproduce: ")[0] + "\nreproduce: the command is long; see the HTML report"
    more = f" and {plural(others, 'more case')}" if others else ""
    return f"{heading}{more}\n\n{block(details)}"


def _cell(cases: list[CaseResult]) -> str:
    words = tally_words(cases)
    return f"**{words}**" if any(case.outcome in ("fail", "error") for case in cases) else words


def _details(run: Results) -> Iterator[str]:
    facts = {"model": run.target.model, "operator": run.target.operator, **run.versions}
    yield text(", ".join(f"{name} {value}" for name, value in facts.items() if value))
    yield "\n".join(f"- {text(caveat)}" for caveat in caveats(run))
    found = causes(run)
    yield from map(describe, found[:MOST_CAUSES])
    if len(found) > MOST_CAUSES:
        yield f"The HTML report has {plural(len(found) - MOST_CAUSES, 'more cause')}."
    errors = Counter(case.note for case in run.cases if case.outcome == "error")
    for note, count in errors.most_common(MOST_NOTES):
        yield f"**Error** in {plural(count, 'case')}\n\n{block(note[-LONGEST_EXPLANATION:])}"
    unjudged = Counter(each.unjudged.partition(": ")[0] for each in run.requirements.values() if each.unjudged)
    if unjudged:
        yield f"{plural(unjudged.total(), 'requirement')} not judged:"
        yield "\n".join(f"- {count}: {text(why)}" for why, count in unjudged.most_common(MOST_NOTES))
