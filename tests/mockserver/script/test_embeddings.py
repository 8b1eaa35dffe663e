import openai
import pytest

from tests.mockserver.script.asking import HTTP, openai_for, said


def embed(mock, texts, **options):
    return [one.embedding for one in openai_for(mock).embeddings.create(model="m", input=texts, **options).data]


def test_an_error_applies_to_embeddings_and_a_text_reply_does_not(vendors):
    vendors.error(429, times=1)
    text = vendors.reply("Hi.")
    with pytest.raises(openai.RateLimitError):
        embed(vendors, "a")
    assert (len(embed(vendors, "a")[0]), text.uses) == (1536, 0)
    assert [(request.api, request.inputs, request.status) for request in vendors.requests] == [
        ("embeddings", ["a"], 429),
        ("embeddings", ["a"], 200),
    ]


def test_a_condition_on_the_user_tests_any_input(vendors):
    vendors.when("bad").error(400)
    assert len(embed(vendors, ["a", "b"])) == 2
    with pytest.raises(openai.BadRequestError):
        embed(vendors, ["bad", "b"])


@pytest.mark.parametrize("options", [{}, {"encoding_format": "float"}])
def test_vectors_and_usage_are_scripted(vendors, options):
    vendors.reply(embedding={"cat": [1, 0.5]}, usage={"input": 42})
    vendors.reply("Hi.")
    other, cat = embed(vendors, ["other", "cat"], **options)
    assert (len(other), cat, said(vendors, "cat")) == (2, [1, 0.5], "Hi.")
    assert openai_for(vendors).embeddings.create(model="m", input="a").usage.total_tokens == 42


def test_ollamas_endpoints_and_a_function_get_the_same_rules(vendors):
    vendors.when(api="embeddings").reply(lambda request: {"embedding": {text: [len(text)] for text in request.inputs}})
    assert HTTP.post(f"{vendors.url}/api/embed", json={"model": "m", "input": ["a", "bb"]}).json()["embeddings"] == [
        [1],
        [2],
    ]
    assert HTTP.post(f"{vendors.url}/api/embeddings", json={"model": "m", "prompt": "abc"}).json()["embedding"] == [3]


def test_embeddings_are_recorded_and_never_mixed_with_made_up_ones(vendors, canned, recording):
    canned.sends({"object": "list", "data": [{"index": 0, "embedding": [0.25, -1e-7]}], "model": "m", "usage": {}})
    vendors.record(recording, canned.url)
    assert embed(vendors, "a") == embed(vendors, "a") == [[0.25, -1e-7]] and len(canned.received) == 1
    vendors.reset()
    vendors.load(recording)
    assert embed(vendors, "a") == [[0.25, -1e-7]]
    with pytest.raises(openai.InternalServerError, match='`input` was "a", and is now "b"'):
        embed(vendors, "b")
