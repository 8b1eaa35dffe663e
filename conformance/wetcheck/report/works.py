"""The table "what works": for each thing that people do, and each API, how far a run showed that it works."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from wetcheck.catalog.clients import CLIENTS
from wetcheck.catalog.drivers import LIBRARIES
from wetcheck.exchange import Api
from wetcheck.outcome.causes import wrong_status
from wetcheck.outcome.consequences import is_of_a_client
from wetcheck.report.causes import Cause, is_on_the_wire
from wetcheck.results import CaseResult, Finding, Results

State = Literal["works", "partly", "broken", "not offered", "not shown"]

# A report of a run of the catalog has each of these rows, even if no case showed it.
USUAL = {
    "text": "text",
    "streaming": "streaming",
    "tools": "tool calls",
    "streamed-tools": "streamed tool calls",
    "parallel-tools": "parallel tool calls",
    "forced-choice": "forced tool choice",
    "structured-output": "structured output",
    "images": "images",
    "thinking": "thinking",
    "token-limits": "token limits",
    "usage": "usage",
    "errors": "errors",
    "long-prompts": "long prompts",
}
_FURTHER = {
    "stored-responses": "stored responses",
    "compaction": "compaction",
    "websocket": "WebSocket",
    "options": "other options",
    "availability": "availability",
}
# Each of these APIs does one thing, so it is a row and not a column.
_SMALL_APIS = {"models": "listing models", "embeddings": "embeddings", "count_tokens": "counting tokens"}
_SHARED_APIS = ("chat", "responses", "messages")
_LABELS = USUAL | _FURTHER | _SMALL_APIS
_WITHOUT_A_REPLY = ("errors", "availability", *_SMALL_APIS)
# Causes that can show in any reply, and concern one row. With a wrong count of tokens, a tool call still works.
_OWN_ROWS = {
    "token-limits": re.compile(r"params\.(max|cut-off)"),
    "forced-choice": re.compile(r"tools\.choice\.(required|named) "),
    "usage": re.compile(r"usage\.|\S+ \S+ /usage"),
    "errors": re.compile(r"errors\."),
    "text": re.compile(r"ids\.unique"),
}


class Place(NamedTuple):
    row: str
    api: str  # empty in the row of a small API

    @property
    def label(self) -> str:
        return _LABELS.get(self.row, self.row)

    @property
    def exists(self) -> bool:
        """False under an API that the row's client does not speak."""
        return self.row not in CLIENTS or self.api in CLIENTS[self.row].apis

    @property
    def is_native(self) -> bool:
        return bool(self.api) and self.api not in _SHARED_APIS


class Cell(NamedTuple):
    state: State = "not shown"
    causes: Sequence[Cause] = ()  # the worst first
    gaps: Sequence[str] = ()  # requirements that the provider documents as unsupported
    shown: int = 0  # cases that showed whether it works
    tried: int = 0

    @property
    def detail(self) -> str:
        if self.causes:
            more = f" +{len(self.causes) - 1}" if len(self.causes) > 1 else ""
            return self.causes[0].finding.requirement + more
        if self.state == "partly":
            return f"no {self.gaps[0]}"
        return f"{self.shown} of {self.tried}" if self.shown < self.tried and self.state != "not offered" else ""

    @property
    def words(self) -> str:
        return f"{self.state} ({self.detail})" if self.detail else self.state


class _Harm(NamedTuple):
    case: CaseResult
    cause: Cause
    is_fatal: bool


Table = dict[Place, Cell]


def table(run: Results, causes: Sequence[Cause]) -> Table:
    by_finding = {id(finding): cause for cause in causes for _, finding in cause.sightings}
    cases: dict[Place, list[CaseResult]] = {}
    harms: dict[Place, list[_Harm]] = {}
    # Some cases go only over raw HTTP. A fault that an SDK put up with elsewhere is no worse in them.
    tolerated = {each.cause for case in run.cases for each in case.findings if _is_tolerated(case, each)}
    for case in run.cases:
        for place in places(case):
            cases.setdefault(place, []).append(case)
        for finding in case.findings:
            if (cause := by_finding.get(id(finding))) and not cause.is_note and finding.harm != "cosmetic":
                for place in _places_of_finding(case, finding):
                    harms.setdefault(place, []).append(_Harm(case, cause, _is_fatal(finding, tolerated)))
    return {place: _cell(run, place, cases.get(place, []), harms.get(place, [])) for place in cases | harms}


