import asyncio
import subprocess
import sys

from wetcheck.planning.options import Options
from wetcheck.planning.plan import Plan
from wetcheck.session.run import Run


async def test_cases_count_as_ended_while_the_first_one_still_waits(server, front):
    first_has_come, go_on = asyncio.Event(), asyncio.Event()

    async def holding_the_first(request, forward):
        if not first_has_come.is_set():
            first_has_come.set()
            await go_on.wait()
        return await forward()

    url = await front(holding_the_first)
    plan = Plan(Options(url, server.key, control_url=server.url, control_token=server.token, via=("http",)))
    first, *others = [case for case in plan.cases if case.scenario.id == "streaming/text"]
    async with Run(plan) as run, asyncio.timeout(60):
        waiting = asyncio.create_task(run.play(first))
        await first_has_come.wait()
        later = asyncio.gather(*map(run.play, others))
        while run.tally.ended < len(others):
            await asyncio.sleep(0.01)
        assert run.tally.ended == len(others) > 0
        go_on.set()
        await asyncio.gather(waiting, later)
    assert (run.tally.ended, run.tally.failed) == (len(others) + 1, 0)


def test_a_plain_run_leaves_out_what_only_other_commands_need():
    code = "import sys, wetcheck.plugin.harness, wetcheck.report.progress; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"wetcheck.proxy", "wetcheck.clients.install", "wetcheck.report.html", "ai_client"} & {*loaded}
