"""Real providers' traffic, served from loopback, recorded and then replayed with the upstream gone."""

import gzip
import json
import os
import warnings
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.mockserver.script.asking import HTTP
from tests.mockserver.script.canned import canned_upstream
from wetcheck import MockServer
from wetcheck_server.script import assembling, streaming
from wetcheck_server.script.upstream import read_reply

# What becomes of each provider's exchanges with status 200. "Stored" ones name a conversation or response that only
# the provider has. A stream that ends in an error reaches its caller, and is not recorded.
EXPECTED = {
    "anthropic": {"same": 218},
    "deepseek": {"same": 31},
    "groq": {"same": 48, "error": 1},
    "mistral": {"same": 70},
    "ollama": {"same": 37},
    "openai": {"same": 481, "stored": 6},
    "openrouter": {"same": 72, "error": 1},
    "xai": {"same": 24},
}


def exchanges(provider):
    if not os.environ.get("WETCHECK_SHARED"):
        pytest.skip("WETCHECK_SHARED is not set")
    with gzip.open(Path(os.environ["WETCHECK_SHARED"], "vendor", "traffic", f"{provider}.har.gz")) as file:
        return [entry for entry in json.load(file)["log"]["entries"] if entry["response"]["status"] == 200]


def send(mock, entry):
    request = entry["request"]
    headers = {header["name"]: header["value"] for header in request["headers"]}
    headers |= {"Authorization": f"Bearer {mock.api_key}"}
    path = urlsplit(request["url"]).path
    headers |= {"anthropic-version": "2023-06-01"} if "/messages" in path else {}
    return HTTP.post(mock.url + path, content=request["postData"]["text"], headers=headers)


def content(text):
    """The JSON of a body, or of each line of a stream, with the events' names."""
    try:
        return json.loads(text)
    except ValueError:
        return [line for line in text.replace("\r\n", "\n").strip().split("\n") if line]


@pytest.mark.parametrize("provider", EXPECTED)
def test_each_caller_gets_the_original_content_again(provider, recording, request):
    entries, outcomes = exchanges(provider), Counter()
    mock = MockServer(persona=provider, environment=False, models=models(entries)).start()
    request.addfinalizer(mock.stop)
    with canned_upstream() as upstream, warnings.catch_warnings(record=True):
        # The sample has requests that came several times, with several replies.
        mock.record(recording, upstream.url, each_time=True)
        recorded = []
        for entry in entries:
            original = entry["response"]["content"]
            upstream.sends(original["text"], original["mimeType"])
            if (got := send(mock, entry)).status_code == 200:
                assert got.text == original["text"]
                recorded.append(entry)
            else:
                outcomes["stored" if "not found" in got.text else got.text] += 1
    mock.reset()
    mock.load(recording)
    for entry in recorded:
        if (got := send(mock, entry)).status_code == 200:
            assert content(got.text) == content(entry["response"]["content"]["text"]), entry["comment"]
        outcomes["same" if got.status_code == 200 else "error"] += 1
    assert outcomes == EXPECTED[provider]


def models(entries):
    return sorted({json.loads(entry["request"]["postData"]["text"])["model"] for entry in entries})


@pytest.mark.parametrize("provider", EXPECTED)
def test_each_reply_says_the_same_as_a_stream_and_as_a_whole(provider):
    compared = 0
    for entry in exchanges(provider):
        path, original = urlsplit(entry["request"]["url"]).path, entry["response"]["content"]
        if path.endswith(("embeddings", "count_tokens")) or '"error":{' in original["text"].replace(" ", ""):
            continue
        body = assembling.whole(path, original["mimeType"].partition(";")[0], original["text"].encode())
        stream = streaming.stream(path, body, True)
        again = assembling.whole(path, stream.headers["Content-Type"].partition(";")[0], b"".join(stream.frames))
        assert (read_reply(path, again), again.get("usage")) == (read_reply(path, body), body.get("usage"))
        compared += 1
    assert compared > 20
