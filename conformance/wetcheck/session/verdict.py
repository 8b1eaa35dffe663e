"""Draws the verdict of a run."""

import platform
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version

from wetcheck.catalog import cases
from wetcheck.catalog.basics import BASIC
from wetcheck.drivers.loading import sdk_versions
from wetcheck.outcome import causes
from wetcheck.outcome.baseline import Baseline, JudgedRun
from wetcheck.outcome.grading import Grader
from wetcheck.planning.plan import Plan
from wetcheck.play.case_record import CHOSE_OTHERWISE, CaseRecord
from wetcheck.report.summary import plural
from wetcheck.results import CaseResult, Requirement, Results, Target, Verdict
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


@dataclass(frozen=True)
class Conclusion:
    results: Results
    baseline: Baseline | None  # for --write-baseline. None if the run could not judge all that it was to.


def conclude(
    plan: Plan, records: Sequence[CaseRecord], began: float, stop: str = "", selected_by: str = "", ended: bool = True
) -> Conclusion:
    """`selected_by` are the options that chose among the plan's cases. `ended` is whether all of those were played."""
    case_results = [each.result for each in records]
    all_causes = plan.grader.attribute(case_results)
    stops = _stops(records, stop)
    blocked = [each.result for each in records if _leaves_a_must_open(plan, each)]
    omissions = [f"{plural(len(blocked), 'case')} could not be judged: {blocked[0].note}"] if blocked else []
    if plan.why_cannot_conform:
        omissions.append(plan.why_cannot_conform)
    selection = _selection(plan, len(records), selected_by, has_stopped=bool(stops))
    judged_run = JudgedRun(
        case_results,
        all_causes,
        fully_checked={each.result.id for each in records if each.result.is_judged and not each.cut_short},
        is_whole=not (selection or omissions) and plan.mode not in ("none", "offline"),
        exists=lambda case_id: cases.exists(case_id, plan.catalog),
    )
    stale = plan.known_failures.stale(judged_run)
    name = plan.options.name or (f"wetcheck serve --persona {plan.profile.persona}" if plan.embedded else plan.root)
    model = next((each.model for each in records if each.model), plan.options.model or "")
    target = Target(printable(name), plan.profile.name, plan.embedded, plan.root, model, plan.mode)
    target = plan.redactor.value(target)
    run_results = new_results(draw(case_results, plan.grader, stops, stale, omissions), target, began, case_results)
    run_results.reasons += [each.found for each in records if each.found][:1]
    if reached := [each.result.id for each in records if each.reached_person]:
        run_results.reasons.append(
            f"the target accepted {plural(len(reached), 'invalid request')}, which may have reached a person. Each says"
            f" that it is a test, and we hung up on any that waited. The first: {reached[0]}"
        )
    run_results.complete, run_results.selection = not (stops or selection), selection
    run_results.requirements = _requirements(plan, case_results)
    if omissions or not ended or run_results.verdict == "unjudged":
        return Conclusion(run_results, None)
    return Conclusion(run_results, plan.replaced_failures.after(judged_run, _failing(plan, case_results)))


def _selection(plan: Plan, played: int, selected_by: str, has_stopped: bool) -> str:
    """Which part of the catalog the run played. Empty if all of it."""
    is_fewer = played < len(plan.cases) and bool(selected_by or not has_stopped)
    options = " ".join(filter(None, [plan.narrowed_by, selected_by if is_fewer else ""]))
    if not is_fewer:
        return options and f"{options}: {plural(played, 'case')}"
    return printable(f"{options or 'a selection'}: {played:,} of {len(plan.cases):,} cases")


def _failing(plan: Plan, case_results: Sequence[CaseResult]) -> dict[str, str]:
    """Each cause that fails the run, with a case that shows it. The choice is the same in every run."""
    shown = sorted(
        (finding.follows, case.scenario not in BASIC, case.id, finding.cause)
        for case in case_results
        for finding in case.findings
        if plan.grader.fails(finding)
    )
    return {cause: case_id for _, _, case_id, cause in reversed(shown)}


def _stops(records: Sequence[CaseRecord], stop: str) -> list[str]:
    outage = next((each.outage for each in records if each.outage), "")
    stop = stop or next((each.stop for each in records if each.stop), "")
    refused = [each for each in records if "refused" in map(causes.wrong_status, each.result.findings)]
    errors = {each.responses[each.symptom] for each in refused if each.symptom is not None}
    # A proxy can answer the probe by itself, although the server behind it was down from the start.
    is_behind_a_front = errors and all(error.startswith(_FROM_A_FRONT) for error in errors)
    if is_behind_a_front and not any(each.has_reply for each in records):
        stop = stop or f"no valid request got a reply: the target gave {' or '.join(sorted(errors))}"
    return list(dict.fromkeys(filter(None, [outage, stop])))


def _leaves_a_must_open(plan: Plan, record: CaseRecord) -> bool:
    return record.is_unsteady or (record.blocked and "must" in map(plan.grader.level, record.result.covers))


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
