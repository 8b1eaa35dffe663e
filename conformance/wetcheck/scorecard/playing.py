"""Plays the client cases. Each API has its own server and adapter process, so that their waits overlap."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import Any

from wetcheck.catalog import ledger
from wetcheck.catalog.client_cases import ClientCase
from wetcheck.catalog.clients import CLIENTS
from wetcheck.catalog.profile import Profile
from wetcheck.clients import ClientUnavailableError
from wetcheck.clients.adapter import Adapter
from wetcheck.clients.protocol import Job
from wetcheck.clients.watching import Watched
from wetcheck.mock.faulty import FaultyServer
from wetcheck.outcome import trimming
from wetcheck.outcome.evidence import evidence
from wetcheck.outcome.grading import Grader
from wetcheck.outcome.redaction import Redactor
from wetcheck.proxy.judging import judged
from wetcheck.results import CaseResult, Results, Target
from wetcheck.scorecard import checks
from wetcheck.scorecard.serving import KEY, MODEL, mock_server, script, watch_job
from wetcheck.session import verdict

PROFILE = Profile(name="client", persona="vendors", requires=["client"])
# An adapter that hangs on every job would otherwise take the timeout each time.
MAX_HANGS_IN_A_ROW = 3


class Scorecard:
    def __init__(self, name: str, new_adapter: Callable[[], Adapter], seconds: float) -> None:
        self._name, self._new_adapter, self._seconds = name, new_adapter, seconds
        self._rerun = name if name in CLIENTS else "-- COMMAND"
        self._grader = Grader(PROFILE, ledger.bundled())
        self._played: dict[str, CaseResult] = {}
        self._stops: list[str] = []

    def judge(self, cases: Sequence[ClientCase], title: str) -> Results:
        began = time.time()
        try:
            asyncio.run(self._play_all(cases))
        except KeyboardInterrupt:
            self._stops.insert(0, "interrupted")
        played = [self._played[case.id(self._name)] for case in cases if case.id(self._name) in self._played]
        results = verdict.new_results(
            verdict.draw(played, self._grader, self._stops[:1]), Target(title, PROFILE.name), began, played
        )
        named = {name for case in played for name in (*case.covers, *(each.requirement for each in case.findings))}
        results.requirements = {name: self._grader.described(name) for name in sorted(named)}
        results.complete = len(played) == len(cases)
        return results

    async def _play_all(self, cases: Sequence[ClientCase]) -> None:
        apis = dict.fromkeys(case.api for case in cases)
        await asyncio.gather(*(self._play_api([case for case in cases if case.api == api]) for api in apis))

    async def _play_api(self, cases: Sequence[ClientCase]) -> None:
        adapter, mock, hangs = self._new_adapter(), mock_server().start(), 0
        try:
            for case in cases:
                began = time.monotonic()
                job, watched = await self._watch(case, adapter, mock)
                logged = [request for request in mock.requests if request.body or "content-type" in request.headers]
                result = self._played[case.id(self._name)] = self._result(case, job, watched, logged)
                result.seconds = round(time.monotonic() - began, 3)
                hangs = hangs + 1 if watched.ended.how == "no result" and result.seconds >= self._seconds else 0
                if hangs == MAX_HANGS_IN_A_ROW:
                    return
        except ClientUnavailableError as reason:
            self._stops.append(str(reason))
        finally:
            await adapter.finish()
            mock.stop()

    async def _watch(self, case: ClientCase, adapter: Adapter, mock: FaultyServer) -> tuple[Job, Watched]:
        entry = case.entry
        script(mock, entry)
        job = Job("reply", case.api, case.stream, entry.prefix, KEY, MODEL, entry.user, entry.tools)
        return job, await watch_job(adapter, job, mock, self._seconds)

    def _result(self, case: ClientCase, job: Job, watched: Watched, logged: Sequence[Any]) -> CaseResult:
        result = CaseResult(case.id(self._name), case.api, self._name, "skipped", [], case.scenario, case.stream)
        result.covers, result.location = [case.entry.covers], case.location
        if watched.ended.how == "unsupported":
            result.note = "the adapter does not support this job"
            return result
        replies = [judged(copy, {}).reply for copy in watched.copies]
        breaches = list(checks.of_requests(job, watched, logged))
        own_errors = [each.error.message for each in logged if each.error and each.error.code == "script_error"]
        if own_errors and not breaches:
            result.outcome, result.note = "error", own_errors[0]
            return result
        result.findings = self._grader.findings(result.id, case.api, breaches or checks.of_ending(case, watched))
        for finding in result.findings:
            # A fault in how a client writes its requests shows in every case.
            if finding.requirement.startswith("client.requests."):
                finding.cause = f"{finding.requirement} [{case.api}] {finding.where}".rstrip()
        result.outcome = self._grader.outcome(result.findings)
        for copy, reply in zip(watched.copies, replies, strict=True) if result.findings else ():
            # The user's own adapter may send real credentials beside our key.
            copy.exchange.request = trimming.foreign_request(copy.exchange.request)[0]
            clean = trimming.stored(copy.exchange, reply, result.findings, Redactor([KEY]))
            origin = clean.request.url[: clean.request.url.index("/", len("http://"))]
            result.evidence.append(evidence(clean, origin))
            result.evidence[-1].reproduce = f"wetcheck client --api {case.api} -k {case.scenario} {self._rerun}"
        return result
