"""Judges traffic that other projects recorded from real providers. It reads files, and sends nothing."""

import gzip
import json
import os
import re
import tempfile
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from wetcheck import capture
from wetcheck.catalog import profile
from wetcheck.results import CaseResult, Results

PROVIDERS = ("openai", "anthropic", "deepseek", "groq", "mistral", "ollama", "openrouter", "xai")
# By the word that an entry's comment begins with.
RECORDERS = {"pydantic-ai": "pydantic-ai (MIT)", "ruby_llm": "RubyLLM (MIT)", "openllmetry": "OpenLLMetry (Apache-2.0)"}
# Providers change, so a report leaves out what is older.
SINCE = date(2026, 1, 1)
_CREATED = re.compile(r'"created(?:_at)?": ?(\d{10})\b')

Entry = dict[str, Any]


def folder() -> Path | None:
    """None unless $WETCHECK_SHARED is set. The recordings are not in this repository."""
    shared = os.environ.get("WETCHECK_SHARED")
    return Path(shared, "vendor", "traffic") if shared else None


def entries(traffic: Path, provider: str) -> list[Entry]:
    listed: list[Entry] = json.loads(gzip.decompress((traffic / f"{provider}.har.gz").read_bytes()))["log"]["entries"]
    return listed


def day(entry: Entry) -> date:
    """Some cassettes have no date, and carry the day on which they were collected. A reply's own time is better."""
    if created := _CREATED.search(entry["response"]["content"]["text"]):
        return datetime.fromtimestamp(int(created[1]), UTC).date()
    return date.fromisoformat(entry["startedDateTime"][:10])


def judged(provider: str, listed: list[Entry]) -> Results:
    """One case for each entry, which names its cassette as its location."""
    with tempfile.TemporaryDirectory() as temporary:
        path = Path(temporary, f"{provider}.har")
        path.write_text(json.dumps({"log": {"entries": listed}}), encoding="utf-8")
        run = capture.judge_file(path, profile.load(provider))
    for case, entry in zip(run.cases, listed, strict=True):
        case.location = entry["comment"]
        case.covers = [f"endpoint.{case.api}"] if entry["response"]["status"] == 200 else []
    return run


def report(traffic: Path, provider: str) -> Results:
    recent = [entry for entry in entries(traffic, provider) if day(entry) >= SINCE]
    run, days = judged(provider, recent), sorted(map(day, recent))
    recorders = sorted({RECORDERS[entry["comment"].partition(":")[0]] for entry in recent}, key=str.lower)
    run.target.name = f"{profile.load(provider).title} (recorded)"
    run.target.recorded = f"{', '.join(recorders)}, {days[0]} to {days[-1]}"
    run.started, run.seconds = f"{days[-1]}T00:00:00Z", 0
    _keep_one_exchange_for_each_cause(run.cases)
    return run


def _keep_one_exchange_for_each_cause(cases: list[CaseResult]) -> None:
    """The traffic is other people's, so no more of it is kept than shows a fault."""
    shown: set[str] = set()
    for case in cases:
        new = [finding for finding in case.findings if finding.cause not in shown]
        shown |= {finding.cause for finding in new}
        case.evidence = case.evidence if new else []
        offending = {finding.event for finding in new}
        for exchange in case.evidence:
            exchange.events = [event if number in offending else "…" for number, event in enumerate(exchange.events, 1)]
