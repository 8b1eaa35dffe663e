import base64
import gzip
import json
import os
import re
import struct
from pathlib import Path

import pytest

from tests.mockserver.calls import APIS, body, tool
from wetcheck_server import persona
from wetcheck_server.turn import Call, Reply

TEXT = "One two three. Four five six."


@pytest.mark.parametrize("name", persona.names())
def test_each_claim_of_a_persona_names_a_source(name):
    loaded = persona.load(name)
    cited = [field.source for table in loaded.fields.values() for field in table.values() if field.source]
    assert {*cited, *loaded.endpoints.values(), *loaded.features.values()} <= loaded.sources.keys()


async def test_the_openai_persona_gives_the_recorded_verdicts(start):
    if "WETCHECK_SHARED" not in os.environ:
        pytest.skip("WETCHECK_SHARED does not name the folder that holds the recordings")
    with gzip.open(Path(os.environ["WETCHECK_SHARED"], "vendor/openai-recordings.jsonl.gz")) as lines:
        recordings = [json.loads(line) for line in lines]
    models = {recording["request"].get("model") for recording in recordings} - {"foo", "", None}
    running = await start(persona="openai", models=tuple(models))
    # These name the model; or they come from a model without reasoning or vision, or the audio model's own validator.
    by_model = re.compile(
        r"(this|selected|certain) model|supplied: reasoning_effort|Invalid image URL|^\[\{'type'", re.I
    )
    compared = 0
    for recording in recordings:
        wanted = recording["body"]["error"] if recording["status"] != 200 else {}
        if not by_model.search(wanted.get("message", "")):
            response = await running.http.post(recording["path"], json=recording["request"])
            got = response.json()["error"] if response.status_code != 200 else {}
            verdict = (response.status_code, got.get("param"), got.get("code"))
            assert verdict == (recording["status"], wanted.get("param"), wanted.get("code")), recording["request"]
            compared += 1
    assert compared > 1000


@pytest.mark.parametrize(
    ("name", "fields", "choices"),
    [
        ("openai", {"n": 2}, 2),
        ("ollama", {"n": 2}, 1),
        ("anthropic-compat", {"n": 2}, None),
        ("anthropic-compat", {"logprobs": True, "temperature": 2}, 1),
        ("anthropic-compat", {"response_format": {"type": "json_object"}}, None),
        ("groq", {"logprobs": True}, None),
        ("vllm", {"top_k": 1}, 1),
        ("openai", {"top_k": 1}, None),
    ],
)
async def test_a_field_is_honoured_ignored_or_refused(start, name, fields, choices):
    response = await (await start(persona=name)).post("chat", body("chat", **fields))
    if choices is None:
        assert response.status_code == 400
    else:
        assert [choice["logprobs"] for choice in response.json()["choices"]] == [None] * choices


async def test_a_persona_has_only_its_own_endpoints_and_credentials(start):
    groq, compat = await start(persona="groq"), await start(persona="anthropic-compat")
    assert (await groq.http.post("/openai/v1/chat/completions", json=body("chat"))).status_code == 200
    assert (await groq.post("embeddings", {"model": "moses", "input": "x"})).status_code == 404
    assert (await groq.client().get("/v1/models")).status_code == 401
    assert (await compat.http.get("/v1/models")).status_code == 401
    assert (await compat.http.get("/v1/models", headers={"x-api-key": "k"})).status_code == 200


async def test_stop_sequences_and_token_limits_cut_any_operators_reply(start):
    running = await start(Reply(TEXT), persona="vendors")
    openai, anthropic = running.openai(), running.anthropic()
    stopped = await anthropic.messages.create(**body("messages", stop_sequences=["five", "three"]))
    assert (stopped.content[0].text, stopped.stop_reason, stopped.stop_sequence) == (
        "One two ",
        "stop_sequence",
        "three",
    )
    cut = await openai.chat.completions.create(**body("chat", max_tokens=2, logprobs=True, top_logprobs=2))
    assert (cut.choices[0].message.content, cut.choices[0].finish_reason, cut.usage.completion_tokens) == (
        TEXT[:8],
        "length",
        2,
    )
    assert "".join(entry.token for entry in cut.choices[0].logprobs.content) == TEXT[:8]
    running.server.operator.reply = Reply(TEXT * 9)
    events = [
        event async for event in await openai.responses.create(**body("responses", max_output_tokens=16, stream=True))
    ]
    assert (events[-1].type, events[-1].response.usage.output_tokens) == ("response.incomplete", 16)


async def test_thinking_is_signed_and_must_come_back_unchanged(start):
    running = await start(Reply(TEXT, thinking="Hm."), persona="anthropic")
    sent = body("messages", max_tokens=2048, thinking={"type": "enabled", "budget_tokens": 1024})
    async with running.anthropic().messages.stream(**sent) as stream:
        blocks = [block.model_dump() for block in (await stream.get_final_message()).content]
    history = [{"role": "assistant", "content": blocks}, {"role": "user", "content": "More."}]
    assert (await running.post("messages", body("messages", history=history))).status_code == 200
    blocks[0]["thinking"] = "Changed."
    assert (await running.post("messages", body("messages", history=history))).status_code == 400


