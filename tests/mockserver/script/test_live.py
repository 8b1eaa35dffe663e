"""Real clients, agents and a real Ollama, each with an empty home and a dummy key. To install them and run this:

npm install --prefix .cache/clients @openai/codex@0.177.4 @anthropic-ai/claude-code@2.1.358
npm install --prefix .cache/clients ai @ai-sdk/openai @ai-sdk/anthropic @anthropic-ai/sdk zod openai vitest
python -m venv .cache/agents
.cache/agents/bin/pip install openai-agents langchain langchain-openai langchain-anthropic pydantic-ai-slim instructor
python -m venv .cache/litellm && .cache/litellm/bin/pip install litellm

export WETCHECK_CODEX=.cache/clients/node_modules/.bin/codex
export WETCHECK_CLAUDE_CODE=.cache/clients/node_modules/.bin/claude
export WETCHECK_AGENTS_PYTHON=.cache/agents/bin/python
export WETCHECK_LITELLM_PYTHON=.cache/litellm/bin/python
export WETCHECK_NODE_MODULES=.cache/clients/node_modules
export WETCHECK_OLLAMA=1  # installs Ollama and a small model under .cache/, with micromamba
pytest -m live tests/mockserver/script
"""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.mockserver.script.asking import APIS, HTTP, ask
from tests.pages import ROOT
from wetcheck import MockServer, contains

pytestmark = pytest.mark.live

WITHIN_THE_SUBSET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS",
    "CLAUDE_CODE_DISABLE_THINKING",
    "DISABLE_PROMPT_CACHING",
)


