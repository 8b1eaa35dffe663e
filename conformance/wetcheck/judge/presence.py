"""Checks that errors and streams tell the caller nothing about Wetware's operator."""

import re

from wetcheck.exchange import Response
from wetcheck.judge.breach_log import NOTHING, BreachLog, Description
from wetcheck.judge.framing import frames
from wetcheck.judge.values import dump
from wetcheck.judge.wire_format import ParsedRequest

_LAST_SEEN = r"last.?(seen|active|online)"
_DETAILS = re.compile(
    rf"{_LAST_SEEN}|browser|user.?agent|(?<![a-z])location|\b(firefox|chrome|safari)\b|operator.{{0,60}}\d(\.\d+){{3}}",
    re.I,
)
# A refusal may well speak of a location or a browser in the request.
_IN_A_REFUSAL = re.compile(rf"operator.{{0,60}}{_LAST_SEEN}|{_LAST_SEEN}(.?at)?\W+\d", re.I)
_ACTIVITY = re.compile(r"^(?:event)?:.*(presence|typing|keystroke|last.?seen).*", re.I | re.M)
_ACTIVITY_WORDS = ("presence", "typing", "keystroke", "seen")  # most streams have none, and need no closer look


def check_error(response: Response, document: object, request: ParsedRequest, log: BreachLog) -> None:
    is_refusal = response.status < 500 and response.status not in (408, 429)
    details = _IN_A_REFUSAL if is_refusal else _DETAILS
    message = "the error tells of the operator"
    found = details.search(text := dump(document))
    # A refusal may quote the request.
    if found and not (is_refusal and re.search(_LAST_SEEN.encode(), request.http.body, re.I)):
        log.add("wetware.errors.private", message, "", NOTHING, Description(text[max(found.start() - 40, 0) :]))
    for name, value in response.headers.items():
        if name != "location" and re.search(_LAST_SEEN if is_refusal else _DETAILS, name):
            log.add("wetware.errors.private", message, f"header {name}", NOTHING, value)


def check_stream(response: Response, log: BreachLog) -> None:
    """Reads only comments and the names of events, because the data is the operator's own text."""
    body = response.body.decode(errors="replace").casefold()
    for number, frame in enumerate(frames(response) if any(word in body for word in _ACTIVITY_WORDS) else (), 1):
        if found := _ACTIVITY.search(frame):
            log.at(number)
            message = "the stream tells of the operator's activity"
            log.add("wetware.stream.no-keystrokes", message, "", NOTHING, Description(found[0]))
