"""Writes YAML that `yamlfile`, and any other YAML reader, reads back as the same values."""

import re
from typing import Any

import yaml

from wetcheck_io.yamlfile import plain_value

# YAML takes the first three for line breaks, and our reader takes the last for a pasting error.
_NEEDS_ESCAPE = re.compile("[\x85\u2028\u2029\xa0]")
_NOT_IN_BLOCK = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # PyYAML would leave `1e3` and `nULL` unquoted, which we read as a number and a null.
        quoted = _NEEDS_ESCAPE.search(data) or plain_value(data) != data
        return self.represent_scalar("tag:yaml.org,2002:str", data, '"' if quoted else "|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def to_yaml(value: Any, *, ascii_only: bool = False, inline: bool = False) -> str:
    """`ascii_only` escapes all other characters, so that invisible ones show.

    `inline` puts a list or mapping of plain values on one line.
    """
    text = yaml.dump(
        value,
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=not ascii_only,
        default_flow_style=None if inline else False,
        width=1 << 30,
    )
    # After text that ends in blank lines PyYAML closes the document, and then nothing could be appended.
    return re.sub(r"(?m)^\.\.\.\n\Z", "", text)


def json_block(text: str, indent: int) -> str:
    """A literal block of JSON, or of lines that hold JSON. Much faster than `to_yaml`, for text of megabytes."""
    escaped = _NOT_IN_BLOCK.sub(lambda match: f"\\u{ord(match[0]):04x}", text.removeprefix("\ufeff").strip())
    return "|\n" + "".join(f"{' ' * indent}{line}\n" if line else "\n" for line in re.split("\r\n?|\n", escaped))
