"""The endpoints that applications call beside chat."""

import json

import openai
import pytest

from tests.mockserver.calls import body
from tests.mockserver.script.asking import HTTP, openai_for
from wetcheck import MockServer
from wetcheck.mock import ScriptFailure

# The SDK calls /v1/completions deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:deprecated")


@pytest.fixture
def mock():
    with MockServer() as mock:
        mock.template("{{ model }} heard {{ user }}")
        yield mock


@pytest.mark.parametrize("deployment", [None, "named"])
def test_azures_client_finds_the_mock_and_its_deployment_is_the_model(mock, deployment):
    with openai.AzureOpenAI(api_version="2025-04-01-preview", azure_deployment=deployment) as client:
        said = f"{deployment or 'moses'} heard hello"
        assert client.chat.completions.create(**body("chat")).choices[0].message.content == said
        assert client.completions.create(model="moses", prompt="hello").choices[0].text == said
        assert len(client.embeddings.create(model="moses", input="x").data[0].embedding) == 1536
        assert client.responses.retrieve(client.responses.create(**body("responses")).id).output_text.endswith("hello")


def test_azures_header_carries_a_key_only_on_azures_paths():
    with MockServer(keys=[{"key": "right"}], environment=False) as mock:
        mock.reply("Hi.")
        for root, key, status in (("/openai/v1", "right", 200), ("/openai/v1", "wrong", 401), ("/v1", "right", 401)):
            sent = HTTP.post(f"{mock.url}{root}/chat/completions", json=body("chat"), headers={"api-key": key})
            assert sent.status_code == status


@pytest.mark.parametrize("stream", [False, True])
def test_each_prompt_of_a_completion_gets_its_own_reply(mock, stream):
    client = openai_for(mock).copy(_extra_kwargs={"_strict_response_validation": not stream})
    made = client.completions.create(model="m", prompt=["a", "b" * 99], n=2, logprobs=1, stream=stream)
    texts, finishes = [""] * 4, {}
    for choice in (choice for chunk in (made if stream else [made]) for choice in chunk.choices):
        texts[choice.index] += choice.text
        finishes[choice.index] = choice.finish_reason
    # Without max_tokens, OpenAI stops after 16 tokens.
    assert texts == ["m heard a"] * 2 + ["m heard " + "b" * 56] * 2
    assert list(finishes.values()) == ["stop", "stop", "length", "length"]


def test_a_moderation_flags_what_is_marked(mock):
    client = openai_for(mock).copy(_extra_kwargs={"_strict_response_validation": True})
    plain, marked = client.moderations.create(input=["Hello.", "[flag:violence] Hello."]).results
    assert (plain.flagged, marked.flagged, marked.categories.violence, marked.categories.hate) == (0, 1, 1, 0)
    assert len(client.moderations.create(input=[{"type": "text", "text": "a"}] * 2).results) == 1


@pytest.mark.parametrize(
    ("path", "sent"),
    [
        ("moderations", {"input": ["a"] * 2049}),
        ("moderations", {}),
        ("completions", {"model": "m", "prompt": ["a"] * 65, "n": 2}),
        ("completions", {"model": "m", "prompt": []}),
        ("completions", {"model": "m", "prompt": "a" * 2**19, "n": 128, "echo": True}),
    ],
)
def test_too_much_or_nothing_is_refused(mock, path, sent):
    assert HTTP.post(f"{mock.openai_url}/{path}", json=sent, headers={"Authorization": "Bearer k"}).status_code == 400


def test_ollamas_generate_streams_and_its_context_carries_the_history(mock):
    streamed = HTTP.post(f"{mock.url}/api/generate", json={"model": "m", "prompt": "one", "system": "Be brief."})
    lines = [json.loads(line) for line in streamed.text.splitlines()]
    assert ("".join(line["response"] for line in lines), lines[-1]["done"]) == ("m heard one", True)
    sent = {"model": "m", "prompt": "two", "context": lines[-1]["context"], "stream": False}
    assert HTTP.post(f"{mock.url}/api/generate", json=sent).json()["response"] == "m heard two"
    assert (mock.requests[0].system, mock.requests[1].earlier, mock.requests[1].turn) == ("Be brief.", ["one"], 2)
    assert HTTP.post(f"{mock.url}/api/generate", json={"model": "m"}).json()["done_reason"] == "load"


def test_ollamas_old_embeddings_agree_with_the_new(mock):
    old = HTTP.post(f"{mock.url}/api/embeddings", json={"model": "m", "prompt": "x"}).json()["embedding"]
    assert [old] == HTTP.post(f"{mock.url}/api/embed", json={"model": "m", "input": "x"}).json()["embeddings"]


@pytest.mark.parametrize(("method", "path"), [("POST", "/v1/images/generations"), ("GET", "/v1/chat/completions")])
def test_a_request_for_an_endpoint_that_we_lack_fails_the_test(method, path):
    with pytest.raises(ScriptFailure, match=f"{method} {path}"), MockServer(environment=False) as mock:
        HTTP.request(method, mock.url + path)


def test_a_client_that_adds_no_v1_to_anthropics_url_is_served(mock):
    headers = {"x-api-key": "k", "anthropic-version": "2023-06-01"}
    assert HTTP.post(f"{mock.url}/messages", json=body("messages"), headers=headers).status_code == 200


def test_a_reset_forgets_what_was_stored(mock):
    made = openai_for(mock).responses.create(**body("responses"))
    mock.reset()
    with pytest.raises(openai.NotFoundError):
        openai_for(mock).responses.retrieve(made.id)
