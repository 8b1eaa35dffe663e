"""Each requirement is tripped by a wrong exchange, and little else is."""

import pytest

from benchmarks.correct_samples import (
    ANTHROPIC_ERROR,
    ARGUMENTS,
    CORRECT,
    CUSTOM_ITEM,
    FUNCTION,
    OPENAI_ERROR,
    REASONING_ITEM,
    SCHEMA,
    TEXT,
    THINKING_BLOCK,
    WETWARE,
    chat,
    message_item,
    responses,
)
from benchmarks.sample import DONE, ledger
from tests.conformance.judge.hosted_samples import CODE_EVENTS

CHAT, CALLS = CORRECT["chat-text"], CORRECT["chat-calls"]
CHUNKS, CALL_CHUNKS = CORRECT["chat-text-stream"], CORRECT["chat-calls-stream"]
RESPONSE, CUSTOM = CORRECT["responses-text"], CORRECT["responses-custom"]
EVENTS, CALL_EVENTS = CORRECT["responses-text-stream"], CORRECT["responses-calls-stream"]
MESSAGE, USES = CORRECT["messages-text"], CORRECT["messages-calls"]
BLOCKS, USE_BLOCKS = CORRECT["messages-text-stream"], CORRECT["messages-calls-stream"]
ERROR, VECTORS, LINES = CORRECT["chat-error"], CORRECT["embeddings"], CORRECT["ollama-text-stream"]

CALL, DELTA = "/choices/0/message/tool_calls/0", "/choices/0/delta/tool_calls/0"
NAMED = {"type": "function", "function": {"name": "get_weather"}}
OTHER = {"type": "function", "function": {"name": "other"}}
TOKEN = {"token": "Hi", "logprob": -0.5, "bytes": [72, 105], "top_logprobs": []}
LONG = "one more word " * 400
KEY = "sk-test-0123456789abcdef"
INVALID = {"error": {**OPENAI_ERROR["error"], "type": "invalid_request_error"}}


def shaped(strict):
    return {"type": "json_schema", "json_schema": {"name": "place", "schema": SCHEMA, "strict": strict}}


def wetware(sample):
    return (sample.set("/usage", None) if "total_tokens" in str(sample.body) else sample).but(**WETWARE)


