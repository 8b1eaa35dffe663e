"""What a capture can show, and what of it reaches the outputs."""

import base64
import gzip
import json
import zlib

import msgspec
import pytest

from benchmarks.correct_samples import CORRECT
from wetcheck import capture, har
from wetcheck.catalog import profile
from wetcheck.exchange import Exchange, Request, Response
from wetcheck.report import junit, markdown

GOOD, STREAM = CORRECT["chat-text"], CORRECT["chat-text-stream"]
JSON = {"content-type": "application/json"}
MODELS = Exchange(
    Request("GET", "http://127.0.0.1/v1/models", {}, b""), Response(200, JSON, b'{"object":"list","data":[]}')
)
SECRET = "Zq7Lm2Xw9Rt4Vb6Ny8Kc"


@pytest.fixture
def judged(tmp_path):
    def run(*exchanges, change=lambda entry: None):
        path = tmp_path / "traffic.har"
        har.write(exchanges, path)
        document = json.loads(path.read_bytes())
        change(document["log"]["entries"][0])
        path.write_text(json.dumps(document))
        return capture.judge_file(path, profile.load("openai"))

    return run


def answered(status, body=None, headers=JSON):
    error = {"error": {"message": "No.", "type": "api_error", "param": None, "code": None}}
    return Exchange(GOOD.exchange().request, Response(status, headers, body or json.dumps(error).encode()))


@pytest.mark.parametrize(
    "exchange",
    [
        *map(answered, (400, 401, 429, 500)),
        answered(500, b"Internal Server Error", {"content-type": "text/plain"}),
        *(answered(status, b"<html>Down</html>", {"content-type": "text/html"}) for status in (200, 502)),
    ],
)
def test_a_capture_with_no_successful_reply_is_not_judged(judged, exchange):
    assert judged(exchange, exchange).verdict == "unjudged"
    if exchange.response.status != 502:
        assert "has no successful reply" in judged(exchange, MODELS).reasons[0]


def test_errors_beside_a_reply_are_judged_but_a_proxys_page_is_not(judged):
    results = judged(GOOD.exchange(), answered(500), answered(502, b"<html>", {"content-type": "text/html"}))
    assert (results.verdict, [case.outcome for case in results.cases]) == ("conforms", ["pass", "pass", "skipped"])
    assert judged(answered(400, b'{"detail": "No."}')).verdict == "fails"


def test_a_stream_that_the_proxy_did_not_keep_is_skipped(judged):
    results = judged(
        STREAM.exchange(), GOOD.exchange(), change=lambda entry: entry["response"]["content"].update(text="", size=0)
    )
    assert (results.verdict, [case.outcome for case in results.cases]) == ("conforms", ["skipped", "pass"])


@pytest.mark.parametrize(
    ("encoding", "pack", "outcome"),
    [
        ("gzip", gzip.compress, "pass"),
        ("deflate", zlib.compress, "pass"),
        ("gzip", bytes, "pass"),
        ("gzip", lambda body: gzip.compress(body)[:-20], "skipped"),
        ("br", lambda body: b"\x1b\xd3\x00\x88" + gzip.compress(body)[10:], "skipped"),
    ],
)
def test_a_body_that_is_still_packed_is_judged_or_skipped_with_the_cause(judged, encoding, pack, outcome):
    (case,) = judged(answered(200, pack(GOOD.bytes()), JSON | {"content-encoding": encoding})).cases
    assert (case.outcome, f"still packed ({encoding})" in case.note) == (outcome, outcome == "skipped")


@pytest.mark.parametrize("is_echoed", [False, True])
@pytest.mark.parametrize(
    "place",
    [
        {"headers": {"referer": f"https://app.invalid/?t={SECRET}"}},
        {"headers": {"x-unheard-of": SECRET}},
        {"headers": {"authorization": f"Basic {base64.b64encode(f'me:{SECRET}'.encode()).decode()}"}},
        {"url": f"/v1/chat/completions?code={SECRET}"},
        {"url": f"/v1/chat/completions#{SECRET}", "is_unsent": True},
        {"url": f"/{SECRET}/v1/chat/completions"},
        {"body": {"api_key": SECRET}},
        {"body": {"unheard_of": {"x": [SECRET]}}},
        {"body": {"mcp_servers": [{"authorization_token": SECRET}]}},
        {"body": {"tools": [{"type": "mcp", "headers": {"X": SECRET}, "server_url": f"https://a.invalid/{SECRET}"}]}},
        {"body": {"messages": [{"role": "user", "content": f"DB_PASSWORD={SECRET}"}]}},
        {"body": {"messages": [{"role": "user", "content": f"See https://a.invalid/x.png?sv={SECRET}"}]}},
        {"came": {"x-auth-token": SECRET}},
        {"came": {"set-cookie": f"sid={SECRET}; Path=/"}},
        {"came": {"x-unheard-of": SECRET}, "is_unsent": True},
        {"reply": {"session": {"access_token": SECRET}}},
    ],
    ids=str,
)
def test_no_credential_reaches_an_output(judged, place, is_echoed):
    sent = json.loads(GOOD.exchange().request.body) | place.get("body", {})
    url, headers = "https://target.invalid" + place.get("url", "/v1/chat/completions"), JSON | place.get("headers", {})
    created = f"you sent {SECRET}" if is_echoed and not place.get("is_unsent") else "yesterday"
    reply = json.loads(GOOD.bytes()) | {"created": created} | place.get("reply", {})
    response = Response(200, JSON | place.get("came", {}), json.dumps(reply).encode())
    results = judged(Exchange(Request("POST", url, headers, json.dumps(sent).encode()), response))
    written = msgspec.json.encode(results).decode() + junit.render(results) + markdown.render([results])
    assert results.verdict == "fails"
    assert SECRET[4:12] not in written
    assert sent["model"] in results.cases[0].evidence[0].request_body
