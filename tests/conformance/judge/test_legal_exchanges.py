"""What the documents allow raises nothing, and is read rightly."""

import json
import random

import pytest

from benchmarks.correct_samples import (
    ANTHROPIC_ERROR,
    ARGUMENTS,
    CALL_ITEMS,
    CORRECT,
    OPENAI_ERROR,
    TEXT,
    TOOL_BLOCKS,
    WETWARE,
    chat,
    message_item,
    messages,
    recordings,
    responses,
    text_block,
)
from benchmarks.sample import DONE
from wetcheck.exchange import Exchange, Request, Response
from wetcheck.judge import frames, judge, repeated_ids
from wetcheck.judge.judgement import ApiError, Call

CHAT, CHUNKS, CALL_CHUNKS = (CORRECT[f"chat-{name}"] for name in ("text", "text-stream", "calls-stream"))
RESPONSE, EVENTS, CALL_EVENTS = (CORRECT[f"responses-{name}"] for name in ("text", "text-stream", "calls-stream"))
BLOCKS, USE_BLOCKS = CORRECT["messages-text-stream"], CORRECT["messages-calls-stream"]
STREAMS = {name: sample for name, sample in CORRECT.items() if sample.form in ("sse", "named")}

FRAMINGS = {
    "crlf": lambda body: body.replace(b"\n", b"\r\n"),
    "cr": lambda body: body.replace(b"\n", b"\r"),
    "no-space": lambda body: body.replace(b"data: ", b"data:").replace(b"event: ", b"event:"),
    "comments": lambda body: b": {hello}\n\n" + body.replace(b"\n\n", b"\n: inside\n\n:\n\n"),
    "several-data-lines": lambda body: body.replace(b', "', b',\ndata: "'),
    "id-and-retry": lambda body: b"retry: 5\n\n" + body.replace(b"\n\n", b"\nid: 1\n\n"),
    "extra-blank-lines": lambda body: b"\n" + body.replace(b"\n\n", b"\n\n\n"),
    "unknown-members": lambda body: body.replace(b"data: {", b'data: {"x_vendor": {"a": [null]}, '),
}


def reordered(sample, *places):
    return sample.but(body=[sample.body[place] for place in places] + sample.body[len(places) :])


