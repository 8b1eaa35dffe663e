"""Expands stories over APIs, streaming and drivers."""

import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, Literal, get_args

from conformance.catalog.files import Catalog
from conformance.catalog.profile import Profile
from conformance.catalog.stories import INFERENCE, Step, Story
from conformance.exchange import Api

Client = Literal["sync", "async", "helper", "async-helper"]

SPEAKS: dict[str, tuple[Api, ...]] = {
    "openai": ("chat", "responses", "models", "embeddings"),
    "anthropic": ("messages", "count_tokens", "models"),
    "ai_client": ("chat", "messages", "count_tokens", "models", "embeddings", "ollama"),
}
DRIVERS = ("http", *SPEAKS)
OLLAMA_CALLS = ("chat", "tags", "show", "ps", "pull", "copy", "delete")

_RAW_KEYS = {"raw", "pad_to", "transfer"}
_CLIENTS_OWN_HEADERS = {"authorization", "x-api-key", "anthropic-version", "content-type", "content-encoding"}


@dataclass(frozen=True, eq=False)
class Case:
    story: Story
    api: Api
    stream: bool
    via: str
    client: Client = "sync"
    # The driver was our choice, so what it turns out unable to say goes over raw HTTP.
    may_fall_back: bool = False

    @cached_property
    def id(self) -> str:
        labels = [self.api, "stream" if self.stream else "plain", self.via]
        return f"{self.story.id} [{', '.join(labels if self.client == 'sync' else [*labels, self.client])}]"


def expand(catalog: Catalog, profile: Profile, apis: Collection[str] = (), via: Collection[str] = ()) -> list[Case]:
    """With no `via`, each case is sent once: through an SDK where one can express it."""
    cases = [
        case
        for story in catalog.stories.values()
        if profile.level(catalog.ledger[story.covers[0]])
        for api in story.apis
        if (not apis or api in apis) and (api in profile.apis or _probes_gap(story, api, profile))
        for case in _cases(story, api, profile, via)
    ]
    return sorted(cases, key=playing_order)


def playing_order(case: Case) -> str:
    """Cases that change the whole target come last, and those that need the same state stand together."""
    return case.story.scenario.given or ""


def exists(case_id: str, catalog: Catalog) -> bool:
    """Whether some run could have a case of this id."""
    story = catalog.stories.get(case_id.partition(" [")[0])
    return story is not None and any(
        Case(story, api, stream, driver, client).id == case_id
        for api in story.apis
        for stream, driver, client in product(_streams(story, api), DRIVERS, get_args(Client))
    )


def _probes_gap(story: Story, api: Api, profile: Profile) -> bool:
    return story.covers[0] == f"endpoint.{api}" and profile.gap(story.covers[0]) is not None


def _cases(story: Story, api: Api, profile: Profile, via: Collection[str]) -> Iterator[Case]:
    able = [driver for driver in (*SPEAKS, "http") if _can_express(driver, story, api, profile)]
    official = [driver for driver in able if driver != "ai_client"]
    drivers = [driver for driver in DRIVERS if driver in able and driver in via] if via else (official or able)[:1]
    for stream in _streams(story, api):
        for driver in drivers:
            for client in _clients(story, driver, stream, every=bool(via)):
                yield Case(story, api, stream, driver, client, may_fall_back=not via and "http" in able)


def _streams(story: Story, api: Api) -> list[bool]:
    if api not in INFERENCE and not any(step.send.get("path") in ("/api/chat", "/api/pull") for step in story.steps):
        return [False]
    return [False, True] if story.scenario.stream == "both" else [bool(story.scenario.stream)]


def _clients(story: Story, driver: str, stream: bool, every: bool) -> list[Client]:
    if driver == "http":
        return ["sync"]
    plain: list[Client] = ["sync", "async"]
    helpers: list[Client] = ["helper", "async-helper"] if stream else []
    if every and not story.is_variant:
        return plain + helpers
    # One client is enough for a variant. The choice is stable, so that a baseline can name the case.
    choices = plain + helpers if every else helpers or plain
    return [choices[zlib.crc32(story.id.encode()) % len(choices)]]


def _can_express(driver: str, story: Story, api: Api, profile: Profile) -> bool:
    if story.scenario.via and driver not in story.scenario.via:
        return False
    if driver == "http":
        return not any(step.send.get("sdk_defaults") or step.send.get("replay") == "sdk" for step in story.steps)
    return all(_has_call(driver, step, step.api or api, profile) for step in story.steps)


def _has_call(driver: str, step: Step, api: Api, profile: Profile) -> bool:
    send, path = step.send, step.send.get("path")
    if api not in SPEAKS[driver] or _RAW_KEYS & send.keys() or send.get("key") == "none" or _holds_raw_json(send):
        return False
    if _CLIENTS_OWN_HEADERS & {name.lower() for name in send.get("headers", {})}:
        return False
    if {"model", "messages", "max_tokens"} & {*send.get("omit", [])}:
        return False
    if api == "ollama":
        return str(path).removeprefix("/api/") in OLLAMA_CALLS
    if api == "models":
        retrieves = driver != "ai_client" and str(path).startswith("/v1/models/")
        native = "openai" if driver == "ai_client" else driver
        return native == profile.native and "method" not in send and (path in (None, "/v1/models") or retrieves)
    return path is None and "method" not in send


def _holds_raw_json(value: Any) -> bool:
    if isinstance(value, dict):
        return value.get("$make") in ("json", "number") or any(map(_holds_raw_json, value.values()))
    return isinstance(value, list) and any(map(_holds_raw_json, value))
