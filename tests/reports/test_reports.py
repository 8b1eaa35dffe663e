import re
import shutil
import subprocess
import sys

import pytest

from tests.pages import ROOT
from wetcheck.catalog import client_cases, files, profile
from wetcheck.catalog.clients import CLIENTS
from wetcheck.outcome import stored

REPORTS = ROOT / "reports"
EVERYWHERE = {"request.role", "finish.stop-sequence"}
# Each was also seen with a plain HTTP request.
DEVIATIONS = {
    "ollama": {
        *EVERYWHERE,
        "tools.history.unmatched",
        "field.tool_choice",
        "field.n",
        "field.logit_bias",
        "field.max_completion_tokens",
        "field.max_output_tokens",
        "endpoint.count_tokens",
    },
    "llama.cpp": {
        *EVERYWHERE,
        "tools.history.unmatched",
        "request.malformed",
        "request.model",
        "errors.openai.fields",
        "responses.stream.sequence",
        "tools.choice.named",
    },
    "litellm": {*EVERYWHERE, "auth.missing", "responses.stream.event-name", "stream.no-done"},
    "litellm-ollama": {"chat.stream.id", "tools.history.unmatched"},
}


@pytest.mark.parametrize("server", DEVIATIONS)
def test_a_real_report_shows_the_known_deviations(server):
    run = stored.read(REPORTS / server)
    assert run.complete
    assert not run.target.embedded
    assert {finding.requirement for case in run.cases for finding in case.findings} >= DEVIATIONS[server]


@pytest.mark.parametrize("path", sorted(REPORTS.glob("profiles/*.yaml")), ids=lambda path: path.stem)
def test_each_profile_of_a_real_server_loads(path):
    assert profile.load(str(path)).apis


def test_no_report_holds_a_local_path():
    for path in [*REPORTS.glob("*/results.json"), *REPORTS.glob("*.html"), *REPORTS.glob("*.md")]:
        assert not re.search(r"site-packages|\.cache/servers/\w|/tmp/|/home/|/Users/", path.read_text(encoding="utf-8"))


@pytest.mark.skipif(sys.platform == "win32", reason="the real servers need Linux or macOS")
def test_a_missing_micromamba_is_named(tmp_path):
    package = shutil.copytree(REPORTS / "real_servers", tmp_path / "reports" / "real_servers")
    script = shutil.copy(REPORTS / "servers.py", package.parent)
    ended = subprocess.run([sys.executable, script, "ollama"], env={"PATH": ""}, capture_output=True, text=True)
    assert ended.returncode == 1
    assert "Install micromamba" in ended.stderr
    assert "Traceback" not in ended.stderr


def test_only_scratch_models_are_created_or_deleted_and_each_is_cleaned_up():
    stories = [story for story in files.load().scenarios.values() if story.rounds[0].send.get("path") == "/api/copy"]
    assert stories
    for story in stories:
        assert story.rounds[0].send["body"]["destination"] == "wetcheck-{marker}"
        assert story.rounds[-1].always
        assert story.rounds[-1].send["path"] == "/api/delete"
    sends = [step.send for story in files.load().scenarios.values() for step in story.rounds]
    assert {send["body"]["model"] for send in sends if send.get("path") == "/api/delete"} == {"wetcheck-{marker}"}


def test_the_scorecard_has_every_case_of_every_client_and_ours_passes_them_all():
    for name, client in CLIENTS.items():
        run = stored.read(REPORTS / "clients" / name)
        assert [case.id for case in run.cases] == [case.id(name) for case in client_cases.expand(client.apis)]
        assert client.version in run.target.name
    assert {case.outcome for case in stored.read(REPORTS / "clients/ai_client").cases} == {"pass"}
