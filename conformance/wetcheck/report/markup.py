"""Markdown in which untrusted text stays text."""

import re
from collections.abc import Iterable, Sequence

from wetcheck_io.printable import one_line, printable

_SYNTAX = re.compile(r"[\\`*\[\]<>&|~$#]|(?<![^\W_])_|_(?![^\W_])")
# GitHub makes links of these, even when they are escaped, but not when a word joiner stands inside.
_LINKS = re.compile(r"(?<=@)(?=\w)|(?<=:)(?=//)|(?<=www)(?=\.)", re.IGNORECASE)
_LIST_MARK = re.compile(r"^(\d*)((?<!\d)[-+=]|(?<=\d)[.)](?!\S))")


def text(untrusted: str) -> str:
    escaped = _SYNTAX.sub(r"\\\g<0>", one_line(untrusted, 500).strip())
    return _LIST_MARK.sub(r"\1\\\2", _LINKS.sub("&#8288;", escaped))


def block(untrusted: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", untrusted))])
    return f"{fence}text\n{printable(untrusted)}\n{fence}"


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])


def document(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"
