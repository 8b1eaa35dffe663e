"""The real clients that each cause was seen to break or mislead."""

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


def by_cause(cause: str) -> list[str]:
    """A cause may name several fields, as in `chat.shape [chat] /created|/id`."""
    head, _, place = cause.partition("] ")
    single = [f"{head}] {field}" for field in place.split("|")]
    names = {name for listed, names in measured().items() if _is_among(listed, [cause, *single]) for name in names}
    return [name for name in CLIENTS if name in names]


def _is_among(listed: str, causes: list[str]) -> bool:
    return listed in causes or (listed.endswith("refused") and fnmatchcase(causes[0], listed.replace("[", "[[]")))


def by_requirement(requirement: str) -> dict[str, list[str]]:
    return {cause: names for cause, names in measured().items() if cause.partition(" ")[0] == requirement}
