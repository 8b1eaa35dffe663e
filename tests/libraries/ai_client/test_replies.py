"""Unfamiliar replies decode, streams add up, and a turn goes back as it came."""

import gzip
import json
import os
from pathlib import Path

import httpx2
import msgspec
import pytest

from ai_client import AiError, DecodeError, anthropic, ollama, openai
from tests.libraries.ai_client.canned import (
    CHAT,
    COMPLETION,
    DONE,
    MESSAGES,
    NATIVE_CHAT,
    chunk,
    message_events,
    ndjson,
    sse,
    without_nulls,
)

TOOL_USE = {"type": "tool_use", "id": "t", "name": "f", "input": {}}


def completion_of(*chunks):
    return openai.add_up(map(openai.ChatCompletionChunk.from_dict, chunks))


def message_of(*blocks, **options):
    return anthropic.add_up(map(anthropic.MessageStreamEvent.from_dict, message_events(*blocks, **options)))


def fragment(arguments, **fields):
    name = {"name": fields["id"]} if fields.get("id") else {}
    return chunk(tool_calls=[{**fields, "function": {**name, "arguments": arguments}}])


def test_an_unknown_finish_reason_and_unknown_fields_stay_readable(server, connect):
    server.reply({"provider": "x", "choices": [{"message": {"content": "Hi"}, "finish_reason": "eos"}]})
    reply = connect(openai).chat(CHAT)
    assert (reply.choices[0].finish_reason, reply.extra) == ("eos", {"provider": "x"})


@pytest.mark.parametrize("usage", [{}, {"usage": None}])
def test_missing_usage_is_unknown(server, connect, usage):
    server.reply(COMPLETION | usage)
    assert connect(openai).chat(CHAT).usage is None


def test_minus_infinity_and_half_a_surrogate_pair_decode(server, connect):
    server.reply(b'{"choices":[{"message":{"content":"\\ud83d"},"logprobs":{"content":[{"logprob":-Infinity}]}}]}')
    [choice] = connect(openai).chat(CHAT).choices
    assert (choice.message.content, choice.logprobs.content[0].logprob) == ("\ud83d", float("-inf"))


def test_null_lists_are_empty(server, connect):
    server.reply({"data": None, "models": None})
    assert connect(openai).models().data == connect(ollama).tags().models == []


def test_show_needs_no_model_info(server, connect):
    server.reply({"capabilities": ["completion"]})
    shown = connect(ollama).show(ollama.ShowRequest.of("m"))
    assert (shown.capabilities, shown.model_info) == (["completion"], None)


def test_blocks_of_any_type_go_back_unchanged(server, connect):
    blocks = [
        {"type": "thinking", "thinking": "", "signature": "s"},
        {"type": "redacted_thinking", "data": "d"},
        {"type": "future", "text": {"a": 1}, "content": {"b": [None]}, "source": "s", "new": None},
        {"type": "web_search_tool_result", "tool_use_id": "w", "content": [{"type": "hit", "url": "u"}]},
        {"type": "text", "text": "Hi", "citations": [{"type": "char_location", "document_title": None}]},
        TOOL_USE | {"caller": {"type": "direct"}, "input": {"$extra": {"x": None}}},
    ]
    server.reply({"type": "message", "content": blocks})
    client = connect(anthropic)
    reply = client.messages(MESSAGES)
    assert (reply.text(), [use.id for use in reply.tool_uses()]) == ("Hi", ["t"])
    client.messages(msgspec.structs.replace(MESSAGES, messages=[anthropic.InputMessage.assistant(reply.content)]))
    assert server.requests[1].json["messages"] == [{"role": "assistant", "content": blocks}]


@pytest.mark.parametrize("streamed", [False, True])
def test_a_calls_own_fields_go_back_unchanged(server, connect, streamed):
    signed = {"extra_content": {"google": {"thought_signature": "s"}}}
    call = {"id": "a", "type": "function", "function": {"name": "f", "arguments": "{}"}, **signed}
    turn = {"role": "assistant", "content": None, "tool_calls": [call], "reasoning_details": [{"data": "r"}]}
    client = connect(openai)
    if streamed:
        server.stream(sse(chunk(**turn), fragment("", index=None, extra_content=None), chunk("tool_calls")), DONE)
        reply = openai.add_up(client.chat_stream(CHAT))
    else:
        server.reply({"choices": [{"message": turn}]})
        reply = client.chat(CHAT)
    server.reply(COMPLETION)
    client.chat(msgspec.structs.replace(CHAT, messages=[reply.choices[0].message]))
    assert server.requests[1].json["messages"] == [turn]


def test_chunks_without_choices_give_their_usage_and_leave_the_id_to_others(server, connect):
    first = {"id": "", "model": "", "created": 0, "choices": [], "prompt_filter_results": []}
    last = {"id": "", "choices": None, "usage": {"total_tokens": 5}}
    server.stream(sse(first, chunk(content="H") | {"created": 7}, chunk("stop", content="i"), chunk(), last), DONE)
    reply = openai.add_up(connect(openai).chat_stream(CHAT))
    assert (reply.id, reply.model, reply.created, reply.usage.total_tokens) == ("c", "m", 7, 5)
    assert (reply.choices[0].message.content, reply.choices[0].finish_reason) == ("Hi", "stop")


