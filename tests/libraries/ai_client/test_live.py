"""Against real servers. Each group runs when its variable is not empty.

OPENAI_BASE_URL runs the OpenAI-compatible tests, with OPENAI_API_KEY and OPENAI_MODEL if they are set.
ANTHROPIC_API_KEY runs the Anthropic tests, with ANTHROPIC_BASE_URL and ANTHROPIC_MODEL if they are set.
OLLAMA_BASE_URL runs the Ollama tests. They pull nothing, and delete only a copy that they made.
"""

import os
import uuid

import pytest
from msgspec.structs import replace

from ai_client import NotFoundError, anthropic, ollama, openai

pytestmark = pytest.mark.live
MODEL = os.environ.get("OPENAI_MODEL") or "llama3.2:3b"
QUESTION = "What is the capital of France?"
CHAT = openai.CreateChatCompletionRequest(model=MODEL, messages=[openai.Message.user(QUESTION)], max_tokens=16)
MESSAGES = anthropic.CreateMessageParams(
    model=os.environ.get("ANTHROPIC_MODEL") or "claude-sonnet-4-5",
    max_tokens=16,
    messages=[anthropic.InputMessage.user(QUESTION)],
)


def required(name):
    return os.environ.get(name) or pytest.skip(f"{name} is not set")


@pytest.fixture
def compatible(connect):
    return connect(openai, required("OPENAI_BASE_URL"), os.environ.get("OPENAI_API_KEY"))


@pytest.fixture
def claude(connect):
    return connect(
        anthropic, os.environ.get("ANTHROPIC_BASE_URL") or anthropic.client.ANTHROPIC_URL, required("ANTHROPIC_API_KEY")
    )


@pytest.fixture
def daemon(connect):
    return connect(ollama, required("OLLAMA_BASE_URL"), None)


@pytest.fixture
def chat_model(daemon):
    for model in sorted(daemon.tags().models, key=lambda model: model.size):
        if "completion" in daemon.show(ollama.ShowRequest.of(model.name)).capabilities:
            return model.name
    return pytest.skip("the daemon has no model that can chat")


def test_chat(compatible):
    reply = compatible.chat(CHAT)
    assert reply.choices[0].message.content
    assert reply.usage.completion_tokens <= 16


def test_chat_stream_with_usage(compatible):
    reply = openai.add_up(
        compatible.chat_stream(replace(CHAT, stream_options=openai.StreamOptions(include_usage=True)))
    )
    assert reply.choices[0].message.content
    assert reply.choices[0].finish_reason in ("stop", "length")
    assert reply.usage.prompt_tokens > 0


def test_models(compatible):
    assert {MODEL, f"{MODEL}:latest"} & {model.id for model in compatible.models().data}


def test_messages(claude):
    assert claude.messages(MESSAGES).text()


def test_messages_stream(claude):
    reply = anthropic.add_up(claude.messages_stream(MESSAGES))
    assert reply.text()
    assert reply.usage.output_tokens > 0


def test_native_chat_loads_the_model(daemon, chat_model):
    options = ollama.Options(num_predict=8)
    request = ollama.ChatRequest(model=chat_model, messages=[ollama.Message.user(QUESTION)], options=options)
    for reply in daemon.chat(request), ollama.add_up(daemon.chat_stream(request)):
        assert reply.done
        assert 0 < reply.eval_count <= 8
    assert chat_model in [model.name for model in daemon.ps().models]


def test_a_copy_can_be_deleted(daemon, chat_model):
    scratch = f"ai-client-test-{uuid.uuid4().hex}:latest"
    daemon.copy(ollama.CopyRequest.of(chat_model, scratch))
    try:
        assert scratch in [model.name for model in daemon.tags().models]
    finally:
        daemon.delete(ollama.DeleteRequest.of(scratch))
    with pytest.raises(NotFoundError, match="not found"):
        daemon.show(ollama.ShowRequest.of(scratch))
