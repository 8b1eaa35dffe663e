"""Judges a copy of an exchange, which its caller may have broken off."""

import re
from collections.abc import Mapping

from wetcheck.judge import judge
from wetcheck.judge.judgement import Judgement
from wetcheck.proxy.copies import Copy

_WHOLE_EVENTS = re.compile(rb".*(?:\n\r?\n|\r\r|}\n)", re.DOTALL)


def judged(copy: Copy, limits: Mapping[str, int]) -> Judgement:
    """Afterwards `copy.missing` says why the copy shows nothing, and `caller_left` whether it shows only a part."""
    copy.decompress()
    response = copy.exchange.response
    if copy.caller_left and (whole := _WHOLE_EVENTS.match(response.body)):
        response.body, response.ending = whole[0], "complete"
    judgement = judge(copy.exchange, limits)
    if copy.caller_left:
        # The server is not to blame for the end that nobody waited for. A fault in an event before it still counts.
        in_events = [breach for breach in judgement.breaches if breach.event]
        copy.caller_left = in_events != judgement.breaches
        judgement.breaches = in_events
        if copy.caller_left and not in_events:
            copy.missing = "the caller left before the response had ended"
    if copy.missing:
        judgement.breaches = []
    return judgement