@pytest.mark.parametrize(
    "fragments",
    [
        [fragment("[1", id="a"), fragment("]"), fragment("[2", id="b"), fragment("]")],
        [
            fragment("[1", id="a", index=0),
            fragment("]", index=0),
            fragment("[2", id="b", index=0),
            fragment("]", index=0),
        ],
        [
            fragment("[1", id="a", index=0),
            fragment("[2", id="b", index=1),
            fragment("]", index=0),
            fragment("]", index=1),
        ],
        [fragment("[1", id="a"), fragment("[2", id="b"), fragment("]", id="a"), fragment("]", id="b")],
        [
            fragment("[1", id="a", index=3),
            fragment("]", id="", index=3),
            fragment("[2", id="b", index=5),
            fragment("]"),
        ],
    ],
    ids=["no index", "one index for all", "interleaved", "repeated ids", "empty id and sparse indexes"],
)
def test_fragments_reach_their_own_call(fragments):
    calls = completion_of(*fragments).choices[0].message.tool_calls
    assert [(call.id, call.function.name, call.function.arguments) for call in calls] == [
        ("a", "a", "[1]"),
        ("b", "b", "[2]"),
    ]


def test_a_call_with_no_argument_text_gets_an_empty_object():
    assert completion_of(fragment("", id="a")).choices[0].message.tool_calls[0].function.arguments == "{}"
    empty = {"type": "input_json_delta", "partial_json": ""}
    assert message_of([TOOL_USE, empty, empty], stop_reason="tool_use").content[0].input == {}


def test_broken_tool_input_never_passes_for_an_empty_one():
    block = [TOOL_USE, {"type": "input_json_delta", "partial_json": '{"a":'}]
    assert message_of(block, stop_reason="max_tokens").content[0].input is None
    with pytest.raises(DecodeError, match="input of the tool f"):
        message_of(block, stop_reason="tool_use")


def test_later_usage_replaces_earlier_usage_field_by_field():
    first = {"input_tokens": 3, "output_tokens": 1, "cache_read_input_tokens": 50}
    last = {"input_tokens": None, "output_tokens": 9, "cache_read_input_tokens": 50}
    assert message_of(first_usage=first, last_usage=last).usage.to_dict() == first | {"output_tokens": 9}


def test_streamed_blocks_add_up_past_unknown_events(server, connect):
    thought = [{"type": "thinking_delta", "thinking": text} for text in "Hm"]
    events = message_events(
        [
            {"type": "thinking", "thinking": "", "signature": ""},
            *thought,
            {"type": "signature_delta", "signature": "s"},
        ],
        [
            {"type": "text", "text": "H"},
            {"type": "text_delta", "text": "i"},
            {"type": "citations_delta", "citation": {"n": 1}},
        ],
        [
            TOOL_USE,
            *[{"type": "input_json_delta", "partial_json": text} for text in '{"a":1}'],
            {"type": "new", "text": 1},
        ],
    )
    server.stream(sse({"type": "ping"}, {"type": "future", "message": "text", "index": "x"}, *events))
    assert anthropic.add_up(connect(anthropic).messages_stream(MESSAGES)).to_dict()["content"] == [
        {"type": "thinking", "thinking": "Hm", "signature": "s"},
        {"type": "text", "text": "Hi", "citations": [{"n": 1}]},
        TOOL_USE | {"input": {"a": 1}, "text": 1},
    ]


async def test_an_ollama_stream_adds_up(server):
    call = {"function": {"name": "f", "arguments": {}}}
    parts = [{"thinking": "H"}, {"thinking": "m"}, {"content": "H"}, {"content": "i", "tool_calls": [call]}]
    server.stream(ndjson(*[{"message": part, "done": False} for part in parts], {"done": True, "eval_count": 4}))
    async with ollama.AsyncClient(server.url) as client, client.chat_stream(NATIVE_CHAT) as pieces:
        reply = await ollama.add_up_async(pieces)
    assert (reply.done, reply.eval_count) == (True, 4)
    assert reply.message.to_dict() == {"role": "assistant", "content": "Hi", "thinking": "Hm", "tool_calls": [call]}


def test_base64_embeddings_read_as_floats():
    assert openai.Embedding(embedding="AACAPwAAAMA=").vector() == [1.0, -2.0]


def recordings():
    if not os.environ.get("WETCHECK_SHARED"):
        pytest.skip("WETCHECK_SHARED is not set")
    with gzip.open(Path(os.environ["WETCHECK_SHARED"], "vendor", "openai-recordings.jsonl.gz")) as lines:
        return [json.loads(line) for line in lines]


def test_every_recorded_reply_decodes_with_nothing_lost():
    for recording in recordings():
        body, status = recording["body"], recording["status"]
        streamed = isinstance(body, list)
        response = httpx2.Response(status, content=sse(*body) + DONE if streamed else json.dumps(body))
        client = openai.Client("http://localhost", transport=httpx2.MockTransport(lambda _, it=response: it))
        call = client.embeddings if "embeddings" in recording["path"] else client.chat
        if status != 200:
            with pytest.raises(AiError) as raised:
                call(CHAT)
            error, recorded = raised.value, body["error"]
            assert (error.status, error.code, error.param) == (status, recorded["code"], recorded["param"])
            assert error.message.endswith(recorded["message"].strip())
        elif streamed:
            chunks = list(client.chat_stream(CHAT))
            assert without_nulls([each.to_dict() for each in chunks]) == without_nulls(body)
            for choice in openai.add_up(chunks).choices:
                parts = [part for each in body for part in each["choices"] if part["index"] == choice.index]
                assert choice.message.content == "".join(part["delta"].get("content", "") for part in parts)
        else:
            assert without_nulls(call(CHAT).to_dict()) == without_nulls(body)


def test_every_accepted_recorded_request_can_be_expressed():
    for recording in recordings():
        if recording["status"] == 200:
            kind = openai.CreateEmbeddingRequest if "embed" in recording["path"] else openai.CreateChatCompletionRequest
            assert msgspec.convert(recording["request"], kind).to_dict() == without_nulls(recording["request"])
