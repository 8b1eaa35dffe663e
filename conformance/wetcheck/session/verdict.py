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
from wetcheck.drivers.loading import sdk_versions
from wetcheck.outcome import baseline, blocking
from wetcheck.outcome.grading import Grader
from wetcheck.planning.plan import Plan
from wetcheck.play.case_record import CHOSE_OTHERWISE, CaseRecord
from wetcheck.report import junit, markdown
from wetcheck.report.summary import plural
from wetcheck.results import CaseResult, Requirement, Results, Target, Verdict
from wetcheck_io.errors import InputError
from wetcheck_io.printable import printable


def draw(
    case_results: Sequence[CaseResult],
    grader: Grader,
    stops: Sequence[str] = (),
    stale: Sequence[str] = (),
    omissions: Sequence[str] = (),
) -> tuple[Verdict, list[str]]:
    """Any of `stops` makes the verdict `unjudged`. Any of `omissions` does so only if no case fails."""
    errors = sum(case.outcome == "error" for case in case_results)
    stops = [*stops, *([f"{plural(errors, 'case')} ended in an error of wetcheck's own"] if errors else [])]
    if stops:
        return "unjudged", stops
    if stale or any(
        grader.fails(finding) and not finding.excused for case in case_results for finding in case.findings
    ):
        return "fails", [*(f"stale baseline entry: {entry}" for entry in stale), *omissions]
    is_judged = any(case.outcome in ("pass", "warn", "fail") or case.note == CHOSE_OTHERWISE for case in case_results)
    if not omissions and not is_judged:
        omissions = ["nothing was judged"]
    return "unjudged" if omissions else "conforms", list(omissions)


def new_results(
    verdict: tuple[Verdict, list[str]], target: Target, began: float, case_results: list[CaseResult]
) -> Results:
    return Results(
        verdict=verdict[0],
        reasons=verdict[1],
        target=target,
        started=datetime.fromtimestamp(began, UTC).isoformat(timespec="seconds"),
        seconds=round(time.time() - began, 2),
        versions={"python": platform.python_version(), "wetcheck": version("wetcheck")} | sdk_versions(),
        cases=case_results,
    )


def conclude(plan: Plan, records: Sequence[CaseRecord], began: float, stop: str = "", complete: bool = True) -> Results:
    case_results = [each.result for each in records]
    blocking.attribute(case_results)
    stops = list(dict.fromkeys(filter(None, [stop, *(each.stop for each in records)])))[:1]
    blocked = [each.result for each in records if each.blocked and plan.grader.level(each.result.covers[0]) == "must"]
    omissions = [f"{plural(len(blocked), 'case')} could not be judged: {blocked[0].note}"] if blocked else []
    if plan.why_cannot_conform:
        omissions.append(plan.why_cannot_conform)
    fully_checked = {each.result.id for each in records if each.result.is_judged and not each.cut_short}
    stale = baseline.stale(
        plan.known_failures, case_results, fully_checked, lambda case_id: cases.exists(case_id, plan.catalog)
    )
    name = plan.options.name or (f"wetcheck serve --persona {plan.profile.persona}" if plan.embedded else plan.root)
    model = next((each.model for each in records if each.model), plan.options.model or "")
    target = Target(printable(name), plan.profile.name, plan.embedded, plan.root, model, plan.mode)
    run_results = new_results(draw(case_results, plan.grader, stops, stale, omissions), target, began, case_results)
    statuses = [status for each in records for status in each.statuses]
    if run_results.verdict == "fails" and len(statuses) > 1 and len(set(statuses)) == 1 and statuses[0] >= 400:
        run_results.reasons.insert(0, f"the target answered every request with status {statuses[0]}")
    run_results.complete = complete and not stops
    run_results.requirements = _requirements(plan, case_results)
    return run_results


def prepare_folder(folder: Path) -> None:
    """Creates the folder and tries to write in it, so that a wrong --out is reported before the run."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"--out {folder}: {error.strerror}") from None


def save(run_results: Results, folder: Path) -> None:
    results.write(run_results, folder)
    (folder / "junit.xml").write_text(junit.render(run_results), encoding="utf-8")
    (folder / "summary.md").write_text(markdown.render([run_results]), encoding="utf-8")


def failures(plan: Plan, run_results: Results) -> baseline.Failures:
    """A new baseline. It keeps the earlier entries of cases that this run did not judge."""
    earlier = plan.replaced_failures
    kept = {case_id: listed for case_id, listed in earlier.items() if cases.exists(case_id, plan.catalog)}
    return kept | {
        case.id: [finding.requirement for finding in case.findings if plan.grader.fails(finding)]
        for case in run_results.cases
        if case.is_judged
    }


def _requirements(plan: Plan, case_results: Sequence[CaseResult]) -> dict[str, Requirement]:
    """The requirements that scenarios cover, and any others that a case broke."""
    unjudged = {
        name: f"no caller can observe it: {entry.requirement.unobservable}"
        if entry.requirement.unobservable
        else "no case was selected"
        for name, entry in plan.catalog.ledger.items()
        if entry.requirement.by == "scenario" and plan.grader.level(name)
    }
    for case in sorted(case_results, key=lambda case: case.is_judged):
        for name in filter(plan.grader.level, case.covers):
            unjudged[name] = "" if case.is_judged else case.note.partition("\n")[0]
    unjudged |= {finding.requirement: "" for case in case_results for finding in case.findings}
    return {name: plan.grader.described(name, reason) for name, reason in sorted(unjudged.items())}
