"""One HTML file that needs no network.

The verdicts, topics and causes are plain HTML. The cases and their evidence travel as JSON, and the page's script
draws only those in view.
"""

import hashlib
from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import jinja2
import msgspec

from wetcheck.report import portability, summary
from wetcheck.report.causes import Cause, cause_key, causes, counted, severity
from wetcheck.report.difference import aligned, state
from wetcheck.report.explanation import place
from wetcheck.report.summary import NotMeasured
from wetcheck.results import CaseResult, Results
from wetcheck_io.printable import printable

_PAGE = files(__package__) / "page"


def render(results: Sequence[Results], not_measured: Sequence[NotMeasured] = (), *, only_changes: bool = False) -> str:
    shared: dict[tuple[str, ...], dict[int, Cause]] = {}
    for column, run in enumerate(results):
        for cause in causes(run):
            shared.setdefault(cause_key(cause.finding), {})[column] = cause
    keys = sorted(shared, key=lambda key: _rank(list(shared[key].values())))
    table = portability.measure(results, not_measured)
    style = (_PAGE / "report.css").read_text(encoding="utf-8")
    script = "\n".join((_PAGE / name).read_text(encoding="utf-8") for name in ("evidence.js", "cases.js"))
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True, finalize=_visible
    )
    return environment.from_string((_PAGE / "report.html").read_text(encoding="utf-8")).render(
        runs=results,
        titles=summary.titles(results),
        not_measured=not_measured,
        topics=summary.topic_rows(results),
        causes=[shared[key] for key in keys],
        portability=table if any(cell.words != "not measured" for r in table.rows for cell in r.endpoints) else None,
        legend=portability.LEGEND,
        only_changes=only_changes,
        summary=summary,
        place=place,
        data=_data(results, {key: number for number, key in enumerate(keys)}),
        style=style,
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _rank(in_each_run: list[Cause]) -> tuple[object, int]:
    return severity(in_each_run[0].finding), -sum(len(cause.cases) for cause in in_each_run)


def _visible(value: object) -> object:
    return printable(value) if type(value) is str else value


def _data(results: Sequence[Results], cause_numbers: dict[tuple[str, ...], int]) -> str:
    # Headers, requests, events and findings repeat from case to case, so each is stored once.
    pool: dict[bytes, int] = {}

    def pooled(value: object) -> int:
        return pool.setdefault(msgspec.json.encode(value), len(pool))

    def cell(case: CaseResult) -> dict[str, Any]:
        exchanges = [
            {name: pooled(value) for name, value in msgspec.structs.asdict(exchange).items() if name != "events"}
            | {"events": [pooled(event) for event in exchange.events]}
            for exchange in case.evidence
        ]
        findings = sorted(case.findings, key=severity)
        fields = {
            "outcome": case.outcome,
            "note": case.note,
            "findings": [pooled({**msgspec.structs.asdict(one), "where": place(one)}) for one in findings],
            "causes": [cause_numbers[cause_key(finding)] for finding in counted(case)],
            "about": pooled({"covers": case.covers, "location": case.location}),
            "evidence": exchanges,
        }
        return {name: value for name, value in fields.items() if value not in ("", [])}

    rows = []
    for cases in aligned(results):
        first = next(filter(None, cases))
        differs = len(results) > 1 and len(set(map(state, cases))) > 1
        rows.append([first.id, first.topic, first.api, first.via, differs, [case and cell(case) for case in cases]])
    runs = [
        {"title": title, "requirements": {name: pooled(one) for name, one in run.requirements.items()}}
        for title, run in zip(summary.titles(results), results, strict=True)
    ]
    data = {"outcomes": summary.OUTCOMES, "runs": runs, "rows": rows, "pool": list(map(msgspec.Raw, pool))}
    # With no "<" in it, nothing in the data can close its script element.
    return msgspec.json.encode(data).decode().replace("<", "\\u003c")
