"""An SVG badge that gives the verdict."""

from html import escape

from wetcheck.report.causes import causes
from wetcheck.report.summary import is_stale, plural, scope, title
from wetcheck.results import Results, Verdict
from wetcheck_io.printable import one_line

_COLOURS: dict[Verdict, str] = {"conforms": "#1a7f37", "fails": "#cf222e", "unjudged": "#6e7781"}
_LETTER, _MARGIN = 6.6, 7


def render(results: Results) -> str:
    label, message = one_line(title(results), 60), _message(results)
    left, right = (round(len(words) * _LETTER) + 2 * _MARGIN for words in (label, message))
    spoken = escape(f"wetcheck, {label}: {message}")
    colour = _COLOURS["unjudged" if scope(results) and results.verdict == "conforms" else results.verdict]
    return f"""\
<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img" aria-label="{spoken}">
  <title>{spoken}</title>
  <rect width="{left + right}" height="20" rx="3" fill="{colour}"/>
  <path d="M3 0H{left}V20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#424a53"/>
  <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
    <text x="{_MARGIN}" y="14" textLength="{left - 2 * _MARGIN}">{escape(label)}</text>
    <text x="{left + _MARGIN}" y="14" textLength="{right - 2 * _MARGIN}">{message}</text>
  </g>
</svg>
"""


def _message(results: Results) -> str:
    if results.verdict == "unjudged":
        return "not judged"
    found = causes(results)
    failing, known = [cause for cause in found if cause.fails], sum(cause.is_known for cause in found)
    if failing:
        words = f"fails: {plural(len(failing), 'cause')}, the worst {failing[0].harm}"
    elif results.verdict == "fails":
        words = "stale baseline" if is_stale(results) else "fails"
    else:
        words = "no failure" if scope(results) else "conforms"
        words += f" but for {plural(known, 'known cause')}" if known else ""
    return f"{scope(results)}: {words}" if scope(results) else words
