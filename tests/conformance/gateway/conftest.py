import asyncio
import contextlib
from copy import copy
from fnmatch import fnmatchcase

import pytest

from benchmarks.faults_harness import KEY, MODEL, TOKEN, serve
from wetcheck.planning.options import Options
from wetcheck.planning.plan import Plan
from wetcheck.session.run import Run


@pytest.fixture(scope="session")
def gateway_plan():
    return Plan(Options(base_url="http://127.0.0.1", api_key=KEY, model=MODEL, profile="gateway", control_token=TOKEN))


@pytest.fixture
def judged(gateway_plan):
    """Plays the gateway scenarios whose case ids match, with `before` between us and a server that has the faults."""

    async def judged(pattern, faults=(), before=contextlib.nullcontext):
        cases = [case for case in gateway_plan.cases if fnmatchcase(case.id.replace("[", ""), f"gateway-{pattern}*")]
        assert cases
        async with serve("vendors", faults) as server, before(server.url) as url:
            plan = copy(gateway_plan)
            plan.root, plan.control_url = url, server.url
            async with Run(plan) as run:
                return [record.result for record in await asyncio.gather(*map(run.play, cases))]

    return judged
