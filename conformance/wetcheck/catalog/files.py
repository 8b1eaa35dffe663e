"""Loads scenario files, and reports an error in one with its file, line and cause."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, get_args

import jsonschema_rs
import msgspec

from wetcheck.catalog import BUNDLED, ledger
from wetcheck.catalog.language import Json, ScenarioFile, Send
from wetcheck.catalog.profile import Limit
from wetcheck.catalog.scenarios import Scenario, base_rounds, variants
from wetcheck.catalog.values import ValueBuilder
from wetcheck_io import yamlfile
from wetcheck_io.errors import InputError

_SMALL_LIMITS = dict.fromkeys(get_args(Limit), 2)


@dataclass
class Catalog:
    ledger: ledger.Ledger
    tools: dict[str, Json] = field(default_factory=dict)
    images: dict[str, Json] = field(default_factory=dict)
    scenarios: dict[str, Scenario] = field(default_factory=dict)


def load(own_paths: Sequence[str | Path] = ()) -> Catalog:
    """The bundled scenarios, and those in the user's own files and folders."""
    bundled = _bundled()
    catalog = Catalog(dict(bundled.ledger), dict(bundled.tools), dict(bundled.images), dict(bundled.scenarios))
    own = {path.resolve(): path for given in own_paths for path in _files(Path(given))}
    _add_files(catalog, {path: (given, given.as_posix()) for path, given in own.items() if path.parent != BUNDLED})
    return catalog


@cache
def _bundled() -> Catalog:
    catalog = Catalog(dict(ledger.bundled()))
    _add_files(catalog, {path: (path, f"scenarios/{path.name}") for path in sorted(BUNDLED.glob("*.yaml"))})
    return catalog


def _add_files(catalog: Catalog, names: dict[Path, tuple[Path, str]]) -> None:
    """Each file has two names: one for error messages, and one for results."""
    documents = {path: yamlfile.read(given, ScenarioFile) for path, (given, _) in names.items()}
    for document in documents.values():
        ledger.enter(catalog.ledger, document, ledger.OWN, document.value.requirements)
        _define(catalog.tools, {tool.name: tool for tool in document.value.tools}, document, "tools")
        _define(catalog.images, document.value.images, document, "images")
    for path, document in documents.items():
        add_scenarios(catalog, path, names[path][1], document)


def add_scenarios(catalog: Catalog, path: Path, label: str, document: yamlfile.Document[ScenarioFile]) -> None:
    for keys, scenario in _scenarios(path, label, document):
        try:
            _check(scenario, catalog)
        except (ValueError, RecursionError) as error:
            raise document.error_at(str(error), *keys) from None
        catalog.scenarios[scenario.id] = scenario


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if path.resolve() == BUNDLED:
        return []
    found = sorted(file for file in path.rglob("*") if file.suffix.lower() in (".yaml", ".yml"))
    if not found:
        raise InputError(f"{path}: no .yaml file in this folder")
    return found


def _define(known: dict[str, Json], new: dict[str, Any], document: yamlfile.Document[ScenarioFile], key: str) -> None:
    for name, definition in msgspec.to_builtins(new).items():
        if known.setdefault(name, definition) != definition:
            raise document.error_at(f"`{name}` is defined differently in another file; choose another name", key)


def _scenarios(
    path: Path, label: str, document: yamlfile.Document[ScenarioFile]
) -> Iterator[tuple[tuple[str | int, ...], Scenario]]:
    for index, entry in enumerate(document.value.scenarios):
        line = document.line("scenarios", index)
        scenario_id, location = f"{path.stem}/{entry.id}", f"{label}:{line}"
        base = Scenario(scenario_id, entry, path, location, line, entry.covers, entry.apis, base_rounds(entry))
        base = replace(base, capability=entry.capability, elsewhere=entry.elsewhere)
        yield ("scenarios", index), base
        for key, name, scenario in variants(base):
            line = document.line("scenarios", index, key, name)
            yield ("scenarios", index, key, name), replace(scenario, line=line, location=f"{label}:{line}")


def _check(scenario: Scenario, catalog: Catalog) -> None:
    if scenario.id in catalog.scenarios:
        raise ValueError(f"the id `{scenario.id}` is taken by {catalog.scenarios[scenario.id].location}")
    for requirement in filter(None, [*scenario.tries, scenario.elsewhere]):
        if requirement not in catalog.ledger:
            raise ValueError(f"no requirement named `{requirement}`{yamlfile.suggestion(requirement, catalog.ledger)}")
    if scenario.twin and scenario.entry.refuse[scenario.id.rpartition("/")[2]].operator not in (None, "unseen"):
        raise ValueError("a `refuse` variant must never reach the operator, so it takes no `operator`; use `accept`")
    if scenario.entry.experiment and (len(scenario.rounds) > 1 or scenario.twin or scenario.entry.given):
        raise ValueError("an `experiment` repeats one valid request, so it takes no `then`, `refuse` or `given`")
    if scenario.entry.experiment and scenario.rounds[0].send.get("websocket"):
        raise ValueError("an `experiment` sends its requests over HTTP, so it takes no `websocket`")
    of_responses = [round_.api for round_ in scenario.rounds if {"websocket", "resend"} & round_.send.keys()]
    if any(([api] if api else scenario.apis) != ["responses"] for api in of_responses):
        raise ValueError("`websocket` and `resend` belong to Responses, so the scenario needs `apis: [responses]`")
    if "results" in scenario.rounds[0].send:
        raise ValueError("`results` answers the calls of the round before, so it belongs under `then`")
    if not scenario.entry.given and any(round_.given for round_ in scenario.rounds):
        raise ValueError("a round's `given` changes the state that the scenario is `given`, so the scenario needs one")
    builder = ValueBuilder(_SMALL_LIMITS, {}, catalog.tools, catalog.images)
    for round_ in scenario.rounds:
        # What `$make` gives is checked only after it is built.
        msgspec.convert(builder.fill(round_.send), Send)
        builder.send(round_.send)
        builder.fill([round_.submissions, round_.upstream])
        if round_.upstream is not None and round_.operator is not None:
            raise ValueError("`upstream` takes the place of `operator`, so give only one of them")
        if round_.upstream is None and any(expect.arrives for expect in round_.expects):
            raise ValueError("`arrives` compares the request at the upstream, so its round needs `upstream`")
        _check_matchers(builder.fill(round_.expects))
        if round_.submissions and round_.submissions[-1].refused:
            raise ValueError("the operator's last submission must be one that is accepted")
        for pointer in (pointer for expect in round_.expects for pointer in (*expect.fields, *expect.seen)):
            if pointer and not pointer.startswith("/"):
                raise ValueError(f"`{pointer}` is no JSON pointer; did you mean `/{pointer}`?")


def _check_matchers(value: Any) -> None:
    if isinstance(value, dict) and "$is" in value:
        try:
            jsonschema_rs.meta.validate(value["$is"])
        except jsonschema_rs.ValidationError as error:
            raise ValueError(f"`$is` takes a JSON Schema: {error.message}") from None
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check_matchers(item)