def layout(tables: Sequence[Table]) -> list[Place]:
    """The places of all the tables, in the order of a report. The clients come last."""
    found = {place for each in tables for place in each}
    apis = {place.api for place in found if place.api}
    found |= {Place(row, api) for row in USUAL for api in apis.intersection(_SHARED_APIS) or apis}
    rows, order = [*USUAL, *_FURTHER, *_SMALL_APIS], [*get_args(Api), *sorted(apis), ""]
    rows += sorted({place.row for place in found} - {*rows})
    return sorted(found, key=lambda place: (rows.index(place.row), order.index(place.api)))


def matrix_layout(tables: Sequence[Table]) -> list[Place]:
    """An API that only its own vendor has comes last, so that the first screen compares the servers."""
    return sorted(layout(tables), key=lambda place: place.is_native)


def places(case: CaseResult) -> Iterator[Place]:
    if case.api in _SMALL_APIS:
        yield Place(case.api, "")
    elif case.capability == "client":
        yield Place(case.via, case.api)
    elif case.capability:
        yield Place(case.capability, case.api)
        if case.stream and case.capability == "parallel-tools":
            yield Place("streamed-tools", case.api)


def _places_of_finding(case: CaseResult, finding: Finding) -> Iterator[Place]:
    row = next((row for row, pattern in _OWN_ROWS.items() if pattern.match(finding.cause)), "")
    if finding.harm == "lax" or (wrong_status(finding) == "another status" and case.capability != "availability"):
        row = "errors"
    is_in_a_reply = is_of_a_client(finding) or (
        is_on_the_wire(finding) and not row and not finding.requirement.startswith("http.")
    )
    if case.capability == "errors" and is_in_a_reply and "accepted" in map(wrong_status, case.findings):
        return  # Any valid request would show it too.
    if row and case.api not in _SMALL_APIS and not is_of_a_client(finding) and case.outcome != "blocked":
        yield Place(row, case.api)
    else:
        yield from places(case)


def _is_tolerated(case: CaseResult, finding: Finding) -> bool:
    has_crashed = any(each.follows and each.cause == finding.cause for each in case.findings)
    return finding.harm == "breaks" and case.via in LIBRARIES and is_on_the_wire(finding) and not has_crashed


def _is_fatal(finding: Finding, tolerated: set[str]) -> bool:
    """A thing still works partly with a broken `should`, or with a fault on the wire that the SDK put up with."""
    return finding.level != "should" and (finding.follows or finding.cause not in tolerated)


def _cell(run: Results, place: Place, cases: list[CaseResult], harms: list[_Harm]) -> Cell:
    broken = {id(each.case) for each in harms if each.is_fatal}
    lacking = [case for case in cases if _gaps(case, place)]
    gaps = list(dict.fromkeys(gap for case in lacking for gap in _gaps(case, place)))
    not_working = broken | set(map(id, lacking))
    sees_replies = run.target.operator not in ("none", "offline") or place.row in _WITHOUT_A_REPLY
    # Only an operator can confirm that an image arrived. A server may accept one that its model cannot see.
    sees_replies &= not (place.row == "images" and run.target.operator == "model")
    telling = [case for case in cases if not case.incidental and case.outcome != "skipped"]
    working = [case for case in telling if sees_replies and _ran_through(case) and id(case) not in not_working]
    failing = [case for case in telling if id(case) in not_working]
    causes = sorted({each.cause for each in harms}, key=lambda cause: (cause.rank, cause.title))
    state: State = "not shown"
    if working:
        state = "partly" if causes or gaps else "works"
    elif any(id(case) in broken for case in failing):
        state = "broken"
    elif failing or (lacking and not telling):
        state = "not offered"
    elif broken:
        state = "broken" if all(id(case) in broken for case in cases) else "not shown"
    fatal = {each.cause for each in harms if each.is_fatal}
    causes = (
        sorted(causes, key=lambda cause: cause not in fatal) if working else [each for each in causes if each in fatal]
    )
    return Cell(state, causes, gaps, len(working) + len(failing), len(telling))


def _gaps(case: CaseResult, place: Place) -> list[str]:
    """A server that lacks the forced choice still offers tool calls, so each gap counts only in its own row."""
    excused = [finding for finding in case.findings if finding.excused == "unsupported"]
    if case.outcome == "unsupported" and not excused:
        return case.covers[:1] or [place.label]
    return [each.requirement for each in excused if place in _places_of_finding(case, each)]


def _ran_through(case: CaseResult) -> bool:
    """A case can fail on a detail of the wire, while its note says that the model never made the call."""
    if case.capability != "errors" and "another status" in map(wrong_status, case.findings):
        return False
    return case.outcome in ("pass", "warn") or (case.outcome == "fail" and not case.note)
