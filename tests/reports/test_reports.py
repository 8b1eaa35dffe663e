import re
import shutil
import subprocess
import sys

import pytest

from tests.pages import ROOT
from wetcheck.catalog import client_cases, files, profile
from wetcheck.catalog.clients import CLIENTS
from wetcheck.exchange import Exchange, Request, Response
from wetcheck.judge import judge
from wetcheck.outcome import stored

REPORTS = ROOT / "reports"
# Each was also seen with a plain HTTP request, and shows in one exchange alone.
DEVIATIONS = {
    "ollama": {"params.n", "params.max-completion-tokens", "tools.choice.required"},
    "llama.cpp": {"responses.stream.sequence", "responses.shape", "messages.stop-sequence"},
    "litellm": {"responses.stream.event-name", "stream.no-done"},
    "litellm-ollama": {"chat.stream.id"},
}


@pytest.mark.parametrize("server", DEVIATIONS)
def test_the_judge_finds_the_known_deviations_in_a_real_servers_exchanges(server):
    found = set()
    for kept in (each for case in stored.read(REPORTS / server).cases for each in case.evidence):
        body = "".join(event.rstrip("\n") + "\n\n" for event in kept.events) or kept.response_body
        if "characters)" not in body + kept.request_body:  # which ends a text that was clipped
            request = Request(kept.method, kept.path, kept.request_headers, kept.request_body.encode())
            judgement = judge(Exchange(request, Response(kept.status, kept.response_headers, body.encode())))
            found |= {breach.requirement for breach in judgement.breaches}
    assert found >= DEVIATIONS[server]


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
