"""Writes the JSON Schemas that we publish: `python -m wetcheck.schemas docs/schemas`."""

import json
import sys
from pathlib import Path
from pkgutil import resolve_name

import msgspec

PUBLISHED = {
    "scenarios": "conformance.catalog.language:ScenarioFile",
    "profile": "conformance.catalog.profile:ProfileFile",
    "baseline": "conformance.running.baseline:BaselineFile",
    "results": "conformance.results:Results",
    "config": "mockserver.settings:Config",
    "script": "mockserver.script.format:Script",
}


def schema_text(name: str) -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | msgspec.json.schema(
        resolve_name(PUBLISHED[name])
    )
    return json.dumps(schema, indent=1) + "\n"


if __name__ == "__main__":
    for name in PUBLISHED:
        Path(sys.argv[1], f"{name}.json").write_text(schema_text(name), encoding="utf-8")
