"""What happened in a case, and the result that is made of it."""

import time
from collections.abc import Iterable

from msgspec import Struct

from wetcheck import results
from wetcheck.catalog.cases import Case
from wetcheck.drivers.sender import Trace
from wetcheck.exchange import Exchange
from wetcheck.judge.judgement import Breach, Reply
from wetcheck.outcome.evidence import MAX_BODY, evidence
from wetcheck.outcome.redaction import Redactor
from wetcheck.planning import rerun
from wetcheck.planning.plan import Plan
from wetcheck.results import Evidence, Finding, Outcome

CHOSE_OTHERWISE = "the target chose otherwise where the documentation is silent"


class Played(Struct, omit_defaults=True):
    case: results.CaseResult
    blocked: bool = False  # the target stayed busy or offline
    cut_short: bool = False  # so what it did not break may only have gone untried
    stop: str = ""  # why the run cannot go on
    model: str = ""
    statuses: list[int] = []
    exchanges: list[Exchange] = []  # redacted, and kept only for --har


def unplayed(case: Case, outcome: Outcome, note: str, stop: str = "") -> Played:
    scenario = case.scenario
    result = results.CaseResult(
        case.id, case.api, case.via, outcome, [], scenario.id, case.stream, scenario.tries, scenario.location, note
    )
    return Played(result, stop=stop)


class Transcript:
    def __init__(self, case: Case) -> None:
        self._case, self._began = case, time.monotonic()
        self._rounds: list[tuple[Trace, Reply]] = []
        self._breaches: list[tuple[int, Breach]] = []
        self.via = case.via
        # Each is a reason, or empty.
        self.skipped = self.undecided = self.blocked = self.stop = ""

    def begin_round(self, trace: Trace, reply: Reply) -> None:
        self._rounds.append((trace, reply))

    def add(self, breaches: Iterable[Breach]) -> None:
        self._breaches += [(len(self._rounds) - 1, breach) for breach in breaches]

    def played(self, plan: Plan, root: str, redactor: Redactor) -> Played:
        case = self._case
        findings = plan.grader.findings(case.id, case.api, self._breaches)
        outcome, note = plan.grader.outcome(findings), self.skipped or self.stop or self.blocked or self.undecided
        if outcome == "pass" and any(
            f.level == "assumed" and f.requirement == case.scenario.covers[0] for f in findings
        ):
            note = note or CHOSE_OTHERWISE
        if note and outcome in ("pass", "warn"):
            outcome = "skipped" if self.skipped else "inconclusive"
        played = unplayed(case, outcome, note or self._against_documentation(plan, findings), redactor.text(self.stop))
        result = played.case
        result.via, result.findings, result.seconds = self.via, findings, round(time.monotonic() - self._began, 3)
        keeps_evidence = bool(findings or note or plan.options.all_evidence)
        if keeps_evidence or plan.options.har:
            exchanges = [redactor.exchange(trace.exchange, reply) for trace, reply in self._rounds]
            played.exchanges = exchanges if plan.options.har else []
            if keeps_evidence:
                result.evidence = [
                    self._evidence(each, index, findings, plan, root) for index, each in enumerate(exchanges)
                ]
                played.case = redactor.value(result)
        played.blocked, played.cut_short = bool(self.blocked), bool(note)
        played.statuses = [trace.response.status for trace, _ in self._rounds]
        return played

    def _against_documentation(self, plan: Plan, findings: list[Finding]) -> str:
        excused = next((finding for finding in findings if finding.excused == "unsupported"), None)
        if excused:
            was_refused = 400 <= self._rounds[excused.exchange][0].response.status < 500
            return f"{'refused' if was_refused else 'ignored'}; the provider documents this gap"
        return "honoured, which is better than documented" if plan.profile.gap(self._case.scenario.covers[0]) else ""

    def _evidence(self, exchange: Exchange, index: int, findings: list[Finding], plan: Plan, root: str) -> Evidence:
        case, transfer, command = self._case, self._rounds[index][0].transfer, ""
        is_beyond_curl = len(exchange.request.body) > MAX_BODY or transfer != "plain" or case.scenario.entry.given
        if is_beyond_curl:
            command = rerun.command(plan, "--api", case.api, "--via", self.via, "-k", case.scenario.id)
        return evidence(exchange, root, {finding.event for finding in findings if finding.exchange == index}, command)
