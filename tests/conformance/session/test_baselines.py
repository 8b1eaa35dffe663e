"""A baseline lists causes: one entry hides no other fault, and stands for its own in every case."""

import json
import shutil
from pathlib import Path

import pytest
from aiohttp import web

from tests.playing import conclusion_of
from wetcheck.outcome import baseline
from wetcheck.planning.options import Options
from wetcheck.planning.plan import Plan
from wetcheck_server.faults import named

# Written by release 0.1.0, against `serve --fault chat-created-fraction`.
VERSION_1 = Path(__file__).with_name("stored") / "baseline-1.yaml"
CASES = ("endpoints/", "streaming/text", "streaming/function-call")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "known.yaml"


@pytest.fixture
def write(server, path):
    async def run(only, **options):
        target = {"base_url": server.url, "api_key": server.key, "control_url": server.url, "via": ("http",)}
        given = Options(**target | options, control_token=server.token, write_baseline=str(path))
        known = (await conclusion_of(given, only)).baseline
        if known:
            baseline.write(known, path)
        return known

    return run


async def test_an_entry_hides_no_other_field(judged, write, server, path):
    server.faults = named(["chat-created-fraction"])
    assert (await write(CASES)).causes.keys() == {"chat.shape [chat] /created"}
    assert (await judged(CASES, baseline=str(path))).verdict == "conforms"
    server.faults = named(["chat-created-fraction", "chat-model-null"])
    assert (await judged(CASES, baseline=str(path))).verdict == "fails"


async def test_an_entry_stands_for_new_scenarios_and_other_drivers(judged, write, server, path, own):
    server.faults = named(["chat-created-fraction"])
    await write("endpoints/")
    scenarios = own("- {id: new, covers: [own.rule]}")
    assert (await judged("own/", scenarios=scenarios, via=("openai",), baseline=str(path))).verdict == "conforms"


async def test_an_entry_is_stale_only_when_its_case_has_run(judged, write, server, path):
    server.faults = named(["chat-created-fraction"])
    await write(CASES)
    server.faults = named([])
    assert (await judged("endpoints/messages", baseline=str(path))).verdict == "conforms"
    assert (await judged("", baseline=str(path), operator="none", api=("models",))).verdict == "conforms"
    stale = await judged("endpoints/", baseline=str(path))
    assert (stale.verdict, stale.reasons) == (
        "fails",
        ["stale baseline entry: chat.shape [chat] /created no longer fails"],
    )


async def test_writing_keeps_what_the_run_did_not_try_and_drops_what_is_mended(write, server):
    server.faults = named(["chat-created-fraction"])
    await write(CASES)
    server.faults = named([])
    assert (await write("endpoints/messages")).causes.keys() == {"chat.shape [chat] /created"}
    assert (await write(CASES)).causes == {}


async def test_none_is_written_from_a_run_in_which_some_cases_stayed_unjudged(write, front, server):
    async def busy_on_messages(request, forward):
        return web.json_response({}, status=429) if "messages" in request.path else await forward()

    server.faults = named(["chat-created-fraction"])
    assert await write("endpoints/", base_url=await front(busy_on_messages), timeout=0.5) is None


async def test_a_file_of_version_1_keeps_its_meaning(judged, server, own):
    known = {"baseline": str(VERSION_1)}
    server.faults = named(["chat-created-fraction"])
    assert (await judged(CASES, **known)).verdict == "conforms"
    assert (await judged("own/", scenarios=own("- {id: new, covers: [own.rule]}"), **known)).verdict == "fails"
    server.faults = named([])
    assert "endpoints/chat [chat, plain, http] no longer fails chat.shape" in (await judged(CASES, **known)).reasons[0]


async def test_version_1_excuses_its_causes_and_no_other_in_scenarios_that_came_later(judged, server, path):
    path.write_text("failures: {'endpoints/chat [chat, plain, http]': [chat.shape]}")
    known, later = {"baseline": str(path), "api": ("chat",)}, ("endpoints/", "callers/text/in-a-call")
    server.faults = named(["chat-created-fraction"])
    assert (await judged(later, **known)).verdict == "conforms"
    assert (await judged(("endpoints/", "streaming/text/long"), **known)).verdict == "fails"
    server.faults = named(["chat-created-fraction", "chat-no-done"])
    assert (await judged(later, **known)).verdict == "fails"


def test_version_1_from_the_embedded_server_fits_the_one_case_that_is_sent_now(path):
    with_every_driver = [case.id for case in Plan(Options(via=("all",))).cases]
    path.write_text(json.dumps({"failures": {case_id: ["chat.shape"] for case_id in with_every_driver}}))
    plan = Plan(Options(baseline=str(path)))
    now = {case.id for case in plan.cases}
    assert now - {*with_every_driver}
    assert now <= plan.known_failures.failures.keys()


async def test_writing_over_version_1_turns_the_judged_cases_into_causes_and_loses_no_other(write, server, path):
    shutil.copy(VERSION_1, path)
    server.faults = named(["chat-created-fraction"])
    await write("endpoints/")
    earlier, now = baseline.read(VERSION_1), baseline.read(path)
    assert now.causes.keys() == {"chat.shape [chat] /created"}
    assert now.failures == {case: listed for case, listed in earlier.failures.items() if "endpoints/" not in case}