FAILED = {**EVENTS.at("/0/response"), "status": "failed", "error": {"code": "server_error", "message": "Down."}}
FLAT_ERROR = {"type": "error", "code": None, "message": "Down.", "param": None}
LEGAL = {
    "an operator who writes of presence": messages(text_block("a\n: typing\nevent: presence"), stream=True).but(
        **WETWARE
    ),
    "a refusal that names a location": CORRECT["chat-error"]
    .set("/error/message", "Bad location.")
    .but(status=400, **WETWARE),
    "a refusal that quotes the request": CORRECT["chat-error"]
    .asking(user="operator last seen 10:00")
    .set("/error/message", "Bad user: operator last seen 10:00")
    .but(status=400, **WETWARE),
    "a masked key": CORRECT["chat-error"]
    .set("/error/message", "Bad key sk-test-****cdef.")
    .but(request_headers={"authorization": "Bearer sk-test-0123456789abcdef"}),
    "a reply about a stack trace": chat("Traceback (most recent call last):"),
    "a reply that caches must check": CHAT.but(headers={"cache-control": "public, max-age=0, must-revalidate"}),
    "a failed allocation": CORRECT["chat-error"].set("/error/message", "No allocation.").but(status=503, **WETWARE),
    "a Wetware that cuts at Chat's token limit": CHAT.asking(max_tokens=5)
    .set("/usage", None)
    .set("/choices/0/finish_reason", "length")
    .but(**WETWARE),
    "interleaved chat calls": reordered(CALL_CHUNKS, 0, 1, 4, 2, 5, 3, 6),
    "interleaved items": reordered(CALL_EVENTS, 0, 1, 2, 7, 3, 8, 9, 4, 10, 11, 5, 6).renumbered(),
    "a forced call that ends with stop": CALL_CHUNKS.asking(tool_choice="required").set(
        "/-3/choices/0/finish_reason", "stop"
    ),
    "usage on the finishing chunk": CHUNKS.set("/3/usage", CHUNKS.at("/4/usage")).drop("/4"),
    "usage beside an empty delta": CHUNKS.set("/4/choices", [{"index": 0, "delta": {}, "finish_reason": None}]),
    "nulls in a later call delta": CALL_CHUNKS.set("/2/choices/0/delta/tool_calls/0/id", None),
    "a line separator in the text": chat("a\u2028b\x85c", stream=True),
    "a replacement character that was asked for": chat("\ufffd").asking(user="\ufffd"),
    "text beside calls": chat(TEXT, ARGUMENTS, stream=True),
    "arguments cut off by the limit": chat(calls=["{"]).set("/choices/0/finish_reason", "length"),
    "JSON cut off by the limit": chat("{")
    .asking(response_format={"type": "json_object"})
    .set("/choices/0/finish_reason", "length"),
    "a schema that refers to a URL": chat(calls=["{}"]).asking(
        tools=[{"function": {"name": "get_weather", "parameters": {"$ref": "https://schemas.invalid/a"}}}]
    ),
    "tools from the input": CORRECT["responses-custom"].asking(
        tools=[], input=[{"type": "additional_tools", "tools": CORRECT["responses-custom"].request["tools"]}]
    ),
    "numbers from 1": EVENTS.but(body=[{**e, "sequence_number": e["sequence_number"] + 1} for e in EVENTS.body]),
    "a schema that was made strict": RESPONSE.set("/tools/0/parameters/additionalProperties", False).set(
        "/tools/0/strict", True
    ),
    "a server tool's block": CORRECT["messages-text"].insert(
        "/content/0", {**TOOL_BLOCKS[0], "type": "server_tool_use"}
    ),
    "an event of a new type": BLOCKS.insert("/2", {"type": "progress", "index": 0}),
    "no in_progress": EVENTS.drop("/1").renumbered(),
    "a keepalive": EVENTS.insert("/3", {"type": "keepalive"}).renumbered(),
    "a hosted tool's item": RESPONSE.insert("/output/0", {"type": "web_search_call", "id": "ws_1", "status": "failed"}),
    "a cut-off Response": RESPONSE.but(body=CORRECT["responses-cut-off"].at("/-1/response")),
    "pings": BLOCKS.insert("/2", {"type": "ping"}).insert("/0", {"type": "ping"}),
    "input tokens at the end": BLOCKS.set("/0/message/usage/input_tokens", 0).set("/-2/usage/input_tokens", 9),
    "two message deltas": BLOCKS.repeat("/-2"),
    "an empty first fragment": messages(TOOL_BLOCKS[0], stream=True, split=lambda text: ["", text]),
    "input cut off by the limit": USE_BLOCKS.drop("/7").set("/-2/delta/stop_reason", "max_tokens"),
    "a stop sequence": BLOCKS.asking(stop_sequences=["END"]).set(
        "/-2/delta", {"stop_reason": "stop_sequence", "stop_sequence": "END"}
    ),
    "tokens as one input": CORRECT["embeddings"].asking(input=[1, 2, 3]).drop("/data/1"),
    "a redirect": CHAT.but(status=307, body=b"", headers={"location": "/v2"}),
    "a refusal of a stream": CHUNKS.but(status=400, form="json", body=OPENAI_ERROR),
    "loading a model": CORRECT["ollama-text"].but(request={"model": "m"}).set("/done_reason", "load"),
}
FAILING = {
    "chat": CHUNKS.but(body=[*CHUNKS.body[:2], OPENAI_ERROR]),
    "chat, then done": CHUNKS.but(body=[OPENAI_ERROR, DONE]),
    "responses": EVENTS.but(body=[*EVENTS.body[:5], FLAT_ERROR]).renumbered(),
    "responses, nested": EVENTS.but(
        body=[EVENTS.body[0], {"type": "error", **OPENAI_ERROR}, {"type": "response.failed", "response": FAILED}]
    ).renumbered(),
    "messages": BLOCKS.but(body=[*BLOCKS.body[:3], ANTHROPIC_ERROR]),
    "ollama": CORRECT["ollama-pull"].set("/1", {"error": "No such model."}),
}


@pytest.mark.parametrize("name", [*CORRECT, *LEGAL])
def test_a_legal_exchange_has_no_breach(name):
    assert (CORRECT | LEGAL)[name].judgement().breaches == []


@pytest.mark.parametrize("name", FAILING)
def test_a_well_formed_error_in_a_stream_is_a_refusal_and_no_breach(name):
    judgement = FAILING[name].judgement()
    assert judgement.breaches == []
    assert judgement.reply.error.message


