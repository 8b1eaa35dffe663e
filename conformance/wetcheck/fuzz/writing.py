"""Writes a generated scenario as YAML that reads back as the same values."""

import re

import yaml

from wetcheck.catalog.language import Json

_PLAIN = re.compile(r"(?!(null|true|false)$)[a-z$/][\w$/.-]*", re.IGNORECASE | re.ASCII)


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    # PyYAML would leave `1e5` unquoted, which scenario files read as a number.
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style="" if _PLAIN.fullmatch(text) else '"')


_Dumper.add_representer(str, _text)


def as_file(scenario: Json) -> str:
    """In ASCII, with everything else escaped, so that invisible characters show."""
    return yaml.dump({"scenarios": [scenario]}, Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=120)
