"""Current frameworks with their default settings. test_live.py says how to install them.

Each program in agents/loops takes a model and two questions. It asks them in one conversation with a tool, plain and
then streamed, and prints the four answers.
"""

import shutil

import pytest

from tests.mockserver.script.test_live import program, run  # noqa: F401
from tests.pages import ROOT
from wetcheck import MockServer

pytestmark = pytest.mark.live

QUESTIONS = ("How is the weather in Oslo?", "And the weather in Rome?")
GPT, CLAUDE = "gpt-5", "claude-sonnet-4-5"
# LiteLLM would otherwise fetch these tables when it is imported.
OFFLINE = {f"LITELLM_LOCAL_{table}": "True" for table in ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS")}


@pytest.mark.parametrize(
    ("variable", "source", "model", "state"),
    [
        ("WETCHECK_AGENTS_PYTHON", "anthropic_runner.py", CLAUDE, "previous_message_id"),
        ("WETCHECK_NODE_MODULES", "anthropic_runner.mjs", CLAUDE, "previous_message_id"),
        ("WETCHECK_NODE_MODULES", "vercel_ai.mjs", "openai:gpt-4.1", "item_reference"),
        ("WETCHECK_NODE_MODULES", "vercel_ai.mjs", f"openai:{GPT}", ""),
        ("WETCHECK_NODE_MODULES", "vercel_ai.mjs", f"anthropic:{CLAUDE}", ""),
        ("WETCHECK_AGENTS_PYTHON", "agents_sdk.py", GPT, "previous_response_id"),
        ("WETCHECK_AGENTS_PYTHON", "pydantic_agent.py", f"openai:{GPT}", ""),
        ("WETCHECK_AGENTS_PYTHON", "pydantic_agent.py", f"anthropic:{CLAUDE}", ""),
        ("WETCHECK_LITELLM_PYTHON", "litellm_loop.py", f"openai/{GPT}", ""),
        ("WETCHECK_LITELLM_PYTHON", "litellm_loop.py", f"anthropic/{CLAUDE}", ""),
    ],
)
def test_a_tool_loop_runs_over_two_turns(run, tmp_path, variable, source, model, state):  # noqa: F811
    installed = program(variable)
    shutil.copy(ROOT / "tests/mockserver/script/agents/loops" / source, tmp_path)
    if source.endswith(".mjs"):
        (tmp_path / "node_modules").symlink_to(installed)
    with MockServer(ROOT / "examples/weather.yaml", environment=False) as mock:
        command = "node" if source.endswith(".mjs") else installed
        output = run(command, source, model, *QUESTIONS, **mock.environment, **OFFLINE)
    assert output.splitlines() == [f"The forecast says: rain in {city}" for city in ("Oslo", "Rome")] * 2
    seen = [(each.status, each.turn, each.system, each.tools) for each in mock.requests]
    assert seen == [(200, turn, "Be brief.", ["get_weather"]) for turn in (1, 2, 3, 4)] * 2
    assert all(each.stream for each in mock.requests[4:])
    assert state in str([each.body for each in mock.requests])
