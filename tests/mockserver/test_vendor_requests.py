"""A persona accepts what its provider accepts, refuses what it refuses, and replies with the same fields."""

import gzip
import json
import os
import re
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.mockserver.calls import DOUBLE, body, call, image, png, result, tool
from wetcheck_server.turn import Call, Reply

PROVIDERS = ["openai", "anthropic", "deepseek", "groq", "mistral", "ollama", "openrouter", "xai"]
# These depend on the key or the model, or the recording left out the text that was too long.
NOT_FROM_THE_REQUEST = re.compile(r"(?i)authentication|this model|deprecated|tool_use_failed|prompt is too long")
SEARCH = {"type": "tool_search_call", "call_id": "s", "execution": "client", "arguments": {}}
REASONING = {"type": "reasoning", "id": "rs_1", "summary": []}
USER = {"role": "user", "content": "Go on."}
CUSTOM = {"type": "custom", "custom": {"name": "run"}}
FUNCTION = {"name": "double", "parameters": DOUBLE}


def said(*parts):
    return {"role": "assistant", "content": list(parts)}


def fields_in(value, path=""):
    """The objects of a reply by their place and type, each with the names of its fields."""
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            place = f"{path}<{item.get('object') or item.get('type') or ''}>"
            yield place, item.keys()
            for name in item.keys() - {"parameters", "input", "schema", "metadata", "arguments"}:
                yield from fields_in(item[name], f"{place}/{name}")


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_recorded_traffic_gets_the_providers_verdicts_and_fields(start, provider):
    if "WETCHECK_SHARED" not in os.environ:
        pytest.skip("WETCHECK_SHARED does not name the folder that holds the traffic")
    with gzip.open(Path(os.environ["WETCHECK_SHARED"], f"vendor/traffic/{provider}.har.gz")) as file:
        entries = [(entry["request"], entry["response"]) for entry in json.load(file)["log"]["entries"]]
    models = {json.loads(sent["postData"]["text"])["model"] for sent, real in entries if real["status"] == 200}
    running = await start(persona=provider, models=tuple(models))
    wrong, theirs, ours, compared = [], defaultdict(Counter), defaultdict(set), 0
    for sent, real in entries:
        request, text = json.loads(sent["postData"]["text"]), real["content"].get("text", "")
        names_stored = request.get("previous_response_id") or request.get("conversation")
        if names_stored or (real["status"] != 200 and NOT_FROM_THE_REQUEST.search(text)):
            continue
        headers = {"anthropic-version": "2023-06-01"} if provider == "anthropic" else {}
        headers |= {each["name"].lower(): each["value"] for each in sent["headers"] if "anthropic" in each["name"]}
        response = await running.http.post(urlsplit(sent["url"]).path, json=request, headers=headers)
        compared += 1
        if response.status_code != real["status"]:
            wrong.append((real["status"], response.text[:200]))
        elif real["status"] == 200 and response.headers["content-type"] == "application/json":
            for place, names in fields_in(json.loads(text)):
                theirs[place].update(["", *names])
            for place, names in fields_in(response.json()):
                ours[place].update(names)
    assert wrong == []
    assert compared > 0.9 * len(entries)
    if provider in ("openai", "anthropic"):
        usual = {(place, name) for place, seen in theirs.items() for name in seen if seen[name] > 0.7 * seen[""] > 14}
        assert {(place, name) for place, name in usual if name and place in ours and name not in ours[place]} == set()


