"""Forms that real providers send raise no alarm, and the same forms with a fault still do."""

import json
import typing

import pytest
from anthropic.types import beta
from openai.types import responses as openai_types

from benchmarks.correct_samples import (
    ARGUMENTS,
    CORRECT,
    FUNCTION,
    SCHEMA,
    TOOL_BLOCKS,
    USER,
    call_item,
    chat,
    message_item,
    messages,
    responses,
    text_block,
)
from tests.conformance.judge.hosted_samples import CODE_EVENTS, block_stream
from wetcheck.judge.formats.messages import body as messages_body
from wetcheck.judge.formats.messages import stream as messages_stream
from wetcheck.judge.formats.responses import body as responses_body
from wetcheck.judge.formats.responses import stream as responses_stream

WEATHER, TIME = {"type": "function", **FUNCTION}, {"type": "function", "name": "get_time", "parameters": {}}
DEFERRED, SEARCH = {**WEATHER, "defer_loading": True}, {"type": "tool_search"}
WRAPPED = {"type": "namespace", "name": "get_weather", "tools": [WEATHER]}
RESPONSE, CHUNKS = CORRECT["responses-text"], CORRECT["chat-text-stream"]
OWN_NAMESPACE = responses({**call_item(0, ARGUMENTS[0]), "namespace": "get_weather"})
LOADED = OWN_NAMESPACE.asking(tools=[], input=[{"type": "additional_tools", "tools": [WEATHER]}])
FORMAT = {"type": "json_schema", "schema": SCHEMA}
SERVER_USE = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}}
RESULT = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []}
SUMMARY = block_stream({"type": "compaction", "content": None}, {"type": "compaction_delta", "content": "So far."})
BY_CODE = {**TOOL_BLOCKS[0], "caller": {"type": "code_execution_20250825", "tool_id": "srvtoolu_1"}}
CITING = CORRECT["messages-citation"].asking(messages=USER)
USES = CORRECT["messages-calls-stream"]
WHOLE = USES.but(body=[USES.body[0], USES.body[-1]]).set("/0/message/stop_reason", "tool_use")
ADDITION = {"type": "tool_addition", "tool": {"type": "tool_definition", "definition": USES.request["tools"][0]}}


def with_commentary(answer):
    items = {**message_item("I will look."), "id": "msg_0", "phase": "commentary"}, message_item(answer)
    return responses(*items).asking(text={"format": {"type": "json_object"}})


def piece(text):
    return {"type": "input_json_delta", "partial_json": text}


