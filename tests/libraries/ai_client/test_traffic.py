"""Recorded replies of eight providers: nothing is lost, and streams add up as in the official SDKs."""

import gzip
import json
import os
from pathlib import Path

import anthropic as anthropic_sdk
import httpx2
import pytest
from openai.lib.streaming.chat import ChatCompletionStreamState
from openai.types.chat import ChatCompletionChunk

from ai_client import ProviderError, anthropic, ollama, openai
from tests.libraries.ai_client.canned import CHAT, MESSAGES, NATIVE_CHAT, without_nulls

ENDPOINTS = {
    "/chat/completions": (openai, "chat", CHAT),
    "/embeddings": (openai, "embeddings", CHAT),
    "/messages": (anthropic, "messages", MESSAGES),
    "/count_tokens": (anthropic, "count_tokens", MESSAGES),
    "/api/chat": (ollama, "chat", NATIVE_CHAT),
}
# Fields that only a stream has: its own object name, padding, and the place of a call.
STREAM_ONLY = {"object", "obfuscation", "p", "index"}


def replies():
    if not os.environ.get("WETCHECK_SHARED"):
        pytest.skip("WETCHECK_SHARED is not set")
    for file in sorted(Path(os.environ["WETCHECK_SHARED"], "vendor", "traffic").glob("*.har.gz")):
        for entry in json.loads(gzip.decompress(file.read_bytes()))["log"]["entries"]:
            path, response = httpx2.URL(entry["request"]["url"]).path, entry["response"]
            for ending, endpoint in ENDPOINTS.items():
                if path.endswith(ending):
                    streamed = "application/json" not in response["content"]["mimeType"]
                    yield entry.get("comment"), endpoint, response["status"], response["content"]["text"], streamed


def answering(status, text):
    headers = {"content-type": "text/event-stream"}
    return httpx2.MockTransport(lambda _: httpx2.Response(status, text=text, headers=headers))


def call(endpoint, status, text, suffix=""):
    module, method, request = endpoint
    return getattr(module.Client("http://localhost", transport=answering(status, text)), method + suffix)(request)


def events_of(text):
    lines = [line.removeprefix("data:").strip() for line in text.split("\n")]
    return [json.loads(line) for line in lines if line.startswith("{")]


def missing(expected, got, where=""):
    """The places where `got` lacks a value that `expected` has. Null and empty values say nothing."""
    if isinstance(expected, dict) and isinstance(got, dict):
        return [at for name in expected for at in missing(expected[name], got.get(name), f"{where}/{name}")]
    if isinstance(expected, list) and isinstance(got, list) and len(expected) == len(got):
        return [at for pair in zip(expected, got, strict=True) for at in missing(*pair, f"{where}/*")]
    return [] if expected == got or expected in (None, "", [], {}) else [where]


def leaves(value, name=""):
    if isinstance(value, dict):
        return [leaf for name, item in value.items() for leaf in leaves(item, name)]
    if isinstance(value, list):
        return [leaf for item in value for leaf in leaves(item, name)]
    return [(name, value)]


def whole_streams(module):
    for name, endpoint, status, text, streamed in replies():
        if streamed and endpoint[0] is module and not any("error" in event for event in events_of(text)):
            yield name, text, module.add_up(call(endpoint, status, text, "_stream")).to_dict()


def test_each_reply_and_event_keeps_every_value_and_each_error_raises():
    count = 0
    for name, endpoint, status, text, streamed in replies():
        recorded = events_of(text) if streamed else [json.loads(text)]
        if status != 200 or any(each.get("error") for each in recorded):
            with pytest.raises(ProviderError) as raised:
                list(call(endpoint, status, text, "_stream")) if streamed else call(endpoint, status, text)
            assert next(each["error"] for each in recorded if "error" in each)["message"][:99] in raised.value.message
            continue
        read = list(call(endpoint, status, text, "_stream")) if streamed else [call(endpoint, status, text)]
        assert missing(without_nulls(recorded), [each.to_dict() for each in read]) == [], name
        count += 1
    assert count > 700


@pytest.mark.parametrize("module", [openai, anthropic, ollama])
def test_each_text_of_a_stream_is_in_its_sum(module):
    streams = list(whole_streams(module))
    assert streams
    for name, text, total in streams:
        kept = "\0".join(value for _, value in leaves(total) if isinstance(value, str))
        # Event types and times belong to the events, and a tool's input is decoded.
        skipped = STREAM_ONLY | {"type", "created_at", "partial_json"}
        sent = [leaf for leaf in leaves(events_of(text)) if leaf[0] not in skipped and isinstance(leaf[1], str)]
        assert [leaf for leaf in sent if leaf[1] not in kept] == [], name


@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")
def test_messages_add_up_as_in_the_sdk():
    for name, text, total in whole_streams(anthropic):
        http = httpx2.Client(transport=answering(200, text))
        sdk = anthropic_sdk.Anthropic(api_key="k", base_url="http://localhost", http_client=http)
        with sdk.beta.messages.stream(model="m", max_tokens=9, messages=[]) as stream:
            assert missing(stream.get_final_message().to_dict(mode="json"), total) == [], name


def test_completions_add_up_as_in_the_sdk():
    compared = 0
    for name, text, total in whole_streams(openai):
        if isinstance(total["choices"][0]["message"]["content"], list):
            continue  # The SDK drops the text that follows Mistral's thinking parts.
        state, events = ChatCompletionStreamState(), events_of(text)
        try:
            for event in events:
                state.handle_chunk(ChatCompletionChunk.construct(**event))
        except (RuntimeError, TypeError, AssertionError):
            continue  # The SDK cannot add up lists without an index, such as annotations.
        theirs = state.current_completion_snapshot.to_dict(warnings=False)
        # The SDK joins labels that a server repeats, which gives a role such as "assistantassistant".
        labels = {"role", "channel", "format"}
        assert [at for at in missing(theirs, total) if at.split("/")[-1] not in labels | STREAM_ONLY] == [], name
        compared += 1
    assert compared > 80
