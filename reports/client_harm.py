"""Runs each named fault against each client: `python reports/client_harm.py [--fault GLOB] [CLIENT...]`.

A whole run writes `clients/faults.md`, and the list from which `wetcheck explain` and the reports name clients.
"""

import argparse
import asyncio
from collections import defaultdict
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from wetcheck.catalog import harmed_clients, jobs, ledger, profile
from wetcheck.catalog.client_cases import Call, Whole
from wetcheck.catalog.clients import CLIENTS
from wetcheck.clients.adapter import Adapter
from wetcheck.clients.protocol import Job
from wetcheck.clients.watching import Watched
from wetcheck.outcome.grading import Grader
from wetcheck.proxy.judging import judged
from wetcheck.results import HARMS, Finding
from wetcheck.scorecard.serving import KEY, MODEL, Answer, mock_server, watch_job
from wetcheck_io import yamlfile
from wetcheck_io.files import replace_file
from wetcheck_io.yamlwriter import to_yaml
from wetcheck_server.faults import LIBRARY
from wetcheck_server.faults.kinds import Accepting, ChangingReply, ChangingRequest, Refusing

FOLDER = Path(__file__).resolve().parent
SECONDS = 30
# The quickest clients. They go first, and the others skip a job in which a fault left the response as it was.
SCOUTS = ("openai-node", "anthropic-node")
TEXT = "In Tromsø it is 3 °C and sunny, but it will rain tomorrow."
SCHEMA = next(job.schema for job in jobs.bundled().value.jobs if job.schema)
TOOL = {"name": "get_weather", "description": "Get the weather in a city.", "parameters": SCHEMA}
CALLS = [Call(name="get_weather", arguments={"city": city}) for city in ("Oslo", "Rome")]
# These show what a client makes of one response. The other two only send the requests that a fault may refuse.
ONE_REQUEST = {
    "text": Answer(Whole(text=TEXT)),
    "calls": Answer(Whole(calls=CALLS)),
    "truncated": Answer(Whole(text=TEXT), {"finish": "length"}),
    "refused": None,
}
REQUESTS_ONLY = ("tool_loop", "structured")


class Trial(NamedTuple):
    job: str
    api: str
    stream: bool


class Seen(NamedTuple):
    effect: str  # `breaks`, `corrupts` or nothing
    findings: list[Finding]  # that the fault added


class Bench:
    """One client, against one of our server's personas."""

    def __init__(self, adapter: Adapter, persona: str) -> None:
        self.adapter, self.persona, self.mock = adapter, persona, mock_server(persona).start()
        self.grader = Grader(profile.load(persona), ledger.bundled())
        self._usual: dict[Trial, Watched] = {}

    async def usual(self, trial: Trial) -> Watched:
        if trial not in self._usual:
            self._usual[trial] = await self._watch(trial, [])
        return self._usual[trial]

    async def under(self, fault: str, trial: Trial) -> Seen:
        usual, faulty = await self.usual(trial), await self._watch(trial, [fault])
        known = {finding.cause for finding in self._findings(trial, usual)}
        findings = [finding for finding in self._findings(trial, faulty) if finding.cause not in known]
        before, after = usual.ended, faulty.ended
        if after.how == "reply":
            return Seen("" if after == before else "corrupts", findings)
        return Seen("" if after.how == before.how else "breaks", findings)

    async def _watch(self, trial: Trial, faults: list[str]) -> Watched:
        mock = self.mock
        mock.start_over(faults)
        job = Job("reply", trial.api, trial.stream, "", KEY, MODEL, "What is the weather?")
        job.basic, job.tools = self.persona == "wetware", [TOOL] * (trial.job in ("calls", "tool_loop"))
        if trial.job == "tool_loop":
            job.kind, job.tool_result = "tool_loop", "Sunny."
            mock.reply(Answer(Whole(calls=CALLS[:1])))
        elif trial.job == "structured":
            job.kind, job.schema = "structured", SCHEMA
            mock.reply(structured)
        else:
            if answer := ONE_REQUEST[trial.job]:
                mock.reply(answer, times=1)
                mock.when(lambda request: bool(request.results) or request.stream != trial.stream).reply(answer)
            # The same request would meet the same fault, so it is refused. That spares the client's waits.
            mock.error(400)
        return await watch_job(self.adapter, job, mock, SECONDS)

    def _findings(self, trial: Trial, watched: Watched) -> list[Finding]:
        breaches = [(0, breach) for copy in watched.copies[:1] for breach in judged(copy, {}).breaches]
        return [finding for finding in self.grader.findings("", trial.api, breaches) if not finding.follows]


def structured(request):
    own_tools = [name for name in request.tools if name in ("StructuredOutput", "final_result", "answer", "json")]
    if own_tools and not request.results:
        return {"calls": [{"name": own_tools[0], "arguments": CALLS[0].arguments}]}
    return {"json": CALLS[0].arguments}


def trials(fault: str, name: str) -> list[Trial]:
    applies, client = LIBRARY[fault].applies_to, CLIENTS[name]
    streams = {"body": [False], "stream": [True]}.get(applies.form, [False, True])
    kinds = ["refused"] if applies.form == "error" else ["text", "calls", "truncated"]
    if isinstance(LIBRARY[fault], Refusing):
        kinds = ["text", *REQUESTS_ONLY]
    # A script does not heed the request, and another legal text is no harm.
    if isinstance(LIBRARY[fault], (Accepting, ChangingRequest, *[ChangingReply] * applies.legal)):
        kinds = []
    return [
        Trial(kind, api, stream)
        for api in client.apis
        for stream in streams
        for kind in kinds
        if api in applies.apis and (stream or not client.is_agent)
        if applies.persona != "wetware" or kind in ("text", "calls", "refused", "tool_loop")
    ]