async def test_reasoning_refusals_and_text_with_calls_parse_in_the_openai_sdk(start):
    running = await start(Reply(TEXT, [Call("double", '{"value": 1}')], thinking="Hm."), persona="openai")
    client = running.openai()
    async with client.responses.stream(**body("responses", tools=[tool("responses")])) as stream:
        output = (await stream.get_final_response()).output
    assert [item.type for item in output] == ["reasoning", "message", "function_call"]
    running.server.operator.reply = Reply(refusal="No.")
    async with client.responses.stream(**body("responses")) as stream:
        assert (await stream.get_final_response()).output[0].content[0].refusal == "No."
    async with client.chat.completions.stream(**body("chat")) as stream:
        assert (await stream.get_final_completion()).choices[0].message.refusal == "No."


async def test_a_cached_prefix_is_written_once_and_then_read(start):
    client = (await start(persona="anthropic")).anthropic()
    system = [{"type": "text", "text": "word " * 2000, "cache_control": {"type": "ephemeral", "ttl": "1h"}}]
    first, second = [(await client.messages.create(**body("messages", ask, system=system))).usage for ask in "ab"]
    assert (first.cache_creation.ephemeral_1h_input_tokens, first.cache_read_input_tokens) == (2500, 0)
    assert (second.cache_creation_input_tokens, second.cache_read_input_tokens) == (0, 2500)


async def test_the_cache_follows_a_mark_that_moves_and_misses_a_prefix_that_changed(start):
    running, mark = await start(persona="anthropic"), {"cache_control": {"type": "ephemeral"}}
    said = [{"role": "user", "content": "a" * 8000}, {"role": "assistant", "content": "b" * 400}]

    async def counts(earlier, *texts, **more):
        blocks = [{"type": "text", "text": text} for text in texts]
        blocks[0] |= {} if more else mark
        sent = body("messages", **more) | {"messages": [*earlier, {"role": "user", "content": blocks}]}
        usage = (await running.post("messages", sent)).json()["usage"]
        return usage["cache_read_input_tokens"], usage["cache_creation_input_tokens"]

    assert await counts([], "a" * 8000, "One question.") == (0, 2000)
    assert await counts([], "a" * 8000, "Another question.") == (2000, 0)
    assert await counts(said, "c" * 40) == (2000, 110)
    assert await counts(said, "c" * 40, **mark) == (2110, 0)
    assert await counts([], "z" * 8000) == (0, 2000)
    tools = [tool("messages") | {"description": "d" * 8000} | mark]
    _, written = await counts([], "One question.", tools=tools)
    assert await counts([], "Another question.", tools=tools) == (written, 0) != (0, 0)


async def test_documents_are_cited_where_that_is_asked(start):
    text = {"type": "text", "media_type": "text/plain", "data": TEXT}
    pdf = {"type": "base64", "media_type": "application/pdf", "data": base64.b64encode(b"%PDF-1.4").decode()}
    sent = body(
        "messages", [{"type": "document", "source": source, "citations": {"enabled": True}} for source in (text, pdf)]
    )
    async with (await start(persona="anthropic")).anthropic().messages.stream(**sent) as stream:
        sentence, page = (await stream.get_final_message()).content[0].citations
    assert sentence.cited_text == TEXT[sentence.start_char_index : sentence.end_char_index] == "One two three. "
    assert (page.type, page.document_index) == ("page_location", 1)
    assert (await (await start()).post("messages", sent)).status_code == 400


async def test_embeddings_are_the_same_in_both_encodings_and_close_for_shared_words(start):
    running = await start(persona="vendors")
    sent = {"model": "any", "input": ["red apple pie", "red apple tart", "tax law"], "dimensions": 256}
    pie, tart, law = [item["embedding"] for item in (await running.post("embeddings", sent)).json()["data"]]
    packed = (await running.post("embeddings", sent | {"encoding_format": "base64"})).json()["data"][0]["embedding"]
    assert list(struct.unpack("<256f", base64.b64decode(packed))) == pie
    same, near, far = (sum(a * b for a, b in zip(pie, other, strict=True)) for other in (pie, tart, law))
    assert same == pytest.approx(1)
    assert near > far + 0.3


@pytest.mark.parametrize("api", APIS)
async def test_vendors_takes_full_json_schema_but_follows_no_external_reference(start, api):
    running = await start(persona="vendors")
    for reference, status in (("#/$defs/name", 200), ("https://schemas.invalid/name.json", 400)):
        schema = {"type": "object", "properties": {"x": {"$ref": reference}}, "$defs": {"name": {"pattern": "^a"}}}
        assert (await running.post(api, body(api, model="any", tools=[tool(api, schema=schema)]))).status_code == status
