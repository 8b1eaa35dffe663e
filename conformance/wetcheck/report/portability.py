"""Which endpoints and request fields each server really serves, beside what its documentation says."""

from collections.abc import Sequence
from typing import NamedTuple

from wetcheck.report.markup import block, document, table, text
from wetcheck.report.summary import NotMeasured, titles
from wetcheck.results import CaseResult, Results

_ENDPOINT = "endpoint."
_USUAL_ENDPOINTS = ["chat", "embeddings", "models"]
_FIELDS = {"field.": "", "tools.choice.": "tool_choice "}
LEGEND = "Bold marks a measurement that disagrees with the documentation."


class Claim(NamedTuple):
    words: str
    disagrees: bool = False


class Row(NamedTuple):
    server: str
    endpoints: list[Claim]
    notes: list[Claim]


class Table(NamedTuple):
    endpoints: list[str]
    rows: list[Row]


def measure(results: Sequence[Results], not_measured: Sequence[NotMeasured] = ()) -> Table:
    named = {name for run in results for name in run.requirements if name.startswith(_ENDPOINT)}
    endpoints = _USUAL_ENDPOINTS + sorted({name.removeprefix(_ENDPOINT) for name in named} - {*_USUAL_ENDPOINTS})
    rows = [_row(server, run, endpoints) for server, run in zip(titles(results), results, strict=True)]
    rows += [Row(absent.name, [Claim("not measured")] * len(endpoints), []) for absent in not_measured]
    return Table(endpoints, rows)


def render(results: Sequence[Results], not_measured: Sequence[NotMeasured] = ()) -> str:
    def cell(*claims: Claim) -> str:
        return "; ".join(f"**{text(words)}**" if disagrees else text(words) for words, disagrees in claims)

    endpoints, rows = measure(results, not_measured)
    cells = ([text(row.server), *map(cell, row.endpoints), cell(*row.notes)] for row in rows)
    commands = (f"To measure {text(name)}:\n\n{block(command)}" for name, command in not_measured)
    return document(["# Portability", table(["Server", *map(text, endpoints), "Notes"], cells), LEGEND, *commands])


def _row(server: str, run: Results, endpoints: list[str]) -> Row:
    seen: dict[str, set[str]] = {}
    for case in run.cases:
        for name in {*case.covers, *(finding.requirement for finding in case.findings)}:
            if name.startswith((_ENDPOINT, *_FIELDS)) and (observation := _observation(run, case, name)):
                seen.setdefault(name, set()).add(observation)
    cells = [_endpoint(seen.get(_ENDPOINT + name), _is_gap(run, _ENDPOINT + name)) for name in endpoints]
    return Row(server, cells, _notes(run, seen))


def _is_gap(run: Results, name: str) -> bool:
    return name in run.requirements and bool(run.requirements[name].unsupported)


def _observation(run: Results, case: CaseResult, name: str) -> str | None:
    """What one case shows the server to do with a requirement, if it shows anything."""
    if not case.is_judged:
        return None
    if finding := next((finding for finding in case.findings if finding.requirement == name), None):
        if not 0 <= finding.exchange < len(case.evidence):
            return "lacks"
        if case.evidence[finding.exchange].status >= 400:
            return "rejects"
        # A reply may obey a field and misreport it, so we say "ignores" only if the provider documents it.
        return "ignores" if _is_gap(run, name) else "mishandles"
    if case.outcome == "unsupported":
        return "lacks" if _is_gap(run, name) and not case.findings else None
    # A case that broke on something else still counts, if it was answered.
    answered = bool(case.evidence) and all(200 <= exchange.status < 300 for exchange in case.evidence)
    return "honours" if answered or case.outcome != "fail" else None


def _endpoint(observations: set[str] | None, gap: bool) -> Claim:
    if not observations:
        return Claim("not measured")
    measured = "yes" if observations == {"honours"} else "partly" if observations & {"honours", "mishandles"} else "no"
    documented = "no" if gap else "yes"
    return Claim(measured) if measured == documented else Claim(f"{measured} (documented: {documented})", True)


def _notes(run: Results, seen: dict[str, set[str]]) -> list[Claim]:
    groups: dict[tuple[bool, str], list[str]] = {}
    for name, observations in sorted(seen.items()):
        prefix = next((prefix for prefix in _FIELDS if name.startswith(prefix)), None)
        gap, faults = _is_gap(run, name), observations - {"honours"}
        is_covered_by_field = prefix == "tools.choice." and seen.get("field.tool_choice", set()) - {"honours"}
        if prefix and (gap or faults) and not is_covered_by_field:
            verb = " or ".join(sorted(faults)) or "honours"
            groups.setdefault((gap != bool(faults), verb), []).append(_FIELDS[prefix] + name.removeprefix(prefix))
    return [
        Claim(f"{verb} {', '.join(fields)}{_remark(verb) if disagrees else ''}", disagrees)
        for (disagrees, verb), fields in sorted(groups.items())
    ]


def _remark(verb: str) -> str:
    return " (documented as unsupported)" if verb == "honours" else " (not documented)"