def program(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return str(Path(os.environ[variable]).absolute())


@pytest.fixture
def run(tmp_path):
    """Runs a program with an empty home and environment. What it sends to another host ends at a closed local port."""
    (tmp_path / "home").mkdir()
    (tmp_path / "note.txt").write_text("the code is 4711\n")
    with socket.socket() as nowhere:
        nowhere.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{nowhere.getsockname()[1]}"
        base = {"HOME": str(tmp_path / "home"), "PATH": os.environ["PATH"], "NO_PROXY": "127.0.0.1"}
        base |= {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy}

        def started(*command, **variables):
            options = {"cwd": tmp_path, "stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
            done = subprocess.run(command, env=base | variables, timeout=240, **options)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        yield started


def statuses(mock):
    return [request.status for request in mock.requests if request.api in APIS]


def test_codex_completes_a_tool_round_trip_against_wetware(run):
    codex = program("WETCHECK_CODEX")
    with MockServer(persona="wetware", environment=False) as mock:
        mock.when("Read the note.", step=1).call("exec_command", {"cmd": "cat note.txt"})
        mock.when(after_call=contains("exec_command"), tool_result=contains("the code is 4711")).reply("It is 4711.")
        provider = f'{{name="mock", base_url="{mock.openai_url}", env_key="KEY", wire_api="responses"}}'
        settings = ['web_search="disabled"', 'model_provider="mock"', f"model_providers.mock={provider}"]
        options = ["--skip-git-repo-check", "--ephemeral", "-m", "moses", *(f"--config={one}" for one in settings)]
        assert run(codex, "exec", *options, "Read the note.", KEY=mock.api_key).strip() == "It is 4711."
        assert statuses(mock) == [200, 200]


@pytest.mark.parametrize(
    ("persona", "options", "variables"),
    [("wetware", ["--bare", "--model", "moses"], WITHIN_THE_SUBSET), ("vendors", [], ())],
    ids=["wetware", "vendors with default settings"],
)
def test_claude_code_completes_a_tool_round_trip(run, tmp_path, persona, options, variables):
    claude = program("WETCHECK_CLAUDE_CODE")
    with MockServer(persona=persona, environment=False) as mock:
        mock.when(after_call="Read", tool_result=contains("the code is 4711")).reply("It is 4711.")
        mock.when(contains("Read the note."), tools="Read", turn=1).call("Read", {"file_path": f"{tmp_path}/note.txt"})
        pointed = {"ANTHROPIC_BASE_URL": mock.url, "ANTHROPIC_API_KEY": mock.api_key, **dict.fromkeys(variables, "1")}
        assert run(claude, "-p", *options, "Read the note.", **pointed).strip() == "It is 4711."
        assert statuses(mock) == [200, 200]


@pytest.mark.parametrize("persona", ["wetware", "vendors"])
@pytest.mark.parametrize(
    ("agent", "model"),
    [("openai_agents", "moses"), ("langchain_agent", "openai:moses"), ("langchain_agent", "anthropic:moses")],
)
def test_an_agent_runs_unchanged(run, persona, agent, model):
    python = program("WETCHECK_AGENTS_PYTHON")
    with MockServer(ROOT / "examples/weather.yaml", persona=persona, environment=False) as mock:
        source = ROOT / f"tests/mockserver/script/agents/{agent}.py"
        output = run(python, source, model, "How is the weather in Oslo?", **mock.environment)
        assert output.splitlines() == ["The forecast says: rain in Oslo"] * 2
        assert statuses(mock) == [200] * 4


def test_a_conversation_recorded_from_ollama_replays_with_ollama_stopped(tmp_path):
    if not os.environ.get("WETCHECK_OLLAMA"):
        pytest.skip("WETCHECK_OLLAMA is not set")
    from reports.real_servers import models, process

    def conversation(mock, api, stream, topic):
        options = {"stream": stream, "model": models.CHAT_MODEL, "system": "Answer in one short sentence."}
        first = ask(mock, api, f"What colour is {topic}?", **options).text
        return first, ask(mock, api, f"What colour is {topic}?", first, "Is it bright?", **options).text

    def natively(mock):
        body = {"model": models.CHAT_MODEL, "messages": [{"role": "user", "content": "Say hi."}]}
        return HTTP.post(f"{mock.url}/api/chat", json=body | {"options": {"num_predict": 12}})

    recording, topics = tmp_path / "recording.yaml", iter(["grass", "snow", "coal", "gold", "blood", "the sky"])
    ways = [(api, stream, next(topics)) for api in APIS for stream in (False, True)]
    with models.ollama(process.free_port()) as ollama, MockServer(environment=False) as mock:
        mock.record(recording, ollama.url, ignore=["api", "request", "model"], replay_only=False)
        live = {topic: conversation(mock, api, stream, topic) for api, stream, topic in ways}
        lines = natively(mock).text.split("\n")[:-1]
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", int(ollama.url.rpartition(":")[2])))
    assert all(all(texts) for texts in live.values())
    with MockServer(recording, environment=False) as mock:
        for api, stream, _ in ways:
            assert {topic: conversation(mock, api, stream, topic) for topic in live} == live
        assert ask(mock, "chat", "Say hi.").text == "".join(json.loads(line)["message"]["content"] for line in lines)


@pytest.mark.parametrize("bad", [{"city": 5}, '{"city": "Os'], ids=["wrong type", "broken JSON"])
@pytest.mark.parametrize("agent", ["instructor_retry", "pydantic_ai_retry"])
def test_a_library_recovers_from_scripted_bad_arguments(run, agent, bad):
    python = program("WETCHECK_AGENTS_PYTHON")
    with MockServer(environment=False) as mock:
        mock.call("Place", bad, misbehave=True, times=1)
        mock.call("Place", {"city": "Oslo"})
        output = run(python, ROOT / f"tests/mockserver/script/agents/{agent}.py", **mock.environment)
        assert (output.strip(), statuses(mock), [rule.uses for rule in mock.rules]) == ("Oslo", [200, 200], [1, 1])
        assert mock.requests[1].turn == 2


def test_the_vitest_example_passes(run, tmp_path):
    (tmp_path / "node_modules").symlink_to(program("WETCHECK_NODE_MODULES"))
    (tmp_path / "greeting.test.mjs").write_text(example := (ROOT / "examples/greeting.test.mjs").read_text())
    vitest = ["node", "node_modules/vitest/vitest.mjs", "run", "--no-cache", "--no-color"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    assert "1 passed" in run(*vitest, PATH=path)
    # A request that no rule matches fails the test, although the application swallows the error.
    line = "const response = await client"
    swallowed = f'await client.responses.create({{ model: "m", input: "other" }}).catch(() => {{}}); {line}'
    (tmp_path / "greeting.test.mjs").write_text(example.replace(line, swallowed))
    with pytest.raises(AssertionError, match="No rule matches the user message 'other'"):
        run(*vitest, PATH=path)
