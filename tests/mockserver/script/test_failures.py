import anthropic
import httpx2
import openai
import pytest

from tests.mockserver.script.asking import APIS, HTTP, WEATHER, ask, openai_for, post, said
from wetcheck import Gate, MockServer

LONG = "word " * 40


def streamed(mock, **options):
    body = {"model": "moses", "stream": True, "messages": [{"role": "user", "content": "hi"}]}
    headers = {"Authorization": f"Bearer {mock.api_key}"}
    return HTTP.stream("POST", f"{mock.url}/v1/chat/completions", json=body, headers=headers, **options)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", APIS)
def test_an_error_comes_as_a_status_in_the_envelope_of_its_api(mock, api, stream):
    mock.error(429, message="Slow down.", retry_after=7)
    with pytest.raises((anthropic if api == "messages" else openai).RateLimitError) as raised:
        ask(mock, api, "hi", stream=stream)
    response = raised.value.response
    assert (response.headers["retry-after"], response.json()["error"]["message"]) == ("7", "Slow down.")
    assert (response.json().get("type") == "error") == (api == "messages")
    mock.verify()


@pytest.mark.parametrize(
    ("name", "status", "code"),
    [
        ("offline", 503, "model_unavailable"),
        ("at_capacity", 429, "model_at_capacity"),
        ("deadline", 504, "model_timeout"),
        ("rate_limit", 429, "rate_limit_exceeded"),
        ("quota", 429, "insufficient_quota"),
        ("context_length", 400, "context_length_exceeded"),
        ("bad_key", 401, "invalid_api_key"),
    ],
)
def test_named_errors(mock, name, status, code):
    mock.error(name)
    response = post(mock, "hi")
    assert (response.status_code, response.json()["error"]["code"]) == (status, code)


def test_an_sdk_retries_through_two_failures(mock):
    mock.error(503, retry_after=0.001, times=2)
    mock.reply("third time")
    assert openai_for(mock, max_retries=2).responses.create(model="moses", input="hi").output_text == "third time"
    assert [request.status for request in mock.requests] == [503, 503, 200]


def test_a_delay_past_the_deadline_times_out():
    with MockServer(persona="wetware", deadline=0.01, environment=False) as mock:
        mock.reply("late", delay=600)
        assert post(mock, "hi").status_code == 504


def test_presence_can_be_switched(mock):
    mock.reply("here")
    mock.online = False
    assert post(mock, "hi").status_code == 503
    mock.online = True
    assert said(mock, "hi") == "here"


@pytest.mark.parametrize(
    "slowness",
    [{"first_token": 600}, {"tokens_per_second": 0.002}, {"stall_after": 2}, {"stall_after": 1, "stall": 600}],
)
def test_a_slow_stream_runs_into_the_callers_timeout(mock, slowness):
    mock.reply(LONG, **slowness)
    with pytest.raises(httpx2.ReadTimeout), streamed(mock, timeout=httpx2.Timeout(60, read=0.1)) as response:
        response.read()


def test_a_dropped_stream_breaks_after_so_many_events(mock):
    mock.reply(LONG, drop_after=3)
    got = b""
    with pytest.raises(httpx2.RemoteProtocolError), streamed(mock) as response:
        for piece in response.iter_bytes():
            got += piece
    assert got.count(b"\n\n") == 3


@pytest.mark.parametrize("api", ["chat", "messages"])
def test_an_error_in_mid_stream_reaches_the_sdk(mock, api):
    mock.error("overloaded", error_after=2)
    with pytest.raises((openai.APIError, anthropic.APIError), match=r"(?i)overloaded"):
        ask(mock, api, "hi", stream=True)
    assert mock.requests[0].status == 200


def test_a_named_fault_affects_only_its_own_rule(mock):
    mock.when("bad").reply("a", faults=["chat-no-done"])
    mock.reply("a")
    assert ["[DONE]" in post(mock, user, stream=True).text for user in ("bad", "good")] == [False, True]


def test_a_gate_lets_a_test_step_through_a_stream(mock):
    gate = Gate()
    mock.reply(LONG, gate=gate)
    with streamed(mock) as response:
        pieces = response.iter_bytes()
        for _ in range(2):
            gate.release()
            assert next(pieces).count(b"\n\n") == 1
        gate.open()
        assert b"".join(pieces).endswith(b"[DONE]\n\n")


def test_a_seed_and_a_clock_give_the_same_bytes_and_the_same_failures():
    def run(seed):
        with MockServer(persona="wetware", seed=seed, clock=1_700_000_000, environment=False) as mock:
            mock.error(500, probability=0.5)
            mock.call("get_weather")
            tools = [{"type": "function", "function": WEATHER}]
            return [post(mock, "hi", tools=tools, stream=bool(number % 2)).content for number in range(12)]

    first = run(1)
    assert first == run(1) != run(2)
    assert {b"1700000000" in body for body in first} == {True, False}
