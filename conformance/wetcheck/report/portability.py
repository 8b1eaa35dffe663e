"""Which endpoints and request fields each server really serves, beside what its documentation says."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from wetcheck.outcome.causes import wrong_status
from wetcheck.report.markup import block, document, table, text
from wetcheck.report.summary import NotMeasured, titles
from wetcheck.results import CaseResult, Results

_ENDPOINT = "endpoint."
_USUAL_ENDPOINTS = ["chat", "embeddings", "models"]
_FIELDS = {"field.": "", "tools.choice.": "tool_choice "}
# A finding that follows from another fault, such as a broken stream, says nothing about the field.
_ABOUT_A_FIELD = ("field.", "params.", "tools.choice.", "output.", "embeddings.dimensions")
_NO_REPLY = ("http.answered", "http.complete")
_HONOURS = "honours"
_CIRCUMSTANCES: list[Callable[[CaseResult], str]] = [
    lambda case: f"on {case.api}",
    lambda case: "when streamed" if case.stream else "when not streamed",
]
LEGEND = "Bold marks a measurement that disagrees with the documentation."


class Measurement(NamedTuple):
    words: str
    disagrees: bool = False

    @property
    def is_measured(self) -> bool:
        return self.words != "not measured"


class Handling(NamedTuple):
    """What the server did with an endpoint or a field in one case, such as "honours" or "rejects"."""

    verb: str
    case: CaseResult


class Row(NamedTuple):
    server: str
    endpoints: list[Measurement]
    notes: list[Measurement]


class Table(NamedTuple):
    endpoints: list[str]
    rows: list[Row]


def measure(results: Sequence[Results], not_measured: Sequence[NotMeasured] = ()) -> Table:
    named = {name for run in results for name in run.requirements if name.startswith(_ENDPOINT)}
    endpoints = _USUAL_ENDPOINTS + sorted({name.removeprefix(_ENDPOINT) for name in named} - {*_USUAL_ENDPOINTS})
    rows = [_row(server, run, endpoints) for server, run in zip(titles(results), results, strict=True)]
    rows += [Row(absent.name, [Measurement("not measured")] * len(endpoints), []) for absent in not_measured]
    return Table(endpoints, rows)


def render(results: Sequence[Results], not_measured: Sequence[NotMeasured] = ()) -> str:
    def cell(*measurements: Measurement) -> str:
        return "; ".join(f"**{text(words)}**" if disagrees else text(words) for words, disagrees in measurements)

    endpoints, rows = measure(results, not_measured)
    cells = ([text(row.server), *map(cell, row.endpoints), cell(*row.notes)] for row in rows)
    commands = (f"To measure {text(name)}:\n\n{block(command)}" for name, command in not_measured)
    return document(["# Portability", table(["Server", *map(text, endpoints), "Notes"], cells), LEGEND, *commands])


def _row(server: str, run: Results, endpoints: list[str]) -> Row:
    handlings: dict[str, list[Handling]] = {}
    for case in run.cases:
        for name in {*case.covers, *(finding.requirement for finding in case.findings)}:
            if name.startswith((_ENDPOINT, *_FIELDS)) and (verb := _verb(run, case, name)):
                handlings.setdefault(name, []).append(Handling(verb, case))
    return Row(
        server, [_endpoint(run, api, handlings.get(_ENDPOINT + api, [])) for api in endpoints], _notes(run, handlings)
    )


def _is_gap(run: Results, name: str) -> bool:
    return name in run.requirements and bool(run.requirements[name].unsupported)


def _verb(run: Results, case: CaseResult, name: str) -> str | None:
    """What one case shows the server to do with a requirement, if it shows anything."""
    if not case.is_judged or case.capability == "errors":
        return None
    if finding := next((finding for finding in case.findings if finding.requirement == name), None):
        if finding.follows and not finding.cause.startswith(_ABOUT_A_FIELD):
            return None
        if wrong_status(finding) == "refused":
            return "fails on" if (finding.got or "").startswith(("2", "5")) else "rejects"
        # A reply may obey a field and misreport it, so we say "ignores" only if the provider documents it.
        return "ignores" if _is_gap(run, name) else "mishandles"
    if name == "field.tool_choice" and any(finding.where == "tool choice" for finding in case.findings):
        return "drops"
    if case.outcome == "unsupported" and not case.findings:
        return "lacks" if _is_gap(run, name) else None
    # A model may make no call by chance, which is too little to contradict the provider's own word.
    if run.target.operator == "model" and "tools.choice.none" in case.covers and _is_gap(run, name):
        return None
    # A case that broke on something else still counts, if it was answered and ran to its end.
    is_cut_short = (case.note and case.outcome == "fail") or any(map(wrong_status, case.findings))
    is_spoiled = any(finding.cause.startswith(_ABOUT_A_FIELD) and finding.excused for finding in case.findings)
    return None if is_cut_short or is_spoiled else _HONOURS


def _endpoint(run: Results, api: str, handlings: list[Handling]) -> Measurement:
    verbs = {handling.verb for handling in handlings}
    if not verbs:
        return Measurement("not measured")
    measured = "yes" if verbs == {_HONOURS} else "partly" if verbs & {_HONOURS, "mishandles"} else "no"
    streams = [case for case in run.cases if (case.scenario, case.api) == ("streaming/text", api) and case.is_judged]
    if measured == "yes" and streams and all(map(_gets_no_stream, streams)):
        measured = "not streamed"
    documented = "no" if _is_gap(run, _ENDPOINT + api) else "yes"
    return (
        Measurement(measured) if measured == documented else Measurement(f"{measured} (documented: {documented})", True)
    )


def _gets_no_stream(case: CaseResult) -> bool:
    return any(wrong_status(finding) or finding.requirement.startswith(_NO_REPLY) for finding in case.findings)


def _notes(run: Results, handlings: dict[str, list[Handling]]) -> list[Measurement]:
    groups: dict[tuple[bool, str], list[str]] = {}
    faulty = {name for name, of_name in handlings.items() if any(handling.verb != _HONOURS for handling in of_name)}
    for name, of_name in sorted(handlings.items()):
        prefix = next((prefix for prefix in _FIELDS if name.startswith(prefix)), None)
        gap = _is_gap(run, name)
        if prefix is None or (prefix == "tools.choice." and "field.tool_choice" in faulty):
            continue
        for verb in sorted({handling.verb for handling in of_name} - {_HONOURS}) or [_HONOURS] * gap:
            field = _FIELDS[prefix] + name.removeprefix(prefix) + _only(verb, of_name)
            groups.setdefault((gap == (verb == _HONOURS), verb), []).append(field)
    return [
        Measurement(f"{verb} {', '.join(fields)}{_remark(verb) if disagrees else ''}", disagrees)
        for (disagrees, verb), fields in sorted(groups.items())
    ]


def _only(verb: str, handlings: list[Handling]) -> str:
    """Says where, if the field did otherwise in other cases."""
    if all(handling.verb == verb for handling in handlings):
        return ""
    scenarios = dict.fromkeys(handling.case.scenario for handling in handlings if handling.verb == verb)
    has_other_scenarios = len({handling.case.scenario for handling in handlings}) > 1
    places = []
    for scenario in scenarios:
        these = [
            handling.case for handling in handlings if handling.case.scenario == scenario and handling.verb == verb
        ]
        others = [
            handling.case for handling in handlings if handling.case.scenario == scenario and handling.verb != verb
        ]
        parts = [scenario.rpartition("/")[2].replace("-", " ")] * has_other_scenarios
        for describe in _CIRCUMSTANCES:
            seen = set(map(describe, these))
            if any(describe(case) not in seen for case in others):
                parts.append(" or ".join(sorted(seen)))
                others = [case for case in others if describe(case) in seen]
        places.append(" ".join(parts + ["in some cases"] * bool(others)))
    return f" [{'; '.join(places)}]"


def _remark(verb: str) -> str:
    return " (documented as unsupported)" if verb == _HONOURS else " (not documented)"
