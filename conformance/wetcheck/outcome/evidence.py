"""An exchange as `results.json` keeps it: clipped, and with a command that reproduces it."""

import re
import shlex
from collections.abc import Collection

from wetcheck.drivers.additions import NO_ADDITIONS, Additions
from wetcheck.exchange import Exchange, Request
from wetcheck.judge import frames
from wetcheck.outcome.redaction import MASK
from wetcheck.results import Evidence
from wetcheck_io.printable import printable

MAX_BODY = 4000
MAX_EVENT = 1500
MAX_WHOLE_EVENTS = 60
MAX_EVENTS = 5000

_UNINFORMATIVE_HEADERS = re.compile(r"x-stainless-.*|host|accept|accept-encoding|connection|content-length|user-agent")


def evidence(
    exchange: Exchange, root: str, marked: Collection[int | None] = (), rerun: str = "", added: Additions = NO_ADDITIONS
) -> Evidence:
    """`exchange` has been redacted. `marked` are the offending events. `rerun` replaces the curl command."""
    request, response = exchange.request, exchange.response
    path = request.url.removeprefix(root)
    headers = {name: value for name, value in request.headers.items() if not _UNINFORMATIVE_HEADERS.fullmatch(name)}
    events = [
        _clipped(event, MAX_EVENT if number <= MAX_WHOLE_EVENTS or number in marked else 60)
        for number, event in enumerate(frames(response)[:MAX_EVENTS], 1)
    ]
    return Evidence(
        request.method,
        path,
        headers,
        _clipped(request.body.decode(errors="replace"), MAX_BODY),
        response.status,
        {name: _clipped(value, MAX_EVENT) for name, value in response.headers.items()},
        rerun or _curl(request, root, path, headers, added),
        "" if events else _clipped(response.body.decode(errors="replace"), MAX_BODY),
        events,
    )


def _curl(request: Request, root: str, path: str, headers: dict[str, str], added: Additions) -> str:
    # The shell drops the /v1 at the end, so BASE_URL may be the root or the URL that an SDK takes.
    variable = "${BASE_URL%/v1}" if "/v1" in root else "${BASE_URL%/v1*}"
    words = ["curl", "-N", _quoted(variable + path, variable)]
    if added.query:
        # The query of BASE_URL moves to the end.
        words[:1] = ['root="${BASE_URL%%[?]*}";', "curl"]
        separator = "&" if "?" in path else "?"
        words[-1] = _quoted("${root%/v1}" + path + separator, "${root%/v1}") + '"${BASE_URL#*[?]}"'
    if request.method != ("POST" if request.body else "GET"):
        words += ["-X", shlex.quote(request.method)]
    for name, value in (added.remaining(headers) | added.header_variables).items():
        words += ["-H", _quoted(f"{name.title()}: {value}", added.header_variables.get(name, MASK))]
    if len(request.body) > MAX_BODY:
        words += ["--data-binary", "@request.json"]
    elif request.body:
        words += ["--data-raw", shlex.quote(request.body.decode(errors="replace"))]
    return printable(" ".join(words))


def _quoted(text: str, variable: str) -> str:
    """For a shell: `variable` is expanded, and all else stays text."""
    if not re.search(r'["\\$`!]', text.replace(variable, "")):
        return f'"{text}"'
    return f'"{variable}"'.join(shlex.quote(piece) if piece else "" for piece in text.split(variable))


def _clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… ({len(text):,} characters)"
