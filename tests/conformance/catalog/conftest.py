import asyncio
import contextlib
import copy
from functools import cache

import pytest

from wetcheck.planning.options import Options
from wetcheck.planning.plan import Plan
from wetcheck.session.run import Run
from wetcheck_server.server import Server
from wetcheck_server.settings import KeyEntry, Settings

KEY, OTHER_KEY, TOKEN = "sk-live-3b9d41f07a6c", "sk-live-c85e12d9b0f4", "control-77a0c3e1"


@cache
def _plan(profile, scenarios):
    options = Options(
        base_url="http://127.0.0.1",
        api_key=KEY,
        other_api_key=OTHER_KEY,
        control_token=TOKEN,
        profile=profile,
        scenarios=scenarios,
        via=("http",),
    )
    plan = Plan(options)
    plan.limits = plan.profile.reference_limits | plan.profile.limits
    assert plan.cases
    return plan


@pytest.fixture
async def serve():
    """Starts a reference server in this process, so that a test can reach into it."""
    async with contextlib.AsyncExitStack() as servers:

        async def start(**settings):
            keys = (KeyEntry(KEY), KeyEntry(OTHER_KEY, ("moses",)))
            server = Server(Settings(models=("moses", "aaron"), keys=keys, control_token=TOKEN, **settings))
            return await servers.enter_async_context(server)

        yield start


@pytest.fixture
def play():
    """Plays the scenarios with these ids, or those that a function picks, and gives each case's result."""

    async def run(server, chosen, profile="wetware", scenarios=()):
        plan = copy.copy(_plan(str(profile), tuple(map(str, scenarios))))
        plan.root = plan.control_url = server.url
        is_chosen = chosen if callable(chosen) else lambda scenario: scenario.id in chosen
        cases = [case for case in plan.cases if is_chosen(case.scenario)]
        assert cases
        async with Run(plan) as running:
            return [record.result for record in await asyncio.gather(*map(running.play, cases))]

    return run
