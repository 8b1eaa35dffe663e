"""The judge under Open Responses: what it allows, what it does not, and whether the published schema agrees."""

import json
import os
from pathlib import Path

import jsonschema_rs
import pytest
from msgspec.structs import replace

from benchmarks.correct_samples import CALL_ITEMS, REASONING_ITEM, message_item, responses
from benchmarks.sample import DONE, Sample, ledger
from wetcheck.catalog import ledger as catalog_ledger
from wetcheck.catalog import profile
from wetcheck.checks.matching import nodes
from wetcheck.judge import judge

PROFILE = profile.load("open-responses")
MORE = {
    **dict.fromkeys(("completed_at", "previous_response_id", "max_output_tokens", "max_tool_calls")),
    **dict.fromkeys(("safety_identifier", "prompt_cache_key")),
    **dict.fromkeys(("presence_penalty", "frequency_penalty", "top_logprobs"), 0),
    **dict.fromkeys(("store", "background"), False),
    "truncation": "disabled",
    "text": {"format": {"type": "text"}},
    "reasoning": {"effort": "low", "summary": None},
    "service_tier": "default",
}
ERROR = {"type": "server_error", "code": "down", "message": "Try again.", "param": None}


def open_response(*items, stream=False):
    sample = responses(*items, stream=stream)
    for response in [each["response"] for each in sample.body if "response" in each] if stream else [sample.body]:
        response |= json.loads(json.dumps(MORE))
        response["tools"][0] |= {"description": None, "strict": None}
    return sample.but(body=[*sample.body, DONE]) if stream else sample


def thinking(part, events):
    """A stream with raw reasoning before a call."""
    sample = open_response(message_item("Think."), CALL_ITEMS[0], stream=True)
    text = json.dumps(sample.body).replace('"message"', '"reasoning", "summary": []')
    text = text.replace("response.output_text", f"response.{events}").replace('"output_text"', f'"{part}"')
    return sample.but(body=json.loads(text))


def as_turn(sample):
    sample = sample.but(form="sse", request={"type": "response.create", **sample.request, "stream": None})
    exchange = sample.exchange()
    return replace(exchange, request=replace(exchange.request, method="GET"))


def broken(sample):
    breaches = judge(sample.exchange() if isinstance(sample, Sample) else sample, open_responses=True).breaches
    return {each.requirement for each in breaches if PROFILE.level(catalog_ledger.bundled()[each.requirement])}


ITEMS = (REASONING_ITEM, message_item("Hello."), CALL_ITEMS[0])
BODY, STREAM = open_response(*ITEMS), open_response(*ITEMS, stream=True)
TURN = STREAM.drop("/-1")
CUT_OFF = BODY.set("/status", "incomplete").set("/incomplete_details", {"reason": "max_output_tokens"})
FAILED = {**STREAM.at("/0/response"), "status": "failed", "error": {"code": "down", "message": "Try again."}}
FAILING = STREAM.but(
    body=[STREAM.at("/0"), {"type": "error", "error": ERROR}, {"type": "response.failed", "response": FAILED}, DONE]
).renumbered()
REFUSED = TURN.but(body=[{"type": "error", "status": 400, "error": {"code": "bad", "message": "No."}}], status=400)
COMPACTION = Sample(
    "/v1/responses/compact",
    {"model": "m", "input": "hello"},
    {name: BODY.body[name] for name in ("id", "created_at", "usage")}
    | {"object": "response.compaction", "output": [{"type": "compaction", "id": "c_1", "encrypted_content": "eA"}]},
)
EXTENSION = {"type": "acme:search", "id": "s_1", "status": "failed"}

