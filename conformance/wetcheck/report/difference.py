"""What changed between two runs: the causes that are new, fixed, or no longer judged."""

from collections.abc import Sequence

from wetcheck.outcome import blocking
from wetcheck.outcome.causes import wrong_status
from wetcheck.outcome.consequences import is_of_a_client
from wetcheck.report import markdown
from wetcheck.report.causes import Cause, causes
from wetcheck.report.markup import document, table, text
from wetcheck.report.summary import headline, plural, tally_words, titles
from wetcheck.results import CaseResult, Results

NEW, FIXED, NO_LONGER_JUDGED = "New", "Fixed", "No longer judged"
Changes = dict[str, list[Cause]]


def changes(old: Results, new: Results) -> Changes:
    """New causes are those of the new run. The others are those of the old one."""
    # A run that left out a basic scenario learns from the other one which of its findings follow from it.
    blocking.attribute(new.cases, _names(old))
    blocking.attribute(old.cases, _names(new))
    before, after = _names(old), _names(new)
    # A gap that the new profile excuses is still there.
    excused = {finding.cause for case in new.cases for finding in case.findings} - after
    retried: dict[tuple[str, str, bool], list[CaseResult]] = {}
    for case in filter(_is_fully_checked, new.cases):
        retried.setdefault(same_request(case), []).append(case)
    gone = before - after - excused
    fixed = {
        finding.cause
        for case in old.cases
        for finding in case.findings
        if finding.cause in gone and not finding.follows
        for again in retried.get(same_request(case), [])
        if again.via == case.via or not is_of_a_client(finding)
    }
    return {
        NEW: causes(new, (after - before).__contains__),
        FIXED: causes(old, fixed.__contains__),
        NO_LONGER_JUDGED: causes(old, (before - after - fixed).__contains__),
    }


def same_request(case: CaseResult) -> tuple[str, str, bool]:
    """Equal for cases that differ only in their driver. A client's job is a thing of its own."""
    return (case.id if case.capability == "client" else case.scenario or case.id), case.api, case.stream


def in_words(found: Changes, old: Results, new: Results) -> str:
    counts = [f"{len(each)} {kind.lower()}" for kind, each in found.items() if each]
    judged = [{same_request(case) for case in run.cases if case.is_judged} for run in (old, new)]
    lost = len(judged[0] - judged[1])
    coverage = f" The new run lacks a result for {plural(lost, 'case')} of the old one." if lost else ""
    if untried := sum(all(same_request(case) not in judged[0] for case, _ in each.sightings) for each in found[NEW]):
        coverage += f" The old run did not judge the cases that show {untried:,} of the new causes."
    return (f"Causes: {', '.join(counts)}." if counts else "No change.") + coverage


def render(old: Results, new: Results) -> str:
    runs = [
        [age, text(name), headline(run), tally_words(run.cases)]
        for age, name, run in zip(("Old", "New"), titles([old, new]), (old, new), strict=True)
    ]
    found = changes(old, new)
    parts = ["# wetcheck: what changed", in_words(found, old, new), table(["Run", "Target", "Verdict", "Cases"], runs)]
    for kind, group in found.items():
        if group:
            parts += [f"## {kind}", *(markdown.described(group) if kind == NEW else _listed(group))]
    return document(parts)


def _listed(found: Sequence[Cause]) -> list[str]:
    rest = len(found) - markdown.MOST_CAUSES
    return [markdown.listed(found[: markdown.MOST_CAUSES]), f"The HTML form has {rest} more." if rest > 0 else ""]


def _names(run: Results) -> set[str]:
    return {finding.cause for case in run.cases for finding in case.findings if finding.excused != "unsupported"}


def _is_fully_checked(case: CaseResult) -> bool:
    """A case that was refused or cut short did not get far enough to show that a fault is gone."""
    is_cut_short = bool(case.note) and case.outcome != "pass"
    return case.is_judged and not is_cut_short and all(wrong_status(each) != "refused" for each in case.findings)
