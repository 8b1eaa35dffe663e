"""Faults as a real caller meets them."""

import itertools
import json
import random
import re

import aiohttp
import pytest

from tests.pages import ROOT, blocks
from wetcheck_io.errors import InputError
from wetcheck_server.encoded import Encoded
from wetcheck_server.faults import LIBRARY, named
from wetcheck_server.faults.editable import Event
from wetcheck_server.faults.edits import remove
from wetcheck_server.faults.kinds import AppliesTo, Editing
from wetcheck_server.hooks import Exchange
from wetcheck_server.server import Server
from wetcheck_server.settings import Settings

HELLO = [{"role": "user", "content": "hello"}]
TOOL = {"name": "double", "parameters": {"type": "object", "properties": {"value": {"type": "integer"}}}}
REQUESTS = {
    "/v1/chat/completions": {"messages": HELLO},
    "/v1/responses": {"input": HELLO},
    "/v1/messages": {"messages": HELLO, "max_tokens": 100},
}
CALLING = {"tools": [{"type": "function", "function": TOOL}], "tool_choice": "required"}


@pytest.fixture
async def ask():
    headers = {"Authorization": "Bearer sk-live-example", "anthropic-version": "2023-06-01"}
    async with Server(Settings()) as server, aiohttp.ClientSession(server.url, headers=headers) as session:

        async def post(faults, path="/v1/chat/completions", **fields):
            server.faults = named(faults)
            async with session.post(path, json={"model": "moses", **REQUESTS[path], **fields}) as response:
                return response.status, await response.read()

        yield post


def test_an_unknown_name_is_an_error_that_suggests_the_nearest():
    with pytest.raises(InputError, match="did you mean `chat-no-done`"):
        named(["chat-no-don"])


@pytest.mark.parametrize(
    "frame", [b'{"n":0.10,"big":123456789012345678901234567890}', b"data: [DONE]\n\n", b'event: a\ndata: {"b":[]}\n\n']
)
def test_an_unedited_frame_keeps_its_bytes(frame):
    assert Event.read(frame).frame() == frame


async def test_a_fault_acts_on_its_own_api_and_form_only(ask):
    assert b"[DONE]" in (await ask([], stream=True))[1]
    assert b"[DONE]" not in (await ask(["chat-no-done"], stream=True))[1]
    assert b"[DONE]" in (await ask(["messages-no-stop", "body-html", "error-status-200"], stream=True))[1]


async def test_faults_combine_in_any_order(ask):
    for faults in itertools.permutations(["legal-crlf", "chat-no-done", "chat-call-no-index"]):
        _, body = await ask(faults, stream=True, **CALLING)
        chunks = [json.loads(frame.removeprefix(b"data: ")) for frame in body.split(b"\r\n\r\n")[:-1]]
        calls = [call for chunk in chunks for call in chunk["choices"][0]["delta"].get("tool_calls", [])]
        assert calls and not any("index" in call for call in calls)


async def test_a_dropped_event_leaves_no_gap_in_the_sequence_numbers(ask):
    _, body = await ask(["responses-no-part-added"], "/v1/responses", stream=True)
    events = [json.loads(line[6:]) for line in body.splitlines() if line.startswith(b"data: ")]
    assert "response.content_part.added" not in [event["type"] for event in events]
    assert [event["sequence_number"] for event in events] == list(range(len(events)))


async def test_requests_are_wrongly_refused_and_wrongly_accepted(ask):
    assert [(await ask(faults, store=False))[0] for faults in ([], ["refuses-store-false"])] == [200, 400]
    assert [(await ask(faults, model="nobody"))[0] for faults in ([], ["accepts-unknown-model"])] == [404, 200]


async def test_no_combination_of_faults_breaks_the_server_itself(ask):
    chance = random.Random(1)
    cuts = ("stream-hangs-up", "stream-cut-mid-event", "no-response")
    harmless = [name for name in LIBRARY if name not in cuts and not re.search("50[02]", name)]
    for _ in range(150):
        faults, path = chance.sample(harmless, 25), chance.choice(list(REQUESTS))
        calling = CALLING if "chat" in path and chance.random() < 0.5 else {}
        status, body = await ask(faults, path, stream=chance.random() < 0.5, **calling)
        assert status < 500, (faults, body)


def test_the_manual_names_real_faults_and_its_example_is_one():
    page = (ROOT / "docs/faults.md").read_text(encoding="utf-8")
    assert len(named(re.findall(r"--fault ([\w-]+)", page))) == 2
    names = {"Editing": Editing, "AppliesTo": AppliesTo, "remove": remove}
    exec(blocks("docs/faults.md", "python")[0], names)
    encoded = Encoded(200, {}, [b'data: {"id":"a","object":"b"}\n\n'], streamed=True)
    edited = names["FAULTS"]["chat-no-object"].transform(Exchange("1", "chat", "POST", "/", {}), encoded)
    assert edited.frames == [b'data: {"id":"a"}\n\n']
