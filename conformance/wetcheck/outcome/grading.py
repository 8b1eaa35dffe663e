"""Turns breaches into findings and an outcome, as the profile and the baseline say."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from wetcheck.catalog.ledger import Ledger
from wetcheck.catalog.profile import Profile
from wetcheck.judge.judgement import Breach
from wetcheck.outcome import blocking, causes
from wetcheck.outcome.baseline import Baseline
from wetcheck.results import CaseResult, Finding, Level, Outcome, Requirement


@dataclass(frozen=True)
class Grader:
    profile: Profile
    ledger: Ledger
    embedded: bool = False
    known_failures: Baseline = field(default_factory=Baseline)

    def level(self, requirement: str) -> Level | None:
        return self.profile.level(self.ledger[requirement])

    def fails(self, finding: Finding) -> bool:
        return finding.is_required(self.embedded) and finding.excused != "unsupported"

    def findings(self, case_id: str, api: str, breaches: Iterable[tuple[int, Breach]]) -> list[Finding]:
        """Each breach comes with the index of its exchange."""
        required = [(index, level, breach) for index, breach in breaches if (level := self.level(breach.requirement))]
        findings = causes.findings(case_id.partition(" [")[0], api, required, self.ledger)
        # If the provider documents that it lacks the endpoint, no answer from it counts as a failure.
        lacks_endpoint = self.profile.gap(f"endpoint.{api}")
        # What only follows from a documented gap has its cause, and is excused with it.
        documented = {each.cause for each in findings if not each.follows and self._is_documented(each, api)}
        for finding, (_, _, breach) in zip(findings, required, strict=True):
            if breach.is_vague:
                finding.message += f": {self.ledger[finding.requirement].requirement.text}"
            finding.level = self.profile.level(self.ledger[finding.requirement], finding.harm) or finding.level
            if lacks_endpoint or finding.cause in documented or self._is_documented(finding, api):
                finding.excused = "unsupported"
            elif self.fails(finding) and self.known_failures.excuses(case_id, finding):
                finding.excused = "baseline"
        return findings

    def attribute(self, cases: Sequence[CaseResult]) -> set[str]:
        """Gives a fault that spoils many cases one cause, and excuses it if the baseline lists that.

        Returns every cause that the findings have or had.
        """
        findings = [(case.id, finding) for case in cases for finding in case.findings]
        earlier = {finding.cause for _, finding in findings}
        blocking.attribute(cases, self.known_failures.causes)
        self.known_failures.learn_causes(findings)
        for case_id, finding in findings:
            if self.fails(finding) and self.known_failures.excuses(case_id, finding):
                finding.excused = "baseline"
        return earlier | {finding.cause for _, finding in findings}

    def _is_documented(self, finding: Finding, api: str) -> bool:
        return self.profile.gap(finding.requirement, causes.fields(finding, api)) is not None

    def outcome(self, findings: Sequence[Finding]) -> Outcome:
        if any(map(self.fails, findings)):
            return "fail"
        if any(finding.excused for finding in findings):
            return "unsupported"
        return "warn" if any(each.level == "should" and each.harm != "cosmetic" for each in findings) else "pass"

    def described(self, requirement: str, unjudged: str = "") -> Requirement:
        entry, gap = self.ledger[requirement].requirement, self.profile.gap(requirement)
        unsupported = f"{gap.source} ({gap.basis}): {gap.text}".removesuffix(": ") if gap else ""
        level = self.profile.level(self.ledger[requirement], entry.harm) or entry.level
        return Requirement(level, entry.text, entry.source, unsupported, unjudged, entry.effect, entry.harm)
