"""Escapes the control characters in untrusted text, so that a terminal shows them and does not obey them."""

import re
from collections.abc import Iterable, Sequence

# Controls other than tab and newline, bidirectional overrides, line separators and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str, limit: int = 300) -> str:
    """Printable, on one line, and clipped to `limit` characters."""
    clipped = text if len(text) <= limit else text[: limit - 1] + "…"
    return printable(clipped).replace("\n", "\\n")


def columns(rows: Iterable[Sequence[str]]) -> str:
    """One line for each row, with its cells printable and aligned."""
    cells = [[one_line(cell, 1000) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
