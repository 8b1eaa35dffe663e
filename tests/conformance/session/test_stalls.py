"""One request that stalls or is lost says nothing about the others."""

import asyncio
from functools import partial

import pytest
from aiohttp import web

from benchmarks.faults_harness import KEY, MODEL, serve
from benchmarks.stand_in import ObligingOperator
from wetcheck.play import stalls, unattended

TWO = """
- {id: stalls, covers: [own.rule], apis: [chat], stream: true, send: {user: Stall.}}
- {id: later, covers: [own.rule], apis: [chat], stream: true}
"""


async def never_ending(request, forward):
    whole = await forward()
    if b"Stall." not in await request.read():
        return whole
    response = web.StreamResponse(headers=whole.headers)
    await response.prepare(request)
    await response.write(whole.body.partition(b"\n\n")[0] + b"\n\n")
    return await asyncio.Event().wait()


@pytest.fixture
def two_cases(judged, front, own):
    async def play(**options):
        return await judged("own/", base_url=await front(never_ending), scenarios=own(TWO), timeout=2, **options)

    return play


async def test_a_submitted_reply_that_stalls_is_one_finding(two_cases):
    results = await two_cases(concurrency=1)
    assert results.verdict == "fails"
    assert [[each.requirement for each in case.findings] for case in results.cases] == [["http.ends"], []]
    assert results.cases[1].outcome == "pass"


async def test_a_run_puts_up_with_only_so_many_stalls(two_cases, monkeypatch):
    monkeypatch.setattr(stalls, "MOST_SECONDS", 1)
    results = await two_cases()
    assert (results.verdict, "did not end" in results.reasons[0]) == ("unjudged", True)


async def test_a_model_that_stalls_once_leaves_that_case_open(judged, front, own):
    async with serve("vendors", [], ObligingOperator()) as model:
        url = await front(lambda request, forward: never_ending(request, partial(forward, to=model.url)), True)
        options = {"operator": "model", "profile": "openai", "api_key": KEY, "model": MODEL, "concurrency": 1}
        results = await judged("own/", base_url=url, scenarios=own(TWO), timeout=2, **options)
    assert [case.outcome for case in results.cases] == ["inconclusive", "pass"]
    assert results.verdict == "unjudged"


@pytest.fixture
def invalid(judged, own, monkeypatch):
    monkeypatch.setattr(unattended, "REFUSAL_SECONDS", 1)
    scenario = (
        "- {id: one, covers: [own.rule], apis: [chat], stream: false, send: {body: {n: one}}, expect: {status: 4xx}}"
    )
    return partial(judged, "own/", scenarios=own(scenario), operator="none", timeout=4)


@pytest.mark.parametrize(("swallowed", "verdict"), [(1, "conforms"), (2, "fails")])
async def test_an_unanswered_invalid_request_counts_as_accepted_only_the_second_time(
    invalid, front, swallowed, verdict
):
    bodies = []

    async def losing(request, forward):
        bodies.append(await request.read())
        return await (asyncio.Event().wait() if len(bodies) <= swallowed else forward())

    assert (await invalid(base_url=await front(losing))).verdict == verdict
