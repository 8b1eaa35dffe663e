import sys

import pytest

from tests.pages import blocks
from wetcheck_server.turn import Reply

CALL = """
- id: call
  covers: [own.rule]
  apis: [chat]
  send: {tools: [{name: look}]}
  operator: [{calls: [{name: look}]}]
"""


@pytest.fixture
def notified(server):
    seen = []
    answer = server.operator.answer
    server.operator.answer = lambda turn: seen.append(turn) or answer(turn)
    return seen


async def test_none_pages_nobody_in_the_whole_catalog(judged, notified):
    results = await judged("", operator="none")
    assert results.verdict == "conforms"
    assert sum(case.outcome == "pass" for case in results.cases) > 100
    assert notified == []
    await judged("endpoints/chat", operator="model")
    assert notified


async def test_a_wetware_url_with_no_operator_is_never_green(judged, notified):
    results = await judged("endpoints/", operator=None, control_url=None, control_token=None)
    assert results.verdict == "unjudged"
    assert "no reply was judged" in results.reasons[0]
    assert "--operator none" in results.requirements["endpoint.chat"].unjudged
    assert notified == []


async def test_offline_takes_each_valid_request_as_far_as_503(judged, server):
    server.offline = True
    results = await judged("", operator="offline")
    assert results.verdict == "conforms"
    assert {case.outcome for case in results.cases if case.scenario == "availability/offline"} == {"pass"}


async def test_offline_stops_when_somebody_answers(judged):
    results = await judged("endpoints/chat", operator="offline")
    assert results.reasons == ["somebody is online, although --operator offline says not"]


async def test_a_model_that_declines_to_call_is_inconclusive(judged, own):
    results = await judged("own/", operator="model", scenarios=own(CALL))
    assert {(case.outcome, case.note) for case in results.cases} == {("inconclusive", "the model made no call")}


async def test_the_manuals_adapter_works(judged, server, tmp_path, monkeypatch):
    (tmp_path / "my_console.py").write_text(blocks("docs/tutorials/gate-a-deployment.md", "python")[0])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("CONSOLE_TOKEN", server.token)
    results = await judged(("endpoints/", "availability/"), operator="my_console:MyConsole")
    assert results.verdict == "conforms"
    outcomes = {case.scenario: case.outcome for case in results.cases}
    assert (outcomes["availability/offline"], outcomes["availability/deadline"]) == ("pass", "skipped")


async def test_a_person_is_told_what_to_submit(launch, server, own):
    (path,) = own("- {id: one, covers: [own.rule], apis: [chat], stream: false, operator: [{text: Good day.}]}")
    server.operator.answer = lambda turn: Reply(text="Good day.")
    target = ["--base-url", server.url, "--api-key", server.key, "--operator", "human"]
    process = await launch("wetcheck", "run", *target, "--scenarios", path, "-k", "own.rule", "--via", "http")
    output, _ = await process.communicate(b"\ny\n")
    assert "this text, exactly:\nGood day." in output.decode()
    assert process.returncode == 0


async def test_another_partys_server_gets_each_case_once_through_an_sdk(judged):
    results = await judged("endpoints/", via=())
    assert len({(case.scenario, case.api, case.stream) for case in results.cases}) == len(results.cases)
    assert {case.via for case in results.cases} == {"openai", "anthropic"}


async def test_the_manuals_scenario_and_profile_work(judged, tmp_path):
    for name, text in zip(("shop.yaml", "ours.yaml"), blocks("docs/scenarios.md", "yaml"), strict=True):
        (tmp_path / name).write_text(text)
    results = await judged(
        "shop/", scenarios=(str(tmp_path / "shop.yaml"),), profile=str(tmp_path / "ours.yaml"), via=("all",)
    )
    assert {case.outcome for case in results.cases} == {"pass"}
    assert {case.via for case in results.cases} == {"http", "openai", "anthropic", "ai_client"}
