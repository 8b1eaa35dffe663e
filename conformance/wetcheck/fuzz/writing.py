"""Writes a generated scenario as YAML that reads back as the same values."""

from wetcheck.catalog.language import Json
from wetcheck_io.yamlwriter import to_yaml


def as_file(scenario: Json) -> str:
    return to_yaml({"scenarios": [scenario]}, ascii_only=True, inline=True)
