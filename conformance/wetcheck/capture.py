"""Judges traffic that another program sent. It sends nothing."""

import re
import time
from pathlib import Path

from wetcheck import har
from wetcheck.catalog import capabilities, ledger
from wetcheck.catalog.profile import Profile
from wetcheck.exchange import Api, Exchange, Request, Response
from wetcheck.judge import judge, routes
from wetcheck.judge.formats import FORMATS
from wetcheck.judge.framing import media_type
from wetcheck.judge.judgement import Judgement
from wetcheck.outcome import credentials, trimming
from wetcheck.outcome.evidence import evidence
from wetcheck.outcome.grading import Grader
from wetcheck.outcome.redaction import Redactor
from wetcheck.results import CaseResult, Results, Target
from wetcheck.session import verdict
from wetcheck_io.printable import printable

_ORIGIN = re.compile(r"[^/?#]*//[^/?#]*")
# These say that the target was down, was busy or turned the caller away, whatever the request was.
_NOT_SERVED = (401, 402, 403, 407, 408, 429)


def judge_file(path: Path, profile: Profile) -> Results:
    capture, entries = Capture(profile), har.entries(path)
    for entry in entries:
        capture.learn_keys(entry.exchange.request)
    for number, entry in enumerate(entries, 1):
        capture.add(number, entry.exchange, entry.missing, f"{printable(path.name)}, entry {number}")
    return capture.results(printable(path.name))


class Capture:
    """Takes exchanges one by one, and keeps nothing of them but their cases."""

    def __init__(self, profile: Profile, via: str = "har") -> None:
        self._profile, self._via, self._began = profile, via, time.time()
        self._grader = Grader(profile, ledger.bundled())
        self._keys = Redactor([])
        self._cases: list[CaseResult] = []
        # By whether they are for inference: whether any request succeeded.
        self._succeeded: dict[bool, bool] = {}
        self._shows_a_fault = False

    def learn_keys(self, request: Request) -> None:
        """One caller's key may stand in the reply to another. `add` calls this too."""
        self._keys.add(credentials.of_the_caller(request))

    def add(
        self, number: int, exchange: Exchange, missing: str = "", location: str = "", judgement: Judgement | None = None
    ) -> None:
        """It is left out if it is no request to an API. `missing` says what the capture lacks of it, if anything."""
        if not (api := _api(exchange, self._profile)):
            return
        self.learn_keys(exchange.request)
        judgement = judgement or judge(exchange, self._profile.limits, self._profile.open_responses)
        name = f"{api}/entry-{number}"
        case_id = f"{name} [{api}{', stream' * judgement.streamed}, {self._via}]"
        case = CaseResult(case_id, api, self._via, "skipped", [], name, judgement.streamed, location=location)
        case.note, case.seconds = (
            missing or _why_not_the_targets(exchange.response, judgement),
            round(exchange.seconds, 3),
        )
        case.capability = capabilities.of_exchange(judgement)
        if not case.note:
            case.findings = self._grader.findings(case.id, api, [(0, breach) for breach in judgement.breaches])
            case.outcome = self._grader.outcome(case.findings)
            self._count(case, exchange.response, judgement)
        self.keep(case, exchange, judgement)

    def keep(self, case: CaseResult, exchange: Exchange, judgement: Judgement) -> None:
        self._cases.append(self._without_secrets(case, exchange, judgement) if case.findings or case.note else case)

    def results(self, name: str) -> Results:
        # A key may have become known only after a reply had shown it.
        cases = [self._keys.value(case) if case.findings else case for case in self._cases]
        stop = self._why_unjudged(name)
        drawn = verdict.draw(cases, self._grader, [stop] if stop else [])
        run_results = verdict.new_results(drawn, Target(name, self._profile.name), self._began, cases)
        broken = {finding.requirement for case in cases for finding in case.findings}
        run_results.requirements = {each: self._grader.described(each) for each in sorted(broken)}
        return run_results

    def _count(self, case: CaseResult, response: Response, judgement: Judgement) -> None:
        is_page = "html" in media_type(response) and judgement.reply.document is None
        is_served = response.status < 500 and response.status not in _NOT_SERVED and not is_page
        succeeded = is_served and response.status < 300 and judgement.reply.error is None
        is_inference = FORMATS[judgement.api].is_inference if judgement.api else False
        self._succeeded[is_inference] = self._succeeded.get(is_inference, False) or succeeded
        self._shows_a_fault |= is_served and case.outcome == "fail"

    def _why_unjudged(self, name: str) -> str:
        if not self._cases:
            return f"{name} has no request to an API that wetcheck knows"
        if not self._succeeded:
            return f"nothing was judged: {self._cases[0].note}"
        # A list of models does not show that a model answers.
        if self._succeeded[max(self._succeeded)] or self._shows_a_fault:
            return ""
        return f"{name} has no successful reply, and errors alone do not show that the target works"

    def _without_secrets(self, case: CaseResult, exchange: Exchange, judgement: Judgement) -> CaseResult:
        request, removed = trimming.foreign_request(exchange.request)
        parsed = routes.parse_request(exchange.request, {})
        model = f"{parsed.body.get('model')} {parsed.route}" if parsed else ""
        own = Redactor(credentials.anywhere_in(exchange, removed, model))
        if case.findings:
            trimmed = Exchange(request, exchange.response, exchange.started, exchange.seconds)
            clean = trimming.stored(trimmed, judgement.reply, case.findings, self._keys, own)
            origin = _ORIGIN.match(clean.request.url)
            case.evidence = [evidence(clean, origin[0] if origin else "", {each.event for each in case.findings})]
        return own.value(self._keys.value(case))


def _api(exchange: Exchange, profile: Profile) -> Api | None:
    """The exchange's API, or None. A web site may have its own /messages or /models, so the path is not enough."""
    wire_format, request = routes.find(exchange.request, profile.open_responses)[0], exchange.request
    if wire_format is None:
        return None
    api = wire_format.api
    signs = {"path": True, "profile": api in profile.apis, "v1": "/v1" in request.url.partition("?")[0]}
    is_ours = signs[wire_format.recognised_by] or b'"model"' in request.body or b'"object"' in exchange.response.body
    return api if is_ours else None


def _why_not_the_targets(response: Response, judgement: Judgement) -> str:
    if 300 <= response.status < 400 and not judgement.breaches:
        return "a redirect, or a reply from a cache"
    is_from_a_proxy = response.status in (407, 502, 503, 504, *range(520, 528)) and "json" not in media_type(response)
    return f"a proxy answered {response.status} while the target was down" if is_from_a_proxy else ""
