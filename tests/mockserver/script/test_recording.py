import json
import random

import pytest
from msgspec import UNSET
from msgspec.json import encode

from tests.mockserver.script.asking import APIS, HTTP, WEATHER, ask, post, said
from tests.mockserver.script.test_failures import LONG, streamed
from wetcheck import Gate, MockServer
from wetcheck_io.errors import InputError
from wetcheck_server.apis import formats
from wetcheck_server.script import assembling, loading
from wetcheck_server.script.writing import script_yaml
from wetcheck_server.turn import Call, Message, Reply

KEY = "upstream-secret-0123"


@pytest.fixture
def upstream(mock, recording, monkeypatch):
    monkeypatch.setenv("UPSTREAM_KEY", KEY)
    with MockServer(persona="wetware", models=["real"], keys=[{"key": KEY}], environment=False) as server:
        mock.record(recording, server.url, key_env="UPSTREAM_KEY", model="real")
        yield server


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", APIS)
def test_a_round_trip_recorded_loosely_on_one_api_replays_on_all(mock, upstream, recording, api, stream):
    mock.record(recording, upstream.url, key_env="UPSTREAM_KEY", model="real", ignore=["api", "request"])

    def conversation(server, api):
        options = {"tools": [WEATHER], "stream": stream, "system": "Be brief."}
        return [ask(server, api, "Weather?", *rounds, **options) for rounds in ([], [({}, "rain")], [({}, "sun")])]

    upstream.when(step=1).reply(calls=[{"name": "get_weather", "arguments": {"city": city}} for city in ("Ås", "no")])
    upstream.template("It is: {{ tool_result }}\n\n")
    live = conversation(mock, api)
    assert live[0].calls == [("get_weather", {"city": "Ås"}), ("get_weather", {"city": "no"})]
    assert [answer.text for answer in live[1:]] == ["It is: rain\n\n", "It is: sun\n\n"]
    assert conversation(mock, api) == live and len(upstream.requests) == 3
    assert list(recording.parent.iterdir()) == [recording]
    with MockServer(recording, persona="wetware", environment=False) as replay:
        assert [conversation(replay, other) for other in APIS] == [live] * 3


@pytest.mark.parametrize("stream", [False, True])
def test_ollamas_own_api_is_recorded(recording, stream):
    with MockServer(environment=False) as upstream, MockServer(environment=False) as mock:
        upstream.reply("Looking.", calls=["get_weather"])
        mock.record(recording, upstream.openai_url, match=["user", "tools"])
        body = {"model": "m", "stream": stream, "messages": [{"role": "user", "content": "hi"}]}
        body["tools"] = [{"type": "function", "function": WEATHER}]
        HTTP.post(f"{mock.url}/api/chat", json=body).raise_for_status()
        assert ask(mock, "messages", "hi", tools=[WEATHER]) == ("Looking.", [("get_weather", {"city": "example"})])
        assert len(upstream.requests) == 1


def test_requests_that_differ_in_any_way_that_matters_are_recorded_apart(mock, upstream):
    upstream.reply(lambda request: json.dumps({"number": len(upstream.requests)}))
    answers = [
        ask(mock, "chat", "JSON?").text,
        ask(mock, "chat", "JSON?", system="s").text,
        ask(mock, "chat", "JSON?", tools=[WEATHER]).text,
        ask(mock, "chat", "one", "a", "JSON?").text,
        ask(mock, "chat", "two", "a", "JSON?").text,
        said(mock, "JSON?", response_format={"type": "json_object"}),
    ]
    assert len(set(answers)) == 6


def test_a_stream_is_passed_on_before_it_ends(mock, upstream):
    gate = Gate()
    upstream.reply(LONG, gate=gate)
    gate.release()
    with streamed(mock) as response:
        pieces = response.iter_bytes()
        assert next(pieces).startswith(b"data: ")
        gate.open()
        assert b"".join(pieces).endswith(b"[DONE]\n\n")


def test_no_credential_is_recorded_even_where_it_is_echoed(mock, upstream, recording):
    pasted = "sk-proj-" + "a1" * 20
    upstream.reply(f"Your keys: {KEY} {mock.api_key}")
    assert KEY in said(mock, f"Is {pasted} valid?", headers={"X-Api-Token": "other-secret"})
    assert not any(secret in recording.read_text() for secret in (KEY, mock.api_key, pasted, "other-secret"))
    assert said(mock, f"Is {pasted} valid?") == "Your keys: REDACTED REDACTED"
    assert KEY in said(mock, "Is this valid?", stream=False) and len(upstream.requests) == 2
    post(mock, "In pieces?", stream=True)
    assert KEY[:8] not in recording.read_text()
    assert not {"x-api-token", mock.api_key} & {*upstream.requests[0].headers, *upstream.requests[0].headers.values()}


def test_a_page_on_another_site_cannot_spend_the_upstreams_key(mock, upstream):
    upstream.reply("paid for")
    assert post(mock, "hi", {"Origin": "https://localhost.example"}).status_code == 403
    assert not upstream.requests
    assert said(mock, "hi", headers={"Origin": "http://localhost:5173"}) == "paid for"


def test_errors_and_broken_streams_are_passed_on_and_not_recorded(mock, upstream, recording):
    upstream.when("busy").error(429, retry_after=3)
    upstream.when("broken").reply(LONG, error_after=3)
    assert post(mock, "busy").headers["retry-after"] == "3"
    with pytest.warns(UserWarning, match="not recorded"):
        assert "error" in post(mock, "broken", stream=True).text
    assert not recording.exists()


