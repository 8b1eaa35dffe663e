import base64
import hashlib
import json

import msgspec
import pytest

from wetcheck import capture, har
from wetcheck.catalog import profile
from wetcheck.exchange import Exchange, Request, Response
from wetcheck.outcome.redaction import Redactor

KEYS = ["sk-proj-" + hashlib.sha256(bytes([number])).hexdigest() for number in range(30)] + ["short-key-1"]


def test_a_placeholder_key_does_not_garble_ordinary_text():
    assert Redactor(["ollama"]).text("ollama is down") == "ollama is down"


@pytest.mark.parametrize("echoed", [KEYS[1], KEYS[1][:30], base64.b64encode(KEYS[1].encode()).decode(), KEYS[-1]])
def test_another_callers_key_is_removed_from_a_capture_with_many(tmp_path, echoed):
    def exchange(key, body):
        request = Request("GET", "http://127.0.0.1/v1/models", {"authorization": f"Bearer {key}"}, b"")
        return Exchange(request, Response(200, {"content-type": "application/json"}, json.dumps(body).encode()))

    others = [exchange(key, {"object": "list", "data": []}) for key in KEYS[1:]]
    har.write([exchange(KEYS[0], {"object": echoed}), *others], tmp_path / "many.har")
    results = capture.judge_file(tmp_path / "many.har", profile.load("openai"))
    assert "$API_KEY" in results.cases[0].evidence[0].response_body
    assert echoed[:16].encode() not in msgspec.json.encode(results)
