"""A profile: what a kind of target is required to do, and its limits."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import UNSET, Meta, UnsetType

from wetcheck.catalog import BUNDLED, ledger
from wetcheck.catalog.language import YamlStruct
from wetcheck.exchange import Api
from wetcheck.results import Harm, Level
from wetcheck_io import yamlfile
from wetcheck_io.errors import InputError

T = TypeVar("T")
Limit = Literal[
    "tools",
    "calls",
    "description_bytes",
    "schema_bytes",
    "grammar_bytes",
    "schema_depth",
    "schema_nodes",
    "number_bytes",
    "request_bytes",
    "prompt_bytes",
    "prompt_tokens",
    "reply_bytes",
    "capacity",
    "deadline",
]
Limits = dict[Limit, Annotated[int, Meta(ge=1, le=64 * 1024 * 1024)]]


class Claim(YamlStruct):
    source: str
    # We ran the server, we judged traffic that somebody recorded, or we only read of it.
    basis: Literal["measured", "recorded", "read"] = "read"
    text: str = ""
    fields: list[str] = []  # if a gap is only in some fields of a reply: patterns for their places


class ProfileFile(YamlStruct):
    """Mappings add to those of the profile that it extends. Any other field replaces."""

    version: Literal[1, 2] = 2
    extends: str = ""
    title: str | UnsetType = UNSET
    claims: list[Claim] = []
    apis: list[Api] | UnsetType = UNSET
    requires: list[str] | UnsetType = UNSET
    unsupported: dict[str, Claim] = {}
    levels: dict[str, Level | Literal["off"]] = {}
    limits: Limits = {}
    reference_limits: Limits = {}
    human: bool | UnsetType = UNSET
    compatible: bool | UnsetType = UNSET
    discover: bool | UnsetType = UNSET
    headers: dict[str, str] = {}
    model: str | UnsetType = UNSET
    prefix: str | UnsetType = UNSET
    native: Literal["openai", "anthropic"] | UnsetType = UNSET
    token_field: Literal["max_tokens", "max_completion_tokens"] | UnsetType = UNSET
    max_tokens: int | UnsetType = UNSET
    anthropic_version: str | UnsetType = UNSET


class Profile(msgspec.Struct, kw_only=True):
    name: str
    persona: str  # the bundled profile at the root of what it extends
    title: str = ""
    apis: list[Api] = []
    requires: list[str] = []
    unsupported: dict[str, Claim] = {}
    levels: dict[str, Level | Literal["off"]] = {}
    limits: dict[str, int] = {}
    reference_limits: dict[str, int] = {}  # what our own server chose where the documentation gives no number
    human: bool = False  # a valid request notifies a person
    compatible: bool = False  # it only claims to be compatible, and has not signed the vendors' documents
    discover: bool = False  # the run finds out which of its APIs the target serves
    headers: dict[str, str] = {}
    model: str = ""
    prefix: str = "/v1"
    native: str = "openai"
    token_field: str = "max_tokens"
    max_tokens: int = 128
    states_max_tokens: bool = False  # its file gives the number, so it is sent whoever answers
    anthropic_version: str = ""  # sent in place of the SDK's own

    @property
    def open_responses(self) -> bool:
        """Whether that specification says what a Response is, in place of OpenAI's documents."""
        return "open-responses" in self.requires

    def level(self, entry: ledger.Listed, harm: Harm | None = None) -> Level | None:
        """None if the profile does not require it. With a `harm`, the level of a finding that has it."""
        level = _matching(self.levels, entry.requirement.id)
        if level == "off" or (entry.group != ledger.OWN and entry.group not in self.requires):
            return None
        is_promised = not self.compatible or entry.group in (ledger.OWN, "ollama")  # Ollama wrote its own documents
        if not level and not is_promised and harm in ("lax", "cosmetic") and entry.requirement.level == "must":
            return "should"
        return level or entry.requirement.level

    def gap(self, requirement: str, fields: Sequence[str] = ()) -> Claim | None:
        """With `fields`, only a gap that covers each of them."""
        claim = _matching(self.unsupported, requirement)
        patterns = (claim and claim.fields) or ["*"]
        return claim if all(any(fnmatchcase(field, each) for each in patterns) for field in fields) else None


def _matching(patterns: dict[str, T], requirement: str) -> T | None:
    return next((patterns[pattern] for pattern in reversed(patterns) if fnmatchcase(requirement, pattern)), None)


def names() -> list[str]:
    return sorted(path.stem for path in (BUNDLED / "profiles").glob("*.yaml"))


def load(name: str) -> Profile:
    """A bundled profile by its name, or a user's by its path."""
    fields = _fields(name, Path(), [])
    return msgspec.convert(fields | {"states_max_tokens": "max_tokens" in fields}, Profile)


def _fields(name: str, folder: Path, extended_by: list[yamlfile.Document[ProfileFile]]) -> dict[str, Any]:
    is_bundled = name.lower() in names()
    path = BUNDLED / "profiles" / f"{name.lower()}.yaml" if is_bundled else folder / name
    if not path.is_file():
        cause = f"no profile or file named `{name}`{yamlfile.suggestion(name, names())}"
        raise extended_by[-1].error_at(cause, "extends") if extended_by else InputError(cause)
    document = yamlfile.read(path, ProfileFile)
    if any(path.samefile(other.name) for other in extended_by):
        raise document.error_at("the profile extends itself", "extends")
    _check_names(document)
    extends = document.value.extends
    fields: dict[str, Any] = (
        _fields(extends, path.parent, [*extended_by, document]) if extends else {"persona": "vendors"}
    )
    for key, value in msgspec.to_builtins(document.value).items():
        fields[key] = fields.get(key, {}) | value if isinstance(value, dict) else value
    if not (fields.get("apis") and fields.get("requires")):
        raise document.error_at("a profile needs `extends`, or both `apis` and `requires`")
    return fields | {"name": path.stem} | ({"persona": path.stem} if is_bundled and not extends else {})


def _check_names(document: yamlfile.Document[ProfileFile]) -> None:
    known, profile = ledger.bundled(), document.value
    for key, patterns in (("unsupported", profile.unsupported), ("levels", profile.levels)):
        for pattern in patterns:
            if pattern not in known and not any(fnmatchcase(requirement, pattern) for requirement in known):
                hint = yamlfile.suggestion(pattern, known)
                raise document.error_at(f"no requirement matches `{pattern}`{hint}", key, pattern)
    groups = {entry.group for entry in known.values()}
    for group in profile.requires or []:
        if group not in groups:
            raise document.error_at(f"no group named `{group}`{yamlfile.suggestion(group, sorted(groups))}", "requires")
