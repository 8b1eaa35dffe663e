"""Plays cases in the test's own process."""

import asyncio
import time

from conformance.running import verdict
from conformance.running.plan import Plan
from conformance.running.run import Run


async def results_of(options, only=""):
    """Judges the stories whose id starts with `only`."""
    plan = Plan(options)
    cases = [case for case in plan.cases if case.story.id.startswith(only)]
    assert cases
    async with Run(plan) as run:
        played = await asyncio.gather(*map(run.play, cases))
    return verdict.conclude(plan, played, time.time())
