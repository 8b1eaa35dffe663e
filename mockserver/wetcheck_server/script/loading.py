"""Reads a script from a file, from text or from plain values, and reports a mistake with its place."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from wetcheck_io import yamlfile
from wetcheck_io.errors import InputError
from wetcheck_server.script.format import VERSION, Invalid, Script
from wetcheck_server.script.rule import Rule

Steps = tuple[str | int, ...]


class Loaded(NamedTuple):
    script: Script
    rules: list[Rule]
    place: Callable[[Steps], str]
    folder: Path
    """What the paths in the script are relative to."""


def from_file(path: Path) -> Loaded:
    return _from_document(yamlfile.read(path, Script), path.parent)


def from_text(name: str, text: str | bytes) -> Loaded:
    try:
        # A YAML parser refuses the surrogate pairs that many JSON encoders write.
        value = msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return _from_document(yamlfile.Document(name, text, Script), Path())
    return from_value(name, value)


def from_value(name: str, value: Any) -> Loaded:
    def place(steps: Steps) -> str:
        return f"{name}, rule {int(steps[1]) + 1}" if steps[0] == "rules" and len(steps) > 1 else name

    try:
        return _loaded(msgspec.convert(value, Script), place, Path())
    except (msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"{name}: {error}") from None


def _from_document(document: yamlfile.Document[Script], folder: Path) -> Loaded:
    return _loaded(document.value, lambda steps: f"{document.name}:{document.line(*steps)}", folder)


def _loaded(script: Script, place: Callable[[Steps], str], folder: Path) -> Loaded:
    if script.version > VERSION:
        raise InputError(
            f"{place(('version',))}: version {script.version} needs a newer wetcheck; this reads {VERSION}"
        )
    if script.record and script.otherwise:
        raise InputError(f"{place(('otherwise',))}: `record` and `otherwise` both take what no rule matches; keep one")
    rules = []
    for index, entry in enumerate(script.rules or ()):
        try:
            rules.append(Rule(entry, place(("rules", index))))
        except Invalid as error:
            raise InputError(f"{place(('rules', index, *error.steps))}: {error}") from None
    return Loaded(script, rules, place, folder)


def stamp(path: Path) -> tuple[int, ...] | None:
    """Changes when the file is saved. It starts with the size, and is None while there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
