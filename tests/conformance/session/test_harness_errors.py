"""What goes wrong on our side is not blamed on the target, and reveals no local path."""

import asyncio
import os
import subprocess
import sys
import time

import pytest
from aiohttp import web
from click.testing import CliRunner

from tests.pages import ROOT
from wetcheck import har, results
from wetcheck.cli import main
from wetcheck.drivers.ai_client import AiClientDriver
from wetcheck.exchange import Exchange, Request, Response
from wetcheck.operators import RejectedError
from wetcheck.operators.control import ControlOperator
from wetcheck.outcome import stored

ONE = "- {id: one, covers: [own.rule], apis: [chat], stream: false}"
RUN = ["run", "--scenarios", "own.yaml", "-k", "own.rule", "--via", "http"]


@pytest.mark.parametrize(
    "arguments",
    [[*RUN, "--write-baseline", "known.yaml"], ["judge", "models.har"], ["fuzz", "--only=arguments", "--examples=1"]],
    ids=lambda arguments: arguments[0],
)
def test_the_verdict_outlives_a_reader_that_has_left(arguments, own, tmp_path):
    own(ONE)
    listed = Response(200, {"content-type": "application/json"}, b'{"object": "list", "data": []}')
    har.write([Exchange(Request("GET", "http://127.0.0.1/v1/models", {}, b""), listed)], tmp_path / "models.har")
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as closed_pipe:  # noqa: PTH123
        command = [sys.executable, "-m", "wetcheck", *arguments]
        ended = subprocess.run(command, cwd=tmp_path, stdout=closed_pipe, stderr=subprocess.PIPE)
    assert (ended.returncode, ended.stderr) == (0, b"")


async def test_a_failure_is_shown_on_an_output_that_lacks_its_characters(command, own):
    own(ONE.replace("}", ", expect: {text: Other words.}}"))
    ran = await command(*RUN, env={"PYTHONIOENCODING": "ascii"})
    assert (ran.status, r"\u4f60\u597d" in ran.output, "Does not conform" in ran.output) == (1, True, True)


def test_a_crash_does_not_exit_as_a_target_that_fails(monkeypatch):
    monkeypatch.setattr("wetcheck.catalog.listing.profiles", lambda: 1 / 0)
    monkeypatch.setattr(sys, "excepthook", sys.__excepthook__)
    ran = CliRunner().invoke(main, ["list", "profiles"])
    assert (ran.exit_code, "ZeroDivisionError" in ran.stderr) == (3, True)


async def test_an_error_of_our_own_names_its_place_but_no_folder(judged, own, monkeypatch):
    monkeypatch.setattr("wetcheck.play.conversation.compose", lambda *_: 1 / 0)
    (case,) = (await judged("own/", scenarios=own(ONE))).cases
    assert case.outcome == "error"
    assert case.note.startswith("ZeroDivisionError")
    assert "conversation.py:" in case.note
    assert str(ROOT) not in case.note


async def test_time_in_which_the_harness_stood_still_is_not_the_targets(judged, front, own):
    async def stalling_the_harness(request, forward):
        time.sleep(1.5)  # the harness shares this event loop
        return await forward()

    outcome = await judged("own/", base_url=await front(stalling_the_harness), scenarios=own(ONE), timeout=1)
    assert outcome.verdict == "conforms"


async def test_building_a_client_leaves_another_threads_variables_alone(judged, own, monkeypatch):
    connect = AiClientDriver.connect

    def while_pytest_moves_on(*arguments):
        monkeypatch.setenv("SET_MEANWHILE", "kept")
        return connect(*arguments)

    monkeypatch.setenv("OLLAMA_HOST", "restored")
    monkeypatch.setattr(AiClientDriver, "connect", while_pytest_moves_on)
    await judged("own/", scenarios=own(ONE), via=("ai_client",))
    assert (os.environ.get("SET_MEANWHILE"), os.environ.get("OLLAMA_HOST")) == ("kept", "restored")


async def test_a_proxy_that_refuses_is_named_without_its_password(judged, server, monkeypatch):
    async def refuse(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1", 0) as proxy:
        address = f"http://me:hunter2@127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        monkeypatch.setattr("wetcheck.drivers.sender.proxy_for", lambda url: address)
        url = server.url.replace("http:", "https:")
        outcome = await judged("endpoints/chat", base_url=url)
    assert outcome.reasons == [f"cannot reach {url}: the proxy answered 407"]


@pytest.mark.parametrize("method", ["start", "submit"])
async def test_an_adapter_that_hangs_ends_the_run(judged, own, monkeypatch, method):
    async def hanging(*arguments):
        await asyncio.Event().wait()

    monkeypatch.setattr(ControlOperator, method, hanging)
    monkeypatch.setattr("wetcheck.operators.dispatcher.CALL_SECONDS", 1)
    outcome = await judged("own/", scenarios=own(ONE))
    assert outcome.verdict == "unjudged"
    assert "took over 1 s" in outcome.reasons[0]


async def test_an_adapter_that_fails_to_poll_is_named(judged, own, monkeypatch):
    async def rejecting(self, wait):
        raise RejectedError("signed out")

    monkeypatch.setattr(ControlOperator, "poll", rejecting)
    outcome = await judged("own/", scenarios=own(ONE))
    assert outcome.reasons == ["the operator adapter failed: RejectedError: signed out"]


async def test_a_command_that_stands_in_for_curl_plays_the_case_again(judged, server, own, tmp_path):
    scenarios = own(ONE.replace("}", ", send: {transfer: chunked}, expect: {text: Other words.}}"))
    (case,) = (await judged("own/", scenarios=scenarios)).cases
    variables = {"BASE_URL": server.url, "API_KEY": server.key, "CONTROL_TOKEN": server.token}
    command = f'"{sys.executable}" -m {case.evidence[0].reproduce}'
    shell = await asyncio.create_subprocess_shell(command, env=os.environ | variables, cwd=tmp_path)
    assert await shell.wait() == 1
    assert [again.id for again in stored.read(tmp_path / "wetcheck-results").cases] == [case.id]


async def test_a_long_list_of_models_is_not_read_again_for_each_model(judged, front, own, monkeypatch):
    models = [{"id": name, "object": "model"} for name in ("moses", *map(str, range(50)))]
    read = []

    async def listing(request, forward):
        return web.json_response({"data": models}) if request.path == "/v1/models" else await forward()

    monkeypatch.setattr("wetcheck.session.probe.parsed", lambda body: read.append(body) or {"data": models})
    await judged("own/", base_url=await front(listing, everything=True), scenarios=own(ONE), other_api_key="other")
    assert 2 <= len(read) <= 7  # for each key, for each check of the target, and to see that it is Wetware


async def test_a_name_that_is_not_utf8_does_not_cost_the_results(judged, own, tmp_path):
    results.write(await judged("own/", scenarios=own(ONE), name="caf\udce9"), tmp_path)
    assert stored.read(tmp_path).target.name == r"caf\udce9"
