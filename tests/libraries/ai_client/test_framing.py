"""The same events come out however a stream is spelled, and wherever its bytes are split."""

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_client import AiError, IncompleteStreamError, ProviderError, anthropic, ollama, openai
from tests.libraries.ai_client.canned import CHAT, DONE, MESSAGES, NATIVE_CHAT, chunk, message_events, ndjson, sse

TEXTS = ["é🙂", "a\u2028b\u2029c\x85d\ufeff"]
PLAIN = sse(*[chunk("stop", content=text) for text in TEXTS]) + DONE
SPELLINGS = {
    "plain": PLAIN,
    "comments": b":\n\n: alive\n" + PLAIN.replace(b"\n\n", b"\n:x\n\n: y\n\n"),
    "no space": PLAIN.replace(b"data: ", b"data:"),
    "several data lines": PLAIN.replace(b'"model"', b'\ndata: "model"'),
    "several CRLF data lines": PLAIN.replace(b'"model"', b'\ndata: "model"').replace(b"\n", b"\r\n"),
    "byte-order mark": b"\xef\xbb\xbf" + PLAIN,
    "CR": PLAIN.replace(b"\n", b"\r"),
    "other fields": PLAIN.replace(b"data: ", b"id: 1\nretry: 5\nevent: message\ndata: "),
    "empty data": b"data:\n\ndata\n\n" + PLAIN,
    "a gateway's pings": b"event: ping\ndata: alive\n\nevent: ping\ndata: {}\n\n" + PLAIN,
    "no closing line break": PLAIN.rstrip(),
    "noise after the end": PLAIN + b"data: {\n\n",
}
NATIVE = ndjson(*[{"message": {"content": text}, "done": text == TEXTS[-1]} for text in TEXTS])
EVENTS = sse(*message_events([{"type": "text", "text": ""}, {"type": "text_delta", "text": "é"}]))
STREAMS = {
    "openai": (PLAIN, lambda *pieces: fed(openai, pieces).chat_stream(CHAT)),
    "anthropic": (EVENTS, lambda *pieces: fed(anthropic, pieces).messages_stream(MESSAGES)),
    "ollama": (NATIVE, lambda *pieces: fed(ollama, pieces).chat_stream(NATIVE_CHAT)),
}


def fed(module, pieces):
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, content=iter(pieces)))
    return module.Client("http://localhost", transport=transport)


def splits(body):
    yield [body[at : at + 1] for at in range(len(body))]
    yield from ([body[:at], body[at:]] for at in range(len(body)))


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_chunks_at_every_split(spelling):
    for pieces in splits(SPELLINGS[spelling]):
        assert [each.choices[0].delta.content for each in fed(openai, pieces).chat_stream(CHAT)] == TEXTS


@pytest.mark.parametrize("body", [NATIVE, NATIVE.rstrip(), b"\xef\xbb\xbf" + NATIVE.replace(b"\n", b"\r\n\n")])
def test_ndjson_gives_the_same_pieces_at_every_split(body):
    for pieces in splits(body):
        assert [each.message.content for each in fed(ollama, pieces).chat_stream(NATIVE_CHAT)] == TEXTS


def test_an_event_over_several_lines_keeps_its_name():
    body = b'event: content_block_stop\ndata: {"index":\ndata: 3}\n\nevent: message_stop\ndata: {}\n\n'
    start = sse({"type": "message_start", "message": {"stop_reason": "end_turn"}})
    _, *events = fed(anthropic, [start + body]).messages_stream(MESSAGES)
    assert [(event.type, event.index) for event in events] == [("content_block_stop", 3), ("message_stop", None)]


def test_an_event_of_several_megabytes_comes_whole():
    text = "é" * 4_000_000
    body = sse(chunk("stop", content=text)) + DONE
    [only] = fed(openai, [body[at : at + 1001] for at in range(0, len(body), 1001)]).chat_stream(CHAT)
    assert only.choices[0].delta.content == text


@pytest.mark.parametrize("name", STREAMS)
def test_a_stream_cut_at_any_byte_raises(name):
    body, read = STREAMS[name]
    for length in range(len(body.rstrip())):
        with pytest.raises(IncompleteStreamError):
            list(read(body[:length]))


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(list(STREAMS)), st.integers(0, 500), st.integers(0, 9), st.binary(max_size=6))
def test_a_damaged_stream_raises_nothing_but_our_errors(name, at, removed, inserted):
    body, read = STREAMS[name]
    add_up = {"openai": openai, "anthropic": anthropic, "ollama": ollama}[name].add_up
    try:
        assert add_up(read(body[:at] + inserted + body[at + removed :])).to_dict()
    except AiError as error:
        assert error.message.startswith(name)


HALF = chunk(content="a")
USAGE = {"usage": {"total_tokens": 2}}
START, *BLOCK, STOP_REASON, STOP = message_events([{"type": "text", "text": ""}, {"type": "text_delta", "text": "a"}])
CLOSED_TOO_SOON = {
    "only [DONE]": ("openai", DONE),
    "no finish_reason": ("openai", sse(HALF) + DONE),
    "running usage": ("openai", sse(HALF | USAGE) + DONE),
    "a second choice": ("openai", sse({"choices": [{"index": 1, "delta": {"content": "b"}}]}, chunk("stop")) + DONE),
    "no stop_reason": ("anthropic", sse(START, *BLOCK, STOP)),
    "no message_start": ("anthropic", sse(*BLOCK, STOP_REASON, STOP)),
    "started again": ("anthropic", sse(START, *BLOCK[:2], START, *BLOCK, STOP_REASON, STOP)),
}
FAILED = {
    "finish_reason": ("openai", sse(HALF, chunk("error")) + DONE),
    "in a later choice": ("openai", sse({"choices": [{"index": 0}, {"index": 1, "error": {"message": "x"}}]}) + DONE),
    "Groq": ("openai", sse(chunk("stop") | {"x_groq": {"error": "over_capacity"}}) + DONE),
    "vLLM": ("openai", sse(chunk("stop"), {"object": "error", "message": "x"}) + DONE),
    "unnamed event": ("anthropic", sse(START) + b'data: {"type": "error"}\n\n' + sse(STOP_REASON, STOP)),
    "in the last piece": ("ollama", ndjson({"done": True, "error": "x"})),
}


@pytest.mark.parametrize("case", [*CLOSED_TOO_SOON, *FAILED])
def test_a_closing_event_does_not_hide_a_cut_or_a_failure(case):
    name, body = (CLOSED_TOO_SOON | FAILED)[case]
    with pytest.raises(ProviderError if case in FAILED else IncompleteStreamError):
        list(STREAMS[name][1](body))


def test_closing_usage_stands_for_a_missing_finish_reason():
    assert openai.add_up(fed(openai, [sse(HALF, USAGE) + DONE]).chat_stream(CHAT)).choices[0].message.content == "a"
