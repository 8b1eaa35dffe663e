"""The ledger lists every requirement, in groups that profiles choose from."""

from functools import cache
from typing import NamedTuple

from wetcheck.catalog import BUNDLED
from wetcheck.catalog.language import Requirement, YamlStruct
from wetcheck_io import yamlfile

# The group of a user's own requirements, which every profile requires.
OWN = "own"


class LedgerFile(YamlStruct):
    group: str
    requirements: list[Requirement]


class Listed(NamedTuple):
    requirement: Requirement
    group: str


Ledger = dict[str, Listed]


def enter(ledger: Ledger, document: yamlfile.Document[object], group: str, requirements: list[Requirement]) -> None:
    for index, requirement in enumerate(requirements):
        if requirement.id in ledger:
            raise document.error_at(f"the requirement `{requirement.id}` exists already", "requirements", index)
        ledger[requirement.id] = Listed(requirement, group)


@cache
def bundled() -> Ledger:
    ledger: Ledger = {}
    for path in sorted((BUNDLED / "requirements").glob("*.yaml")):
        document = yamlfile.read(path, LedgerFile)
        enter(ledger, document, document.value.group, document.value.requirements)
    return ledger
