"""Writes the JSON Schemas that we publish: `python -m wetcheck.schemas docs/schemas`."""

import json
import sys
from pathlib import Path
from pkgutil import resolve_name

import msgspec

PUBLISHED = {
    "scenarios": "wetcheck.catalog.language:ScenarioFile",
    "profile": "wetcheck.catalog.profile:ProfileFile",
    "baseline": "wetcheck.outcome.baseline:BaselineFile",
    "results": "wetcheck.results:Results",
    "config": "wetcheck_server.settings:Config",
    "script": "wetcheck_server.script.format:Script",
}


def schema_text(name: str) -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | msgspec.json.schema(
        resolve_name(PUBLISHED[name])
    )
    return json.dumps(schema, indent=1) + "\n"


if __name__ == "__main__":
    for name in PUBLISHED:
        Path(sys.argv[1], f"{name}.json").write_text(schema_text(name), encoding="utf-8")
