"""`wetcheck serve` as a process, its options, and its manual."""

import asyncio
import os
import re
import socket
import subprocess
import sys

import httpx2
import jsonschema
import pytest
from click.testing import CliRunner

from tests.mockserver.calls import APIS, body, choice, tool
from tests.pages import blocks
from wetcheck.cli import main
from wetcheck_server.launch import read_config
from wetcheck_server.settings import LimitChanges


@pytest.mark.parametrize("stop", ["signal", "stdin"])
async def test_a_stopped_process_ends_its_waiting_caller_and_exits_cleanly(tmp_path, stop):
    (tmp_path / "config.yaml").write_text("{models: [aaron], keys: [{key: first}]}")
    options = ["--port", "0", "--config", tmp_path / "config.yaml", "--until-stdin-closes"]
    process = await asyncio.create_subprocess_exec(
        *[sys.executable, "-m", "wetcheck", "serve", *options],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"WETCHECK_API_KEY": "second", "WETCHECK_CONTROL_TOKEN": "token"},
    )
    try:
        url = re.search(r"http://127\.0\.0\.1:\d+", (await process.stdout.readline()).decode())[0]
        async with httpx2.AsyncClient(base_url=url, trust_env=False, timeout=30) as client:
            control, key = ({"Authorization": f"Bearer {secret}"} for secret in ("token", "second"))
            await client.put("/control/presence", json={"online": True}, headers=control)
            caller = asyncio.create_task(
                client.post("/v1/responses", json={"model": "aaron", "input": "x"}, headers=key)
            )
            await client.get("/control/requests?after=0&wait=20", headers=control)
            process.terminate() if stop == "signal" else process.stdin.close()
            assert (await caller).status_code == 503
        assert (await process.wait(), await process.stderr.read()) == (0, b"")
    finally:
        process.stdin.close()


def refusal(*options):
    finished = CliRunner().invoke(main, ["serve", *map(str, options)])
    assert (finished.exit_code, finished.output.count("\n")) == (2, 1), finished.output
    return finished.output


def test_a_port_in_use_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refusal("--port", taken.getsockname()[1])


def test_unsafe_or_wrong_options_are_one_line():
    assert "loopback only" in refusal("--host", "server.invalid")
    assert "loopback only" in refusal("--host", "server.invalid", "--api-key", "sk-live-example")
    assert "must differ" in refusal("--api-key", "same", "--control-token", "same")
    assert "did you mean `ollama`" in refusal("--persona", "olama")
    assert "--deadline" in refusal("--deadline", "0")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("limits: {request_bytes: 999999999999}", "<= 67108864"),
        ("keys: [{key: k, models: [mosse]}]", "did you mean `moses`"),
        ("keys: [{key: k}, {key: k}]", "twice"),
        ("version: 2", "version 2"),
    ],
)
def test_an_error_in_the_configuration_names_its_line(tmp_path, line, cause):
    (tmp_path / "config.yaml").write_text(f"models: [moses]\n{line}\n")
    assert re.search(rf"config.yaml:2: .*{re.escape(cause)}", refusal("--config", tmp_path / "config.yaml"))


@pytest.mark.parametrize("api", APIS)
async def test_requests_and_replies_fit_the_served_openapi_document(running, api):
    document = (await running.client().get("/openapi.json")).json()
    operation = document["paths"]["/v1/chat/completions" if api == "chat" else f"/v1/{api}"]["post"]

    def fits(value, part):
        schema = part["content"]["application/json"]["schema"] | {"components": document["components"]}
        return jsonschema.Draft202012Validator(schema).is_valid(value)

    forced = body(api, tools=[tool(api)], tool_choice=choice(api, "required"))
    for sent, status in ((body(api), 200), (forced, 200), (body(api, temperature=9), 400)):
        response = await running.post(api, sent)
        assert (response.status_code, fits(sent, operation["requestBody"])) == (status, status == 200)
        assert fits(response.json(), operation["responses"][str(status)])
        assert not fits({}, operation["responses"][str(status)])


async def test_the_examples_of_the_manual_run(tmp_path, running, capsys):
    (tmp_path / "config.yaml").write_text(blocks("docs/server.md", "yaml")[0])
    assert read_config(tmp_path / "config.yaml").limits == LimitChanges(request_bytes=2**20, prompt_bytes=2**20)
    for code in blocks("docs/server.md", "python"):
        await asyncio.to_thread(exec, code.replace("http://127.0.0.1:8080", running.url), {})
    assert capsys.readouterr().out.startswith("Hello from the automatic operator")
