"""Judges traffic that was captured elsewhere. It sends nothing."""

import re
import time
from functools import lru_cache
from pathlib import Path
from urllib.parse import parse_qsl

from wetcheck import har
from wetcheck.catalog import ledger
from wetcheck.catalog.profile import Profile
from wetcheck.exchange import Api, Exchange, Request
from wetcheck.judge import judge, routes
from wetcheck.judge.formats import FORMATS
from wetcheck.outcome.evidence import evidence
from wetcheck.outcome.grading import Grader
from wetcheck.outcome.redaction import KeyRing, Redactor, secrets_in
from wetcheck.results import CaseResult, Results, Target
from wetcheck.session import verdict

# We are not told the keys. So any header or query parameter with such a name is treated as a key.
_SECRET_NAME = re.compile(r"auth|(?<!idempotency-)key|token|secret|passw|session|sig|jwt|credential", re.I)
_ORIGIN = re.compile(r"(?P<scheme>[^/?#]*//)(?:(?P<user>[^/?#]*)@)?(?P<host>[^/?#]*)")
# Shorter cookie values are settings such as "dark". Removing them would damage ordinary text.
_SECRET_COOKIE = re.compile(r"=([^;]{16,})")
_redactor = lru_cache(maxsize=16)(Redactor)


def judge_file(path: Path, profile: Profile) -> Results:
    began, grader = time.time(), Grader(profile, ledger.bundled())
    listed = [
        (number, api, entry)
        for number, entry in enumerate(har.entries(path), 1)
        if (api := _api(entry.exchange, profile))
    ]
    keys = KeyRing(key for _, _, entry in listed for key in secrets_in(entry.exchange.request.headers))
    cases = [_case(number, api, entry, grader, keys) for number, api, entry in listed]
    for case, (number, _, _) in zip(cases, listed, strict=True):
        case.location = f"{path.name}, entry {number}"
    omissions = [] if cases else [f"{path.name} has no request to an API that wetcheck knows"]
    if cases and all(case.outcome == "skipped" for case in cases):
        omissions = [f"nothing was judged: {cases[0].note}"]
    run_results = verdict.new_results(
        verdict.draw(cases, grader, omissions=omissions), Target(path.name, profile.name), began, cases
    )
    broken = {finding.requirement for case in cases for finding in case.findings}
    run_results.requirements = {name: grader.described(name) for name in sorted(broken)}
    return run_results


def _api(exchange: Exchange, profile: Profile) -> Api | None:
    """The exchange's API, or None. A web site may have its own /messages or /models, so the path is not enough."""
    api, request = routes.find(exchange.request)[0], exchange.request
    if api is None:
        return None
    signs = {"path": True, "profile": api in profile.apis, "v1": "/v1" in request.url.partition("?")[0]}
    is_ours = signs[FORMATS[api].recognised_by] or b'"model"' in request.body or b'"object"' in exchange.response.body
    return api if is_ours else None


def _secrets(request: Request) -> list[str]:
    named = [*request.headers.items(), *parse_qsl(request.url.partition("?")[2])]
    values = [value for name, value in named if _SECRET_NAME.search(name)]
    values += _SECRET_COOKIE.findall(request.headers.get("cookie", ""))
    if (origin := _ORIGIN.match(request.url)) and origin["user"]:
        values.append(origin["user"].rpartition(":")[2])
    return [word for value in values for word in re.split(r"[\s,]+", value)]


def _case(number: int, api: Api, entry: har.Entry, grader: Grader, keys: KeyRing) -> CaseResult:
    exchange, judgement = entry.exchange, judge(entry.exchange, grader.profile.limits)
    name = f"{api}/entry-{number}"
    case = CaseResult(f"{name} [{api}{', stream' * judgement.streamed}, har]", api, "har", "skipped", [], name)
    case.stream, case.seconds, case.note = judgement.streamed, round(exchange.seconds, 3), entry.missing
    if 300 <= exchange.response.status < 400 and not judgement.breaches:
        case.note = "a redirect, or a reply from a cache"
    if not case.note:
        case.findings = grader.findings(case.id, api, [(0, breach) for breach in judgement.breaches])
        case.outcome = grader.outcome(case.findings)
    if not case.findings and not case.note:
        return case
    bodies = (exchange.request.body + exchange.response.body).decode("latin-1")
    whole = f"{exchange.request.url} {exchange.request.headers} {exchange.response.headers} {bodies} {judgement} {case}"
    redactor = _redactor(frozenset({*keys.needed_for(whole), *_secrets(exchange.request)}))
    if case.findings:
        clean = redactor.exchange(exchange, judgement.reply)
        origin = _ORIGIN.match(clean.request.url)
        case.evidence = [evidence(clean, origin[0] if origin else "", {finding.event for finding in case.findings})]
    return redactor.value(case)