ACCEPTED = {
    "audio": ("chat", {"content": [{"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}}]}),
    "a file by id": ("chat", {"content": [{"type": "file", "file": {"file_id": "file-1"}}]}),
    "a mislabelled image": ("chat", {"content": [image("chat", png(), "image/jpeg")]}),
    "a lone function result": ("chat", {"history": [{"role": "function", "name": "f", "content": None}]}),
    "a long tool name": ("responses", {"tools": [tool("responses", "f" * 128)]}),
    "an image by id": ("responses", {"content": [{"type": "input_image", "file_id": "file-1"}]}),
    "a foreign compaction": ("responses", {"history": [{"type": "compaction", "encrypted_content": "gAAA"}]}),
    "an answered tool search": ("responses", {"history": [SEARCH, result("responses", "s")]}),
    "a required hosted tool": ("responses", {"tools": [{"type": "web_search"}], "tool_choice": "required"}),
    "a named hosted tool": ("responses", {"tools": [{"type": "web_search"}], "tool_choice": {"type": "web_search"}}),
    "a screenshot": (
        "responses",
        {"history": [{"type": "computer_call_output", "call_id": "c", "output": {"type": "computer_screenshot"}}]},
    ),
    "two assistant messages": (
        "messages",
        {"history": [call("messages"), {"role": "assistant", "content": "Wait."}, result("messages")]},
    ),
    "a foreign compaction block": ("messages", {"history": [said({"type": "compaction", "content": "So far."}), USER]}),
    "no tokens": ("messages", {"max_tokens": 0}),
    "a named server tool": (
        "messages",
        {"tools": [{"type": "web_search_20250305", "name": "web"}], "tool_choice": {"type": "tool", "name": "web"}},
    ),
}
REFUSED = {
    "no calls": ("chat", {"history": [{"role": "assistant", "content": "Hi.", "tool_calls": []}]}),
    "a long id": ("chat", {"history": [call("chat", "c" * 80), result("chat", "c" * 80)]}),
    "a long call_id": ("responses", {"history": [call("responses", "c" * 80), result("responses", "c" * 80)]}),
    "input_text from the assistant": ("responses", {"history": [said({"type": "input_text", "text": "Hi."})]}),
    "output_text from the user": ("responses", {"content": [{"type": "output_text", "text": "Hi."}]}),
    "reasoning at the end": ("responses", {"history": [REASONING]}),
    "reasoning before a user": ("responses", {"history": [REASONING, USER]}),
    "audio as a file": ("responses", {"content": [{"type": "input_file", "file_data": "data:audio/mpeg;base64,AAAA"}]}),
    "a hosted choice without the tool": ("responses", {"tool_choice": {"type": "web_search"}}),
    "an empty block": ("messages", {"content": [{"type": "text", "text": ""}]}),
    "a blank block": ("messages", {"content": [{"type": "text", "text": "\n"}]}),
    "a mislabelled image": ("messages", {"content": [image("messages", png(), "image/jpeg")]}),
    "an id with a dot": ("messages", {"history": [call("messages", "f.1"), result("messages", "f.1")]}),
    "OpenAI's tool": ("messages", {"tools": [tool("chat")]}),
    "no signature": ("messages", {"history": [said({"type": "thinking", "thinking": "Hm."}), USER]}),
}


@pytest.mark.parametrize(("api", "fields"), ACCEPTED.values(), ids=ACCEPTED)
async def test_a_vendor_accepts_what_wetware_refuses(start, api, fields):
    assert (await (await start(persona="vendors")).post(api, body(api, **fields))).status_code == 200
    assert (await (await start()).post(api, body(api, **fields))).status_code == 400


@pytest.mark.parametrize(("api", "fields"), REFUSED.values(), ids=REFUSED)
async def test_a_vendor_refuses(start, api, fields):
    assert (await (await start(persona="vendors")).post(api, body(api, **fields))).status_code == 400


async def test_a_tool_that_a_search_found_is_on_offer(start):
    running = await start(Reply(calls=[Call("double", '{"value": 1}')]), persona="openai")
    found = {"type": "tool_search_output", "call_id": "s", "tools": [tool("responses")]}
    assert (await running.post("responses", body("responses", history=[SEARCH, found]))).status_code == 200


async def test_the_old_functions_get_a_function_call_and_their_result_is_a_tool_result(start):
    running = await start(Reply(calls=[Call("double", '{"value": 1}')]), persona="openai")
    completions, sent = running.openai().chat.completions, body("chat", functions=[FUNCTION])
    choice = (await completions.create(**sent)).choices[0]
    assert (choice.finish_reason, choice.message.tool_calls) == ("function_call", None)
    async with completions.stream(**sent) as stream:
        assert (await stream.get_final_completion()).choices[0].message.function_call == choice.message.function_call
    history = [choice.message.model_dump(), {"role": "function", "name": "double", "content": "2"}]
    await completions.create(**body("chat", history=history, functions=[FUNCTION], function_call={"name": "double"}))
    _, called, answer = running.server.operator.turn.messages
    assert (answer.role, answer.call_id, answer.text) == ("tool", called.calls[0].id, "2")


async def test_a_custom_tool_is_called_on_chat(start):
    running = await start(Reply(calls=[Call("run", input="ls")]), persona="openai")
    completions = running.openai().chat.completions
    message = (await completions.create(**body("chat", tools=[CUSTOM], tool_choice=CUSTOM))).choices[0].message
    history = [message.model_dump(), result("chat", message.tool_calls[0].id)]
    await completions.create(**body("chat", history=history, tools=[CUSTOM]))
    assert running.server.operator.turn.messages[1].calls[0].input == "ls"


async def test_replies_have_openais_defaults(start):
    running = await start(persona="vendors")
    echoed = (await running.post("responses", body("responses", tools=[tool("responses")], user="ada"))).json()
    assert (echoed["tools"][0]["strict"], echoed["user"], echoed["temperature"], echoed["store"]) == (1, "ada", 1, 1)
    embedded = await running.post("embeddings", {"model": "text-embedding-3-large", "input": "x"})
    assert len(embedded.json()["data"][0]["embedding"]) == 3072


async def test_white_space_between_other_blocks_is_accepted(start):
    history = [said(*({"type": "text", "text": text} for text in ("One.", "\n\n", "Two."))), USER]
    assert (await (await start(persona="anthropic")).post("messages", body("messages", history=history))).is_success
