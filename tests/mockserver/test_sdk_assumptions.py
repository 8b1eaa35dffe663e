"""The server against the installed SDKs' own types."""

import asyncio

import pytest
from anthropic.types.message_create_params import MessageCreateParamsStreaming
from openai.types import EmbeddingCreateParams
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

from tests.mockserver import strict_sdks
from wetcheck_server import persona, script

SENT_AS_HEADERS = {"user_profile_id", "workspace_id"}
READ_BY_THE_CODEC = {"model", "messages", "input", "system", "tools"}


@pytest.mark.parametrize("name", ["wetware", "vendors"])
async def test_every_kind_of_reply_parses_strictly(start, tmp_path, name):
    running = await start(persona=name)
    (path := tmp_path / "script.yaml").write_text(strict_sdks.SCRIPT)
    script.attach(running.server, path)
    assert await asyncio.to_thread(strict_sdks.main, running.url, name) > 100


@pytest.mark.parametrize(
    ("table", "parameters"),
    [
        ("chat", CompletionCreateParamsStreaming),
        ("responses", ResponseCreateParamsStreaming),
        ("messages", MessageCreateParamsStreaming),
        ("embeddings", EmbeddingCreateParams),
    ],
)
def test_each_parameter_of_an_sdk_is_known(table, parameters):
    in_the_body = parameters.__annotations__.keys() - SENT_AS_HEADERS
    assert in_the_body - READ_BY_THE_CODEC - persona.load("vendors").fields[table].keys() == set()
