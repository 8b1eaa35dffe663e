"""Measures when the text of a stream came."""

import re
from bisect import bisect_left
from itertools import accumulate, pairwise
from typing import NamedTuple

from wetcheck.checks.matching import at
from wetcheck.exchange import Response
from wetcheck.judge.judgement import Reply
from wetcheck.judge.values import as_text, parse_or_none
from wetcheck.outcome import tokens

_EVENT = re.compile(rb"\{[^\r\n]*\}")
_TEXT_FIELDS = (
    *(f"/choices/0/delta/{name}" for name in ("content", "reasoning", "reasoning_content")),
    *("/delta", "/delta/text", "/delta/thinking", "/message/content", "/message/thinking"),
)
# A loaded machine or network delays a read by less than this.
_NOTICEABLE_SECONDS = 0.2
# Servers may send a few tokens together. A burst is more than that.
_BURST_EVENTS, _BURST_SHARE = 12, 0.4
_PAUSE, _LEAST_BLOCKS, _LEAST_BLOCK_BYTES = 0.03, 5, 2000
_LEAST_CHARACTERS = 48
_LEAST_CHARACTERS_IN_A_TOKEN = 2


class Delta(NamedTuple):
    seconds: float
    size: int


class Silence(NamedTuple):
    """A time in which no text came, and what came right after it."""

    seconds: float
    is_at_start: bool
    events: int
    share: float  # of all the text

    @property
    def ends_in_burst(self) -> bool:
        return self.events >= _BURST_EVENTS or self.share >= _BURST_SHARE

    def exceeds(self, usual: float) -> bool:
        return self.seconds > 1.25 * usual + _NOTICEABLE_SECONDS

    def __str__(self) -> str:
        then = f"{self.share:.0%} of it at once" if self.ends_in_burst else "all of it quickly"
        return f"no text for {self.seconds:.2f} s, and then {then}"


def is_spread_out(response: Response) -> bool:
    times = [] if _is_instant(response) else sorted({delta.seconds for delta in _deltas(response)})
    return len(times) > 3 and times[-1] - times[0] > _NOTICEABLE_SECONDS


def longest_silence(response: Response, at_start: bool) -> float | None:
    """Before the first text, or between two texts. None if no text came."""
    times = [delta.seconds for delta in _deltas(response)]
    if not times:
        return None
    return times[0] if at_start else max((after - before for before, after in pairwise(times)), default=0)


def suspicious_silence(response: Response, reply: Reply) -> Silence | None:
    """One that ends in a burst, or that takes most of the time. Whether the model caused it is still open."""
    deltas = [] if _is_instant(response) else _deltas(response)
    size = sum(delta.size for delta in deltas)
    if size < _LEAST_CHARACTERS or _has_unseen_work(reply, size):
        return None
    times, sizes = [delta.seconds for delta in deltas], [0, *accumulate(delta.size for delta in deltas)]
    found = []
    for index, (before, after) in enumerate(pairwise([0, *times])):
        if (seconds := after - before) > _NOTICEABLE_SECONDS:
            end = bisect_left(times, after + min(seconds / 10, _NOTICEABLE_SECONDS / 4))
            silence = Silence(seconds, index == 0, end - index, (sizes[end] - sizes[index]) / size)
            if silence.ends_in_burst or (index == 0 and seconds > times[-1] / 2 and not reply.thinking):
                found.append(silence)
    # The wait at the start has innocent causes too, so any other says more.
    return max(found, key=lambda each: (not each.is_at_start, each.seconds), default=None)


def _has_unseen_work(reply: Reply, size: int) -> bool:
    """Whether the model wrote what need not be streamed: a call, text that begins like one, or hidden thinking."""
    begins_like_call = reply.text.lstrip().startswith(("{", "[", "<"))
    return bool(reply.calls) or begins_like_call or tokens.written(reply) * _LEAST_CHARACTERS_IN_A_TOKEN > size


def _is_instant(response: Response) -> bool:
    return not response.pieces or response.pieces[-1].seconds <= _NOTICEABLE_SECONDS


def _deltas(response: Response) -> list[Delta]:
    deltas = []
    for event in _EVENT.finditer(response.body) if response.pieces else ():
        data = parse_or_none(event[0])
        if size := sum(len(as_text(at(data, field))) for field in _TEXT_FIELDS):
            piece = bisect_left(response.pieces, event.end(), key=lambda each: each.end)
            deltas.append(Delta(response.pieces[min(piece, len(response.pieces) - 1)].seconds, size))
    return deltas


def block_size(response: Response) -> int:
    """The size of the blocks that a stream came in, or 0. A buffer sends when it is full, in the middle of an event.

    A model and a late reader both pause between events, and after any number of bytes. So no speed looks like this.
    """
    pauses = [before.end for before, after in pairwise(response.pieces) if after.seconds - before.seconds > _PAUSE]
    sizes = [after - before for before, after in pairwise(pauses)]
    inside_events = sum(response.body[end - 1 : end] != b"\n" for end in pauses)
    if len(pauses) < _LEAST_BLOCKS or inside_events < len(pauses) - 1 or (size := min(sizes)) < _LEAST_BLOCK_BYTES:
        return 0
    # A late reader gets several blocks together, and a buffer may count bytes of HTTP's own.
    return size if all(abs(each - round(each / size) * size) < each / 50 for each in sizes) else 0
