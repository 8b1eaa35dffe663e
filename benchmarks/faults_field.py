"""Prints how many of the faults in `field_faults` the harness catches. docs/faults.md gives the method."""

import argparse
import asyncio
import contextlib
import sys
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.faults_harness import Harness, serve
from benchmarks.field_faults import FAULTS, Fault, Proxy
from benchmarks.stand_in import ObligingOperator
from wetcheck.catalog.cases import Case, playing_order
from wetcheck.planning.plan import Plan
from wetcheck.play.case_record import CaseRecord
from wetcheck.report.causes import causes
from wetcheck.results import Finding
from wetcheck.session import verdict
from wetcheck.session.run import Run

# The scenarios that are played first for each kind of fault. That only saves time: after a miss, all others follow.
_LIKELY = {
    "time": "gateway-time/",
    "splits": "gateway-splits/",
    "failure": "gateway-failure/",
    "usage": "gateway-usage/",
    "request": "gateway-request/",
    "held-stream": "model/pace",
    "markup": "model/",
    "mixed-callers": "callers/",
    "long-prompt": "long-prompts/",
    "unrequested": "model/",
}


@dataclass
class Score:
    findings: list[tuple[Case, Finding]] = field(default_factory=list)  # those that the plain proxy does not get
    first_cause: str = ""  # in a report on the cases that were played

    @property
    def fails_the_run(self) -> bool:
        return any(finding.level == "must" for _, finding in self.findings)


async def score(fault: Fault) -> Score:
    result = Score()
    for cases in _stages(fault):
        records = []
        async with _run(fault.setting, fault) as (plan, run):
            tasks = {asyncio.create_task(run.play(case)): case for case in cases}
            try:
                for task, case in tasks.items():
                    records.append(await task)
                    if findings := _counted(records[-1]):
                        plain = await _causes_when_plain(fault.setting, case)
                        result.findings += [(case, each) for each in findings if each.cause not in plain]
                    if result.fails_the_run:
                        break
            finally:
                for task in tasks:
                    task.cancel()
            if run.stop:
                print(f"{fault.name}: the run stopped: {run.stop}")
        if result.findings:
            result.first_cause = causes(verdict.conclude(plan, records, time.time()).results)[0].title
            break
    return result


async def false_alarms(setting: str, jitter: bool) -> list[str]:
    """Plays the whole catalog through the proxy with no fault."""
    async with _run(setting, None, jitter) as (plan, run):
        records = await asyncio.gather(*map(run.play, plan.cases))
        alarms = [f"the run stopped: {run.stop}"] if run.stop else []
    return alarms + [f"{each.cause} in {record.result.id}" for record in records for each in _counted(record)]


def _stages(fault: Fault) -> Iterator[Sequence[Case]]:
    cases = sorted(_harness(fault.setting).cases, key=playing_order)
    for is_likely in (True, False):
        for api in fault.apis:
            yield [case for case in cases if case.api == api and case.id.startswith(_LIKELY[fault.kind]) == is_likely]


def _counted(record: CaseRecord) -> list[Finding]:
    findings = record.result.findings
    return [each for each in findings if each.level != "assumed" and each.harm != "cosmetic" and not each.excused]


async def _causes_when_plain(setting: str, case: Case) -> set[str]:
    async with _run(setting, None) as (_, run):
        return {finding.cause for finding in (await run.play(case)).result.findings}


@contextlib.asynccontextmanager
async def _run(setting: str, fault: Fault | None, jitter: bool = False) -> AsyncIterator[tuple[Plan, Run]]:
    harness = _harness(setting)
    async with serve("vendors", [], harness.operator) as server, Proxy(server.url, fault, jitter=jitter) as proxy:
        plan = harness.plan(proxy.url)
        plan.control_url = server.url
        async with Run(plan) as run:
            yield plan, run


@cache
def _harness(setting: str) -> Harness:
    if setting == "gateway":
        return Harness("gateway", "vendors")
    return Harness("vendors", "vendors", ObligingOperator(tokens_per_second=50, first_token=0.2))


async def _print_score(faults: Sequence[Fault]) -> bool:
    scores = []
    for fault in faults:
        scores.append(each := await score(fault))
        word = "must" if each.fails_the_run else "should" if each.findings else "MISSED"
        where = f"{each.first_cause}, in {each.findings[-1][0].id}" if each.findings else ""
        print(f"  {word:8}{fault.name:32}{where}", flush=True)
    caught, failing = sum(bool(each.findings) for each in scores), sum(each.fails_the_run for each in scores)
    print(f"{caught} of {len(faults)} faults caught; {failing} fail the run")
    return caught == len(faults)


async def _print_false_alarms() -> bool:
    count = 0
    for setting in ("gateway", "model"):
        for jitter in (False, True):
            count += len(alarms := await false_alarms(setting, jitter))
            title = f"{setting}, {'with' if jitter else 'without'} jitter: {len(alarms)} false alarms"
            print(title, *alarms, sep="\n  ", flush=True)
    return not count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", help="only the faults that match, such as 'stream-*'")
    parser.add_argument("--plain", action="store_true", help="look for false alarms on the proxy with no fault")
    arguments = parser.parse_args()
    faults = [f for name, f in FAULTS.items() if any(fnmatchcase(name, each) for each in arguments.patterns or ["*"])]
    if not faults:
        parser.error("no fault matches")
    return 0 if asyncio.run(_print_false_alarms() if arguments.plain else _print_score(faults)) else 1


if __name__ == "__main__":
    sys.exit(main())
