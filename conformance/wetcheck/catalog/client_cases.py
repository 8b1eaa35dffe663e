"""The cases with which `wetcheck client` judges a client. `docs/clients.md` explains their file."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from msgspec import field

from wetcheck.catalog import BUNDLED
from wetcheck.catalog.language import Json, Name, YamlStruct
from wetcheck.exchange import Api
from wetcheck.judge.formats import INFERENCE
from wetcheck_io import yamlfile

_FOLDER = BUNDLED / "clients" / "cases"


class Call(YamlStruct):
    name: str
    arguments: Json


class Whole(YamlStruct):
    """The reply that a client should give its caller."""

    text: str = ""
    calls: list[Call] = []


class Entry(YamlStruct, kw_only=True):
    id: Name
    covers: str
    apis: list[Api] = field(default_factory=lambda: list(INFERENCE))
    stream: bool | Literal["both"] = True
    user: str = "Tell me about the weather."
    tools: list[Json] = []
    prefix: str = ""  # a path in the base URL
    reply: Whole = field(default_factory=Whole)
    first: Json = {}  # keys of a script's rule, for the first request only


class CaseFile(YamlStruct, kw_only=True):
    anchors: object = None
    cases: list[Entry]


@dataclass(frozen=True)
class ClientCase:
    scenario: str
    location: str
    entry: Entry
    api: Api
    stream: bool

    def id(self, client: str) -> str:
        return f"{self.scenario} [{self.api}, {'stream' if self.stream else 'plain'}, {client}]"


def expand(apis: Collection[str]) -> list[ClientCase]:
    cases = []
    for path in sorted(_FOLDER.glob("*.yaml"), reverse=True):
        document = yamlfile.read(path, CaseFile)
        for index, entry in enumerate(document.value.cases):
            location = f"scenarios/clients/cases/{path.name}:{document.line('cases', index)}"
            streams = [False, True] if entry.stream == "both" else [bool(entry.stream)]
            cases += [
                ClientCase(f"{path.stem}/{entry.id}", location, entry, api, stream)
                for api in entry.apis
                for stream in streams
                if api in apis
            ]
    return cases