LEGAL = {
    "body": BODY,
    "stream": STREAM,
    "turn": as_turn(TURN),
    "refused turn": as_turn(REFUSED),
    "failing turn": as_turn(FAILING.drop("/-1")),
    "failing stream": FAILING,
    "compaction": COMPACTION,
    "cut off": CUT_OFF.set("/output/2/status", "incomplete"),
    "extension item": BODY.insert("/output/0", EXTENSION),
    "extension event": STREAM.insert("/0", {"type": "acme:trace"}).renumbered(),
    "extension field": STREAM.set("/3/response", None),
    "reasoning": thinking("reasoning_text", "reasoning"),
    "reasoning in an output_text": thinking("output_text", "reasoning"),
    "reasoning as output_text": thinking("output_text", "output_text"),
    "error without code": BODY.but(status=404, body={"error": {"type": "not_found", "message": "No such model."}}),
}
WRONG = {
    "shape": [
        BODY.drop("/presence_penalty"),
        BODY.set("/temperature", None),
        BODY.set("/created_at", BODY.at("/created_at") + 0.5),
        BODY.drop("/output/2/status"),
        BODY.insert("/output/0", EXTENSION).drop("/output/0/status"),
        STREAM.drop("/0/response/store"),
        FAILING.set("/1", {"sequence_number": 1, **ERROR, "type": "error"}),
        as_turn(TURN.drop("/0/response/store")),
    ],
    "prefix": [
        BODY.insert("/output/0", EXTENSION | {"type": "search"}),
        STREAM.insert("/1", {"type": "keepalive"}).renumbered(),
        thinking("reasoning_text", "reasoning_text"),
    ],
    "incomplete": [CUT_OFF.set("/output/1/status", "incomplete")],
    "stream.done": [TURN, TURN.insert("/-1", DONE)],
    "stream.failed": [FAILING.drop("/2")],
    "stream.no-id": [STREAM.rewritten(b"\ndata: {", b"\nid: 1\ndata: {")],
    "compaction.shape": [COMPACTION.drop("/usage"), COMPACTION.set("/object", "response")],
    "websocket.messages": [as_turn(TURN.insert("/0", DONE)), as_turn(TURN.insert("/1", {"ping": 1}))],
    "websocket.error": [as_turn(REFUSED.drop("/0/status")), as_turn(REFUSED.set("/0/error/code", None))],
}


@pytest.mark.parametrize("name", LEGAL)
def test_a_legal_exchange_breaks_nothing(name):
    assert broken(LEGAL[name]) == set()


def test_every_requirement_of_the_judge_has_a_wrong_exchange():
    listed = {name for name, (group, _) in ledger().items() if group == "open-responses"}
    assert {f"open-responses.{name}" for name in WRONG} == listed


@pytest.mark.parametrize(("name", "sample"), [(name, sample) for name in WRONG for sample in WRONG[name]])
def test_a_fault_breaks_its_requirement_alone(name, sample):
    assert broken(sample) == {f"open-responses.{name}"}


def test_the_grammar_of_a_stream_holds_for_reasoning_and_extensions():
    assert "responses.stream.sum" in broken(thinking("output_text", "reasoning").set("/4/delta", "x"))
    assert broken(STREAM.insert("/1", {"type": "acme:trace"})) >= {"responses.stream.sequence"}


@pytest.fixture(scope="module")
def published():
    """Whether a value suits one of the published schemas whose name ends as given."""
    if not os.environ.get("WETCHECK_SHARED"):
        pytest.skip("WETCHECK_SHARED is not set")
    path = Path(os.environ["WETCHECK_SHARED"], "vendor", "open-responses-openapi.json")
    components = json.loads(path.read_bytes())["components"]

    def validator(ending):
        names = [name for name in components["schemas"] if name.endswith(ending)]
        choices = [{"$ref": f"#/components/schemas/{name}"} for name in names]
        return jsonschema_rs.Draft202012Validator({"anyOf": choices, "components": components}).is_valid

    return validator


@pytest.mark.parametrize(
    ("sample", "ending"),
    [
        (BODY, "ResponseResource"),
        (COMPACTION, "CompactResource"),
        (TURN, "StreamingEvent"),
        (FAILING.drop("/-1"), "StreamingEvent"),
        (thinking("reasoning_text", "reasoning").drop("/-1"), "StreamingEvent"),
    ],
)
def test_the_published_schema_agrees_on_each_member_that_is_dropped_or_mistyped(published, sample, ending):
    is_valid = published(ending)
    of_the_shape = {"open-responses.shape", "open-responses.compaction.shape"}
    of_the_shape |= {"responses.stream.sequence", "responses.stream.event-name"}

    def suits(changed):
        return all(map(is_valid, changed.body if changed.form != "json" else [changed.body]))

    assert suits(sample)
    pointers = [pointer for pointer, _ in nodes(sample.body) if not pointer.rpartition("/")[2].isdigit()]
    changes = {
        (pointer, name): changed
        for pointer in pointers
        for name, changed in (("dropped", sample.drop(pointer)), ("mistyped", sample.set(pointer, [[0.5]])))
    }
    assert sum(not suits(changed) for changed in changes.values()) > len(pointers)
    assert [key for key, changed in changes.items() if suits(changed) == bool(broken(changed) & of_the_shape)] == []
