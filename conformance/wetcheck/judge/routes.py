"""Which API a request belongs to, by its method and the end of its path."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

from wetcheck.exchange import Api, Request
from wetcheck.judge.formats import FORMATS
from wetcheck.judge.values import as_object, parse_or_none
from wetcheck.judge.wire_format import ParsedRequest

_PATTERNS = [
    (method, re.compile(pattern + "/?$"), api) for api, each in FORMATS.items() for method, pattern in each.routes
]
_PATH = re.compile(r"(?:[^/?#]*//[^/?#]*)?([^?#]*)")


def find(request: Request) -> tuple[Api | None, str]:
    """The API, and the route within it."""
    path = match[1] if (match := _PATH.match(request.url)) else ""
    for method, pattern, api in _PATTERNS:
        if method == request.method.upper() and (match := pattern.search(path)):
            return api, unquote(match[1]) if pattern.groups else ""
    return None, ""


def parse_request(request: Request, limits: Mapping[str, int]) -> ParsedRequest | None:
    """None for a path that no API defines."""
    api, route = find(request)
    if api is None:
        return None
    body = as_object(parse_or_none(request.body)) if request.body else {}
    parsed = ParsedRequest(FORMATS[api], route, request, body, limits)
    if parsed.format.read_request:
        parsed.format.read_request(parsed)
    return parsed
