"""The judge on all the recorded traffic, and the reports that are made from it."""

import json
from functools import cache

import pytest

from reports import recorded
from tests.pages import ROOT
from wetcheck.exchange import Response
from wetcheck.judge import frames
from wetcheck.judge.formats.messages import body as messages_body
from wetcheck.judge.formats.messages import stream as messages_stream
from wetcheck.judge.formats.responses import body as responses_body
from wetcheck.judge.formats.responses import stream as responses_stream
from wetcheck.outcome import stored

WRITTEN = "the cassette is no true recording: its id is resp_1234, and its status `complete`"
MISTRAL = "Mistral's own form, which its profile lists as a gap; OpenAI's SDK types do not allow it"
# Each `must`, by provider, cause and cassette, with the reason why it is right.
MUSTS = {
    "openai": {
        ("responses.shape [responses] /status", "test_openai_previous_response_id"): WRITTEN,
        ("responses.shape [responses] /tool_choice|/tools", "test_openai_previous_response_id"): WRITTEN,
        ("responses.stream.sequence [responses] /sequence_number", "test_openai_responses_stream"): (
            "it was recorded in March 2025, before events were numbered, although it carries a later date"
        ),
        (
            "responses.stream.order [responses]",
            "test_openai_responses_model_mcp_list_tools_stream_backfills_missing_results",
        ): "two of three MCP listings never get their done event; the cassette tests a client's way around that",
    },
    "openrouter": {
        ("chat.stream.finish [chat]", "test_openrouter_stream_error"): (
            "two chunks in a row have the finish reason, so a client that joins chunks gets `lengthlength`"
        ),
        (
            "errors.openai.envelope [chat] /error/type",
            None,
        ): "its errors have no type, which its profile lists as a gap",
    },
    "mistral": {
        ("chat.shape [chat] /choices/*/message/tool_calls/*/type", None): MISTRAL,
        ("chat.shape [chat] /choices/*/message/content", None): MISTRAL,
    },
}


@cache
def traffic(provider):
    folder = recorded.folder() or pytest.skip("WETCHECK_SHARED is not set")
    entries = recorded.entries(folder, provider)
    return entries, recorded.judged(provider, entries).cases


@pytest.mark.parametrize("provider", recorded.PROVIDERS)
def test_each_must_in_the_traffic_has_its_reason(provider):
    _, cases = traffic(provider)
    assert all(case.is_judged for case in cases)
    found = {
        (finding.cause, None if finding.excused else case.location.rpartition("/")[2].partition(".yaml")[0])
        for case in cases
        for finding in case.findings
        if finding.level == "must"
    }
    assert found == set(MUSTS.get(provider, {}))


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_under_two_in_a_hundred_of_a_vendors_exchanges_warn(provider):
    recent = [case for entry, case in zip(*traffic(provider), strict=True) if entry["startedDateTime"] >= "2026"]
    assert len(recent) > 150
    assert sum(case.outcome == "warn" for case in recent) < 0.02 * len(recent)


def types_in(entry):
    """Of the items, blocks, events and deltas of a reply."""
    body = entry["response"]["content"]["text"]
    events = [json.loads(frame.partition("data:")[2]) for frame in frames(Response(200, {}, body.encode()))]
    document = {} if events else json.loads(body)
    parts = [event.get(name) for event in events for name in ("item", "content_block", "delta")]
    found = (*events, *parts, *document.get("output", []), *document.get("content", []))
    return {each["type"] for each in found if isinstance(each, dict) and "type" in each}


@pytest.mark.parametrize(
    ("api", "known"),
    [
        ("responses", {*responses_body.ITEMS, *responses_stream.SHAPES}),
        ("messages", {*messages_body.BLOCKS, *messages_stream.PIECES, *messages_stream.SHAPES, "ping"}),
    ],
    ids=["responses", "messages"],
)
def test_the_judge_knows_every_type_in_the_traffic(api, known):
    pairs = [pair for provider in recorded.PROVIDERS for pair in zip(*traffic(provider), strict=True)]
    found = set().union(*(types_in(entry) for entry, case in pairs if case.api == api))
    assert len(found) > 15
    assert found <= known


@pytest.mark.parametrize("provider", recorded.PROVIDERS)
def test_a_recorded_report_gives_credit_and_dates_and_holds_little_of_the_traffic(provider):
    run = stored.read(ROOT / "reports" / f"{provider}-recorded")
    assert any(name in run.target.recorded for name in recorded.RECORDERS.values())
    assert run.target.recorded.endswith(f" to {run.started[:10]}")
    causes = {finding.cause for case in run.cases for finding in case.findings}
    assert sum(len(case.evidence) for case in run.cases) <= len(causes)
