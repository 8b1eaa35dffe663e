"""The judge gives a judgement that can be stored, whatever the bytes."""

import random

import msgspec
import pytest

from benchmarks.correct_samples import CORRECT
from benchmarks.mutation_operators import pointers
from wetcheck.judge import frames, judge

WORDS = ["", "error", "text", "message", "function", "custom", "reasoning", "tool_use", "refusal", "function_call"]
ODD = [None, True, -1, 0, 1.0, 2, 10**400, [], {}, [None], [[]], [{}], *WORDS, *({"type": word} for word in WORDS)]
BYTES = [b"\xff", b"\n\n", b"\r", b"\x00", rb"\ud800", b"1e999", b"9" * 5000, b"[" * 5000, b"data:", b'"', b"}\n{"]
MEMBERS = ["tools", "tool_choice", "stream", "n", "stop", "input", "response_format", "text", "format", "options"]


def survives(exchange):
    judgement = judge(exchange)
    msgspec.json.encode(judgement.breaches)
    assert all(breach.event is None or breach.event <= len(frames(exchange.response)) for breach in judgement.breaches)


def scramble(sample, rng, parts):
    """Put an odd value, or a part of some other reply, anywhere."""
    for _ in range(rng.randint(1, 3)):
        if places := list(pointers(sample.body)):
            sample = sample.set(rng.choice(places), rng.choice(rng.choice([ODD, parts])))
    return sample


PARTS = [sample.at(pointer) for sample in CORRECT.values() for pointer in pointers(sample.body)]


@pytest.mark.parametrize("name", CORRECT)
def test_odd_values_and_bytes_anywhere_give_a_judgement(name, rounds=25):
    rng, sample = random.Random(name), CORRECT[name]
    for _ in range(rounds):
        survives(scramble(sample, rng, PARTS).exchange())
        body, place = sample.bytes(), rng.randrange(len(sample.bytes()))
        survives(sample.but(body=body[:place] + rng.choice(BYTES) + body[place + rng.randrange(9) :]).exchange())
        survives(rng.choice(list(CORRECT.values())).but(path=sample.path, request=sample.request).exchange())
        if sample.request:
            request = scramble(sample.but(body=sample.request), rng, PARTS).body
            survives(sample.but(request={**request, rng.choice(MEMBERS): rng.choice(ODD)}).exchange())


@pytest.mark.parametrize(("depth", "broken"), [(150, "chat.shape"), (300, "http.json"), (100_000, "http.json")])
def test_deep_nesting_is_a_breach(depth, broken):
    assert CORRECT["chat-text"].rewritten(b'"chatcmpl-1"', b"[" * depth + b"]" * depth).broken() == [broken]


def test_the_longest_integer_that_python_reads_is_a_breach():
    huge = int("9" * 4300)
    assert CORRECT["chat-text"].set("/usage/prompt_tokens", huge).broken() == ["chat.shape"]
    assert CORRECT["responses-text-stream"].set("/1/sequence_number", huge).broken() == ["responses.stream.sequence"]


def test_a_call_without_a_type_is_not_read_by_a_member_without_a_name():
    assert "chat.shape" in CORRECT["chat-calls"].set("/choices/0/message/tool_calls/0", {"": 1}).broken()
