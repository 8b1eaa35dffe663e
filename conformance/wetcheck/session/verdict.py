"""Draws the verdict of a run, and writes its files."""

import platform
import tempfile
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from wetcheck import results
from wetcheck.catalog import cases
from wetcheck.outcome import baseline
from wetcheck.outcome.grading import Grader
from wetcheck.planning.plan import Plan
from wetcheck.play.case_result import CHOSE_OTHERWISE, Played
from wetcheck.report import junit, markdown
from wetcheck.report.summary import plural
from wetcheck.results import CaseResult, Requirement, Results, Target, Verdict
from wetcheck_io.errors import InputError
from wetcheck_io.printable import printable


def draw(
    judged: Sequence[CaseResult],
    grader: Grader,
    stops: Sequence[str] = (),
    stale: Sequence[str] = (),
    gaps: Sequence[str] = (),
) -> tuple[Verdict, list[str]]:
    """`stops` make any verdict unsafe. `gaps` only keep a run from being green."""
    errors = sum(case.outcome == "error" for case in judged)
    stops = [*stops, *([f"{plural(errors, 'case')} ended in an error of wetcheck's own"] if errors else [])]
    if stops:
        return "unjudged", stops
    if stale or any(grader.fails(finding) and not finding.excused for case in judged for finding in case.findings):
        return "fails", [*(f"stale baseline entry: {entry}" for entry in stale), *gaps]
    is_judged = any(case.outcome in ("pass", "warn", "fail") or case.note == CHOSE_OTHERWISE for case in judged)
    if not gaps and not is_judged:
        gaps = ["nothing was judged"]
    return "unjudged" if gaps else "conforms", list(gaps)


def stamped(verdict: tuple[Verdict, list[str]], target: Target, began: float, judged: list[CaseResult]) -> Results:
    return Results(
        verdict=verdict[0],
        reasons=verdict[1],
        target=target,
        started=datetime.fromtimestamp(began, UTC).isoformat(timespec="seconds"),
        seconds=round(time.time() - began, 2),
        versions={"python": platform.python_version()}
        | {name: version(name) for name in ("wetcheck", "openai", "anthropic")},
        cases=judged,
    )


def conclude(plan: Plan, played: Sequence[Played], began: float, stop: str = "", complete: bool = True) -> Results:
    judged = [each.case for each in played]
    stops = list(dict.fromkeys(filter(None, [stop, *(each.stop for each in played)])))[:1]
    blocked = [each.case for each in played if each.blocked and plan.grader.level(each.case.covers[0]) == "must"]
    gaps = [f"{plural(len(blocked), 'case')} could not be judged: {blocked[0].note}"] if blocked else []
    if plan.why_never_green:
        gaps.append(plan.why_never_green)
    whole = {each.case.id for each in played if each.case.is_judged and not each.cut_short}
    stale = baseline.stale(plan.known_failures, judged, whole, lambda case_id: cases.exists(case_id, plan.catalog))
    name = plan.options.name or (f"wetcheck serve --persona {plan.profile.persona}" if plan.embedded else plan.root)
    model = next((each.model for each in played if each.model), plan.options.model or "")
    target = Target(printable(name), plan.profile.name, plan.embedded, plan.root, model, plan.mode)
    outcome = stamped(draw(judged, plan.grader, stops, stale, gaps), target, began, judged)
    statuses = [status for each in played for status in each.statuses]
    if outcome.verdict == "fails" and len(statuses) > 1 and len(set(statuses)) == 1 and statuses[0] >= 400:
        outcome.reasons.insert(0, f"the target answered every request with status {statuses[0]}")
    outcome.complete = complete and not stops
    outcome.requirements = _requirements(plan, judged)
    return outcome


def make_room(folder: Path) -> None:
    """Learn before a run, not after it, that its results cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"--out {folder}: {error.strerror}") from None


def save(outcome: Results, folder: Path) -> None:
    results.write(outcome, folder)
    (folder / "junit.xml").write_text(junit.render(outcome), encoding="utf-8")
    (folder / "summary.md").write_text(markdown.render([outcome]), encoding="utf-8")


def failures(plan: Plan, outcome: Results) -> baseline.Failures:
    """A new baseline. It keeps the earlier entries of cases that this run did not judge."""
    earlier = plan.replaced_failures
    kept = {case_id: listed for case_id, listed in earlier.items() if cases.exists(case_id, plan.catalog)}
    return kept | {
        case.id: [finding.requirement for finding in case.findings if plan.grader.fails(finding)]
        for case in outcome.cases
        if case.is_judged
    }


def _requirements(plan: Plan, judged: Sequence[CaseResult]) -> dict[str, Requirement]:
    """Those that scenarios try, and those of the judge that some case broke."""
    unjudged = {
        name: f"no caller can observe it: {entry.requirement.unobservable}"
        if entry.requirement.unobservable
        else "no case was selected"
        for name, entry in plan.catalog.ledger.items()
        if entry.requirement.by == "scenario" and plan.grader.level(name)
    }
    for case in sorted(judged, key=lambda case: case.is_judged):
        for name in filter(plan.grader.level, case.covers):
            unjudged[name] = "" if case.is_judged else case.note.partition("\n")[0]
    unjudged |= {finding.requirement: "" for case in judged for finding in case.findings}
    return {name: plan.grader.described(name, reason) for name, reason in sorted(unjudged.items())}
