import subprocess
import sys

import pytest
from msgspec.structs import replace

from ai_client import anthropic, ollama, openai
from tests.libraries.ai_client.canned import CHAT, COMPLETION, KEY, MESSAGES, NATIVE_CHAT


@pytest.mark.parametrize(
    ("module", "base", "path"),
    [
        (openai, "", "/v1/x"),
        (openai, "/v1/", "/v1/x"),
        (openai, "/v1beta/openai", "/v1beta/openai/x"),
        (openai, "/a%2Fb?api-version=1", "/a%2Fb/x?api-version=1"),
        (anthropic, "/", "/v1/x"),
        (anthropic, "/v1", "/v1/x"),
        (anthropic, "/gateway", "/gateway/v1/x"),
        (ollama, "", "/api/x"),
        (ollama, "/api/", "/api/x"),
    ],
)
def test_a_base_url_keeps_its_path_and_query(server, module, base, path):
    server.reply({})
    with module.Client(server.url + base) as client:
        client.send("GET", "/x")
    assert server.requests[0].path == path


def test_later_headers_replace_earlier_ones_in_any_letter_case(server, connect):
    server.reply(COMPLETION)
    client = connect(openai, extra_headers={"AUTHORIZATION": "Basic a", "Content-Type": "a/b", "User-Agent": None})
    client.chat(CHAT)
    client.chat(CHAT, extra_headers={"authorization": "Bearer b"})
    first, second = (request.headers for request in server.requests)
    assert (first.get_all("authorization"), second.get_all("authorization")) == (["Basic a"], ["Bearer b"])
    assert (first.get_all("content-type"), first["user-agent"]) == (["a/b"], None)


def test_each_api_gets_its_own_credential_header(server, connect):
    server.reply({})
    for client in connect(openai, api_key=f" {KEY}\n"), connect(anthropic), connect(openai, api_key=""):
        client.send("GET", "/")
    sent = [(request.headers["authorization"], request.headers["x-api-key"]) for request in server.requests]
    assert sent == [(f"Bearer {KEY}", None), (None, KEY), (None, None)]
    assert server.requests[1].headers["anthropic-version"] == "2023-06-01"


def test_a_request_is_sent_exactly_as_given(server, connect):
    schema = {"default": None, "$extra": {"minimum": 0}}
    for _ in range(50):
        schema = {"type": "object", "properties": {"inner": schema}, "additionalProperties": False}
    server.reply(COMPLETION)
    tools = [openai.Tool.of("a.b", "", schema)]
    connect(openai).chat(replace(CHAT, tools=tools, temperature=0, store=False, extra={"top_k": 3, "stop": None}))
    assert server.requests[0].json == {
        "model": "m",
        "messages": [{"role": "user", "content": "hi"}],
        "tools": [{"type": "function", "function": {"name": "a.b", "description": "", "parameters": schema}}],
        "temperature": 0,
        "store": False,
        "top_k": 3,
        "stop": None,
    }


def test_the_method_decides_on_streaming_and_leaves_the_request_alone(server, connect):
    server.reply(COMPLETION | {"done": True})
    connect(openai).chat(replace(CHAT, stream=True))
    connect(openai).chat_stream(CHAT).close()
    connect(ollama).chat(NATIVE_CHAT)
    assert [request.json["stream"] for request in server.requests] == [False, True, False]
    assert CHAT.stream is None


def test_count_tokens_sends_only_what_it_accepts(server, connect):
    server.reply({"input_tokens": 8})
    assert connect(anthropic).count_tokens(replace(MESSAGES, system="s", temperature=1)).input_tokens == 8
    assert set(server.requests[0].json) == {"model", "messages", "system"}


def test_copy_and_delete_take_an_empty_answer(server, connect):
    server.reply(b"")
    client = connect(ollama)
    client.copy(ollama.CopyRequest.of("a", "b"))
    client.delete(ollama.DeleteRequest.of("b"))
    assert [(request.method, request.path, request.json) for request in server.requests] == [
        ("POST", "/api/copy", {"source": "a", "destination": "b"}),
        ("DELETE", "/api/delete", {"model": "b"}),
    ]


def test_text_is_both_the_constructor_and_the_field_of_a_part():
    part = openai.ContentPart.text("a")
    part.text += "b"
    assert part.to_dict() == {"type": "text", "text": "ab"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"base_url": "localhost:11434"}, "base_url"),
        ({"base_url": "http://localhost:port"}, "base_url"),
        ({"api_key": f"{KEY}\r\nx: y"}, "line break"),
        ({"extra_headers": {"api-key": f"{KEY}é"}}, "api-key"),
        ({"extra_headers": {f"a: {KEY}\r\nb": "c"}}, "header's name"),
        ({"timeout": 0}, "timeout"),
        ({"max_response_size": 0}, "max_response_size"),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(settings, cause):
    with pytest.raises(ValueError, match=cause) as raised:
        openai.Client(**{"base_url": "http://localhost"} | settings)
    assert KEY not in str(raised.value)


def test_a_proxy_from_the_environment_is_used_except_for_loopback(server, connect, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", server.url)
    server.reply(COMPLETION)
    connect(openai, "http://provider.invalid").chat(CHAT)
    connect(openai).chat(CHAT)
    assert [seen.path for seen in server.requests] == [
        "http://provider.invalid/v1/chat/completions",
        "/v1/chat/completions",
    ]


def test_importing_loads_no_test_tool_server_or_sdk():
    code = "import sys, ai_client; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pytest", "aiohttp", "openai", "anthropic", "ollama", "pydantic"} & set(loaded)
