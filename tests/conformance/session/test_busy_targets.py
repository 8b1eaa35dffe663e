import asyncio
import time

import pytest
from aiohttp import web

from wetcheck.play.pacing import Pacer

BUSY = {"error": {"message": "Busy.", "type": "rate_limit_error", "param": None, "code": "model_at_capacity"}}
MANY = "".join(f"- {{id: s{number}, covers: [own.rule]}}\n" for number in range(8))


async def test_a_capacity_of_one_is_respected(judged, server, own):
    server.availability.capacity = 1
    results = await judged("own/", scenarios=own(MANY))
    assert [case.outcome for case in results.cases] == ["pass"] * 48


async def test_cases_overlap_their_waiting(judged, server, own):
    most = 0

    def count(event, waiting):
        nonlocal most
        most = max(most, len(server.pending.waiting))

    server.pending.subscribe(count)
    slow = MANY.replace("]}", "], apis: [chat], operator: [{text: Late., after: 0.5}]}")
    assert (await judged("own/", scenarios=own(slow), concurrency=5)).verdict == "conforms"
    assert most == 5


async def test_retry_after_is_honoured(judged, front, own):
    arrivals = []

    async def busy_once(request, forward):
        arrivals.append(time.monotonic())
        return await forward() if arrivals[1:] else web.json_response(BUSY, status=429, headers={"Retry-After": "1"})

    scenarios = own("- {id: one, covers: [own.rule], apis: [chat], stream: false}")
    assert (await judged("own/", base_url=await front(busy_once), scenarios=scenarios)).verdict == "conforms"
    assert arrivals[1] - arrivals[0] >= 1


async def test_a_target_that_stays_busy_is_neither_failed_nor_passed(judged, front):
    async def busy(request, forward):
        return web.json_response(BUSY, status=429)

    results = await judged("endpoints/", base_url=await front(busy), timeout=1)
    assert results.verdict == "unjudged"
    assert "stayed busy" in results.reasons[0]
    assert not any(case.outcome == "fail" for case in results.cases)


async def test_hanging_up_frees_the_slot_even_if_the_sdks_thread_is_held_up(judged, own, monkeypatch):
    schedule = asyncio.run_coroutine_threadsafe

    def held_up(coroutine, loop):
        future = schedule(coroutine, loop)
        time.sleep(0.5)
        return future

    monkeypatch.setattr(asyncio, "run_coroutine_threadsafe", held_up)
    scenario = "{id: one, covers: [own.rule], apis: [chat], stream: false, given: one-slot, operator: caller-hangs-up"
    scenarios = own(f"- {scenario}, then: [{{operator: [{{text: Again.}}]}}]}}")
    assert (await judged("own/", scenarios=scenarios, via=("ai_client",))).verdict == "conforms"


async def test_a_retry_after_that_is_no_date_is_ignored():
    assert await Pacer(1, busy_seconds=60).back_off(
        {"retry-after": "Mon, 01 Jan 99999999999999 00:00:00 GMT"}, 1, time.monotonic()
    )


@pytest.mark.parametrize(
    ("milliseconds", "seconds", "waits"), [("5", "600", True), ("600000", "0", False), ("x", "0", True)]
)
async def test_the_wait_in_milliseconds_is_preferred(milliseconds, seconds, waits):
    headers = {"retry-after-ms": milliseconds, "retry-after": seconds}
    assert await Pacer(1, busy_seconds=60).back_off(headers, 1, time.monotonic()) is waits
