"""HAR files, and `wetcheck judge`."""

import base64
import json
import shlex
import socket

import pytest
from click.testing import CliRunner

from benchmarks.correct_samples import CORRECT, chat
from tests.pages import blocks
from wetcheck import har
from wetcheck.cli import main
from wetcheck.outcome import stored

GOOD, STREAM = CORRECT["chat-text"], CORRECT["chat-text-stream"]
KEY = "sk-live-0123456789abcdefghij"


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("the judge tried to connect"))
    return tmp_path / "traffic.har"


def save(path, *samples, change=None):
    har.write([sample.exchange() for sample in samples], path)
    if change:
        document = json.loads(path.read_bytes())
        change(document["log"]["entries"][0])
        path.write_text(json.dumps(document))


def judged(path, profile="openai"):
    run = CliRunner().invoke(main, ["judge", str(path), "--profile", profile, "--out", "out"], catch_exceptions=False)
    return run.exit_code, run.output, stored.read(path.parent / "out") if run.exit_code != 2 else None


def test_what_is_written_is_read_back(path):
    samples = [*CORRECT.values(), GOOD.but(body=b"\xff\x00"), STREAM.but(ending="cut")]
    save(path, *samples)
    assert har.read(path) == [sample.exchange() for sample in samples]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(path, encoding):
    save(path, GOOD)
    text = json.dumps(json.loads(path.read_bytes()), indent=1, ensure_ascii=False)
    path.write_text(text, encoding=encoding, newline="\r\n")
    assert har.read(path) == [GOOD.exchange()]


def test_a_browser_s_headers_and_base64_are_understood(path):
    def as_a_browser_would(entry):
        names = [(":status", "200"), ("Vary", "a"), ("vary", "b")]
        entry["response"]["headers"] = [{"name": name, "value": value} for name, value in names]
        entry["response"]["content"] |= {"text": base64.b64encode(GOOD.bytes()).decode(), "encoding": "base64"}

    save(path, GOOD, change=as_a_browser_would)
    (exchange,) = har.read(path)
    assert exchange.response.headers == {"vary": "a, b", "content-type": "application/json"}
    assert exchange.response.body == GOOD.bytes()


@pytest.mark.parametrize(
    "change",
    [
        lambda entry: entry["response"]["content"].pop("text"),
        lambda entry: entry["response"]["content"].update(text=""),
        lambda entry: entry["response"]["content"].update(text="x" * 2**20, size=2**21),
        lambda entry: entry["response"].update(status=0),
        lambda entry: entry["response"].update(_error="net::ERR_ABORTED"),
        lambda entry: entry.pop("response"),
    ],
)
def test_what_was_not_captured_is_skipped_and_never_green_alone(path, change):
    save(path, STREAM, GOOD, change=change)
    status, _, outcome = judged(path)
    assert (status, [case.outcome for case in outcome.cases]) == (0, ["skipped", "pass"])
    save(path, STREAM, change=change)
    assert judged(path)[0] == 3


@pytest.mark.parametrize("name", [name for name in CORRECT if name.startswith(("chat", "responses", "messages"))])
def test_a_request_body_that_was_not_captured_is_no_fault(path, name):
    save(path, CORRECT[name], change=lambda entry: entry["request"].pop("postData"))
    assert judged(path)[2].cases[0].findings == []


def test_each_api_exchange_is_a_case_in_order_and_a_page_s_own_requests_are_not(path):
    page = [GOOD.but(path=url, request={"text": "hi"}, body=b"ok") for url in ("/api/chat", "/inbox/messages", "/")]
    save(path, *page, STREAM.drop("/-1"), GOOD, GOOD, CORRECT["chat-error"])
    status, output, outcome = judged(path)
    assert (status, [case.outcome for case in outcome.cases]) == (1, ["fail", "pass", "pass", "pass"])
    assert "chat.stream.done (must)" in output
    assert "traffic.har, entry 4" in output


def test_the_profile_decides_what_is_required(path):
    save(path, GOOD)
    assert (judged(path, "openai")[0], judged(path, "wetware")[0]) == (0, 1)


@pytest.mark.parametrize(
    "carrying",
    [
        {"request_headers": {"authorization": f"Bearer {KEY}"}},
        {"request_headers": {"x-gateway-token": KEY}},
        {"request_headers": {"cookie": f"theme=dark; sid={KEY}"}},
        {"path": f"/v1/chat/completions?key={KEY}"},
        {"path": f"https://me:{KEY}@target.invalid/v1/chat/completions"},
    ],
)
def test_no_key_reaches_the_results_even_when_it_is_echoed(path, carrying):
    echoes = [GOOD.set("/created", KEY), chat(KEY, stream=True).drop("/-1")]
    save(path, *(sample.but(**carrying) for sample in echoes))
    status, output, _ = judged(path)
    written = output + "".join(file.read_text(encoding="utf-8") for file in (path.parent / "out").iterdir())
    assert status == 1
    assert KEY[:12] not in written
    assert KEY[-12:] not in written


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"{}", b'{"log": {"entries": [{}]}}', b"\xff\xff", b"[" * 100_000, b"9" * 5000], ids=len
)
def test_a_file_that_is_no_har_is_one_line_and_status_2(path, content):
    path.write_bytes(content)
    status, output, _ = judged(path)
    assert (status, output.count("\n")) == (2, 1)
    assert "not a HAR file" in output


def test_a_capture_without_api_traffic_is_not_green(path):
    save(path)
    assert judged(path)[0] == 3


def test_the_manual_s_examples_run(path, capsys):
    save(path, GOOD)
    command = shlex.split(blocks("docs/judge.md", "sh")[-1])
    assert CliRunner().invoke(main, command[1:]).exit_code == 0
    exec(blocks("docs/judge.md", "python")[0], {})
    assert capsys.readouterr().out == blocks("docs/judge.md", "text")[0]
