"""Finds the faults that spoil many cases, so that each is reported once, under its own name.

A few basic scenarios send the plainest request of their kind. If one of them shows a fault, the same fault in a case
that builds on it says nothing new about that case. It takes the basic scenario's cause.
"""

import re
from collections.abc import Collection, Sequence
from itertools import chain

from wetcheck.catalog.basics import BASIC, ONE_MORE, PLAIN, TOOLS
from wetcheck.outcome import causes
from wetcheck.results import CaseResult, Finding

_WITH_A_DIGIT = re.compile(r"[\w-]*\d[\w-]*")  # an id, an index or a size
MODEL_REFUSES = "the model refuses"


def attribute(cases: Sequence[CaseResult], known: Collection[str] = ()) -> None:
    """Changes the cases in place. A case whose request is refused for such a fault becomes `blocked`.

    `known` are the causes in a baseline. They stand in for a basic scenario that the run left out.
    """
    basics: dict[str, list[CaseResult]] = {scenario: [] for scenario in BASIC}
    others: list[CaseResult] = []
    for case in cases:
        basics.get(case.scenario, others).append(case)
    for case in chain(*basics.values(), others):
        for finding in case.findings:
            if cause := _basic_cause(case, finding, basics, known):
                own = finding.cause
                for each in case.findings:
                    if each.cause == own:
                        each.cause, each.follows = cause, True
                if causes.wrong_status(finding):
                    _block(case, finding)
    _block_refusals(cases)
    _skip_repeated_refusals(cases)


def _basic_cause(
    case: CaseResult, finding: Finding, basics: dict[str, list[CaseResult]], known: Collection[str]
) -> str:
    status = causes.wrong_status(finding)
    is_of_scenario = finding.cause == causes.name(finding, case.api, case.scenario)
    if not is_of_scenario or status == "accepted" or finding.excused == "unsupported":
        return ""
    body = exchange.request_body if (exchange := case.evidence_of(finding)) else ""
    # A long body is clipped, so it may not show the tools.
    body += TOOLS * ("tools" in case.capability)
    for scenario, basic in (BASIC if status == "refused" else PLAIN).items():
        if scenario == case.scenario:
            break
        if (basic.stream and not case.stream) or not re.search(basic.sends, body):
            continue
        played = [each for each in basics[scenario] if each.api == case.api and each.stream <= case.stream]
        for origin in (origin for each in played for origin in each.findings if origin.excused != "unsupported"):
            if _is_same_fault(origin, finding, same_words=scenario in ONE_MORE):
                return origin.cause
        requirement = basic.requirement if status == "refused" else finding.requirement
        listed = causes.name(finding, case.api, scenario).replace(finding.requirement, requirement, 1)
        if not played and listed in known:
            return listed
    return ""


def _is_same_fault(origin: Finding, finding: Finding, same_words: bool) -> bool:
    if origin.level != "must" and finding.level == "must":
        return False
    if not causes.wrong_status(finding):
        return origin.requirement == finding.requirement and causes.aspect(origin) == causes.aspect(finding)
    one, other = origin.got or "", finding.got or ""
    has_same_words = _WITH_A_DIGIT.sub("", one) == _WITH_A_DIGIT.sub("", other)
    return causes.wrong_status(origin) == "refused" and one[:3] == other[:3] and (has_same_words or not same_words)


def _block(case: CaseResult, refusal: Finding) -> None:
    """The case still fails if it broke a `must` before the refusal."""
    earlier = (finding for finding in case.findings if finding.exchange < refusal.exchange and not finding.follows)
    if not any(finding.level == "must" and finding.excused != "unsupported" for finding in earlier):
        case.outcome, case.note = "blocked", f"blocked by {refusal.cause}"


def _block_refusals(cases: Sequence[CaseResult]) -> None:
    """The refusal of an invalid variant proves nothing while its valid scenario is refused too."""
    notes = {(case.scenario, case.api, case.stream): case.note for case in cases if case.outcome == "blocked"}
    for case in cases:
        note = notes.get((case.scenario.rpartition("/")[0], case.api, case.stream))
        if note and case.outcome == "inconclusive":
            case.outcome, case.note = "blocked", note


def _skip_repeated_refusals(cases: Sequence[CaseResult]) -> None:
    """A field that the model refuses is unsupported in one case of each API. Its other cases cannot be tried."""
    first: dict[tuple[str, str], CaseResult] = {}
    for case in sorted(cases, key=lambda case: (case.scenario.count("/"), case.stream)):
        is_refused = case.outcome == "unsupported" and case.note.startswith(MODEL_REFUSES)
        if is_refused and (shown := first.setdefault((case.api, case.note), case)) is not case:
            case.outcome, case.note = "skipped", f"{case.note}, as {shown.scenario} shows"
