"""The real clients that each cause was seen to break or mislead."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache

from wetcheck.catalog import BUNDLED
from wetcheck.catalog.clients import CLIENTS
from wetcheck_io import yamlfile

PATH = BUNDLED / "clients" / "harmed.yaml"


@cache
def measured() -> dict[str, list[str]]:
    """By the name of the cause. In the name of a refusal, `*` stands for any scenario."""
    return yamlfile.read(PATH, dict[str, list[str]]).value


def by_causes(causes: Iterable[str]) -> list[str]:
    """A cause may name several fields, as in `chat.shape [chat] /created|/id`."""
    parts = [cause.partition("] ") for cause in causes]
    single = [f"{head}{between}{field}" for head, between, place in parts for field in place.split("|")]
    harmed = {name for listed, names in measured().items() if _is_among(listed, single) for name in names}
    return [name for name in CLIENTS if name in harmed]


def _is_among(listed: str, causes: list[str]) -> bool:
    if listed.endswith("refused"):
        return any(fnmatchcase(cause, listed.replace("[", "[[]")) for cause in causes)
    return listed in causes


def by_requirement(requirement: str) -> dict[str, list[str]]:
    return {cause: names for cause, names in measured().items() if cause.partition(" ")[0] == requirement}
