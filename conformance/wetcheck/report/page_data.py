"""The cases of the HTML report as JSON. `page/data.js` describes it for the page's scripts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from wetcheck.report import issue, summary, works
from wetcheck.report.causes import Cause, in_order
from wetcheck.report.difference import same_request
from wetcheck.report.explanation import place
from wetcheck.results import CaseResult, Evidence, Results


class _Pool:
    """Headers, requests, events and findings repeat from case to case, so each is stored once."""

    def __init__(self) -> None:
        self.values: dict[bytes, int] = {}

    def __call__(self, value: object) -> int:
        return self.values.setdefault(msgspec.json.encode(value), len(self.values))


def encoded(results: Sequence[Results], titles: Sequence[str], faults: Sequence[Mapping[int, Cause]]) -> str:
    pool, aligned = _Pool(), _aligned(results)
    numbers = {
        id(finding): number
        for number, shared in enumerate(faults)
        for cause in shared.values()
        for _, finding in cause.sightings
    }
    data = {
        "outcomes": summary.OUTCOMES,
        "runs": [
            {"title": title, "requirements": {name: pool(one) for name, one in run.requirements.items()}}
            for title, run in zip(titles, results, strict=True)
        ],
        "causes": [
            {
                "title": next(iter(shared.values())).title,
                "in": {column: {"id": cause.case.id, "issue": issue.render(cause)} for column, cause in shared.items()},
            }
            for shared in faults
        ],
        "rows": [_row(name, cells, numbers, pool) for name, cells in aligned.items()],
        "pool": list(map(msgspec.Raw, pool.values)),
    }
    # With no "<" in it, nothing in the data can close its script element.
    return msgspec.json.encode(data).decode().replace("<", "\\u003c")


def _aligned(runs: Sequence[Results]) -> dict[str, list[list[CaseResult]]]:
    """A row for each request, with each run's cases for it. They differ only in their driver."""
    rows: dict[str, list[list[CaseResult]]] = {}
    for column, run in enumerate(runs):
        seen: Counter[str] = Counter()
        for case in run.cases:
            scenario, api, stream = same_request(case)
            name = scenario if scenario == case.id else f"{scenario} [{api}{', stream' * stream}]"
            seen[case.id] += 1
            name += f" ({seen[case.id]})" if seen[case.id] > 1 else ""
            rows.setdefault(name, [[] for _ in runs])[column].append(case)
    return rows


def _row(name: str, cells: list[list[CaseResult]], numbers: Mapping[int, int], pool: _Pool) -> dict[str, Any]:
    first = next(case for cell in cells for case in cell)
    states = {
        frozenset(finding.cause for case in cell for finding in case.findings)
        if any(case.is_judged for case in cell)
        else None
        for cell in cells
    }
    return {
        "name": name,
        "topic": first.topic,
        "api": first.api,
        "works": list(dict.fromkeys(each.label for cell in cells for case in cell for each in works.places(case))),
        "differs": len(states) > 1,
        "cells": [[_case(case, numbers, pool) for case in sorted(cell, key=_gravity)] for cell in cells],
    }


def _gravity(case: CaseResult) -> int:
    return summary.OUTCOMES.index(case.outcome)


def _case(case: CaseResult, numbers: Mapping[int, int], pool: _Pool) -> dict[str, Any]:
    return {
        "id": case.id,
        "via": case.via,
        "outcome": "known" if case.outcome == "fail" and summary.is_known_failure(case) else case.outcome,
        "note": case.note,
        "findings": [
            pool(msgspec.structs.asdict(one) | {"where": place(one), "number": numbers.get(id(one))})
            for one in in_order(case.findings)
        ],
        "about": pool({"covers": case.covers, "location": case.location}),
        "evidence": [_exchange(exchange, pool) for exchange in case.evidence],
    }


def _exchange(exchange: Evidence, pool: _Pool) -> dict[str, Any]:
    parts = msgspec.structs.asdict(exchange)
    pooled = {name: pool(value) for name, value in parts.items() if name not in ("events", "upstream")}
    upstream = {"upstream": _exchange(exchange.upstream, pool)} if exchange.upstream else {}
    return pooled | upstream | {"events": list(map(pool, exchange.events))}
