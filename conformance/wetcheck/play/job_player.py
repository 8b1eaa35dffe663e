"""Plays one job: a real client sends it, and we act as the operator and watch the wire."""

import asyncio
import contextlib
import time
from typing import Any

import msgspec

from wetcheck.catalog.cases import Case
from wetcheck.catalog.jobs import JobEntry
from wetcheck.checks import client_job
from wetcheck.checks.client_job import JobFacts
from wetcheck.checks.disposition import Disposition
from wetcheck.checks.round import CheckedRound
from wetcheck.clients import ClientUnavailableError
from wetcheck.clients.protocol import Job
from wetcheck.clients.watching import Watched, watch
from wetcheck.drivers.connecting import UnreachableError
from wetcheck.drivers.trace import Trace
from wetcheck.judge.judgement import Breach
from wetcheck.operators.adapter import Seen, SeenTool
from wetcheck.operators.dispatcher import Dispatcher, new_marker
from wetcheck.outcome import causes
from wetcheck.planning import rerun
from wetcheck.play import case_record
from wetcheck.play.case_record import CaseRecord, PlayedRound
from wetcheck.play.context import RunContext
from wetcheck.play.notice import NOTICE
from wetcheck.proxy.judging import judged
from wetcheck.proxy.upstream import Upstream


class JobPlayer:
    def __init__(self, context: RunContext, case: Case) -> None:
        assert case.scenario.job
        self._context, self._plan, self._case, self._entry = context, context.plan, case, case.scenario.job
        self._marker = new_marker()
        self._dispatcher = context.dispatcher if context.facts.sees_requests else None
        self._seen: list[Seen] = []

    async def play(self) -> CaseRecord:
        adapter = self._context.adapters[self._case.via]
        async with adapter.turn, self._context.pacer.slot(True):
            if adapter.name in self._context.too_slow:
                return case_record.without_rounds(self._case, "inconclusive", client_job.TOO_SLOW)
            began = time.monotonic()
            watched = await self._watch()
        if not watched.copies:
            raise ClientUnavailableError(f"{adapter.name} sent no request: {watched.ended.reason}")
        if watched.copies[-1].missing.startswith("cannot reach"):
            raise UnreachableError(watched.copies[-1].missing)
        record = self._record(watched)
        record.result.seconds = round(time.monotonic() - began, 3)
        return record

    async def _watch(self) -> Watched:
        context, plan = self._context, self._plan
        upstream = Upstream(context.target.root, plan.profile.prefix, plan.additions)
        seconds = max(plan.timeouts) * len(self._case.scenario.rounds)
        watching = watch(context.adapters[self._case.via], self._job(), upstream, seconds)
        if not self._dispatcher:
            return await watching
        with self._dispatcher.watching(self._marker):
            doing, operating = asyncio.create_task(watching), asyncio.create_task(self._operate(self._dispatcher))
            try:
                await asyncio.wait([doing, operating], return_when=asyncio.FIRST_COMPLETED)
                if operating.done():
                    operating.result()
                return await doing
            finally:
                for task in (doing, operating):
                    task.cancel()
                await asyncio.gather(doing, operating, return_exceptions=True)

    def _job(self) -> Job:
        entry, case, plan, target = self._entry, self._case, self._plan, self._context.target
        label = f" ({self._marker})" * bool(self._dispatcher) + f" {NOTICE}" * plan.may_reach_a_person
        tools = [plan.catalog.tools[name] for name in entry.tools]
        job = Job(entry.kind, case.api, case.stream, "", target.key, target.model, entry.user + label, tools)
        job.tool_result, job.again, job.schema = entry.tool_result, entry.again and entry.again + label, entry.schema
        job.basic = "wetware" in plan.profile.requires
        return job

    async def _operate(self, dispatcher: Dispatcher) -> None:
        while True:
            self._seen.append(seen := await dispatcher.next(self._marker))
            if await dispatcher.submit(seen, _submission(self._entry, seen)):
                await dispatcher.submit(seen, {"text": "The operator's reply was turned down."})

    def _record(self, watched: Watched) -> CaseRecord:
        case, plan = self._case, self._plan
        judgements = [judged(copy, plan.profile.limits, plan.profile.open_responses) for copy in watched.copies]
        facts = JobFacts(self._entry, watched, [each.reply for each in judgements], bool(self._dispatcher), self._seen)
        blocked, not_shown = client_job.why_blocked(facts), client_job.why_not_shown(facts)
        own = [] if blocked or not_shown else client_job.breaches(facts)
        for index, judgement in enumerate(judgements):
            here = [breach for at, breach in own if at == index]
            judgement.breaches = [each for each in judgement.breaches if here or _spoils_the_job(each)] + here
        if not_shown == client_job.TOO_SLOW:
            self._context.too_slow.add(case.via)
        rounds = []
        for copy, judgement in zip(watched.copies, judgements, strict=True):
            exchange = copy.exchange
            trace = Trace(request=exchange.request, response=exchange.response)
            trace.started, trace.seconds = exchange.started, exchange.seconds
            checked = CheckedRound(judgement.reply, judgement.breaches, Disposition(blocked=blocked))
            rounds.append(PlayedRound(trace, checked))
        record = case_record.from_rounds(self._context, case, case.via, rounds, skipped="", inconclusive=not_shown)
        _name_causes(record, case)
        for evidence in record.result.evidence:
            if not evidence.reproduce.startswith("curl"):
                chosen = ["--api", case.api, "--client", case.via, "-k", case.scenario.id]
                evidence.reproduce = rerun.command(plan, *chosen)
        return record


def _spoils_the_job(breach: Breach) -> bool:
    """A fault that the client bears is left to the catalog, unless the user loses by it all the same."""
    return breach.requirement.startswith(("prompt.whole", "output.json"))


def _name_causes(record: CaseRecord, case: Case) -> None:
    """A fault mostly breaks all the jobs of one client, while another client may fail for another reason."""
    for finding in record.result.findings:
        if finding.requirement.startswith("client.") and not finding.follows:
            finding.cause = causes.name(finding, case.api, case.via)


def _submission(job: JobEntry, seen: Seen) -> dict[str, Any]:
    """It follows from the request alone, because a client may send a request twice."""
    value = msgspec.json.encode(job.arguments).decode()
    tool = next((tool for tool in seen.tools if _takes(tool, job.arguments)), None)
    if tool and not any(message.role == "tool" for message in seen.messages):
        call = {"name": tool.name, "arguments": value}
        return {"calls": [call | {"namespace": tool.namespace} if tool.namespace else call]}
    if job.again and not any(job.again in message.text for message in seen.messages):
        return {"text": job.first_answer}
    return {"text": job.answer or value}


def _takes(tool: SeenTool, arguments: dict[str, Any]) -> bool:
    with contextlib.suppress(TypeError, LookupError):
        return bool(arguments) and set(tool.parameters["properties"]) == set(arguments)
    return False
