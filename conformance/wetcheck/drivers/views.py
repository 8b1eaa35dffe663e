"""Reads the text and the calls out of what a client library returned. The judge's readers do the work."""

import json

from wetcheck.drivers.driver import View
from wetcheck.exchange import Api, Request
from wetcheck.judge.breach_log import BreachLog
from wetcheck.judge.formats import FORMATS
from wetcheck.judge.judgement import Reply
from wetcheck.judge.wire_format import ParsedRequest


def reply_in(api: Api, view: View) -> Reply | None:
    """None for an API whose replies hold no text."""
    wire_format = FORMATS[api]
    if not (wire_format.is_inference and wire_format.read_stream):
        return None
    # The exchange itself has been judged already, so the breaches that are found here are dropped.
    request, log = ParsedRequest(wire_format, "", Request("POST", "", {}, b""), {}, {}), BreachLog()
    if view.document is not None:
        return wire_format.read_body(view.document, request, log)
    stream = "".join(f"data: {json.dumps(event, default=str)}\n\n" for event in view.events)
    return wire_format.read_stream(stream.encode(), request, log)