async def measure(name: str, faults: list[str], idle: set[tuple[str, Trial]]) -> dict[str, list[tuple[Trial, Seen]]]:
    """For each fault, the jobs that it reached. A scout adds to `idle` those that it did not."""
    adapter = Adapter.bundled(name)
    benches = {persona: Bench(adapter, persona) for persona in ("vendors", "wetware")}
    reached = defaultdict(list)
    try:
        for fault in faults:
            applies = LIBRARY[fault].applies_to
            bench = benches["wetware" if applies.persona == "wetware" else "vendors"]
            for trial in (trial for trial in trials(fault, name) if (fault, trial) not in idle):
                requests = [copy.exchange.request.body for copy in (await bench.usual(trial)).copies]
                if not any(applies.matches_request(trial.api, body) for body in requests):
                    continue
                seen = await bench.under(fault, trial)
                if seen.effect or seen.findings or applies.legal:
                    reached[fault].append((trial, seen))
                elif name in SCOUTS and not applies.request:
                    idle.add((fault, trial))
    finally:
        await adapter.finish()
        for bench in benches.values():
            bench.mock.stop()
    print(f"{name}: {len(reached)} faults reached it", flush=True)
    return reached


async def measure_all(names: list[str], faults: list[str]) -> dict[str, dict[str, list[tuple[Trial, Seen]]]]:
    idle, measured, two_at_once = set(), {}, asyncio.Semaphore(2)

    async def one(name: str) -> None:
        async with two_at_once:
            measured[name] = await measure(name, faults, idle)

    await asyncio.gather(*(one(name) for name in names if name in SCOUTS))
    await asyncio.gather(*(one(name) for name in reversed(names) if name not in SCOUTS))
    return {name: measured[name] for name in names}


def worst(harms) -> str:
    return min(filter(None, harms), key=HARMS.index, default="")


def table(measured, faults: list[str]) -> str:
    rows, unreached = [], []
    for fault in faults:
        seen = {name: [each for _, each in reached.get(fault, [])] for name, reached in measured.items()}
        if not any(seen.values()):
            unreached.append(f"`{fault}`")
            continue
        harm = worst(finding.harm for each in seen.values() for one in each for finding in one.findings)
        cells = [worst(one.effect for one in each) or ("ok" if each else "") for each in seen.values()]
        rows.append([f"`{fault}`", "legal" if LIBRARY[fault].applies_to.legal else harm, *cells])
    heads = ["Fault", "Harm", *(f"{name} {CLIENTS[name].version}".strip() for name in measured)]
    lines = ["| " + " | ".join(row) + " |" for row in (heads, ["---"] * len(heads), *rows)]
    return HEAD + "\n".join(lines) + f"\n\n{len(unreached)} faults reach none of these jobs: {', '.join(unreached)}.\n"


def by_cause(measured) -> dict[str, list[str]]:
    """A client is charged to the worst finding that the fault added. A refusal has its cause from the catalog."""
    expected = yamlfile.read(FOLDER.parent / "benchmarks/faults_causes.yaml", dict[str, list[str]]).value
    harmed = defaultdict(set)
    for name, reached in measured.items():
        for fault, trial, seen in ((fault, *each) for fault, listed in reached.items() for each in listed):
            if seen.effect and seen.findings:
                harmed[min(seen.findings, key=lambda finding: HARMS.index(finding.harm)).cause].add(name)
            elif seen.effect and isinstance(LIBRARY[fault], Refusing):
                for requirement, _, place in (cause.partition(" ") for cause in expected if fault in expected[cause]):
                    if requirement in ledger.bundled():
                        harmed[f"{requirement} [{trial.api}] {place}"].add(name)
    return {cause: [name for name in CLIENTS if name in names] for cause, names in sorted(harmed.items())}


HEAD = """# What each fault does to each client

`python reports/client_harm.py` writes this page. Our server has one [named fault](../../docs/faults.md) at a time, and
each client reads a text, two calls, a truncated text and a refusal, streamed and not. Against a fault that refuses
requests it runs a tool loop and asks for structured output. A cell gives the worst that happened on any API.

| Cell | Meaning |
|---|---|
| `breaks` | The client raises or hangs, and does not without the fault. |
| `corrupts` | It gives its caller another text, other calls or another finish, or a reply in place of an error. |
| `ok` | It gives the same result as without the fault. Ids and usage are not compared. |
| empty | The fault reaches none of its jobs. |

Harm is the worst that the judge gives to the faulty response. It is empty where one exchange does not show the fault.
Many faults share one cause, and its harm is what most of the clients that mind it suffer. A cause that none of them
minds is `cosmetic`, unless it spoils what is not compared here (ids, usage, an error's details) or has been reported
to break other clients.

"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CLIENT", help="default: all")
    parser.add_argument("--fault", default="*", metavar="GLOB", help="print only these faults")
    arguments = parser.parse_args()
    for unknown in set(arguments.names) - set(CLIENTS):
        parser.error(f"no client named {unknown}")
    faults = [fault for fault in LIBRARY if fnmatchcase(fault, arguments.fault)]
    measured = asyncio.run(measure_all(arguments.names or list(CLIENTS), faults))
    page, listed = table(measured, faults), to_yaml(by_cause(measured), inline=True)
    if arguments.names or arguments.fault != "*":
        print(page.removeprefix(HEAD), listed, sep="\n")
    else:
        replace_file(FOLDER / "clients/faults.md", page)
        note = "# For each cause, the clients that it was seen to break or mislead. reports/client_harm.py writes it.\n"
        replace_file(harmed_clients.PATH, note + listed)


if __name__ == "__main__":
    main()
