"""`wetcheck run` beside llmprobe: each whole command, against the same target."""

import asyncio
import json
import sys
from pathlib import Path
from statistics import median

from benchmarks import faults_peer
from benchmarks.faults_harness import KEY, MODEL, serve
from benchmarks.speed_programs import WETCHECK, run
from benchmarks.speed_tables import duration, heading, row
from benchmarks.stand_in import ObligingOperator
from wetcheck.outcome import stored
from wetcheck_server.turn import Reply, Turn

# Its name, the seconds for a reply, rounds, and the goal.
TARGETS = [("answers at once", 0, 5, "2x"), ("takes 200 ms", 0.2, 1, "10x")]


class SlowOperator(ObligingOperator):
    def __init__(self, seconds: float) -> None:
        super().__init__()
        self._seconds = seconds

    async def answer(self, turn: Turn) -> Reply:
        await asyncio.sleep(self._seconds)
        return super().answer(turn)


def llmprobe(url: str, folder: Path) -> tuple[int, float]:
    """Its cases and seconds. All that it scores counts: tests, evaluations, agent tasks and fidelity items."""
    seconds = run(faults_peer.command(url, folder / "report.json"), folder, (0, 1)).seconds
    report = json.loads((folder / "report.json").read_bytes())
    lists = report["conformance"]["results"], report["capability"]["evals"], report["agentic"]["tasks"]
    return sum(map(len, lists)) + report["fidelity"]["items"], seconds


def wetcheck(url: str, folder: Path, *options: str) -> tuple[int, float]:
    """A skipped case does not count, and the run must find that the target conforms."""
    command = [*WETCHECK, "run", "--base-url", url, "--api-key", KEY, "--model", MODEL, "--embedding-model", MODEL]
    seconds = run([*command, "--profile", "vendors", "--out", "results", *options], folder).seconds
    return sum(case.outcome != "skipped" for case in stored.read(folder / "results").cases), seconds


SUITES = {
    "llmprobe": llmprobe,
    "`wetcheck run --via http`": lambda url, folder: wetcheck(url, folder, "--via", "http"),
    "`wetcheck run`, through the SDKs": wetcheck,
}


async def _once(suite: str, delay: float, folder: Path) -> tuple[int, float, int]:
    async with serve("vendors", [], SlowOperator(delay) if delay else ObligingOperator()) as server:
        statuses: list[int] = []
        server.observers.append(lambda visit: statuses.append(visit.status))
        cases, seconds = await asyncio.to_thread(SUITES[suite], server.url, folder)
    if statuses.count(200) < cases / 2:
        sys.exit(f"{suite} got only {statuses.count(200)} replies in {cases} cases")
    return cases, seconds, len(statuses)


def measure(folder: Path) -> None:
    heading("The harness", "Target", "Suite", "Cases", "Requests", "Time", "Cases a second", "Ratio", "Goal")
    for target, delay, count, goal in TARGETS:
        rounds = [[asyncio.run(_once(suite, delay, folder)) for suite in SUITES] for _ in range(count)]
        rates = []
        for suite, runs in zip(SUITES, zip(*rounds, strict=True), strict=True):
            cases, seconds, requests = map(median, zip(*runs, strict=True))
            rates.append(cases / seconds)
            verdict = (f"{rates[-1] / rates[0]:.1f}x", goal) if rates[1:] else ("", "")
            row(target, suite, cases, requests, duration(seconds), f"{rates[-1]:.1f}", *verdict)
