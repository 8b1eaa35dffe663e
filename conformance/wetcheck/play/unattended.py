"""With `--operator none`, notices that an invalid request was accepted, so that it does not wait for a person."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from wetcheck.drivers.trace import Trace

REFUSAL_SECONDS = 5
_LOOK_SECONDS = 0.25


def patience(timeout: float) -> float:
    """How long a refusal may take. `timeout` is the run's wait for any response."""
    return min(max(REFUSAL_SECONDS, timeout / 4), timeout / 2)


async def until_accepted(trace: Trace, timeout: float, target_is_well: Callable[[], Awaitable[bool]]) -> None:
    """Returns once the request must be waiting for an answer, and otherwise never.

    A refusal needs no person. So a request is accepted if its stream has begun, or if it stays unanswered for long
    while the target answers later requests.
    """
    waited = 0.0  # counted in steps, so that time in which our own process stood still is left out
    while not _has_begun(trace) and waited < patience(timeout):
        await asyncio.sleep(_LOOK_SECONDS)
        waited += _LOOK_SECONDS if trace.request else 0
    began = time.monotonic()
    is_well = _has_begun(trace) or await target_is_well()
    await asyncio.sleep(time.monotonic() - began + _LOOK_SECONDS)
    if not is_well or trace.response.status >= 300:
        await asyncio.Event().wait()


def _has_begun(trace: Trace) -> bool:
    return 200 <= trace.response.status < 300
