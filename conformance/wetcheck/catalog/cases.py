"""Expands scenarios into cases, over APIs, streaming and drivers."""

import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import product
from typing import Any, Literal, get_args

from wetcheck.catalog import BUNDLED
from wetcheck.catalog.basics import PLAIN
from wetcheck.catalog.drivers import DRIVERS, LIBRARIES, RAW
from wetcheck.catalog.files import Catalog
from wetcheck.catalog.profile import Profile
from wetcheck.catalog.scenarios import Round, Scenario
from wetcheck.exchange import Api
from wetcheck.judge.formats import FORMATS

Client = Literal["sync", "async", "helper", "async-helper"]

_RAW_KEYS = {"raw", "pad_to", "transfer", "websocket"}
_CLIENTS_OWN_HEADERS = {"authorization", "x-api-key", "anthropic-version", "content-type", "content-encoding"}


@dataclass(frozen=True, eq=False)
class Case:
    scenario: Scenario
    api: Api
    stream: bool
    via: str
    client: Client = "sync"
    # The driver was our choice, so a request that it cannot send goes over raw HTTP.
    may_fall_back: bool = False
    left_out: str = ""  # why a scenario of the user's own is not played

    @cached_property
    def id(self) -> str:
        labels = [self.api, "stream" if self.stream else "plain", self.via]
        return f"{self.scenario.id} [{', '.join(labels if self.client == 'sync' else [*labels, self.client])}]"


def expand(catalog: Catalog, profile: Profile, apis: Collection[str] = (), via: Collection[str] = ()) -> list[Case]:
    """With no `via`, each case is sent once: through an SDK where one can express it."""
    cases = [
        case
        for each in catalog.scenarios.values()
        if (scenario := _as_required(each, catalog, profile))
        for api in scenario.apis
        if (not apis or api in apis) and (api in profile.apis or _probes_gap(scenario, api, profile))
        for case in _cases(_with_path(scenario, api), api, profile, via)
    ]
    played = {(case.scenario.id, case.api) for case in cases}
    cases += [
        Case(scenario, api, _streams(scenario, api)[0], RAW, left_out=_why_left_out(scenario, api, catalog, profile))
        for scenario in catalog.scenarios.values()
        if scenario.path.parent != BUNDLED
        for api in scenario.apis
        if (not apis or api in apis) and (scenario.id, api) not in played
    ]
    return sorted(cases, key=playing_order)


def _as_required(scenario: Scenario, catalog: Catalog, profile: Profile) -> Scenario | None:
    if profile.level(catalog.ledger[scenario.covers[0]]):
        return scenario
    if scenario.elsewhere and profile.level(catalog.ledger[scenario.elsewhere]):
        return replace(scenario, covers=[scenario.elsewhere])
    return None


def _with_path(scenario: Scenario, api: Api) -> Scenario:
    """Ollama's API has many endpoints. A scenario that it shares with other APIs is about its chat."""
    paths = FORMATS[api].inference_paths
    if not paths or len(scenario.entry.apis) == 1:
        return scenario
    return replace(scenario, rounds=[replace(each, send={"path": paths[0]} | each.send) for each in scenario.rounds])


def _why_left_out(scenario: Scenario, api: Api, catalog: Catalog, profile: Profile) -> str:
    if not profile.level(catalog.ledger[scenario.covers[0]]):
        return f"the profile `{profile.name}` does not require `{scenario.covers[0]}`, which it covers first"
    if api not in profile.apis:
        return f"the profile `{profile.name}` does not serve {api}"
    return "none of this run's drivers can send it (--via)"


def playing_order(case: Case) -> tuple[str, bool]:
    """Cases that change the whole target come last, and those that need the same state stand together.

    A gateway may rest an upstream that has failed, so those cases come after the ones that need it to answer.
    The plain requests come first, so that a later case can tell that one of them blocks it.
    """
    state = case.scenario.entry.given or "after a failure" * any(each.upstream_fails for each in case.scenario.rounds)
    return state, case.scenario.id not in PLAIN


def exists(case_id: str, catalog: Catalog) -> bool:
    """Whether some run could have a case of this id."""
    scenario = catalog.scenarios.get(case_id.partition(" [")[0])
    return scenario is not None and any(
        Case(scenario, api, stream, driver, client).id == case_id
        for api in scenario.apis
        for stream, driver, client in product(_streams(_with_path(scenario, api), api), DRIVERS, get_args(Client))
    )


def _probes_gap(scenario: Scenario, api: Api, profile: Profile) -> bool:
    return scenario.covers[0] == f"endpoint.{api}" and profile.gap(scenario.covers[0]) is not None


def _cases(scenario: Scenario, api: Api, profile: Profile, via: Collection[str]) -> Iterator[Case]:
    able = [driver for driver in (*LIBRARIES, RAW) if _can_express(driver, scenario, api, profile)]
    official = [driver for driver in able if driver == RAW or LIBRARIES[driver].is_official]
    drivers = [driver for driver in DRIVERS if driver in able and driver in via] if via else (official or able)[:1]
    for stream in _streams(scenario, api):
        for driver in drivers:
            for client in _clients(scenario, driver, stream, every=bool(via)):
                yield Case(scenario, api, stream, driver, client, may_fall_back=not via and RAW in able)


def _streams(scenario: Scenario, api: Api) -> list[bool]:
    wire_format = FORMATS[api]
    paths = {round_.send.get("path") for round_ in scenario.rounds}
    if not wire_format.is_inference and paths.isdisjoint(wire_format.stream_paths):
        return [False]
    return [False, True] if scenario.entry.stream == "both" else [bool(scenario.entry.stream)]


def _clients(scenario: Scenario, driver: str, stream: bool, every: bool) -> list[Client]:
    if driver == RAW:
        return ["sync"]
    plain: list[Client] = ["sync", "async"]
    helpers: list[Client] = ["helper", "async-helper"] if stream else []
    if every and not scenario.is_variant:
        return plain + helpers
    # One client is enough for a variant. The choice is stable, so that a baseline can name the case.
    choices = plain + helpers if every else helpers or plain
    return [choices[zlib.crc32(scenario.id.encode()) % len(choices)]]


def _can_express(driver: str, scenario: Scenario, api: Api, profile: Profile) -> bool:
    if scenario.entry.via and driver not in scenario.entry.via:
        return False
    if driver == RAW:
        return not any(
            round_.send.get("sdk_defaults") or round_.send.get("replay") == "sdk" for round_ in scenario.rounds
        )
    has_calls = all(_has_call(driver, round_, round_.api or api, profile) for round_ in scenario.rounds)
    return has_calls and not (scenario.needs_upstream or scenario.entry.experiment)


def _has_call(driver: str, round_: Round, api: Api, profile: Profile) -> bool:
    send, library = round_.send, LIBRARIES[driver]
    if api not in library.calls or _RAW_KEYS & send.keys() or send.get("key") == "none" or _holds_raw_json(send):
        return False
    if _CLIENTS_OWN_HEADERS & {name.lower() for name in send.get("headers", {})}:
        return False
    if {"model", "messages", "max_tokens"} & {*send.get("omit", [])}:
        return False
    if FORMATS[api].vendor is None and (profile.discover or library.vendor != profile.native):
        return False
    call = f"{send.get('method', '')} {send.get('path', '')}".strip()
    return any(fnmatchcase(call, pattern) for pattern in library.calls[api])


def _holds_raw_json(value: Any) -> bool:
    if isinstance(value, dict):
        return value.get("$make") in ("json", "number") or any(map(_holds_raw_json, value.values()))
    return isinstance(value, list) and any(map(_holds_raw_json, value))
