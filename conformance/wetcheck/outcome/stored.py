"""Reads `results.json`, of this version or an earlier one."""

from codecs import BOM_UTF8
from pathlib import Path
from typing import Any

import msgspec

from wetcheck.catalog import capabilities, files
from wetcheck.judge.judgement import Breach
from wetcheck.outcome import blocking, causes
from wetcheck.results import VERSION, Results
from wetcheck_io.errors import InputError

MAX_BYTES = 512 * 1024 * 1024


class _Versioned(msgspec.Struct):
    version: int


def read(path: Path) -> Results:
    """Read a results file, or the one in a folder."""
    path = path / "results.json" if path.is_dir() else path
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than {MAX_BYTES >> 20} MiB")
        text = path.read_bytes().removeprefix(BOM_UTF8)
        version = msgspec.json.decode(text, type=_Versioned).version
        if version > VERSION:
            raise InputError(f"{path}: results of version {version} need a newer wetcheck")
        return msgspec.json.decode(text, type=Results) if version == VERSION else _from_1(msgspec.json.decode(text))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not a results file: {error}") from None


def _from_1(document: dict[str, Any]) -> Results:
    """Adds harms, causes and capabilities from today's catalog. The verdict, levels and outcomes stay as they were."""
    for stored in _objects(document.get("cases")):
        for finding in _objects(stored.get("findings")):
            finding["harm"] = "breaks"
    results = msgspec.convert(document | {"version": VERSION}, Results)
    catalog = files.load()
    for case in results.cases:
        breaches = [
            (old.exchange, old.level, Breach(old.requirement, old.message, old.where, old.event, old.required, old.got))
            for old in case.findings
        ]
        for old, new in zip(case.findings, causes.findings(case.scenario, case.api, breaches, catalog.ledger)):  # noqa: B905
            old.harm, old.cause, old.follows = new.harm, new.cause, new.follows
        documented = {each.cause for each in case.findings if each.excused == "unsupported" and not each.follows}
        for each in case.findings:
            each.excused = "unsupported" if each.cause in documented else each.excused
        if scenario := catalog.scenarios.get(case.scenario):
            case.capability = capabilities.of_case(scenario, case.stream)
            case.incidental = capabilities.is_incidental(scenario)
    for name, requirement in results.requirements.items():
        if entry := catalog.ledger.get(name):
            requirement.effect, requirement.harm = entry.requirement.effect, entry.requirement.harm
    outcomes = [(case.outcome, case.note) for case in results.cases]
    blocking.attribute(results.cases)
    for case, (outcome, note) in zip(results.cases, outcomes, strict=True):
        case.outcome, case.note = outcome, note
    return results


def _objects(value: object) -> list[dict[str, Any]]:
    """A value of another type is left for the conversion to report."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