WRONG = {
    "http.complete": [CHUNKS.drop("/-1").but(ending=ending) for ending in ("cut", "timeout", "oversize")],
    "http.status": [CHAT.but(status=201), CHAT.but(status=302), ERROR.but(status=200)],
    "http.content-type": [
        CHUNKS.labelled("application/json"),
        CHAT.asking(stream=True),
        CHUNKS.asking(stream=False),
        CHAT.but(body=CHAT.bytes() + b"\n\ndata: [DONE]\n\n").labelled("text/event-stream"),
        CHAT.but(body=b"<html>Sign in</html>").labelled("text/html"),
        EVENTS.but(body=b"<html>Sign in</html>"),
        ERROR.labelled("text/plain"),
        LINES.labelled("application/json"),
    ],
    "http.charset": [CHUNKS.labelled("text/event-stream"), CHAT.labelled("application/json; charset=latin-1")],
    "http.json": [CHAT.but(body=CHAT.bytes()[:-1]), CHAT.but(body=b""), CHAT.rewritten(b"13", b"NaN")],
    "json.names": [
        CHAT.rewritten(b'"content":', b'"content": "", "content":'),
        BLOCKS.rewritten(b'"index": 0', b'"index": 1, "index": 0'),
        ERROR.rewritten(b'"code":', b'"code": null, "code":'),
        chat(calls=['{"city": 7, "city": "Oslo"}']),
    ],
    "http.no-key": [
        ERROR.set("/error/message", f"Bad key {KEY}.").but(request_headers={"authorization": f"Bearer {KEY}"}),
        MESSAGE.but(request_headers={"x-api-key": KEY}, headers={"x-caller": KEY}),
    ],
    "http.not-shared": [CHAT.but(headers={"cache-control": "public, max-age=60"})],
    "errors.no-trace": [
        ERROR.set("/error/message", trace)
        for trace in ("Traceback (most recent call last):", "TypeError\n    at run (/app/a.js:7:1)")
    ],
    "errors.openai.type": [ERROR.but(status=504, body=INVALID)],
    "reply.time": [CHAT.set("/created", 0), RESPONSE.set("/completed_at", RESPONSE.at("/created_at") - 5)],
    "reply.replayable": [
        CHAT.set("/choices/0/message/tool_calls", []),
        CALLS.set(f"{CALL}/id", "c" * 65),
        USES.set("/content/0/id", "functions.get_weather:0"),
        USES.insert("/content/0", {"type": "text", "text": ""}),
        CORRECT["responses-calls"].insert("/output/0", message_item("")),
    ],
    "sse.encoding": [CHUNKS.rewritten("ü".encode(), b"\xfc")],
    "sse.bom": [CHUNKS.but(body=b"\xef\xbb\xbf" + CHUNKS.bytes())],
    "sse.field": [CHUNKS.insert("/1", 'error: {"code": 500}'), CHUNKS.insert("/1", '{"error": "down"}')],
    "sse.terminated": [CHUNKS.but(body=CHUNKS.bytes()[:-1])],
    "sse.data": [CHUNKS.insert("/1", "data: {"), CHUNKS.insert("/1", "data: []"), CHUNKS.insert("/1", "data:")],
    "stream.no-done": [EVENTS.insert("/99", DONE), BLOCKS.insert("/99", DONE)],
    "errors.openai.envelope": [
        ERROR.but(body=OPENAI_ERROR["error"]),
        ERROR.but(body=[OPENAI_ERROR]),
        ERROR.set("/error", "No."),
        ERROR.but(body=b"Internal Server Error").labelled("text/plain"),
    ],
    "errors.openai.fields": [ERROR.set("/error/code", 500), ERROR.drop("/error/param")],
    "errors.anthropic.envelope": [CORRECT["messages-error"].drop("/type")],
    "errors.anthropic.type": [CORRECT["messages-error"].but(status=401)],
    "errors.ollama.envelope": [CORRECT["ollama-error"].but(body=OPENAI_ERROR)],
    "errors.message": [ERROR.set("/error/message", "")],
    "errors.before-stream": [CHUNKS.but(body=[INVALID, DONE])],
    "ids.unique": [CORRECT["responses-calls"].set("/output/1/id", "fc_0")],
    "reply.not-empty": [chat(""), responses()],
    "reply.text-intact": [chat("Gr\ufffd\ufffdße"), CHAT.rewritten("ü".encode(), rb"\ud83d")],
    "reply.known-types": [
        BLOCKS.set("/2/delta/type", "text"),
        BLOCKS.set("/2/type", "content_delta"),
        USES.set("/content/0/type", "tool_call"),
        CORRECT["responses-calls"].set("/output/0/type", "tool_call"),
    ],
    "finish.calls": [
        CALLS.set("/choices/0/finish_reason", "stop"),
        CHAT.set("/choices/0/finish_reason", "tool_calls"),
        USE_BLOCKS.set("/-2/delta/stop_reason", "end_turn"),
        MESSAGE.set("/stop_reason", "tool_use"),
    ],
    "usage.total": [CHAT.set("/usage/total_tokens", 9), RESPONSE.set("/usage/input_tokens", 1)],
    "usage.plausible": [
        BLOCKS.set("/0/message/usage/input_tokens", 0),
        RESPONSE.set("/usage/input_tokens_details/cached_tokens", 10),
    ],
    "usage.reported": [CHAT.drop("/usage")],
    "tools.offered": [
        CALLS.set(f"{CALL}/function/name", "other"),
        CUSTOM.drop("/output/0/namespace"),
        responses({**CUSTOM_ITEM, "namespace": None, "name": "get_weather"}),
    ],
    "tools.call-id": [CALLS.set(f"{CALL}/id", ""), USES.set("/content/1/id", "toolu_0")],
    "tools.call-id.fresh": [CALLS.asking(messages=[{"role": "tool", "tool_call_id": "call_0", "content": "1"}])],
    "tools.choice.none": [CALLS.asking(tool_choice="none"), USES.asking(tool_choice={"type": "none"})],
    "tools.choice.required": [EVENTS.asking(tool_choice="required"), MESSAGE.asking(tool_choice={"type": "any"})],
    "tools.choice.named": [CHAT.asking(tool_choice=NAMED), USES.asking(tool_choice={"type": "tool", "name": "other"})],
    "tools.choice.allowed": [
        CALLS.asking(tool_choice={"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": [OTHER]}})
    ],
    "tools.parallel.off": [
        CALL_CHUNKS.asking(parallel_tool_calls=False),
        USES.asking(tool_choice={"type": "auto", "disable_parallel_tool_use": True}),
    ],
    "tools.arguments.strict": [
        chat(calls=['{"city": 1}']).asking(tools=[{"type": "function", "function": {**FUNCTION, "strict": True}}])
    ],
    "tools.arguments.valid": [chat(calls=[arguments]) for arguments in ("{}", "{", "[]", "")],
    "output.json": [CHAT.asking(response_format={"type": "json_object"}), LINES.asking(format="json")],
    "output.json-schema": [chat("{}").asking(response_format=shaped(True))],
    "output.json-schema.loose": [chat("{}").asking(response_format=shaped(False))],
    "params.n": [CHAT.asking(n=2), CHUNKS.asking(n=2)],
    "params.include-usage": [CHUNKS.drop("/-2")],
    "params.max-tokens": [MESSAGE.asking(max_tokens=3), LINES.asking(options={"num_predict": 3})],
    "params.max-completion-tokens": [CHAT.asking(max_completion_tokens=3)],
    "params.max-output-tokens": [RESPONSE.asking(max_output_tokens=3)],
    "params.cut-off": [RESPONSE.asking(max_output_tokens=4)],
    "params.stop": [CHUNKS.asking(stop=","), MESSAGE.asking(stop_sequences=[","])],
    "params.logprobs": [CHAT.asking(logprobs=True)],
    "chat.shape": [
        CHAT.set("/created", 1790000000.5),
        CHAT.set("/created", 1790000000000),
        CALLS.set(f"{CALL}/function/arguments", {}),
        CHUNKS.set("/1/object", "chat.completion"),
        CHUNKS.set("/1/choices/0/finish_reason", ""),
        CHUNKS.drop("/-2/choices"),
        CALL_CHUNKS.rewritten(b'"tool_calls": [{"index": 0, ', b'"tool_calls": [{'),
        CALL_CHUNKS.rewritten(b'"tool_calls": [{"index": 0', b'"tool_calls": [{"index": -1'),
    ],
    "chat.shape.strict": [CHAT.drop("/choices/0/message/refusal")],
    "chat.choices": [CHAT.set("/choices", []), CHAT.set("/choices/0/index", 1), CHAT.repeat("/choices/0")],
    "chat.logprobs": [
        chat("Hi").set("/choices/0/logprobs", {"content": [{**TOKEN, **change}]})
        for change in ({"logprob": 1}, {"token": "Ho"}, {"token": "H", "bytes": [72]})
    ],
    "chat.stream.id": [CHUNKS.set("/2/id", "chatcmpl-2")],
    "chat.stream.constant": [CHUNKS.set("/2/model", "n")],
    "chat.stream.role": [CHUNKS.drop("/0")],
    "chat.stream.once": [CHUNKS.repeat("/0"), CALL_CHUNKS.set(f"/2{DELTA}/function/name", "")],
    "chat.stream.finish": [CHUNKS.drop("/3"), CHUNKS.repeat("/3"), CHUNKS.swap("/2")],
    "chat.stream.done": [CHUNKS.drop("/-1"), CHUNKS.repeat("/-1"), CHUNKS.swap("/4")],
    "chat.stream.call-index": [
        CALL_CHUNKS.rewritten(b'[{"index": 1', b'[{"index": 0'),
        CALL_CHUNKS.rewritten(b'[{"index": 1', b'[{"index": 2'),
    ],
    "chat.stream.call-start": [
        CALL_CHUNKS.drop("/1"),
        CALL_CHUNKS.drop(f"/1{DELTA}/type"),
        CALL_CHUNKS.set(f"/2{DELTA}/type", None),
        CALL_CHUNKS.set(f"/2{DELTA}/id", "call_7"),
    ],
    "chat.stream.call-name": [CALL_CHUNKS.set(f"/2{DELTA}/function/name", "get_weather")],
    "chat.stream.usage-last": [CHUNKS.swap("/3"), CHUNKS.repeat("/4")],
    "chat.stream.event-name": [CHUNKS.rewritten(b"data: {", b"event: chunk\ndata: {")],
    "responses.shape": [
        RESPONSE.drop("/tools"),
        RESPONSE.drop("/output/0/content/0/annotations"),
        RESPONSE.set("/usage/output_tokens_details", None),
        CALL_EVENTS.drop("/3/output_index"),
        EVENTS.drop("/1/response/output"),
    ],
    "responses.shape.strict": [EVENTS.drop("/4/logprobs"), RESPONSE.set("/status", None)],
    "responses.status": [
        RESPONSE.set("/status", "incomplete"),
        RESPONSE.set("/status", "in_progress"),
        RESPONSE.set("/incomplete_details", {"reason": "max_output_tokens"}),
        RESPONSE.set("/output/0/status", "in_progress"),
    ],
    "responses.echo": [
        RESPONSE.set("/instructions", "Obey."),
        RESPONSE.set("/previous_response_id", "resp_0"),
        RESPONSE.set("/tool_choice", "none"),
        RESPONSE.set("/tools", []),
        RESPONSE.drop("/tools/0/parameters/required"),
    ],
    "responses.stream.event-name": [EVENTS.but(form="sse"), EVENTS.rewritten(b"event: response.created", b"event: x")],
    "responses.stream.sequence": [EVENTS.drop("/0/sequence_number"), EVENTS.set("/-1/sequence_number", 3)],
    "responses.stream.sequence-step": [EVENTS.set("/-1/sequence_number", 99)],
    "responses.stream.order": [
        *(EVENTS.drop(f"/{place}").renumbered() for place in (0, 2, 3, 6, 7, 8)),
        *(EVENTS.repeat(f"/{place}").renumbered() for place in (0, 2, 3, 6, 7, 8)),
        CALL_EVENTS.drop("/5").renumbered(),
    ],
    "responses.stream.reasoning": [CORRECT["responses-reasoning-stream"].drop("/3").renumbered()],
    "responses.stream.hosted": [
        CODE_EVENTS.set("/4/delta", "2"),
        CODE_EVENTS.set("/3/item_id", "ci_2"),
        CODE_EVENTS.set("/3/output_index", 1),
        CODE_EVENTS.set("/3/type", "response.web_search_call.searching"),
        CODE_EVENTS.swap("/5").renumbered(),
    ],
    "responses.stream.cut-off": [CORRECT["responses-cut-off"].drop(f"/{place}").renumbered() for place in (7, 8)],
    "responses.stream.index": [
        CALL_EVENTS.set("/8/output_index", 0),
        CALL_EVENTS.rewritten(b'"output_index": 1', b'"output_index": 0'),
        EVENTS.set("/4/content_index", 1),
    ],
    "responses.stream.response-id": [EVENTS.set("/-1/response/id", "resp_2")],
    "responses.stream.constant": [EVENTS.set("/-1/response/model", "n")],
    "responses.stream.item-id": [EVENTS.set("/8/item/id", "msg_2"), EVENTS.set("/4/item_id", "msg_2")],
    "responses.stream.item-identity": [CALL_EVENTS.set("/2/item/call_id", "call_7")],
    "responses.stream.sum": [EVENTS.set("/4/delta", "x"), CALL_EVENTS.drop("/3").renumbered()],
    "responses.stream.final": [
        EVENTS.set("/-1/response/output", []),
        CALL_EVENTS.set("/-1/response/output/1/arguments", ARGUMENTS[0]),
    ],
    "responses.stream.status": [
        EVENTS.set("/0/response/status", "completed"),
        EVENTS.set("/-1/type", "response.failed"),
    ],
    "responses.stream.end": [EVENTS.drop("/-1"), EVENTS.repeat("/-1").renumbered()],
    "embeddings.shape": [VECTORS.drop("/data/0/index"), VECTORS.drop("/usage")],
    "embeddings.count": [VECTORS.drop("/data/1"), CORRECT["ollama-embed"].drop("/embeddings/1")],
    "embeddings.index": [VECTORS.set("/data/1/index", 0)],
    "embeddings.vector": [
        VECTORS.drop("/data/1/embedding/0"),
        CORRECT["embeddings-base64"].set("/data/0/embedding", "AAA="),
        CORRECT["embeddings-base64"].set("/data/0/embedding", "AADAfwAAwH8="),
    ],
    "embeddings.encoding": [VECTORS.asking(encoding_format="base64")],
    "embeddings.dimensions": [VECTORS.asking(dimensions=1)],
    "models.shape": [
        CORRECT["models"].drop("/object"),
        CORRECT["models"].set("/data/0/id", ""),
        CORRECT["anthropic-model"].set("/created_at", "yesterday"),
    ],
    "models.shape.strict": [CORRECT["anthropic-model"].drop("/lifecycle")],
    "models.distinct": [CORRECT["models"].repeat("/data/0")],
    "models.page": [CORRECT["anthropic-models"].set("/last_id", None)],
    "models.same-id": [CORRECT["model"].set("/id", "other")],
    "messages.shape": [
        BLOCKS.drop("/-2/usage"),
        BLOCKS.drop("/0/message/usage/input_tokens"),
        CORRECT["messages-thinking"].drop("/content/0/signature"),
        CORRECT["messages-thinking-stream"].drop("/4"),
    ],
    "messages.shape.strict": [MESSAGE.drop("/stop_sequence")],
    "messages.stop-reason": [MESSAGE.set("/stop_reason", None), BLOCKS.set("/-2/delta/stop_reason", None)],
    "messages.stop-sequence": [MESSAGE.set("/stop_reason", "stop_sequence"), MESSAGE.set("/stop_sequence", "x")],
    "messages.citation": [CORRECT["messages-citation"].set("/content/0/citations/0/start_char_index", 0)],
    "messages.stream.event-name": [BLOCKS.but(form="sse")],
    "messages.stream.order": [BLOCKS.drop(f"/{place}") for place in (0, 1, 4, 5)] + [BLOCKS.repeat("/4")],
    "messages.stream.overlap": [USE_BLOCKS.swap("/4")],
    "messages.stream.start": [BLOCKS.set("/0/message/stop_reason", "end_turn")],
    "messages.stream.block-start": [BLOCKS.set("/1/content_block/text", "Oh. ")],
    "messages.stream.index": [USE_BLOCKS.rewritten(b'"index": 1', b'"index": 2'), BLOCKS.set("/2/index", 1)],
    "messages.stream.delta-type": [BLOCKS.set("/2/delta", {"type": "input_json_delta", "partial_json": "{"})],
    "messages.stream.input-json": [USE_BLOCKS.drop("/3")],
    "messages.stream.usage": [BLOCKS.set("/0/message/usage/output_tokens", 5)],
    "messages.stream.end": [BLOCKS.drop("/-1"), BLOCKS.repeat("/-1"), BLOCKS.insert("/99", ANTHROPIC_ERROR)],
    "count-tokens.shape": [CORRECT["count-tokens"].set("/input_tokens", "9")],
    "ollama.shape": [CORRECT["ollama-text"].drop("/message"), LINES.set("/0/created_at", 1)],
    "ollama.shape.strict": [
        LINES.drop("/1/prompt_eval_count"),
        CORRECT["ollama-show"].set("/model_info", None),
        CORRECT["ollama-version"].set("/version", "llama 1.0"),
    ],
    "ollama.stream.lines": [LINES.insert("/1", "data: {}")],
    "ollama.stream.constant": [LINES.set("/1/model", "n")],
    "ollama.done": [LINES.set("/1/done", False), LINES.repeat("/1"), CORRECT["ollama-pull"].drop("/1")],
    "wetware.usage.null": [
        CHAT.but(**WETWARE),
        EVENTS.but(**WETWARE),
        wetware(CHAT).drop("/usage"),
        wetware(RESPONSE).drop("/usage"),
    ],
    "wetware.usage.approximate": [BLOCKS.but(groups=WETWARE["groups"])],
    "wetware.reply.text-or-calls": [
        wetware(chat(TEXT, ARGUMENTS)),
        wetware(CHAT.set("/choices/0/message/refusal", "No.")),
        wetware(RESPONSE.insert("/output/0/content/0", {"type": "refusal", "refusal": "No."})),
    ],
    "wetware.reply.call-limit": [wetware(chat(calls=ARGUMENTS[:1] * 9))],
    "wetware.reply.named-once": [wetware(CALLS.asking(tool_choice=NAMED))],
    "wetware.reply.arguments": [wetware(chat(calls=["{}"]))],
    "wetware.reply.numbers": [
        wetware(chat(calls=[f'{{"city": "Oslo", "n": {number}}}'])) for number in ("1e-309", "2e308", "1" * 129)
    ],
    "wetware.reply.custom-input": [wetware(CUSTOM.set("/output/0/input", ""))],
    "wetware.reply.no-reasoning": [
        wetware(CHAT.set("/choices/0/message/reasoning_content", "Hmm.")),
        wetware(responses({**REASONING_ITEM, "encrypted_content": "x"}, message_item(TEXT))),
    ],
    "wetware.reply.no-hints": [wetware(RESPONSE.asking(prompt_cache_key="k").set("/prompt_cache_key", "k"))],
    "wetware.reply.not-stored": [wetware(RESPONSE.set("/store", True))],
    "wetware.reply.model": [wetware(CHAT.set("/model", "n"))],
    "wetware.stream.no-done": [wetware(BLOCKS.insert("/99", DONE))],
    "wetware.reply.whole": [
        wetware(CHAT.set("/choices/0/finish_reason", "content_filter")),
        wetware(CALLS.set("/choices/0/finish_reason", "length")),
        wetware(RESPONSE.set("/status", "incomplete").set("/incomplete_details", {"reason": "content_filter"})),
        *(wetware(MESSAGE.set("/stop_reason", reason)) for reason in ("max_tokens", "refusal", "pause_turn")),
    ],
    "wetware.stream.no-keystrokes": [
        wetware(BLOCKS.insert("/1", {"type": "operator_typing"})),
        wetware(BLOCKS.insert("/0", ": operator last seen at 10:02")),
    ],
    "wetware.errors.private": [
        wetware(ERROR.but(status=503).set("/error/message", "The operator's browser is closed.")),
        wetware(ERROR.but(status=429).set("/operator", {"operator_location": "Oslo"})),
        ERROR.but(status=504, groups=WETWARE["groups"], headers={"x-last-seen": "10:02"}),
        wetware(ERROR.but(status=404).set("/error/message", "No such model. Operator last seen at noon.")),
        wetware(ERROR.but(status=429).set("/error/message", "The operator at 203.0.113.7 is busy.")),
    ],
    "wetware.errors.status": [wetware(ERROR.set("/error/code", "model_unavailable"))],
    "reply.no-markup": [chat("<think>Hm.</think>Red."), chat("Red.<|im_end|>", stream=True, split=list)],
    "reply.nothing-unasked": [
        CHUNKS.asking(stream_options=None),
        EVENTS.insert("/0", {"type": "ping"}),
        CHAT.set("/choices/0/message/reasoning", "Hm.").asking(reasoning_effort="none"),
        CHAT.set("/choices/0/message/function_call", {"name": "get_weather", "arguments": "{}"}),
        CHAT.but(request_headers={"accept-encoding": "gzip"}, headers={"content-encoding": "br"}),
        CORRECT["messages-thinking-stream"].asking(thinking={"type": "disabled"}),
        CORRECT["ollama-text"].set("/message/thinking", "Hm.").asking(think=False),
        LINES.rewritten(b"}\n", b"}\n\n"),
        MESSAGE.asking(tools=[]).insert(
            "/content/0", {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}}
        ),
    ],
    "reply.no-unasked-thinking": [MESSAGE.insert("/content/0", THINKING_BLOCK)],
    "prompt.whole": [
        CHAT.asking(messages=[{"role": "user", "content": LONG}]),
        EVENTS.asking(input=[{"type": "function_call_output", "call_id": "c", "output": LONG}]),
        BLOCKS.asking(system=[{"type": "text", "text": LONG}]),
        LINES.asking(messages=[{"role": "user", "content": LONG}]),
    ],
}


