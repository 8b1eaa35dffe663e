"""What was seen during an outage is no evidence, for the target or against it."""

import asyncio
import itertools
import random
import re

import pytest
from aiohttp import web

from wetcheck_server.faults import named

CASES = ("endpoints/", "requests/missing", "requests/role", "schemas/rejected/ref", "availability/offline")
FOR_EVER = 10**9
STATUSES = (
    200,
    201,
    204,
    302,
    400,
    401,
    402,
    403,
    404,
    405,
    408,
    409,
    413,
    418,
    422,
    429,
    500,
    501,
    502,
    503,
    504,
    529,
)


def error(status, message="No.", kind="invalid_request_error"):
    async def answer(request):
        details = {"message": message, "type": kind, "param": None, "code": None}
        return web.json_response({"type": "error", "error": details}, status=status)

    return answer


def page(status):
    async def answer(request):
        return web.Response(status=status, text="<html><h1>Down</h1></html>", content_type="text/html")

    return answer


async def reset(request):
    request.transport.abort()
    return web.Response()


async def other_json(request):
    return web.json_response({"status": "maintenance"})


async def silence(request):
    await asyncio.Event().wait()


def failing(way, first, count=FOR_EVER, counts=lambda request, body: True):
    """A proxy's handler. Of the requests that it `counts`, `count` fail, from number `first` on."""
    numbers = itertools.count(1)

    async def handle(request, forward):
        if counts(request, await request.read()) and first <= next(numbers) < first + count:
            handle.failed += 1
            return await way(request)
        return await forward()

    handle.failed = 0
    return handle


@pytest.mark.parametrize("seed", range(24))
async def test_an_outage_never_fails_a_conforming_target_or_passes_a_faulty_one(judged, front, server, seed):
    chance = random.Random(seed)
    status, operator = chance.choice(STATUSES), chance.choice(["control", "control", "none", "model"])
    way = [error(status), error(status), page(status), error(status), reset, silence][seed % 6]
    first = chance.choice([chance.randint(1, 6), chance.randint(1, 30), chance.randint(1, 70)])
    # An outage may also end. Then a lost request looks like one that waits, and a 400 like the refusal that is due.
    brief = chance.randint(1, 20) if seed % 4 == 0 and way is not silence else FOR_EVER
    for faults, count, wrong_verdict in ([], brief, "fails"), (["accepts-references"], FOR_EVER, "conforms"):
        server.faults = named(faults)
        url = await front(failing(way, first, count), everything=True)
        control_url = chance.choice([url, server.url])
        results = await judged(CASES, base_url=url, control_url=control_url, operator=operator, timeout=0.5)
        assert results.verdict != wrong_verdict, (status, operator, first, count, results.reasons)
        server.availability.restore()
        server.pending.reserved_by = None


@pytest.mark.parametrize("operator", ["control", "none", "model"])
async def test_without_an_outage_the_same_targets_get_their_verdicts(judged, server, operator):
    assert (await judged(CASES, operator=operator)).verdict == "conforms"
    server.faults = named(["accepts-references"])
    assert (await judged(CASES, operator=operator)).verdict == "fails"


@pytest.mark.parametrize(
    ("way", "named_as"),
    [(error(401), "401 (invalid_request_error)"), (page(502), "502 as text/html"), (reset, "a broken connection")],
)
async def test_an_outage_is_named_with_its_time_and_leaves_no_failure(judged, front, way, named_as):
    results = await judged(("requests/", "tools/"), base_url=await front(failing(way, 110), everything=True))
    (reason,) = results.reasons
    assert re.match(r"an outage began between \d\d:\d\d:\d\d UTC and \d\d:\d\d:\d\d UTC, after \d+ cases", reason)
    assert f"the list of models now gets {named_as}, and got 200" in reason
    assert (results.verdict, results.complete) == ("unjudged", False)
    assert not any(case.findings for case in results.cases)


@pytest.mark.parametrize("status", [400, 403])
async def test_a_refusal_during_an_outage_is_no_pass(judged, front, server, status):
    server.faults = named(["accepts-references"])
    url = await front(failing(error(status), 3), everything=True)
    results = await judged("schemas/rejected/ref", base_url=url, operator="none")
    assert results.verdict == "unjudged"
    assert "pass" not in {case.outcome for case in results.cases}


@pytest.mark.parametrize("way", [error(500, kind="api_error"), error(400), page(502)])
async def test_a_server_that_dies_behind_a_live_front_is_an_outage(judged, front, way):
    results = await judged("tools/", base_url=await front(failing(way, 20)), concurrency=4)
    assert results.verdict == "unjudged"
    assert re.search(r"an outage began .*: tools/\S+ \[.*\] now gets [45]0\d.*, and got 200", results.reasons[0])


async def test_a_server_that_is_down_behind_a_live_front_from_the_start_is_not_judged(judged, front):
    results = await judged("endpoints/", base_url=await front(failing(page(502), 1)))
    assert (results.verdict, results.reasons) == (
        "unjudged",
        ["no valid request got a reply: the target gave 502 as text/html"],
    )


@pytest.mark.parametrize("way", [page(502), error(400), other_json])
async def test_an_error_that_does_not_come_again_is_no_failure_and_no_pass(judged, front, way):
    url = await front(failing(way, 1, count=1))
    results = await judged("endpoints/responses", base_url=url)
    assert results.verdict == "unjudged"
    assert re.search(r"unsteady: at .* UTC a request got .*, then 200", results.reasons[0])


async def test_an_error_that_one_request_always_gets_is_a_fault(judged, front):
    crash = failing(error(500, kind="api_error"), 1, counts=lambda request, body: b"developer" in body)
    results = await judged("text/", base_url=await front(crash))
    assert results.verdict == "fails"


async def test_the_checks_are_few_and_never_reach_the_operator(judged, front):
    checks = []

    async def noting(request, forward):
        if request.method == "GET" or await request.read() == b"{}":
            checks.append(request.path)
        return await forward()

    results = await judged("tools/", base_url=await front(noting, everything=True))
    assert results.verdict == "conforms"
    assert 4 <= len(checks) <= 12


async def test_no_baseline_is_written_from_an_outage(command, front, server, tmp_path):
    earlier = "version: 2\ncauses: {}\n"
    (tmp_path / "known.yaml").write_text(earlier)
    url = await front(failing(error(401), 20), everything=True)
    target = ["--base-url", url, "--api-key", server.key, "--operator", "model", "--via", "http"]
    ran = await command("run", *target, "-k", "tools/", "--write-baseline", "known.yaml")
    assert (ran.status, "an outage began" in ran.output, "Did not write" in ran.output) == (3, True, True)
    assert (tmp_path / "known.yaml").read_text() == earlier
