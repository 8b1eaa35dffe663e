"""Plays cases in the test's own process."""

import asyncio
import time

from wetcheck.planning.plan import Plan
from wetcheck.session import verdict
from wetcheck.session.run import Run


async def results_of(options, only=""):
    return (await conclusion_of(options, only)).results


async def conclusion_of(options, only=""):
    """Judges the scenarios whose id starts with `only`."""
    plan = Plan(options)
    cases = [case for case in plan.cases if case.scenario.id.startswith(only)]
    assert cases
    async with Run(plan) as run:
        records = await asyncio.gather(*map(run.play, cases))
    return verdict.conclude(plan, records, time.time())