def test_every_requirement_of_the_judge_has_a_wrong_exchange():
    # Those of Open Responses are in test_open_responses.py.
    assert set(WRONG) == {name for name, (group, _) in ledger().items() if group != "open-responses"}


@pytest.mark.parametrize(
    ("requirement", "sample"),
    [
        pytest.param(requirement, sample, id=f"{requirement}-{place}")
        for requirement, samples in WRONG.items()
        for place, sample in enumerate(samples)
    ],
)
def test_a_fault_breaks_its_requirement_and_at_most_one_more(requirement, sample):
    broken = sample.broken()
    assert requirement in broken
    assert len(broken) <= 2, broken


def test_a_breach_says_where_it_lies_what_was_required_and_what_came():
    breach = CALL_EVENTS.set("/6/item/id", "fc_2").judgement().breaches[0]
    assert (breach.requirement, breach.event) == ("responses.stream.item-id", 7)
    assert (breach.where, breach.required, breach.got) == (
        "event 7, response.output_item.done, /item/id",
        '"fc_0"',
        '"fc_2"',
    )


def test_a_fault_in_every_chunk_is_one_breach():
    sample = chat("x" * 500, stream=True, split=list).rewritten(b"chat.completion.chunk", b"chunk")
    assert sample.broken() == ["chat.shape"]


