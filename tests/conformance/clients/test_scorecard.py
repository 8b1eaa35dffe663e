"""`wetcheck client` tells a careful client from flawed ones."""

import json
import signal
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from wetcheck.catalog import client_cases, ledger
from wetcheck.cli import main

ADAPTER = [sys.executable, str(Path(__file__).with_name("flawed_adapter.py"))]


@pytest.fixture
def client(tmp_path):
    def run(*arguments):
        done = CliRunner().invoke(main, ["client", "--out", str(tmp_path), *arguments])
        assert "Traceback" not in done.output
        path = tmp_path / "results.json"
        done.cases = json.loads(path.read_text("utf-8"))["cases"] if path.exists() else []
        done.broken = {(case["scenario"], each["requirement"]) for case in done.cases for each in case["findings"]}
        return done

    handler = signal.getsignal(signal.SIGTERM)
    yield run
    signal.signal(signal.SIGTERM, handler)


def test_our_own_client_passes_every_case(client):
    done = client("ai_client")
    assert (done.exit_code, {case["outcome"] for case in done.cases}) == (0, {"pass"})
    assert len(done.cases) == len(client_cases.expand(["chat", "messages"]))


def test_a_careful_adapter_passes_and_what_it_lacks_is_skipped(client):
    done = client("--", *ADAPTER, "careful")
    assert done.exit_code == 0
    outcomes = {(case["api"], case["outcome"]) for case in done.cases}
    assert outcomes == {("chat", "pass"), ("responses", "skipped"), ("messages", "skipped")}


@pytest.mark.parametrize(
    ("flaw", "scenario", "requirement"),
    [
        ("hides-cut", "broken/ends-halfway", "client.reports.cut"),
        ("hides-length", "broken/token-limit", "client.reports.truncated"),
        ("ignores-retry-after", "broken/rate-limit", "client.retries.after"),
        ("retries-400", "broken/bad-request", "client.retries.not-refusals"),
        ("crashes", "broken/server-error", "client.ends"),
        ("splits-at-u2028", "legal/line-separators", "client.reads.framing"),
        ("ignores-index", "legal/interleaved-calls", "client.reads.exactly"),
        ("drops-prefix", "requests/path-in-base-url", "client.requests.valid"),
        ("drops-tools", "requests/nested-schema", "client.requests.faithful"),
    ],
)
def test_a_planted_flaw_is_found_and_named(client, flaw, scenario, requirement):
    done = client("--api", "chat", "-k", scenario, "--", *ADAPTER, flaw)
    assert done.exit_code == 1
    assert (scenario, requirement) in done.broken
    assert {name for _, name in done.broken} == {requirement}


@pytest.mark.parametrize(
    ("program", "status", "words"),
    [
        ("import no_such_module", 3, "no_such_module"),
        ("print('Starting up')", 3, "no result"),
        ("import sys\nfor _ in sys.stdin: print('{\"unsupported\": true}', flush=True)", 3, "nothing was judged"),
        ('import sys\nfor _ in sys.stdin: print(\'{"error": "no"}\', flush=True)', 1, "sent no request"),
        ("import time; time.sleep(600)", 1, "no result within"),
    ],
)
def test_an_adapter_that_does_nothing_never_passes(client, program, status, words):
    patience = "0.05" if "sleep" in program else "20"
    done = client("--api", "chat", "--timeout", patience, "--", sys.executable, "-c", program)
    assert done.exit_code == status
    assert words in done.output


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "name one client"),
        (["codex", "--", "python"], "name one client"),
        (["langchian"], "langchain"),
        (["--api", "chat", "codex"], "only responses"),
        (["--", "no-such-program"], "no program"),
    ],
)
def test_wrong_usage_is_explained(client, arguments, words):
    done = client(*arguments)
    assert (done.exit_code, words in done.output) == (2, True)


def test_without_node_there_is_one_clear_message(client, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    done = client("openai-node")
    assert (done.exit_code, done.output.count("\n"), "needs Node" in done.output) == (3, 1, True)


def test_each_case_covers_a_requirement_of_clients():
    covered = {case.entry.covers for case in client_cases.expand(["chat", "responses", "messages"])}
    of_clients = {name for name, entry in ledger.bundled().items() if entry.group == "client"}
    assert of_clients - covered == {"client.ends", "client.reads.exactly"}  # every case checks these
    assert covered <= of_clients
