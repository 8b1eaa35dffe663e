"""A summary for a pull request or a CI job: what works, the verdicts, and each cause once."""

from collections import Counter
from collections.abc import Iterator, Sequence

from wetcheck.report import summary, works
from wetcheck.report.causes import Cause, causes, grouped
from wetcheck.report.explanation import explanation, reach
from wetcheck.report.markup import block, document, table, text
from wetcheck.report.summary import NotMeasured, plural
from wetcheck.results import Results

# GitHub drops a job summary of more than 1 MiB.
MOST_CAUSES = 50
MOST_REASONS = 10
LONGEST_EXPLANATION = 4000


def render(results: Sequence[Results], not_measured: Sequence[NotMeasured] = ()) -> str:
    names, found = [text(name) for name in summary.titles(results)], [causes(run) for run in results]
    verdicts = [
        [
            name,
            f"**{summary.headline(run)}**",
            *map(text, (summary.who_answered(run), run.target.profile, run.started[:10])),
        ]
        for name, run in zip(names, results, strict=True)
    ]
    verdicts += [[text(absent.name), "not measured", "", "", ""] for absent in not_measured]
    tables = list(map(works.table, results, found))
    what_works = _by_api(tables[0]) if len(results) == 1 else _by_run(tables, names, results)
    parts = ["# wetcheck report", *what_works, table(["Target", "Verdict", "Answered by", "Profile", "Date"], verdicts)]
    for name, run, of_run in zip(names, results, found, strict=True):
        parts += [f"## {name}: {summary.headline(run).lower()}", *_details(run, of_run)]
    if not_measured:
        parts += ["## Not measured", *(f"{text(name)}:\n\n{block(command)}" for name, command in not_measured)]
    return document(parts)


def described(found: Sequence[Cause]) -> Iterator[str]:
    """Notes and known causes get a line each. The others come with their evidence."""
    shown = found[:MOST_CAUSES]
    yield from (_in_full(cause) for cause in shown if not (cause.is_note or cause.is_known))
    yield listed([cause for cause in shown if cause.is_note or cause.is_known])
    if len(found) > MOST_CAUSES:
        yield f"The HTML report has {plural(len(found) - MOST_CAUSES, 'more cause')}."


def listed(found: Sequence[Cause]) -> str:
    return "\n".join(f"- {cause.harm}: {text(cause.title)}: {text(cause.finding.message)}" for cause in found)


def _in_full(cause: Cause) -> str:
    details = explanation(cause.case, cause.finding)
    if len(details) > LONGEST_EXPLANATION:
        details = details.partition("\nreproduce: ")[0] + "\nreproduce: the command is long; see the HTML report"
    about = text(f"{cause.effect} {reach(cause)} The clearest is {cause.case.id}.")
    return f"**{cause.harm}: {text(cause.title)}** ({cause.level})\n\n{about}\n\n{block(details)}"


def _by_api(cells: works.Table) -> Iterator[str]:
    places = works.layout([cells])
    if apis := list(dict.fromkeys(place.api for place in places if place.api)):
        labels = {place.row: place.label for place in places if place.api}
        rows = ([text(labels[row]), *(_cell(cells, works.Place(row, api)) for api in apis)] for row in labels)
        yield table(["What works", *map(text, apis)], rows)
    yield "; ".join(f"{place.label}: {_cell(cells, place)}" for place in places if not place.api)


def _by_run(tables: Sequence[works.Table], names: Sequence[str], results: Sequence[Results]) -> Iterator[str]:
    if places := works.matrix_layout(tables):
        rows = [["answered by", "", *(text(summary.who_answered(run)) for run in results)]]
        rows += [[text(place.label), text(place.api), *(_cell(each, place) for each in tables)] for place in places]
        yield table(["What works", "API", *names], rows)


def _cell(cells: works.Table, place: works.Place) -> str:
    if not place.exists:
        return ""
    cell = cells.get(place, works.Cell())
    return f"**{text(cell.words)}**" if cell.state == "broken" else text(cell.words)


def _details(run: Results, found: Sequence[Cause]) -> Iterator[str]:
    facts = {"model": run.target.model, "operator": run.target.operator, **run.versions}
    yield text(f"{summary.tally_words(run.cases)}. {summary.tokens_used(run)}")
    yield text(", ".join(f"{name} {value}" for name, value in facts.items() if value))
    yield "\n".join(f"- {text(caveat)}" for caveat in summary.caveats(run))
    for heading, group in grouped(found).items():
        yield from [f"### {heading}", *described(group)]
    errors = Counter(case.note for case in run.cases if case.outcome == "error")
    for note, count in errors.most_common(MOST_REASONS):
        yield f"**Error** in {plural(count, 'case')}\n\n{block(note[-LONGEST_EXPLANATION:])}"
    unjudged = Counter(each.unjudged.partition(": ")[0] for each in run.requirements.values() if each.unjudged)
    if unjudged:
        yield f"{plural(unjudged.total(), 'requirement')} not judged:"
        yield "\n".join(f"- {count}: {text(why)}" for why, count in unjudged.most_common(MOST_REASONS))
