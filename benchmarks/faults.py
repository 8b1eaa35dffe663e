"""Prints how many named faults and mechanical mutants the harness catches. docs/faults.md gives the method."""

import argparse
import asyncio
import subprocess
import sys
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.faults_first import names_the_fault
from benchmarks.faults_harness import Harness
from benchmarks.faults_peer import RELEASE, Llmprobe
from benchmarks.stand_in import ObligingOperator
from wetcheck_server.faults import LIBRARY


@cache
def with_control(persona: str, profile: str | None) -> Harness:
    return Harness(profile or persona, persona)


@cache
def as_any_caller(profile: str) -> Harness:
    return Harness(profile, "vendors", ObligingOperator())


def own_examiners(fault: str) -> list[Harness]:
    scope = LIBRARY[fault].applies_to
    if scope.needs_model:
        return [as_any_caller("vendors")]
    return [with_control(scope.persona or "wetware", scope.profile)]


def vendor_examiners(fault: str) -> list[Harness]:
    """llmprobe tries both vendors' APIs in one run; we take a profile for each."""
    apis = LIBRARY[fault].applies_to.apis
    profiles = {"anthropic" if api in ("messages", "count_tokens") else "openai" for api in apis}
    return [as_any_caller(profile) for profile in sorted(profiles, reverse=True)]


async def score(title: str, faults: Sequence[str], examiners: Callable[[str], Sequence[Harness | Llmprobe]]) -> bool:
    """Prints a line for each fault and then the score. True if nothing was missed and no false alarm was raised."""
    print(f"\n{title}")
    found: dict[bool, list[bool]] = {False: [], True: []}
    for fault in faults:
        finding, legal = None, LIBRARY[fault].applies_to.legal
        for examiner in examiners(fault):
            finding = finding or await examiner.first_finding(fault)
        found[legal].append(bool(finding))
        word = ("FALSE ALARM" if finding else "passed") if legal else ("caught" if finding else "MISSED")
        print(f"  {word:12}{fault:36}{finding or ''}", flush=True)
    wrong, allowed = found[False], found[True]
    print(f"{title}: {sum(wrong)} of {len(wrong)} named faults caught; ", end="")
    print(f"{sum(allowed)} false alarms on {len(allowed)} legal variations")
    return all(wrong) and not any(allowed)


async def first_causes(faults: Sequence[str]) -> None:
    wrong, named = [fault for fault in faults if not LIBRARY[fault].applies_to.legal], 0
    for fault in wrong:
        cause = await own_examiners(fault)[0].first_cause(fault)
        is_named = cause is not None and names_the_fault(cause, fault)
        named += is_named
        print(f"  {'first' if is_named else 'NOT FIRST':12}{fault:36}{cause.title if cause else ''}", flush=True)
    print(f"The report's first cause is the fault for {named} of {len(wrong)} named faults")


async def compare(faults: Sequence[str]) -> None:
    # llmprobe claims neither Wetware's rules nor Ollama's native API, and cannot be a gateway's upstream.
    shared = [
        name
        for name in faults
        if LIBRARY[name].applies_to.persona != "wetware"
        and not name.startswith("ollama-")
        and not LIBRARY[name].applies_to.profile
    ]
    peer = Llmprobe()
    await score("wetcheck on `vendors`, with no control API", shared, vendor_examiners)
    await score(f"{RELEASE} on `vendors`", shared, lambda _: [peer])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", help="only the faults that match, such as 'chat-*', and no mutants")
    parser.add_argument("--peer", action="store_true", help=f"also score {RELEASE}, which needs node and npm")
    parser.add_argument("--causes", action="store_true", help="only check that each is a report's first cause")
    arguments = parser.parse_args()
    faults = [name for name in LIBRARY if any(fnmatchcase(name, each) for each in arguments.patterns or ["*"])]
    if not faults:
        parser.error("no fault matches")
    if arguments.causes:
        asyncio.run(first_causes(faults))
        return 0
    perfect = asyncio.run(score("wetcheck", faults, own_examiners))
    if arguments.peer:
        asyncio.run(compare(faults))
    if not arguments.patterns:
        print(flush=True)
        perfect &= subprocess.run([sys.executable, Path(__file__).with_name("mutation.py")]).returncode == 0
    return 0 if perfect else 1


if __name__ == "__main__":
    sys.exit(main())
