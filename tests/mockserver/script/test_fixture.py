import os
import subprocess
import sys

import pytest

import wetcheck
from tests.mockserver.script.asking import HTTP, post, said
from wetcheck import MockServer, ScriptFailure
from wetcheck_io.errors import InputError

SUITE = """
import asyncio, json, os, urllib.error, urllib.request
import pytest

def ask(text):
    body = json.dumps({"model": "moses", "messages": [{"role": "user", "content": text}]}).encode()
    headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "Content-Type": "application/json"}
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, headers)
    try:
        return json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"]
    except urllib.error.HTTPError:
        return "swallowed"

@pytest.mark.parametrize("number", "1234")
def test_isolated(llm_mock, number):
    llm_mock.when("hi").reply(number)
    assert ask("hi") == number and len(llm_mock.requests) == 1

@pytest.mark.asyncio
async def test_async(llm_mock):
    llm_mock.reply("a")
    assert ask("blocks this loop") == await asyncio.to_thread(ask, "does not") == "a"

@pytest.mark.llm_mock("beside.yaml", persona="wetware")
def test_marker():
    assert ask("hi") == "from the file"

def test_swallowed(llm_mock):
    llm_mock.when("hello").reply("a")
    ask("hallo")

def test_failed_anyway(llm_mock):
    assert ask("unforeseen") == "something"

def test_unrelated():
    assert "OPENAI_BASE_URL" not in os.environ
"""


def run_pytest(folder, *options):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "OPENAI_"))}
    command = [sys.executable, "-m", "pytest", "-p", "wetcheck.pytest_fixture", "--strict-markers", "-q", *options]
    environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300).stdout


def test_under_xdist_each_test_has_its_own_mock_and_an_unmatched_request_fails_it(tmp_path):
    (tmp_path / "test_suite.py").write_text(SUITE)
    (tmp_path / "beside.yaml").write_text("rules:\n- reply: from the file\n")
    output = run_pytest(tmp_path, "-p", "xdist.plugin", "-p", "pytest_asyncio.plugin", "-n", "2")
    assert "2 failed, 7 passed in" in output, output
    assert "FAILED test_suite.py::test_swallowed" in output and "FAILED test_suite.py::test_failed_anyway" in output
    assert "it wants user to be 'hello', and got 'hallo'" in output
    assert "500 chat moses 'unforeseen' -> No rule matches" in output


def test_an_unrelated_run_imports_nothing_more_of_ours(tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\ndef test():\n"
        "    ours = [one for one in sys.modules if one.startswith(('wetcheck', 'aiohttp', 'msgspec'))]\n"
        "    assert sorted(ours) == ['wetcheck', 'wetcheck.pytest_fixture']\n"
    )
    assert "1 passed" in run_pytest(tmp_path)


def test_the_public_names():
    assert wetcheck.__all__ == ["Gate", "MockServer", "Request", "ScriptFailure", "contains", "regex"]
    assert [getattr(wetcheck, name).__name__ for name in wetcheck.__all__] == wetcheck.__all__
    assert not hasattr(wetcheck, "Server")


def test_the_context_manager_sets_the_environment_restores_it_and_verifies(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "mine")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "mine")
    before = dict(os.environ)
    with pytest.raises(ScriptFailure, match="could not answer 1 request:"), MockServer() as mock:
        assert (os.environ["OPENAI_BASE_URL"], os.environ["ANTHROPIC_BASE_URL"]) == (f"{mock.url}/v1", mock.url)
        assert "mine" not in (os.environ["OPENAI_API_KEY"], os.environ.get("ANTHROPIC_AUTH_TOKEN"))
        said(mock, "hi")
    assert dict(os.environ) == before


def test_a_failing_function_is_the_cause_of_the_failure(mock):
    mock.reply(lambda request: 1 / 0)
    said(mock, "hi")
    with pytest.raises(ScriptFailure) as raised:
        mock.verify()
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


def test_requests_hold_what_was_sent_and_what_answered_even_when_refused(mock):
    mock.reply("a", name="all")
    post(mock, "hi", temperature=0.5)
    post(mock, "hi", tool_choice="required")
    answered, refused = mock.requests
    assert (answered.user, answered.body["temperature"], answered.reply.text) == ("hi", 0.5, "a")
    assert answered.rule.startswith("all (test_fixture.py:")
    assert (refused.status, refused.rule, refused.body["tool_choice"]) == (400, None, "required")
    assert mock.api_key not in repr(mock.requests)
    mock.clear_requests()
    assert (mock.requests, said(mock, "hi")) == ([], "a")


@pytest.mark.parametrize("settings", [{"persona": "nobody"}, {"host": "0.0.0.0"}, {"capacity": -1}])
def test_a_wrong_setting_is_a_clear_error(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        MockServer(**settings)


def test_reset_readies_a_shared_mock_for_the_next_test(mock):
    mock.reply("old")
    said(mock, "hi")
    mock.online = False
    mock.reset()
    mock.reply("new")
    assert (said(mock, "hi"), len(mock.requests), len(mock.rules)) == ("new", 1, 1)


def test_reset_forgets_replays_cached_prompts_and_changes_to_the_models(vendors):
    system = [{"type": "text", "text": "word " * 2000, "cache_control": {"type": "ephemeral"}}]
    body = {"model": "moses", "max_tokens": 9, "system": system, "messages": [{"role": "user", "content": "hi"}]}
    headers = {"x-api-key": "any", "anthropic-version": "2023-06-01", "Idempotency-Key": "same"}
    for text in ("old", "new"):
        vendors.reply(text)
        message = HTTP.post(f"{vendors.url}/v1/messages", json=body, headers=headers).json()
        assert (message["content"][0]["text"], message["usage"]["cache_read_input_tokens"]) == (text, 0)
        HTTP.request("DELETE", f"{vendors.url}/api/delete", json={"model": "moses"}).raise_for_status()
        vendors.reset()


def test_a_new_thread_does_not_pass_over_an_earlier_message(vendors):
    body = {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "hi"}]}
    body["thread"] = {"type": "create", "previous_message_id": "msg_1"}
    headers = {"x-api-key": "any", "anthropic-version": "2023-06-01"}
    refused = HTTP.post(f"{vendors.url}/v1/messages", json=body, headers=headers)
    assert refused.status_code == 400 and "continue" in refused.text