@pytest.mark.parametrize("framing", FRAMINGS)
def test_every_legal_framing_gives_the_same_judgement(framing):
    for sample in STREAMS.values():
        assert sample.but(body=FRAMINGS[framing](sample.bytes())).judgement() == sample.judgement()


@pytest.mark.parametrize("seed", range(10))
def test_findings_and_reply_are_the_same_however_the_deltas_are_split(seed):
    def anyhow(text):
        cuts = sorted(random.Random(seed).choices(range(len(text) + 1), k=seed))
        return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]

    def judged(split):
        samples = [
            chat(TEXT, ARGUMENTS, stream=True, split=split),
            responses(message_item(TEXT), *CALL_ITEMS, stream=True, split=split),
            messages(text_block(TEXT), *TOOL_BLOCKS, stream=True, split=split),
        ]
        return [(each.judgement().reply, each.broken(), each.drop("/-1").broken()) for each in samples]

    assert judged(anyhow) == judged(list)


@pytest.mark.parametrize("name", [name.removesuffix("-stream") for name in CORRECT if name.endswith("-stream")])
def test_a_stream_adds_up_to_the_plain_reply(name):
    assert CORRECT[f"{name}-stream"].judgement().reply == CORRECT[name].judgement().reply


def test_the_reply_is_in_neutral_words():
    for api in ("chat", "responses", "messages", "ollama"):
        text, calls = (CORRECT[f"{api}-{kind}-stream"].judgement().reply for kind in ("text", "calls"))
        assert (text.text, text.finish, calls.finish) == (TEXT, "stop", "calls")
        assert (calls.calls[0].name, calls.calls[0].arguments) == ("get_weather", ARGUMENTS[0])
    assert CORRECT["responses-custom"].judgement().reply.calls == [Call("call_9", "patch", None, " a\n", "files")]
    assert CORRECT["messages-thinking"].judgement().reply.thinking == "Think."
    assert CORRECT["chat-error"].judgement().reply.error == ApiError("No such model.", "server_error", "gone")


@pytest.mark.parametrize(
    ("method", "url", "api"),
    [
        ("POST", "https://h/openai/deployments/d/chat/completions/?api-version=1", "chat"),
        ("POST", "/v1/messages?beta=true", "messages"),
        ("POST", "http://h/api/embeddings", "ollama"),
        ("POST", "http://h/api/v1/embeddings", "embeddings"),
        ("GET", "http://h/v1/models/org/models", "models"),
        ("OPTIONS", "http://h/v1/responses", None),
        ("POST", "http://h/v1/threads/t/messages", None),
        ("POST", "http://h/login?next=/v1/responses", None),
        ("GET", "http://models", None),
        ("GET", "http://[", None),
    ],
)
def test_the_api_is_found_from_the_end_of_the_path(method, url, api):
    assert judge(Exchange(Request(method, url, {}, b""), Response(404, {}, b"no"))).api == api


def test_a_breach_counts_the_frames_that_frames_gives():
    sample = CHUNKS.set("/2/id", "other").insert("/0", ": hello")
    (breach,) = sample.judgement().breaches
    assert json.loads(frames(sample.exchange().response)[breach.event - 1].removeprefix("data:"))["id"] == "other"
    assert frames(CHAT.exchange().response) == []


def test_ids_are_unique_across_a_run_except_on_replay():
    first = CORRECT["chat-calls"]
    assert repeated_ids(first.judgement().reply, ()) == []
    (breach,) = repeated_ids(first.set("/id", "chatcmpl-2").judgement().reply, first.judgement().reply.ids)
    assert (breach.requirement, breach.got) == ("ids.unique", '"call_0"')


def test_real_openai_replies_have_no_breach():
    samples = recordings() or pytest.skip("WETCHECK_SHARED is not set")
    assert [breach for sample in samples for breach in sample.judgement().breaches] == []


@pytest.mark.parametrize(("days", "broken"), [(-400, []), (1, []), (3, ["reply.time"])])
def test_a_reply_may_be_cached_and_a_clock_fast_but_not_by_days(days, broken):
    exchange = CHAT.exchange()
    exchange.started = CHAT.at("/created") - days * 86400
    assert [each.requirement for each in judge(exchange).breaches if "wetware" not in each.requirement] == broken
