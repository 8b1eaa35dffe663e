"""Delivery options, steps and transcripts in the control API."""

import asyncio
import base64
import json
import re

import pytest

from tests.mockserver.calls import APIS, body
from wetcheck_server.encoded import Encoded
from wetcheck_server.http.delivery import _frames
from wetcheck_server.http.transcripts import Transcripts
from wetcheck_server.turn import Delivery


async def transcript(running, shown, state):
    async with asyncio.timeout(20):
        while (found := (await running.control.get(f"/control/requests/{shown['id']}")).json())["state"] != state:
            await asyncio.sleep(0.005)
    return found


@pytest.mark.parametrize("api", APIS)
async def test_a_stepped_stream_waits_for_each_step(running, api):
    caller, shown = await running.waiting(api, body(api, stream=True))
    await running.reply(shown, text="one two six", delivery={"steps": 1})
    for count in (1, 2):
        held = await transcript(running, shown, "held")
        assert base64.b64decode(held["response"]["body"]).count(b"\n\n") == count
        await running.control.post(f"/control/requests/{shown['id']}/step", json={"events": 1 if count == 1 else 99})
    assert (
        base64.b64decode((await transcript(running, shown, "complete"))["response"]["body"]) == (await caller).content
    )


async def test_a_transcript_has_the_whole_request_and_no_key(running):
    sent = body("chat", seed=7)
    _, shown = await running.waiting("chat", sent, anthropic_beta="a,b", x_secret="hush")
    request = (await transcript(running, shown, "waiting"))["request"]
    assert json.loads(base64.b64decode(request["body"])) == sent
    assert request["headers"]["anthropic-beta"] == "a,b"
    assert not {"authorization", "x-secret"} & request["headers"].keys()


@pytest.mark.parametrize("answered", [False, True])
async def test_a_transcript_tells_that_the_caller_left(running, answered):
    caller, shown = await running.waiting("chat", body("chat", stream=True))
    if answered:
        await running.reply(shown, text="one two six", delivery={"steps": 2})
        await transcript(running, shown, "held")
    caller.cancel()
    assert await transcript(running, shown, "caller-left")


async def test_an_error_replaces_a_stream_and_needs_no_text(running):
    caller, shown = await running.waiting("chat", body("chat", stream=True))
    await running.reply(shown, delivery={"error": {"status": 429, "retry_after": 3}})
    assert ((await caller).status_code, (await caller).headers["retry-after"]) == (429, "3")


async def test_a_refused_request_is_found_by_its_text(running):
    await running.set_presence()
    await running.post("chat", {"model": "moses", "messages": [{"role": "needle", "content": "Hi."}]})
    found = [
        (await running.control.get("/control/refused", params={"holding": text})).json() for text in ("needle", "z")
    ]
    assert [[each["response"]["status"] for each in listed] for listed in found] == [[400], []]


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ({"delivery": {"faults": ["legal-crl"]}}, "did you mean"),
        ({"delivery": {"stall": 1}}, "needs `stall_after`"),
        ({"delivery": {"split": 0}}, "split"),
        ({"delivery": {"error": {"status": 429, "headers": {"a": "b\r\nc: d"}}}}, "printable"),
        ({"usage": {"input": 1, "output": 1, "cached": 2}}, "includes"),
    ],
)
async def test_a_malformed_delivery_is_rejected_and_the_request_still_waits(running, extra, cause):
    _, shown = await running.waiting("chat", body("chat"))
    assert cause in (await running.reply(shown, text="Hi.", **extra)).json()["error"]["message"]
    assert (await running.reply(shown, text="Hi.")).status_code == 200


@pytest.mark.parametrize(
    ("api", "expected"),
    [
        ("chat", {"prompt_tokens": 100, "cached_tokens": 75, "completion_tokens": 9}),
        ("responses", {"input_tokens": 100, "reasoning_tokens": 4, "total_tokens": 109}),
        ("messages", {"input_tokens": 20, "cache_read_input_tokens": 75, "cache_creation_input_tokens": 5}),
    ],
)
async def test_a_stated_usage_is_written_as_each_api_means_it(start, api, expected):
    running = await start(persona="vendors")
    caller, shown = await running.waiting(api, body(api))
    usage = {"input": 100, "output": 9, "cached": 75, "cache_written": 5, "reasoning": 4}
    await running.reply(shown, text="Hi.", usage=usage)
    counts = {name: int(count) for name, count in re.findall(r'"(\w+_tokens)":(\d+)', (await caller).text)}
    assert counts.items() >= expected.items()


def test_an_awkward_split_cuts_inside_characters_and_line_ends():
    frames = ['data: {"a":"北\\n"}\r\n\r\n'.encode()]
    pieces = _frames(Encoded(200, {}, frames, True), Delivery(split="awkward"))
    assert pieces == [b"data:", b' {"a":"\xe5', b"\x8c", b"\x97\\", b'n"}', b"\r", b"\n", b"\r", b"\n"]


def test_the_oldest_transcripts_are_forgotten():
    kept = Transcripts(50_000)
    for name in "abcd":
        kept.add(name, "chat", "/", {}, b"x" * 20_000)
    assert list(kept.by_id) == ["c", "d"]
