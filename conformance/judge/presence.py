"""Looks for word of Wetware's operator where a caller must get none: in errors and in streams."""

import re

from conformance.exchange import Response
from conformance.judge.framing import frames
from conformance.judge.notes import NOTHING, Notes, Words
from conformance.judge.values import dump

_DETAILS = re.compile(r"last.?(seen|active|online)|browser|user.?agent|(?<![a-z])location", re.I)
_ACTIVITY = re.compile(r"^(?:event)?:.*(presence|typing|keystroke|last.?seen).*", re.I | re.M)


def check_error(response: Response, document: object, notes: Notes) -> None:
    """Only errors of availability, since a refusal may well speak of a location in the request."""
    if response.status < 500 and response.status not in (408, 429):
        return
    message = "the error tells of the operator"
    if found := _DETAILS.search(text := dump(document)):
        notes.add("wetware.errors.private", message, "", NOTHING, Words(text[max(found.start() - 40, 0) :]))
    for name, value in response.headers.items():
        if name != "location" and _DETAILS.search(name):
            notes.add("wetware.errors.private", message, f"header {name}", NOTHING, value)


def check_stream(response: Response, notes: Notes) -> None:
    """Only comments and the names of events, since the data is the operator's own text."""
    for number, frame in enumerate(frames(response), 1):
        if found := _ACTIVITY.search(frame):
            notes.at(number)
            message = "the stream tells of the operator's activity"
            notes.add("wetware.stream.no-keystrokes", message, "", NOTHING, Words(found[0]))
