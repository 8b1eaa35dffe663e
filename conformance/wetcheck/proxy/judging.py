"""Judges a copy of an exchange, which its caller may have broken off."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from msgspec.structs import replace

from wetcheck.exchange import Exchange
from wetcheck.judge import frames, judge
from wetcheck.judge.judgement import Judgement
from wetcheck.proxy.copies import Copy

_WHOLE_EVENTS = re.compile(rb"\s*(?:data|event|id|:).*(?:\n\r?\n|\r\r)", re.DOTALL)


def judged(copy: Copy, limits: Mapping[str, int], open_responses: bool = False) -> Judgement:
    """Afterwards `copy.missing` says why the copy shows nothing, and `caller_left` whether it shows only a part."""
    copy.decompress()
    read = partial(judge, limits=limits, open_responses=open_responses)
    judgement = _of_a_part(copy, read) if copy.caller_left else read(copy.exchange)
    if copy.caller_left and not judgement.breaches:
        copy.missing = "the caller left before the response had ended"
    if copy.missing:
        judgement.breaches = []
    return judgement


def _of_a_part(copy: Copy, read: Callable[[Exchange], Judgement]) -> Judgement:
    """The server is not to blame for the end that nobody waited for. A fault in an event before it still counts."""
    whole = _WHOLE_EVENTS.match(copy.exchange.response.body)
    if not whole:
        return replace(read(copy.exchange), breaches=[])
    # The judge puts what is missing at the last event. A comment takes that place.
    response = replace(copy.exchange.response, body=whole[0] + b": the caller left\n\n", ending="complete")
    judgement, end = read(replace(copy.exchange, response=response)), len(frames(response))
    copy.caller_left = any(breach.event == end for breach in judgement.breaches)
    if copy.caller_left:
        judgement.breaches = [breach for breach in judgement.breaches if breach.event and breach.event < end]
    else:
        copy.exchange.response.ending = "complete"
    return judgement
