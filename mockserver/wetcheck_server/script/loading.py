"""Reads a script from a file, from text or from plain values, and reports an error with its place."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from wetcheck_io import yamlfile
from wetcheck_io.errors import InputError
from wetcheck_server.script.format import VERSION, InvalidRule, Script
from wetcheck_server.script.rule import Rule

MAX_BYTES = 256 * 1024 * 1024  # above that of other YAML files, because recordings hold whole responses
_JSON = msgspec.json.Decoder(float_hook=yamlfile.typed_number)
_PLAIN_JSON = msgspec.json.Decoder(float_hook=float)

Location = tuple[str | int, ...]


class LoadedScript(NamedTuple):
    script: Script
    rules: list[Rule]
    place: Callable[[Location], str]
    folder: Path
    """What the paths in the script are relative to."""
    warnings: Sequence[str] = ()


def from_file(path: Path) -> LoadedScript:
    return _from_document(yamlfile.read(path, Script, MAX_BYTES, numbers_as_typed=True), path.parent)


def from_text(name: str, text: str | bytes, lines_before: int = 0) -> LoadedScript:
    document = partial(yamlfile.Document, name, text, Script, numbers_as_typed=True)
    try:
        value = _JSON.decode(text)
    except (ValueError, RecursionError):
        return _from_document(document(), Path(), lines_before)
    # A program writes its JSON on one line, where a rule's number says more than its line.
    try:
        return from_value(name, value)
    except InputError:
        try:
            script = document().value  # the slower reader also takes a null, and `0.10` as a delay
        except InputError:
            return from_value(name, _PLAIN_JSON.decode(text))  # its error has the rule's number
    return _loaded(script, partial(_numbered_place, name), Path())


def from_value(name: str, value: Any) -> LoadedScript:
    try:
        return _loaded(msgspec.convert(value, Script), partial(_numbered_place, name), Path())
    except (msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"{name}: {error}") from None


def _numbered_place(name: str, location: Location) -> str:
    return f"{name}, rule {int(location[1]) + 1}" if location[0] == "rules" and len(location) > 1 else name


def _from_document(document: yamlfile.Document[Script], folder: Path, lines_before: int = 0) -> LoadedScript:
    def place(location: Location) -> str:
        return f"{document.name}:{lines_before + document.line(*location)}"

    return _loaded(document.value, place, folder)._replace(warnings=document.warnings)


def _loaded(script: Script, place: Callable[[Location], str], folder: Path) -> LoadedScript:
    if script.version > VERSION:
        raise InputError(
            f"{place(('version',))}: version {script.version} needs a newer wetcheck; this reads {VERSION}"
        )
    if script.record and script.otherwise:
        raise InputError(f"{place(('otherwise',))}: `record` and `otherwise` both take what no rule matches; keep one")
    if (record := script.record) and "request" in set(record.match).difference(record.ignore):
        for name in set(record.ignore) & {"user", "earlier", "turn", "after_call", "tool_result", "extras"}:
            raise InputError(f"{place(('record', 'ignore'))}: `request` tests `{name}` too, so ignore both")
    rules = []
    for index, entry in enumerate(script.rules or ()):
        try:
            rules.append(Rule(entry, place(("rules", index))))
        except InvalidRule as error:
            raise InputError(f"{place(('rules', index, *error.location))}: {error}") from None
    return LoadedScript(script, rules, place, folder)


def file_version(path: Path) -> tuple[int, ...] | None:
    """A value that changes when the file is saved. Its first item is the size. None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