def test_members_that_one_object_lacks_are_one_breach():
    (breach,) = RESPONSE.drop("/tools").drop("/tool_choice").drop("/parallel_tool_calls").judgement().breaches
    assert breach.message == "the JSON lacks tools, tool_choice, parallel_tool_calls"


def test_long_texts_are_shown_where_they_part():
    text = "a" * 5000 + "b" + "c" * 5000
    sample = responses(message_item(text), stream=True).set("/5/delta", "X" + "c" * 5000)
    (breach,) = sample.judgement().breaches
    assert "aXc" in breach.required and "abc" in breach.got and len(breach.got) < 200


@pytest.mark.parametrize("sample", [CHAT, EVENTS, BLOCKS, CORRECT["models"]])
def test_an_html_page_or_a_broken_connection_is_exactly_one_breach(sample):
    assert sample.but(body=b"<!doctype html>").labelled("text/html").broken() == ["http.content-type"]
    assert sample.but(body=sample.bytes()[:40], ending="cut").broken() == ["http.complete"]


def test_a_response_that_ran_out_is_not_also_blamed_for_what_it_never_reached():
    sample = RESPONSE.asking(max_output_tokens=4, tool_choice="required").set("/tool_choice", "required")
    assert sample.broken() == ["params.cut-off"]
