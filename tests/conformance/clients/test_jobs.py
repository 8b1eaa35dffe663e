"""`wetcheck run --client`: real clients against our server, sound and faulty."""

import contextlib

import pytest

from tests.conformance.clients.installed import EVERY, needs_all
from tests.playing import results_of
from wetcheck.planning.options import Options
from wetcheck.planning.plan import Plan
from wetcheck.report import works
from wetcheck_io.errors import InputError
from wetcheck_server import faults
from wetcheck_server.server import Server
from wetcheck_server.settings import KeyEntry, Settings

KEY, TOKEN = "sk-live-7c1f09aa52e4b6d8830f", "control-5d1e77c0"


@contextlib.asynccontextmanager
async def serving(persona="vendors", fault=None):
    async with Server(Settings(port=0, persona=persona, keys=(KeyEntry(KEY),), control_token=TOKEN)) as server:
        server.faults += faults.named([fault] if fault else [])
        yield server


async def jobs(client, only="", persona="vendors", fault=None, **options):
    async with serving(persona, fault) as server:
        usual = {"base_url": server.url, "api_key": KEY, "model": "moses", "control_token": TOKEN, "profile": persona}
        return await results_of(Options(**usual | options, client=(client,)), f"clients/{only}")


@pytest.mark.parametrize("client", EVERY)
async def test_each_client_does_every_job_against_the_vendors(client):
    results = await jobs(client)
    assert {(case.via, case.outcome) for case in results.cases} == {(client, "pass")}
    assert len({case.scenario for case in results.cases}) == 5


@needs_all
@pytest.mark.live
@pytest.mark.parametrize("client", ["codex", "claude-code"])
async def test_the_agents_work_with_wetware(client):
    results = await jobs(client, persona="wetware")
    assert [case.outcome for case in results.cases] == ["pass"] * 4


@pytest.mark.parametrize(
    ("client", "fault", "job", "requirement"),
    [
        ("ai_client", "refuses-closed-schema", "structured", "client.served"),
        ("ai_client", "stream-cut-short", "stream", "client.reads-reply"),
        ("ai_client", "loses-arguments", "tool-loop", "operator.reply-delivered"),
        ("ai_client", "garbles-unicode", "stream", "operator.reply-delivered"),
        ("openai-node", "chat-call-no-index", "tool-loop", "client.reads-reply"),
        ("openai-python", "chat-call-name-repeated", "tool-loop", "client.agrees"),
    ],
)
async def test_a_job_fails_where_the_server_breaks_the_client(client, fault, job, requirement):
    results = await jobs(client, job, fault=fault, api=("chat",))
    (case,) = results.cases
    assert (results.verdict, case.outcome) == ("fails", "fail")
    assert requirement in [finding.requirement for finding in case.findings]
    assert case.evidence and KEY not in str(case)


async def test_a_client_that_crashes_takes_the_cause_on_the_wire():
    (case,) = (await jobs("openai-node", "tool-loop", fault="chat-call-no-index", api=("chat",))).cases
    assert {finding.cause for finding in case.findings} == {"chat.shape [chat] /choices/*/message/tool_calls/*/index"}


def test_a_clients_row_is_empty_under_an_api_that_it_does_not_speak():
    assert [works.Place("codex", api).exists for api in ("chat", "responses")] == [False, True]


async def test_a_fault_that_the_client_bears_does_not_fail_its_job():
    (case,) = (await jobs("ai_client", "tool-loop", fault="chat-call-no-index", api=("chat",))).cases
    assert (case.outcome, case.findings) == ("pass", [])


async def test_what_a_model_chooses_is_not_shown_and_is_no_failure():
    results = await jobs("ai_client", "", api=("chat",), fault="loses-arguments", operator="model", control_token=None)
    outcomes = {case.scenario: case.outcome for case in results.cases}
    assert (outcomes.pop("clients/tool-loop"), set(outcomes.values())) == ("inconclusive", {"pass"})


async def test_a_missing_package_stops_the_run_with_its_reason(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("npm_config_offline", "true")
    monkeypatch.setenv("npm_config_cache", str(tmp_path))
    results = await jobs("openai-node")
    assert results.verdict == "unjudged"
    assert results.reasons[0].startswith("could not install openai-node")


def test_a_plain_run_has_no_job_and_a_client_needs_its_api():
    assert Plan(Options()).jobs == []
    with pytest.raises(InputError, match="codex speaks only responses"):
        Plan(Options(client=("codex",), api=("chat",)))
