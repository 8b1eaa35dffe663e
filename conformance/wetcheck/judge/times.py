"""Checks that a reply's times could be true. Clocks differ and replies are cached, so only a gross error counts."""

from typing import Any

from wetcheck.judge.breach_log import BreachLog, Description
from wetcheck.judge.shape import SECONDS
from wetcheck.judge.values import as_object

_NAMES = ("created", "created_at", "completed_at")
_EARLIEST = 10**9  # September 2001
_SKEW = 2 * 24 * 3600


def check(document: Any, sent_at: float, log: BreachLog) -> None:
    """`sent_at` is 0 if it is not known."""
    # A value that is not a Unix time is left to the check of the shape.
    times = {
        name: value
        for name, value in as_object(document).items()
        if name in _NAMES and type(value) in (int, float) and 0 <= value <= SECONDS["maximum"]
    }
    log.at(None)
    for name, value in times.items():
        if value < _EARLIEST or (sent_at > _EARLIEST and value > sent_at + _SKEW):
            log.add("reply.time", f"{name} is not the time of the reply", f"/{name}", Description("about now"), value)
    # One of the two may be in whole seconds.
    if times.get("completed_at", SECONDS["maximum"]) <= times.get("created_at", 0) - 1:
        earliest = Description(f"at least {times['created_at']}")
        log.add(
            "reply.time", "it was completed before it was created", "/completed_at", earliest, times["completed_at"]
        )
