"""Gives each finding of a case its harm and its cause.

A cause is one fault of the target: a requirement, an API, and the field or scenario where it shows. Its name, such as
`chat.shape [chat] /created`, is the same in every run and through every driver, because baselines list it.
"""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Literal

from wetcheck.catalog.language import Requirement
from wetcheck.catalog.ledger import Ledger
from wetcheck.judge.formats import FORMATS
from wetcheck.judge.judgement import Breach
from wetcheck.outcome.consequences import Placed, link
from wetcheck.results import HARMS, Finding, Harm, Level

# How a status differs from the one that the scenario expects.
WrongStatus = Literal["accepted", "refused", "another status"]

# An event holds a piece of the reply under a short name. A field is named by its place in the whole reply,
# so that it is one cause whether it is streamed or not.
_IN_THE_REPLY = {
    "^/response(?=/|$)": "",
    "^/item(?=/|$)": "/output/*",
    "^/part(?=/|$)": "/output/*/content/*",
    "^/content_block(?=/|$)": "/content/*",
    r"^/choices/\*/delta": "/choices/*/message",
}
_REPLY_IN_EVENT: dict[str, str] = {api: each.reply_in_event for api, each in FORMATS.items()}
_INDEX = re.compile(r"/\d+(?=/|$)")
_LACKS = re.compile(r" lacks (\w+(?:, \w+)+)$")
# The judge's own checks of a status. Any other finding about a status comes from a scenario.
_STATUS_ON_THE_WIRE = ("http.status", "wetware.errors.status")


def findings(scenario: str, api: str, breaches: Iterable[tuple[int, Level, Breach]], ledger: Ledger) -> list[Finding]:
    """Each breach comes with the index of its exchange, and its level."""
    found = []
    for exchange, level, breach in breaches:
        requirement = ledger[breach.requirement].requirement if breach.requirement in ledger else None
        details = breach.where, exchange, breach.event, breach.required, breach.got
        finding = Finding(breach.requirement, level, breach.message, "breaks", *details)
        is_on_the_wire = (
            requirement is not None
            and (requirement.by == "judge" or requirement.one_cause)
            and not wrong_status(finding)
        )
        finding.cause = name(finding, api, "" if is_on_the_wire else scenario)
        finding.harm = _harm(finding, api, requirement) if requirement else "breaks"
        found.append(Placed(finding, _pointers(finding, api), not is_on_the_wire, wrong_status(finding)))
    if len(found) > 1:
        link(found)
    return [each.finding for each in found]


def name(finding: Finding, api: str, scenario: str) -> str:
    """Without a scenario, the fault is one of the wire, and its field alone says where it shows."""
    place = ", ".join(filter(None, [scenario, aspect(finding)])) if scenario else "|".join(fields(finding, api))
    return f"{finding.requirement} [{api}] {place}".rstrip()


def aspect(finding: Finding) -> str:
    """What a scenario's check looked at, without the parts that depend on the reply."""
    where = finding.where.partition(", ")[0]
    return wrong_status(finding) or (_INDEX.sub("/*", where) if where.startswith("/") else where.partition("/")[0])


def wrong_status(finding: Finding) -> WrongStatus | None:
    if finding.where != "status" or finding.requirement in _STATUS_ON_THE_WIRE:
        return None
    if (finding.required or "").startswith("200 and"):
        return "refused"
    return "another status" if (finding.got or "").startswith(("3", "4", "5")) else "accepted"


def fields(finding: Finding, api: str) -> list[str]:
    """Usually one field. There are several if an object lacks them all."""
    last = finding.where.rpartition(", ")[2]
    if last.startswith("header "):
        return [last]
    pointer = _INDEX.sub("/*", last) if last.startswith("/") else ""
    for piece, place in _IN_THE_REPLY.items():
        pointer = re.sub(piece, place, pointer)
    pointer = re.sub(_REPLY_IN_EVENT.get(api, ""), "", pointer)
    lacks = _LACKS.search(finding.message)
    return [f"{pointer}/{member}" for member in sorted(lacks[1].split(", "))] if lacks else [pointer]


def _pointers(finding: Finding, api: str) -> list[str]:
    kind, _, member = finding.where.partition(" ")
    return [f"/error/{member}"] if kind == "error" else fields(finding, api)


def _harm(finding: Finding, api: str, requirement: Requirement) -> Harm:
    """The ledger gives the harm of breaking a requirement in the usual way. A wrong status can be another way."""
    usual = requirement.harm or "breaks"
    match wrong_status(finding):
        case "refused":
            return "breaks"
        case "accepted":
            is_invalid = finding.required in ("4xx", "a refusal")
            return "lax" if usual == "cosmetic" or (usual == "breaks" and is_invalid) else usual
        case "another status" if usual != "cosmetic":
            # Nothing was served. But a client takes a 5xx for an outage, and tries again in vain.
            return "breaks" if usual == "breaks" or (finding.got or "").startswith("5") else "cosmetic"
    by_field = requirement.harm_at
    harms = (
        next((harm for harm in by_field if any(fnmatchcase(field, each) for each in by_field[harm])), usual)
        for field in fields(finding, api)
    )
    return min(harms, key=HARMS.index)
