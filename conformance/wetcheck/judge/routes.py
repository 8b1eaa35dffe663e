"""Which API a request belongs to, by its method and the end of its path."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from wetcheck.exchange import Request
from wetcheck.judge.formats import FORMATS
from wetcheck.judge.formats.open_responses.record import OPEN_RESPONSES
from wetcheck.judge.values import as_object, parse_or_none
from wetcheck.judge.wire_format import ParsedRequest, WireFormat

_Patterns = list[tuple[str, re.Pattern[str], WireFormat]]


def _patterns(formats: Iterable[WireFormat]) -> _Patterns:
    return [(method, re.compile(pattern + "/?$"), each) for each in formats for method, pattern in each.routes]


_OF_VENDORS = _patterns(FORMATS.values())
_WITH_OPEN_RESPONSES = _patterns(OPEN_RESPONSES) + _OF_VENDORS
_PATH = re.compile(r"(?:[^/?#]*//[^/?#]*)?([^?#]*)")


def find(request: Request, open_responses: bool = False) -> tuple[WireFormat | None, str]:
    """The format, and the route within it."""
    path = match[1] if (match := _PATH.match(request.url)) else ""
    for method, pattern, each in _WITH_OPEN_RESPONSES if open_responses else _OF_VENDORS:
        is_fit = method == request.method.upper() and (request.body or not each.is_websocket)
        if is_fit and (match := pattern.search(path)):
            return each, unquote(match[1]) if pattern.groups else ""
    return None, ""


def parse_request(request: Request, limits: Mapping[str, int], open_responses: bool = False) -> ParsedRequest | None:
    """None for a path that no API defines."""
    wire_format, route = find(request, open_responses)
    if wire_format is None:
        return None
    body = as_object(parse_or_none(request.body)) if request.body else {}
    parsed = ParsedRequest(wire_format, route, request, body, limits)
    if wire_format.read_request:
        wire_format.read_request(parsed)
    if wire_format.is_websocket:
        parsed.stream = True
    return parsed
