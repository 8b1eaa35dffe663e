import base64
import hashlib
import json
import re
from urllib.parse import quote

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


def wrapped(text, width, between):
    return between.join(text[at : at + width] for at in range(0, len(text), width))


def in_base64(text):
    return base64.b64encode(text.encode()).decode()


KEY = "sk-live-7c1f09aA52e4/b6d8830f+Qx"
ECHOES = [
    *(in_base64(before + KEY) for before in ("", "Bearer ", "x-api-key: ", '{"authorization": "Bearer ')),
    base64.urlsafe_b64encode(f"?>{KEY}".encode()).decode(),
    *(wrapped(KEY, width, between) for width in (1, 4, 15) for between in ("\n", "\\r\\n", " ", "<br>")),
    wrapped(in_base64(f"Bearer {KEY}"), 15, "\\n"),
    KEY.upper(),
    KEY.encode().hex(),
    quote(quote(KEY, safe=""), safe=""),
    *("".join(form.format(ord(letter)) for letter in KEY) for form in ("%{:02X}", "\\u{:04x}", "&#{};", "&#x{:x};")),
    json.dumps(json.dumps(KEY)).replace("/", "\\/"),
]


@pytest.mark.parametrize("echo", ECHOES)
def test_a_key_is_removed_in_any_encoding(echo):
    cleaned = Redactor([KEY]).text(f"Got: {echo} from you.")
    assert re.fullmatch(r"Got: \S{0,40}\$API_KEY\S{0,8} from you\.", cleaned), cleaned
    assert echo[-len(echo) // 3 :][:8] not in cleaned


def test_a_short_key_is_removed_unless_it_is_a_word():
    assert Redactor(["sk-1234", "EMPTY"]).text("sk-1234 is EMPTY") == "$API_KEY is EMPTY"


def test_the_words_of_a_key_stay_in_a_sentence():
    assert Redactor(["control-token"]).text("the control token is control-token") == "the control token is $API_KEY"
