"""A scenario, or one of its variants, as a plain list of rounds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from wetcheck.catalog.jobs import JobEntry
from wetcheck.catalog.language import (
    Condition,
    Expect,
    Json,
    Operator,
    RoundEntry,
    ScenarioEntry,
    Send,
    Submission,
    Upstream,
    Variant,
    listed,
)
from wetcheck.exchange import Api
from wetcheck.judge.formats import FORMATS
from wetcheck.results import Capability


@dataclass(frozen=True)
class Round:
    send: Json
    operator: Operator
    expects: list[Expect]
    api: Api | None = None
    lift: bool = False
    always: bool = False
    given: Condition | None = None
    upstream: Json | None = None  # in place of `operator`, if we are the upstream of a gateway

    @property
    def upstream_fails(self) -> bool:
        return not {"error", "error_after", "drop_after", "fails"}.isdisjoint(self.upstream or {})

    def status_expect(self, api: Api) -> Expect | None:
        """The first expectation of a status, which says whether the request should succeed."""
        for expect in self.expects:
            if expect.status is not None and (not expect.apis or api in expect.apis):
                return expect
        return None

    def fails(self, api: Api) -> bool:
        expect = self.status_expect(api)
        return expect is not None and not allows(expect, 200)

    def wants_operator(self, api: Api) -> bool:
        if self.operator is not None or self.upstream is not None:
            return self.operator != "unseen"
        return self.is_inference(api) and not self.fails(api)

    def is_inference(self, api: Api) -> bool:
        return FORMATS[api].is_inference or self.send.get("path") in FORMATS[api].inference_paths

    @property
    def submissions(self) -> list[Submission]:
        return self.operator if isinstance(self.operator, list) else []


def allows(expect: Expect, status: int) -> bool:
    if expect.status == "error":
        return status == 200 or status >= 400  # a stream brings its error after status 200
    if expect.status == "4xx":
        # A 401 or a 429 says nothing about the offending part.
        return 400 <= status < 500 and status not in (401, 429)
    return status in expect.status if isinstance(expect.status, list) else status == expect.status


@dataclass(frozen=True, eq=False)
class Scenario:
    id: str
    entry: ScenarioEntry
    path: Path
    location: str  # the file as the user knows it, and the line
    line: int
    covers: list[str]
    apis: list[Api]
    rounds: list[Round]
    twin: "Scenario | None" = None  # for a `refuse` variant: the valid request that it was made from
    capability: Capability | None = None  # without one, the first request decides
    elsewhere: str = ""  # what it covers under a profile that does not require the first of `covers`
    job: JobEntry | None = None  # if a real client sends it

    @cached_property
    def tries(self) -> list[str]:
        """The requirements that it covers, and those that an expectation is for."""
        cited = [expect.requirement for round_ in self.rounds for expect in round_.expects if expect.requirement]
        return list(dict.fromkeys(self.covers + cited))

    @cached_property
    def placeholders(self) -> set[str]:
        return set(re.findall(r"\{(\w+)\}", str([(round_.send, round_.expects) for round_ in self.rounds])))

    @property
    def is_variant(self) -> bool:
        return self.id.count("/") > 1

    @cached_property
    def needs_upstream(self) -> bool:
        return any(round_.upstream is not None for round_ in self.rounds)

    @property
    def has_websocket(self) -> bool:
        return any(round_.send.get("websocket") for round_ in self.rounds)

    @cached_property
    def needs_script(self) -> bool:
        """Whether it needs an operator that we control. A model cannot play it."""
        return (self.entry.scripted and not self.twin) or any(
            round_.operator in ("silent", "caller-hangs-up")
            or round_.upstream is not None
            or any(each.refused or each.after for each in round_.submissions)
            for round_ in self.rounds
        )


def base_rounds(entry: ScenarioEntry) -> list[Round]:
    first = Round(
        msgspec.to_builtins(entry.send), entry.operator, listed(entry.expect), upstream=_upstream(entry.upstream)
    )
    return [first, *map(_round, entry.then)]


def _round(later: RoundEntry) -> Round:
    send = msgspec.to_builtins(later.send)
    return Round(
        send,
        later.operator,
        listed(later.expect),
        later.api,
        later.lift,
        later.always,
        later.given,
        _upstream(later.upstream),
    )


def variants(base: Scenario) -> Iterator[tuple[str, str, Scenario]]:
    """Each variant's key in the file (`accept` or `refuse`), its name and its scenario."""
    entry, first = base.entry, base.rounds[0]
    for name, variant in entry.accept.items():
        expects = first.expects if variant.expect is None else listed(variant.expect)
        round_ = Round(
            _patched(first, variant),
            variant.operator or first.operator,
            expects,
            upstream=_upstream(entry.upstream, variant.upstream),
        )
        yield "accept", name, _scenario(base, name, variant, [round_, *base.rounds[1:]], None)
    twin = replace(base, rounds=[first])
    for name, variant in entry.refuse.items():
        expects = listed(entry.refusal if variant.expect is None else variant.expect)
        # The refusal itself is required first; a status stated for another requirement only refines it.
        if not any(expect.status and not expect.requirement and not expect.apis for expect in expects):
            expects = [Expect(status="4xx"), *expects]
        yield "refuse", name, _scenario(base, name, variant, [Round(_patched(first, variant), "unseen", expects)], twin)


def _upstream(*blocks: Upstream | None) -> Json | None:
    """Later blocks replace the keys of earlier ones. Null, false and empty text take a key away."""
    merged = {key: value for block in blocks if block for key, value in msgspec.to_builtins(block).items()}
    return (
        {key: value for key, value in merged.items() if value is not False and value not in (None, "")}
        if any(blocks)
        else None
    )


def _patched(round_: Round, variant: Variant) -> Json:
    patch = msgspec.to_builtins(variant)
    return round_.send | {key: value for key, value in patch.items() if key in Send.__struct_fields__}


def _scenario(base: Scenario, name: str, variant: Variant, rounds: list[Round], twin: Scenario | None) -> Scenario:
    covers, apis = variant.covers or base.covers, variant.apis or base.apis
    capability = variant.capability or ("errors" if twin else base.capability)
    scenario_id = f"{base.id}/{name}"
    inherited = "" if twin or variant.covers else base.elsewhere
    base = replace(base, elsewhere=inherited if variant.elsewhere is None else variant.elsewhere)
    return replace(base, id=scenario_id, covers=covers, apis=apis, rounds=rounds, twin=twin, capability=capability)
