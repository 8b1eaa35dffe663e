"""`wetcheck proxy`, as an application and its user see it."""

import asyncio
import json
import re
import signal
import sys

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from click.testing import CliRunner

from wetcheck.catalog import profile
from wetcheck.cli import main
from wetcheck.exchange import Exchange, Request, Response
from wetcheck.live import judging
from wetcheck.proxy import forwarding
from wetcheck.proxy.copies import Copy
from wetcheck_server import faults
from wetcheck_server.server import Server
from wetcheck_server.settings import Settings

KEY = "sk-live-7c1f09aa52e4b6d8830f"


@pytest.mark.parametrize(("fault", "prompts", "status"), [("chat-no-id", 3, 1), (None, 2, 0), (None, 0, 3)])
async def test_it_prints_each_cause_once_and_writes_the_results_when_stopped(fault, prompts, status, tmp_path):
    async with Server(Settings(port=0, persona="vendors")) as server, aiohttp.ClientSession() as session:
        server.faults += faults.named([fault] if fault else [])
        words = ["proxy", "--upstream", f"{server.url}/v1", "--profile", "vendors", "--port", "0", "--out", tmp_path]
        proxy = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "wetcheck", *words, stdout=asyncio.subprocess.PIPE
        )
        try:
            url = re.search(r"http://\S+", (await proxy.stdout.readline()).decode())[0]
            for number in range(prompts):
                body = {"model": "m", "messages": [{"role": "user", "content": f"private-{number}"}]}
                headers = {"Authorization": f"Bearer {KEY}"}
                async with session.post(f"{url}/v1/chat/completions", json=body, headers=headers) as reply:
                    assert (reply.status, "choices" in await reply.json()) == (200, True)
            if fault:
                assert (await proxy.stdout.readline()).startswith(b"FAIL")
        finally:
            proxy.send_signal(signal.SIGINT)
            output = (await proxy.communicate())[0].decode()
    written = "".join(path.read_text("utf-8") for path in tmp_path.iterdir())
    assert proxy.returncode == status
    assert len(json.loads((tmp_path / "results.json").read_bytes())["cases"]) == prompts
    assert "entry-2" not in output and KEY not in output + written
    assert set(re.findall(r"private-\d", written)) == ({"private-0"} if fault else set())


async def test_a_value_in_the_upstreams_query_is_in_no_output(tmp_path):
    async def echo(request):
        return web.json_response({"object": f"wrong {request.query['code']}"})

    async with RawTestServer(echo) as server, aiohttp.ClientSession() as session:
        words = ["proxy", "--upstream", f"{server.make_url('')}?code=1a2b3c4d5e6f", "--port", "0", "--out", tmp_path]
        proxy = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "wetcheck", *words, stdout=asyncio.subprocess.PIPE
        )
        try:
            url = re.search(r"http://\S+", (await proxy.stdout.readline()).decode())[0]
            async with session.get(f"{url}/v1/models") as reply:
                assert "1a2b3c4d5e6f" in await reply.text()
        finally:
            proxy.send_signal(signal.SIGINT)
            output = (await proxy.communicate())[0].decode()
    written = output + "".join(path.read_text("utf-8") for path in tmp_path.iterdir())
    assert ("wrong $API_KEY" in written, "1a2b3c4d5e6f" in written) == (True, False)


def listing(body, number=0):
    request = Request("GET", "http://127.0.0.1:1/v1/models", {"authorization": f"Bearer {KEY}{number}"}, b"")
    return Copy(Exchange(request, Response(200, {"content-type": "application/json"}, json.dumps(body).encode())))


def test_a_long_run_keeps_a_bounded_list_and_still_finds_a_late_fault(monkeypatch):
    monkeypatch.setattr(judging, "MAX_CASES", 5)
    monkeypatch.setattr(judging, "MAX_KEYS", 5)
    capture = judging.LiveCapture(profile.load("vendors"))
    for number in range(50):
        capture.take(listing({"object": "list", "data": []} if number < 40 else {"object": "list"}, number))
    results = capture.results("target")
    assert (results.verdict, len(results.cases)) == ("fails", 6)
    assert "44 more exchanges" in results.reasons[-1]
    assert KEY not in str(results)


def test_traffic_that_was_left_out_is_never_green():
    capture = judging.LiveCapture(profile.load("vendors"))
    capture.take(listing({"object": "list", "data": []}))
    assert capture.results("target").verdict == "conforms"
    capture.left_out = 2
    assert capture.results("target").verdict == "unjudged"


def test_wrong_usage_is_explained_before_anything_is_written(tmp_path):
    with forwarding.bind(0) as taken:
        port = str(taken.getsockname()[1])
        for arguments, words in [
            (["--upstream", "localhost:1"], "not an http"),
            (["--upstream", "http://127.0.0.1:1", "--profile", "opnai"], "openai"),
            (["--upstream", "http://127.0.0.1:1", "--port", port], f"--port {port}"),
        ]:
            done = CliRunner().invoke(main, ["proxy", "--out", str(tmp_path / "out"), *arguments])
            assert (done.exit_code, words in done.output) == (2, True)
    assert not (tmp_path / "out").exists()
