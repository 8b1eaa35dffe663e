import asyncio
import time

import pytest

from conformance.running import verdict
from conformance.running.options import Options
from conformance.running.plan import Plan
from conformance.running.run import Run
from mockserver.server import Server
from mockserver.settings import KeyEntry, Settings

KEY = "sk-live-52e4b6d8830f7c1f09aa"
TOKEN = "control-77c05d1e"


@pytest.fixture
def judged():
    """Judges a persona by a profile, in this process, on the stories whose id starts with `only`."""

    async def run(persona, profile, only=""):
        async with Server(Settings(persona=persona, keys=(KeyEntry(KEY),), control_token=TOKEN)) as server:
            options = Options(
                base_url=server.url,
                api_key=KEY,
                model="moses",
                embedding_model="moses",
                profile=profile,
                control_token=TOKEN,
                via=("http",),
                allow_pull=True,
            )
            plan = Plan(options)
            cases = [case for case in plan.cases if case.story.id.startswith(only)]
            async with Run(plan) as running:
                played = await asyncio.gather(*map(running.play, cases))
        return verdict.conclude(plan, played, time.time())

    return run
