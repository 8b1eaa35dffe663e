"""Gathers a run's findings by cause, and ranks the causes by what a user loses."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, get_args

from wetcheck.catalog.basics import BASIC, PLAIN
from wetcheck.outcome.causes import wrong_status
from wetcheck.outcome.consequences import is_of_a_client
from wetcheck.results import HARM_MEANINGS, HARMS, CaseResult, Finding, Harm, Level, Results

NEW, NOTES, KNOWN = "New causes", "Notes", "In the baseline"
_LEVELS: tuple[Level, ...] = get_args(Level)
# These rank high although few cases show them: only a few send a long prompt, and a cut one spoils the whole answer.
_LOSES_THE_INPUT = ("prompt.whole",)
_NAME = re.compile(r"(?P<requirement>\S*) \[(?P<api>[^\]]*)\] ?(?P<place>.*)", re.DOTALL)


class Sighting(NamedTuple):
    case: CaseResult
    finding: Finding


class Cause:
    """One fault. It has several names if it shows on several APIs, or in several scenarios of one requirement."""

    def __init__(self, run: Results, sightings: list[Sighting]) -> None:
        self.run, self.sightings = run, sightings
        self.case, self.finding = min(sightings, key=_clarity)
        self.names = sorted({finding.cause for _, finding in sightings})
        self.cases = list({id(case): case for case, _ in sightings}.values())
        self.harm: Harm = min((finding.harm for _, finding in sightings), key=HARMS.index)
        self.level: Level = min((finding.level for _, finding in sightings), key=_LEVELS.index)
        self.apis = sorted({case.api for case in self.cases})
        self.clients = sorted({case.via for case, finding in sightings if is_of_a_client(finding)})
        self.is_known = _is_known(run, sightings)
        is_required = any(finding.is_required(run.target.embedded) for _, finding in sightings)
        self.fails = is_required and not self.is_known
        self.is_note = not is_required and (self.level == "assumed" or self.harm == "cosmetic")

    @cached_property
    def rank(self) -> tuple[object, ...]:
        """A sort key. Within one harm, a fault that ordinary use meets comes before one that needs a mistake."""
        is_an_error = wrong_status(self.finding) in ("accepted", "another status")
        needs_a_mistake = is_an_error or all(case.capability == "errors" for case in self.cases)
        stages = self.is_known, self.is_note, HARMS.index(self.harm), _LEVELS.index(self.level)
        return (
            *stages,
            self.finding.level == "assumed",
            needs_a_mistake,
            self.finding.requirement not in _LOSES_THE_INPUT,
            not self.clients,
            self.case.scenario not in BASIC,
            -len(self.cases),
        )

    @property
    def title(self) -> str:
        """Such as `chat.shape [chat] /created`. Of several scenarios it names the clearest."""
        name = _NAME.fullmatch(self.finding.cause)
        return (
            f"{name['requirement']} [{', '.join(self.apis)}] {name['place']}".rstrip() if name else self.finding.cause
        )

    @property
    def fails_through(self) -> str:
        """Empty, unless its own requirement would only warn, and one that follows from it fails the run."""
        if not self.fails or self.finding.is_required(self.run.target.embedded):
            return ""
        return ", ".join(
            sorted({each.requirement for _, each in self.sightings if each.is_required(self.run.target.embedded)})
        )

    @property
    def effect(self) -> str:
        """What goes wrong for a user, and why it fails the run if its own level does not show that."""
        why = f" It fails the run because it also breaks {self.fails_through}." if self.fails_through else ""
        return self._harm_in_words() + why

    def _harm_in_words(self) -> str:
        """The ledger's sentence is about the usual way to break the requirement."""
        requirement = self.run.requirements.get(self.finding.requirement)
        if requirement and requirement.effect and requirement.harm == self.harm:
            return requirement.effect
        if wrong_status(self.finding) == "another status" and (self.finding.got or "").startswith("5"):
            return "A client takes a 5xx for an outage, and cannot tell what is really wrong."
        return HARM_MEANINGS[self.harm]


def causes(run: Results, wanted: Callable[[str], bool] = bool) -> list[Cause]:
    """The worst first, and those that the baseline lists last. `wanted` chooses among their names."""
    by_name: dict[str, list[Sighting]] = {}
    for case in run.cases:
        for finding in case.findings:
            if finding.excused != "unsupported" and wanted(finding.cause):
                by_name.setdefault(finding.cause, []).append(Sighting(case, finding))
    faults: dict[object, list[Sighting]] = {}
    for sightings in by_name.values():
        finding = min(sightings, key=_clarity).finding
        faults.setdefault((fault(finding), _is_known(run, sightings)), []).extend(sightings)
    return sorted((Cause(run, sightings) for sightings in faults.values()), key=lambda cause: cause.rank)


def grouped(found: Sequence[Cause]) -> dict[str, list[Cause]]:
    """Under the headings of a report. A baseline lists only what fails, so a warning is neither new nor known."""
    has_baseline = any(cause.is_known for cause in found)
    groups: dict[str, list[Cause]] = {heading: [] for heading in (NEW, "Causes", "Warnings", NOTES, KNOWN)}
    for cause in found:
        usual = (NEW if cause.fails else "Warnings") if has_baseline else "Causes"
        groups[KNOWN if cause.is_known else NOTES if cause.is_note else usual].append(cause)
    return {heading: group for heading, group in groups.items() if group}


def fault(finding: Finding) -> tuple[object, ...]:
    """Equal for the causes that a report shows as one, also across runs."""
    name = _NAME.fullmatch(finding.cause)
    if name is None:
        return (finding.cause,)
    if is_on_the_wire(finding):
        # Each field of a shape is a fault of its own. Another check's message says what is wrong, wherever it shows.
        detail = name["place"] if ".shape" in name["requirement"] else re.sub(r"\d+", "", finding.message)
        return name["requirement"], detail
    # One requirement about the operator covers many different faults, so the message tells them apart.
    return name["requirement"], wrong_status(finding), finding.requirement.startswith("operator.") and finding.message


def is_on_the_wire(finding: Finding) -> bool:
    """Whether its cause is placed by a field, and not by a scenario."""
    place = finding.cause.partition("] ")[2]
    return not place[:1].isalnum() or place.startswith("header ")


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """A case's findings: the worst first, each before what follows from it, and the excused ones last."""
    return sorted(
        findings, key=lambda one: (bool(one.excused), HARMS.index(one.harm), one.follows, _LEVELS.index(one.level))
    )


def _is_known(run: Results, sightings: list[Sighting]) -> bool:
    return {finding.excused for _, finding in sightings if finding.is_required(run.target.embedded)} == {"baseline"}


def _clarity(sighting: Sighting) -> tuple[object, ...]:
    """The clearest evidence is a short exchange that is about the fault, and shows little else."""
    case, finding = sighting
    exchange = case.evidence_of(finding)
    is_about_it = finding.requirement in case.covers[:1] or case.scenario in BASIC
    others = len({each.cause for each in case.findings})
    size = len(exchange.request_body) if exchange else 0
    return (
        finding.follows,
        exchange is None,
        bool(finding.excused),
        not is_about_it,
        case.scenario not in PLAIN,
        finding.exchange,
        others,
        size,
        case.via != "http",
    )
