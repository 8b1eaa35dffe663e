"""Makes the record of a case from the rounds that were played."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from wetcheck.catalog import capabilities
from wetcheck.catalog.cases import Case
from wetcheck.checks import optional_features, optional_fields
from wetcheck.checks.round import CheckedRound
from wetcheck.drivers.trace import Trace
from wetcheck.exchange import Exchange
from wetcheck.judge.judgement import Reply
from wetcheck.outcome import blocking, causes, tokens, trimming
from wetcheck.outcome.evidence import MAX_BODY, evidence
from wetcheck.planning import rerun
from wetcheck.planning.plan import Plan
from wetcheck.play.context import RunContext
from wetcheck.play.symptoms import is_whole_reply, kind_of_response
from wetcheck.results import CaseResult, Evidence, Finding, Outcome

CHOSE_OTHERWISE = "the target chose otherwise where the documentation is silent"


class CaseRecord(Struct, omit_defaults=True):
    """A case's result, with what the run needs besides to draw its verdict."""

    result: CaseResult
    blocked: bool = False  # the target kept it from being judged, as by staying busy
    cut_short: bool = False  # some checks may not have run, so a missing finding proves nothing
    stop: str = ""  # why the run cannot go on
    outage: str = ""  # why what it saw is no evidence
    model: str = ""
    found: str = ""  # what the run found out about the target, under a profile that promises nothing
    responses: list[str] = []  # the kind of response that each round got
    ids: list[str] = []  # of its replies
    symptom: int | None = None  # the first round whose findings an outage could explain
    is_unsteady: bool = False  # its error did not come again
    has_reply: bool = False  # some round got a whole reply
    reached_person: bool = False  # it was accepted under `--operator none`
    exchanges: list[Exchange] = []  # redacted, and kept only for --har

    @property
    def is_new_failure(self) -> bool:
        return self.result.outcome == "fail" and any(finding.excused is None for finding in self.result.findings)

    @property
    def is_plain_success(self) -> bool:
        return self.result.outcome == "pass" and self.responses == ["200"] * len(self.responses) and not self.cut_short


@dataclass(frozen=True)
class PlayedRound:
    trace: Trace
    checked: CheckedRound
    is_unwanted: bool = False  # it must reach nobody, and was accepted
    upstream: Exchange | None = None  # what we got and sent as the upstream of a gateway


def without_rounds(case: Case, outcome: Outcome, note: str, stop: str = "") -> CaseRecord:
    scenario = case.scenario
    result = CaseResult(
        case.id, case.api, case.via, outcome, [], scenario.id, case.stream, scenario.tries, scenario.location, note
    )
    result.capability = capabilities.of_case(scenario, case.stream)
    result.incidental = capabilities.is_incidental(scenario)
    return CaseRecord(result, stop=stop)


def voided(case: Case, record: CaseRecord, outage: str) -> CaseRecord:
    """In place of a record that was made while the target may have been down."""
    if record.responses:
        reached_person = record.reached_person
        record = without_rounds(case, "inconclusive", "an outage began: what this case saw is no evidence")
        record.reached_person = reached_person
    record.outage = outage
    return record


def unsteady(record: CaseRecord, reason: str) -> CaseRecord:
    """For a case whose error did not come again. Its exchanges stay, to show that error."""
    record.result.outcome, record.result.findings, record.result.note = "inconclusive", [], reason
    record.blocked = record.cut_short = record.is_unsteady = True
    return record