# What is sent, and the requirements that it breaks.
FORMS = {
    "a loaded tool in its own namespace": (LOADED, []),
    "a deferred tool in its own namespace": (OWN_NAMESPACE.asking(tools=[DEFERRED]).set("/tools", [WRAPPED]), []),
    "a loaded tool that is named": (
        LOADED.asking(tool_choice=(named := {"type": "function", "name": "get_weather"})).set("/tool_choice", named),
        [],
    ),
    "a plain tool in a namespace": (OWN_NAMESPACE, ["tools.offered"]),
    "a loaded tool with wrong arguments": (LOADED.set("/output/0/arguments", "{}"), ["tools.arguments.valid"]),
    "tools echoed in another order": (
        RESPONSE.asking(tools=[SEARCH, DEFERRED, TIME]).set("/tools", [TIME, WEATHER, SEARCH]),
        [],
    ),
    "a deferred tool that is not echoed": (RESPONSE.asking(tools=[SEARCH, DEFERRED]).set("/tools", [SEARCH]), []),
    "a tool that is not echoed": (RESPONSE.asking(tools=[WEATHER, TIME]).set("/tools", [TIME]), ["responses.echo"]),
    "a wrapped tool that is changed": (
        RESPONSE.asking(tools=[DEFERRED]).set("/tools", [WRAPPED]).set("/tools/0/tools/0/parameters", {}),
        ["responses.echo"],
    ),
    "commentary before JSON": (with_commentary("{}"), []),
    "commentary before prose": (with_commentary("Red."), ["output.json"]),
    "the code interpreter": (CODE_EVENTS, []),
    "a hosted item without an id": (RESPONSE.insert("/output/0", {"type": "compaction"}), ["responses.shape"]),
    "a hosted event without its text": (CODE_EVENTS.drop("/5/code"), ["responses.shape"]),
    "output_format, obeyed": (messages(text_block(ARGUMENTS[0])).asking(output_format=FORMAT), []),
    "output_format, ignored": (messages(text_block("Oslo.")).asking(output_format=FORMAT), ["output.json"]),
    "server_timeout": (CORRECT["messages-text"].set("/stop_reason", "server_timeout"), []),
    "a server tool's input": (block_stream(SERVER_USE, piece('{"query"'), piece(': "a"}')), []),
    "a server tool's broken input": (block_stream(SERVER_USE, piece("{")), ["messages.stream.input-json"]),
    "a server tool's result": (block_stream(RESULT), []),
    "a result for no call": (block_stream(RESULT).drop("/1/content_block/tool_use_id"), ["messages.shape"]),
    "text in a result": (block_stream(RESULT, {"type": "text_delta", "text": "a"}), ["messages.stream.delta-type"]),
    "a citation of a fetched page": (CITING.insert("/content/0", {**RESULT, "type": "web_fetch_tool_result"}), []),
    "a citation of no document": (CITING, ["messages.citation"]),
    "a summary": (SUMMARY, []),
    "a call by the model's code, whole at the start": (WHOLE.set("/0/message/content", [BY_CODE]), []),
    "a plain call, whole at the start": (WHOLE.set("/0/message/content", TOOL_BLOCKS[:1]), ["messages.stream.start"]),
    "a tool that is defined on the way": (
        USES.asking(tools=[], messages=[{"role": "system", "content": [ADDITION]}]),
        [],
    ),
    "no logprobs": (CORRECT["chat-text"].drop("/choices/0/logprobs"), []),
    "the finish again, beside the usage": (CHUNKS.set("/4/choices", CHUNKS.at("/3/choices")), ["chat.stream.once"]),
    "another finish, beside the usage": (
        CHUNKS.set("/4/choices", [{"index": 0, "delta": {}, "finish_reason": "length"}]),
        ["chat.stream.finish"],
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_form_breaks_what_it_should(name):
    sample, requirements = FORMS[name]
    assert sample.broken()[:1] == requirements


def test_a_summary_is_part_of_the_reply():
    assert SUMMARY.judgement().reply.document["content"] == [{"type": "compaction", "content": "So far."}]


def test_a_reply_in_mistrals_form_breaks_the_shape_and_is_still_read():
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": "Red."}]
    sample = (
        chat("", ARGUMENTS[:1]).set("/choices/0/message/content", parts).drop("/choices/0/message/tool_calls/0/type")
    )
    reply = sample.judgement().reply
    assert set(sample.broken()) == {"chat.shape"}
    assert (reply.thinking, reply.text, reply.calls[0].name) == ("Hm.", "Red.", "get_weather")


def test_an_error_in_a_list_breaks_the_envelope_and_is_still_read():
    sample = CORRECT["chat-error"].but(body=json.dumps([CORRECT["chat-error"].body]).encode())
    assert (sample.broken(), sample.judgement().reply.error.message) == (["errors.openai.envelope"], "No such model.")


def names(annotation):
    """The values of a Literal, or the `type` of each class in a union."""
    if isinstance(annotation, str):
        return {annotation}
    if fields := getattr(annotation, "__dict__", {}).get("__pydantic_fields__"):
        return names(fields["type"].annotation)
    return set().union(*map(names, typing.get_args(annotation)))


@pytest.mark.parametrize(
    ("union", "known"),
    [
        (openai_types.ResponseOutputItem, responses_body.ITEMS),
        (openai_types.ResponseStreamEvent, responses_stream.SHAPES),
        (beta.BetaContentBlock, messages_body.BLOCKS),
        (beta.BetaRawContentBlockDelta, messages_stream.PIECES),
        (beta.BetaStopReason, messages_body.FINISH),
    ],
    ids=["items", "events", "blocks", "deltas", "stop reasons"],
)
def test_the_judge_knows_every_type_that_the_sdks_have(union, known):
    assert len(names(union)) > 3
    assert names(union) <= set(known)
