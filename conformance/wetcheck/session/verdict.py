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

_FROM_A_FRONT = ("401", "402", "403", "407", "502", "504")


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
    stops = _stops(records, stop)
    blocked = [each.result for each in records if _leaves_a_must_open(plan, each)]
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
    if reached := [each.result.id for each in records if each.reached_person]:
        run_results.reasons.append(
            f"the target accepted {plural(len(reached), 'invalid request')}, which may have reached a person. Each says"
            f" that it is a test, and we hung up on any that waited. The first: {reached[0]}"
        )
    run_results.complete = complete and not stops
    run_results.requirements = _requirements(plan, case_results)
    return run_results


def _stops(records: Sequence[CaseRecord], stop: str) -> list[str]:
    outage = next((each.outage for each in records if each.outage), "")
    stop = stop or next((each.stop for each in records if each.stop), "")
    errors = {each.responses[each.symptom] for each in records if each.symptom is not None}
    # What stands in front of a server can pass the probe alone, while the server was down from the start.
    is_behind_a_front = errors and all(error.startswith(_FROM_A_FRONT) for error in errors)
    if is_behind_a_front and not any(each.has_reply for each in records):
        stop = stop or f"no request got a reply: the target gave {' or '.join(sorted(errors))}"
    return list(dict.fromkeys(filter(None, [outage, stop])))


def _leaves_a_must_open(plan: Plan, record: CaseRecord) -> bool:
    return record.is_unsteady or (record.blocked and plan.grader.level(record.result.covers[0]) == "must")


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