def test_a_recording_replays_without_the_key_and_says_what_is_missing(mock, upstream, monkeypatch):
    upstream.reply("kept")
    said(mock, "hello")
    monkeypatch.delenv("UPSTREAM_KEY")
    assert said(mock, "hello") == "kept"
    assert "recording.yaml:3: it wants user to be 'hello'" in said(mock, "hallo")
    assert said(mock, "hallo").endswith("To record it, set UPSTREAM_KEY to the key.")


def test_an_edited_recording_is_read_again_and_never_damaged(mock, upstream, recording):
    upstream.reply("first")
    said(mock, "a")
    recording.write_text(recording.read_text().replace("first", "edited").rstrip())
    assert [said(mock, user) for user in "abb"] == ["edited", "first", "first"]
    assert len(loading.from_file(recording).rules) == 2
    recording.write_text(edited := recording.read_text() + "otherwise: auto\n")
    assert "must end with `rules`" in said(mock, "c")
    assert recording.read_text() == edited
    with pytest.raises(InputError, match="must end with"):
        mock.record(recording, upstream.url)


@pytest.mark.parametrize(
    ("api", "body"),
    [
        ("chat", b'data: {"choices": [{"delta": {"content": "a"}}]}\n\n'),
        ("responses", b'data: {"type": "response.created", "response": {"status": "in_progress"}}\n\n'),
        ("messages", b'data: {"type": "message_start", "message": {}}\n\n'),
        ("chat", b"data: [1]\n\n"),
        ("responses", b""),
    ],
)
def test_an_unfinished_or_odd_reply_is_not_taken_for_a_whole_one(api, body):
    with pytest.raises(ValueError, match="the reply"):
        assembling.whole(formats.BY_NAME[api].path, "text/event-stream", body)


def test_any_text_and_any_arguments_survive_being_written():
    dice = random.Random(0)
    bits = [
        *"\n\n\r\t  -:#'\"{}|>&*!%\\é😀\x00\x7f\x85\u2028\ufeff",
        "no",
        "1e3",
        "nULL",
        "0.10",
        "...",
        "---",
        "<<",
        "~",
    ]
    for _ in range(400):
        user, text, value = ("".join(dice.choices(bits, k=dice.randint(1, 5))) for _ in range(3))
        arguments = {value: [value, dice.choice([1, 1.5, 1e-07, 1e22, 10**30, None, True, ""])]}
        reply = Reply(text, [Call("f", json.dumps(arguments))])
        entry = loading.from_text("s", script_yaml([Message("user", user)], reply)).rules[0].entry
        written = entry.reply.calls[0].arguments
        assert written is not UNSET
        assert (entry.when.user, entry.reply.text) == (user, text)
        assert json.loads(written if isinstance(written, str) else encode(written)) == arguments


def test_the_recorder_finds_the_real_key_in_a_variable_that_the_mock_has_taken(upstream, recording, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    upstream.reply("let in")
    with MockServer() as mock:
        mock.record(recording, upstream.url, key_env="OPENAI_API_KEY", model="real")
        assert said(mock, "hi") == "let in"


def test_an_upstream_that_is_down_is_named(mock, upstream):
    url = upstream.url
    upstream.stop()
    assert f"The upstream {url} failed" in said(mock, "hi")


def test_two_mocks_record_into_one_file(mock, upstream, recording):
    upstream.template("{{ user }}")
    with MockServer(persona="wetware", environment=False) as other:
        other.record(recording, upstream.url, key_env="UPSTREAM_KEY", model="real")
        assert [said(server, user) for server, user in zip([mock, other] * 2, "abba", strict=True)] == list("abba")
    assert [rule.entry.reply for rule in loading.from_file(recording).rules] == ["a", "b"]


def sent(server, path, **body):
    headers = {"Authorization": "Bearer any", "anthropic-version": "2023-06-01"}
    return HTTP.post(server.url + path, json={"model": "m", **body}, headers=headers)


@pytest.fixture
def vendors_upstream(vendors, recording):
    with MockServer({"otherwise": "auto"}, environment=False) as server:
        vendors.record(recording, server.url, key_env="UPSTREAM_KEY")
        yield server


def test_a_token_in_the_body_is_not_recorded_and_may_change(vendors, vendors_upstream, recording):
    for token in ("Secret-one-1", "Secret-two-2"):
        server = {"type": "mcp", "server_label": "s", "server_url": "https://mcp.invalid"}
        tools = [server | {"authorization": token}, server | {"headers": {"X-Api-Key": f"{token}b"}}]
        sent(vendors, "/v1/responses", input="hi", tools=tools).raise_for_status()
        hello = {"max_tokens": 9, "messages": [{"role": "user", "content": "hi"}]}
        sent(vendors, "/v1/messages", **hello, mcp_servers=[{"authorization_token": token}]).raise_for_status()
        sent(vendors, "/v1/chat/completions", **hello, api_key=token).raise_for_status()
    assert len(vendors_upstream.requests) == 3 and "Secret" not in recording.read_text()


def test_a_compaction_replays_although_its_id_is_new(vendors, vendors_upstream):
    for _ in range(2):
        items = sent(vendors, "/v1/responses/compact", input="hi").json()["output"]
        sent(vendors, "/v1/responses", input=[*items, {"role": "user", "content": "next"}]).raise_for_status()
    assert len(vendors_upstream.requests) == 1


def test_vectors_of_one_endpoint_do_not_stand_for_another(vendors, vendors_upstream):
    vendors_upstream.reply(embedding=[1, 0])
    assert sent(vendors, "/api/embed", input="cat").json()["embeddings"] == [[1, 0]]
    assert sent(vendors, "/v1/embeddings", input="cat").json()["data"][0]["embedding"] == [1, 0]