def from_rounds(
    context: RunContext, case: Case, via: str, rounds: Sequence[PlayedRound], *, skipped: str, inconclusive: str
) -> CaseRecord:
    """`via` is the driver that was used in the end. `skipped` and `inconclusive` are reasons, or empty."""
    plan, redactor = context.plan, context.redactor
    breaches = [(index, breach) for index, each in enumerate(rounds) for breach in each.checked.breaches]
    findings = plan.grader.findings(case.id, case.api, breaches)
    refusal = _excuse_refused_field(plan, case, rounds, findings)
    stop, blocked = last_reason(rounds, "stop"), "" if inconclusive else last_reason(rounds, "blocked")
    outcome = plan.grader.outcome(findings)
    note = skipped or stop or blocked or inconclusive or last_reason(rounds, "inconclusive")
    if outcome == "pass" and any(f.level == "assumed" and f.requirement == case.scenario.covers[0] for f in findings):
        note = note or CHOSE_OTHERWISE
    if note and outcome in ("pass", "warn"):
        outcome = "skipped" if skipped else "inconclusive"
    record = without_rounds(
        case, outcome, note or refusal or _note_on_gap(plan, case, rounds, findings), redactor.text(stop)
    )
    record.blocked, record.cut_short = bool(blocked), bool(note)
    record.responses = [redactor.text(kind_of_response(each.trace.response, each.checked.reply)) for each in rounds]
    record.ids = [name for each in rounds for name in each.checked.ids]
    replied = [is_whole_reply(each.trace.response, each.checked.reply) for each in rounds]
    # A gateway that passed the request on to us was at work, whatever it then answered.
    worked = [whole or each.checked.was_relayed for whole, each in zip(replied, rounds, strict=True)]
    record.symptom = next((finding.exchange for finding in findings if not worked[finding.exchange]), None)
    record.has_reply, record.reached_person = any(replied), any(each.is_unwanted for each in rounds)
    result = record.result
    result.via, result.findings = via, findings
    result.tokens = sum(tokens.used(each.checked.reply) for each in rounds)
    keeps_evidence = bool(findings or note or plan.options.all_evidence)
    if keeps_evidence or plan.options.har:
        exchanges = [trimming.stored(each.trace.exchange, each.checked.reply, findings, redactor) for each in rounds]
        record.exchanges = exchanges if plan.options.har else []
        if keeps_evidence:
            result.evidence = [
                _evidence(context, case, result, index, exchange, rounds[index])
                for index, exchange in enumerate(exchanges)
            ]
            record.result = redactor.value(result)
    return record


def last_reason(rounds: Sequence[PlayedRound], kind: Literal["inconclusive", "blocked", "stop"]) -> str:
    return next(filter(None, (getattr(each.checked.disposition, kind) for each in reversed(rounds))), "")


def _excuse_refused_field(plan: Plan, case: Case, rounds: Sequence[PlayedRound], findings: list[Finding]) -> str:
    """The case's note, if the model clearly refused an optional field or feature. A person has no such limits."""
    for finding in [] if plan.profile.human else findings:
        if causes.wrong_status(finding) != "refused" or finding.excused == "unsupported":
            continue
        exchange = rounds[finding.exchange].trace.exchange
        field = optional_fields.refused_field(case.scenario, case.api, exchange, plan.profile.discover)
        if refused := f"`{field}`" if field else optional_features.refused_feature(exchange):
            for each in findings:
                if each.exchange == finding.exchange and each.where == "status":
                    each.excused = "unsupported"
            return f"{blocking.MODEL_REFUSES} {refused}"
    return ""


def _note_on_gap(plan: Plan, case: Case, rounds: Sequence[PlayedRound], findings: list[Finding]) -> str:
    """What the target did with a feature that its provider documents as unsupported."""
    excused = next((finding for finding in findings if finding.excused == "unsupported"), None)
    if excused:
        was_refused = 400 <= rounds[excused.exchange].trace.response.status < 500
        return f"{'refused' if was_refused else 'ignored'}; the provider documents this gap"
    return "honoured, which is better than documented" if plan.profile.gap(case.scenario.covers[0]) else ""


def _evidence(
    context: RunContext, case: Case, result: CaseResult, index: int, exchange: Exchange, played: PlayedRound
) -> Evidence:
    command, transfer = "", played.trace.transfer
    needs_more_than_curl = case.scenario.entry.given or case.scenario.needs_upstream or case.scenario.has_websocket
    curl_cannot_repeat = len(exchange.request.body) > MAX_BODY or transfer != "plain" or needs_more_than_curl
    if curl_cannot_repeat or any(round_.send.get("key") == "other" for round_ in case.scenario.rounds):
        command = rerun.command(context.plan, "--api", case.api, "--via", result.via, "-k", case.scenario.id)
    offending_events = {finding.event for finding in result.findings if finding.exchange == index}
    kept = evidence(exchange, context.target.root, offending_events, command, context.plan.additions)
    if relayed := played.upstream:
        # The gateway wrote this request, and may have put secrets of its own into it.
        relayed = Exchange(trimming.foreign_request(relayed.request)[0], relayed.response)
        kept.upstream = evidence(trimming.stored(relayed, Reply(), result.findings, context.redactor), "")
        kept.upstream.reproduce = ""
    return kept
