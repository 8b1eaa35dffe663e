"""What must survive between two different APIs, and what need not."""

import json

import pytest

from wetcheck.checks import fidelity
from wetcheck.checks.upstream import request, usage
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.exchange import Request, Response
from wetcheck.operators import Seen
from wetcheck.operators.adapter import SeenCall, SeenMessage, SeenTool
from wetcheck.operators.transcript import Transcript

IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "aW1hZ2U="}}
RESULT = {"messages": [{"content": [{"type": "tool_result", "content": [IMAGE], "is_error": True}]}]}
THOUGHT = {"messages": [{"content": [{"type": "thinking", "thinking": "Hm.", "signature": "s"}]}]}
PATCH = {"input": [{"type": "custom_tool_call", "input": " a\n"}]}


def wrapped(text):
    return {"messages": [{"tool_calls": [{"function": {"arguments": json.dumps({"input": text})}}]}]}


@pytest.mark.parametrize(
    ("api", "sent", "upstream_api", "arrived", "lost"),
    [
        ("chat", {"temperature": 0}, "messages", {}, "/temperature"),
        ("chat", {"temperature": 0.35}, "ollama", {"options": {"temperature": 0.3499999940395355}}, None),
        ("chat", {"temperature": 1.5}, "messages", {"temperature": 1}, None),
        ("chat", {"temperature": 1.5}, "responses", {"temperature": 1}, "/temperature"),
        ("chat", {"stop": "END"}, "messages", {"stop_sequences": ["END"]}, None),
        ("chat", {"stop": ["a", "b"]}, "messages", {"stop_sequences": ["a"]}, "/stop"),
        ("chat", {"stop": "END", "seed": 0}, "responses", {}, None),
        ("chat", {"seed": 2**53 + 1}, "chat", {"seed": 2**53}, "/seed"),
        ("chat", {"max_completion_tokens": 9}, "responses", {"max_output_tokens": 8}, "/max_completion_tokens"),
        ("chat", {"reasoning_effort": "high"}, "messages", {"thinking": {"type": "enabled"}}, None),
        ("chat", {"reasoning_effort": "high"}, "messages", {}, "/reasoning_effort"),
        ("chat", {"reasoning_effort": "none"}, "messages", {}, None),
        ("chat", {"logit_bias": {"1": 5}}, "messages", {}, None),
        ("chat", {"logit_bias": {"1": 5}}, "chat", {}, "/logit_bias"),
        ("chat", {"messages": [{"content": "Hi."}]}, "chat", {"messages": [{"content": [{"text": "Hi."}]}]}, None),
        ("messages", {"top_k": 3}, "chat", {}, None),
        ("messages", THOUGHT, "chat", {}, None),
        ("messages", THOUGHT, "messages", {}, "/messages/0/content/0/type"),
        ("messages", RESULT, "chat", {}, None),
        ("messages", RESULT, "responses", {}, "/messages/0/content/0/content/0/source/data"),
        ("messages", RESULT, "responses", {"input": [{"image_url": "data:image/png;base64,aW1hZ2U="}]}, None),
        ("responses", PATCH, "chat", wrapped(" a\n"), None),
        ("responses", PATCH, "chat", wrapped("a"), "/input/0/input"),
    ],
)
def test_a_loss_counts_only_where_the_upstream_can_express_it(api, sent, upstream_api, arrived, lost):
    ours, theirs = (Request("POST", "/", {}, json.dumps(body).encode()) for body in (sent, arrived))
    transcript = Transcript(upstream_api, "complete", theirs, Response(200, {}, b""))
    places = [breach.where.partition(",")[0] for breach in request.losses("r", api, ours, transcript)]
    assert places[:1] == ([] if lost is None else [lost + "/1" * (lost == "/logit_bias")])


@pytest.mark.parametrize(("answered", "found"), [(("x", "y"), 0), (("y", "x"), 2)])
def test_calls_may_be_renamed_but_keep_their_results(answered, found):
    history = [{"calls": [{"id": "a"}, {"id": "b"}]}, {"result": "1", "call_id": "a"}, {"result": "2", "call_id": "b"}]
    results = [SeenMessage("tool", text, call_id=name) for text, name in zip("12", answered, strict=True)]
    seen = Seen("", [SeenMessage("assistant", calls=[SeenCall("f", "x"), SeenCall("f", "y")]), *results])
    assert len(list(request.swapped_results("r", history, seen))) == found


@pytest.mark.parametrize(
    ("upstream_api", "api", "counts", "wrong"),
    [
        ("chat", "messages", {"input_tokens": 25, "cache_read_input_tokens": 75}, []),
        ("chat", "messages", {"input_tokens": 100, "cache_read_input_tokens": 75}, ["/usage/input_tokens"]),
        ("chat", "messages", {"input_tokens": 100}, ["/usage/cache_read_input_tokens"]),
        ("ollama", "messages", {"input_tokens": 100}, []),
        ("messages", "responses", {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 75}}, []),
        (
            "messages",
            "responses",
            {"input_tokens": 25, "input_tokens_details": {"cached_tokens": 75}},
            ["/usage/input_tokens"],
        ),
    ],
)
def test_of_100_prompt_tokens_75_are_cached(upstream_api, api, counts, wrong):
    stated, got = {"input": 100, "output": 9, "cached": 75, "reasoning": 4}, {"usage": counts | {"output_tokens": 9}}
    assert [breach.where for breach in usage.breaches(stated, upstream_api, {}, api, got)] == wrong


@pytest.mark.parametrize(("added", "found"), [({"required": [], "$defs": {}}, 0), ({"additionalProperties": False}, 1)])
def test_a_schema_may_gain_only_keywords_that_say_nothing(added, found):
    outgoing = Outgoing(
        "chat", {"history": [], "tools": [{"name": "f", "parameters": {"type": "object"}}]}, "", {}, None
    )
    seen = Seen("", [], tools=[SeenTool("f", parameters={"type": "object"} | added)])
    assert len(list(fidelity.to_operator(outgoing, seen))) == found
