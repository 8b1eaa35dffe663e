import pickle
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

import ai_client
from ai_client import AiError, AiHttp, anthropic, ollama, openai
from tests.libraries.ai_client.canned import CHAT, DONE, MESSAGES, NATIVE_CHAT, chunk, message_events, ndjson, sse

LIMITED = {"error": {"message": "Rate limit reached", "type": "tokens", "code": "rate_limit_exceeded", "param": "n"}}
OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
UPSTREAM = {"error": {"code": 502, "message": "Upstream failed"}}


@pytest.mark.parametrize(
    ("status", "body", "kind", "message"),
    [
        (429, LIMITED, "RateLimitError", "openai: HTTP 429 rate_limit_exceeded: Rate limit reached"),
        (529, OVERLOADED, "OverloadedError", "openai: HTTP 529 overloaded_error: Overloaded"),
        (404, {"error": "no such model"}, "NotFoundError", "openai: HTTP 404: no such model"),
        (400, [{"error": {"code": 400, "message": "Bad"}}], "BadRequestError", "openai: HTTP 400: Bad"),
        (502, b"<html>Bad Gateway</html>", "ServerError", "openai: HTTP 502: <html>Bad Gateway</html>"),
        (401, b"", "AuthenticationError", "openai: HTTP 401"),
        (403, b"\xff", "PermissionDeniedError", "openai: HTTP 403: \ufffd"),
        (418, {"error": {"message": 5}}, "ProviderError", 'openai: HTTP 418: {"error": {"message": 5}}'),
        (200, UPSTREAM, "ServerError", "openai: HTTP 502: Upstream failed"),
        (200, {"error": "odd"}, "ProviderError", "openai: HTTP 200: odd"),
    ],
)
@pytest.mark.parametrize("method", ["chat", "chat_stream"])
def test_an_error_carries_the_providers_message(server, connect, method, status, body, kind, message):
    server.reply(body, status)
    with pytest.raises(AiError) as raised:
        list(getattr(connect(openai), method)(CHAT))
    assert (type(raised.value).__name__, raised.value.message, str(raised.value)) == (kind, message, message)
    assert len(server.requests) == 1


def test_an_error_has_what_a_retry_needs_and_survives_pickling(server, connect):
    server.reply(LIMITED, 429, retry_after=7, x_request_id="r1")
    with pytest.raises(AiError) as raised:
        connect(openai).chat(CHAT)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.status, error.code, error.type, error.param) == (429, "rate_limit_exceeded", "tokens", "n")
    assert (error.retry_after, error.request_id) == (7, "r1")


def test_a_long_page_is_shortened_in_the_message_only(server, connect):
    server.reply(b"x" * 50_000, 502)
    with pytest.raises(AiError) as raised:
        connect(openai).chat(CHAT)
    assert len(raised.value.message) < 1100
    assert len(raised.value.body) == 50_000


def test_an_error_inside_a_choice_raises(server, connect):
    server.reply({"choices": [{"message": {"content": "half"}, "finish_reason": "error", **UPSTREAM}]})
    with pytest.raises(ai_client.ServerError, match="Upstream failed"):
        connect(openai).chat(CHAT)


def test_an_error_event_has_the_class_of_its_type_and_follows_the_events_before_it(server, connect):
    server.stream(sse(message_events()[0], OVERLOADED))
    events = connect(anthropic).messages_stream(MESSAGES)
    assert next(events).type == "message_start"
    with pytest.raises(ai_client.OverloadedError, match="anthropic: HTTP 529 overloaded_error: Overloaded"):
        next(events)
    with pytest.raises(ai_client.IncompleteStreamError):
        next(events)


@pytest.mark.parametrize("error", [sse(UPSTREAM), sse(chunk() | UPSTREAM), b"event: error\ndata: Upstream failed\n\n"])
def test_an_error_chunk_raises_even_if_done_follows(server, connect, error):
    server.stream(sse(chunk(content="a")), error, DONE)
    with pytest.raises(ai_client.ProviderError, match="Upstream failed"):
        list(connect(openai).chat_stream(CHAT))


def test_an_error_line_fails_a_pull(server, connect):
    server.stream(ndjson({"status": "pulling manifest"}, {"error": "file does not exist"}))
    with pytest.raises(ai_client.ProviderError, match="file does not exist"):
        list(connect(ollama).pull(ollama.PullRequest.of("m")))


def test_a_pull_that_never_says_success_raises(server, connect):
    server.stream(ndjson({"status": "pulling manifest"}))
    with pytest.raises(ai_client.IncompleteStreamError):
        list(connect(ollama).pull(ollama.PullRequest.of("m")))


@pytest.mark.parametrize("body", [b"<html>", b"", b"{}", b"[]", b"null", b"[" * 100_000], ids=lambda body: body[:6])
def test_a_200_that_is_no_reply_raises(server, connect, body):
    server.reply(body)
    for module, method, request in [
        (openai, "chat", CHAT),
        (anthropic, "messages", MESSAGES),
        (ollama, "chat", NATIVE_CHAT),
    ]:
        with pytest.raises(ai_client.DecodeError) as raised:
            getattr(connect(module), method)(request)
        assert raised.value.status == 200


def test_a_web_page_does_not_acknowledge_a_delete(server, connect):
    server.reply(b"<html>Please sign in</html>")
    with pytest.raises(ai_client.DecodeError, match="Please sign in"):
        connect(ollama).delete(ollama.DeleteRequest.of("m"))


def test_send_returns_any_status(server):
    server.reply(LIMITED, 429, retry_after=7)
    with AiHttp(server.url) as http:
        response = http.send("POST", "/x?a=1", {"b": 2})
    assert (response.status, response.json(), response.headers["Retry-After"]) == (429, LIMITED, "7")
    assert (server.requests[0].path, server.requests[0].json) == ("/x?a=1", {"b": 2})


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry_after": 7, "retry_after_ms": 1500}, 1.5),
        ({"retry_after": 7, "retry_after_ms": "soon"}, 7),
        ({"retry_after": format_datetime(datetime.now(UTC) + timedelta(days=9), True)}, pytest.approx(777_600, 0.01)),
        ({"retry_after": "Sun Nov  6 08:49:37 1994"}, 0),
        ({"retry_after": "-1"}, None),
        ({}, None),
    ],
    ids=["milliseconds", "bad milliseconds", "date", "past date", "negative", "absent"],
)
def test_retry_after_is_in_seconds(server, connect, headers, seconds):
    server.reply(LIMITED, 429, **headers)
    with pytest.raises(ai_client.RateLimitError) as raised:
        connect(openai).chat(CHAT)
    assert raised.value.retry_after == seconds


def test_a_timeout_may_be_a_timedelta(server, connect):
    server.repeat(b"")
    with pytest.raises(ai_client.AiTimeoutError, match=r"timeout \(0.05 s\)"):
        connect(openai, timeout=timedelta(milliseconds=50), stream_timeout=timedelta(hours=1)).chat(CHAT)
