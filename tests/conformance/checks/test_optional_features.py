"""The scenarios that Wetware shares with other profiles, and what a target may say that it lacks."""

import json

import msgspec
import pytest

from benchmarks.faults_harness import KEY, MODEL, serve
from benchmarks.stand_in import ObligingOperator
from tests.playing import results_of
from wetcheck.catalog import cases, files, profile
from wetcheck.checks import fidelity
from wetcheck.checks.optional_features import refused_feature
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.exchange import Exchange, Request, Response
from wetcheck.operators import Seen
from wetcheck.planning.options import Options
from wetcheck_server.errors import ApiError

IMAGE = {"messages": [{"content": [{"type": "image_url"}]}]}
CUSTOM, TOOLS = {"tools": [{"type": "custom"}]}, {"tools": [{"type": "function"}]}


@pytest.mark.parametrize("name", ["openai", "ollama", "gateway", "groq"])
def test_the_shared_topics_run_under_other_profiles_without_wetwares_requirements(name):
    played = cases.expand(files.load(), profile.load(name))
    topics = {case.scenario.id.partition("/")[0] for case in played}
    assert topics >= {"images", "custom-tools", "fidelity", "schemas", "tool-choice"}
    assert not [case.id for case in played if case.scenario.covers[0].startswith("wetware.")]
    assert "schemas/rejected/ref" not in {case.scenario.id for case in played}


@pytest.mark.parametrize(
    ("body", "status", "message", "feature"),
    [
        (IMAGE, 400, "content must be a string", "images"),
        (IMAGE, 500, "image input is not supported - hint: you may need to provide the mmproj", "images"),
        (IMAGE, 500, "list index out of range", ""),
        (CUSTOM, 400, "'type' of tool must be 'function'", "custom tools"),
        (CUSTOM, 500, "KeyError: 'function'", ""),
        (TOOLS, 400, "gemma does not support tools", "tools"),
        (TOOLS, 400, "tools.0.parameters: unknown keyword", ""),
        ({}, 400, "image input is not supported", ""),
    ],
)
def test_only_a_clear_refusal_of_a_feature_in_the_request_counts(body, status, message, feature):
    response = Response(status, {}, json.dumps({"error": {"message": message}}).encode())
    assert refused_feature(Exchange(Request("POST", "/", {}, json.dumps(body).encode()), response)) == feature


async def test_a_model_that_cannot_see_fails_no_case():
    class Blind(ObligingOperator):
        def answer(self, turn):
            if any(message.images for message in turn.messages):
                raise ApiError(500, "this model is missing data required for image input")
            return super().answer(turn)

    async with serve("vendors", [], Blind()) as server:
        options = Options(base_url=server.url, api_key=KEY, model=MODEL, profile="vendors", via=("http",))
        results = await results_of(options, "images/")
    assert {case.outcome for case in results.cases} <= {"unsupported", "skipped"}
    assert "unsupported" in {case.outcome for case in results.cases}


@pytest.mark.parametrize(
    ("arrived", "schema", "is_a_loss"),
    [
        ("messages", {"type": "object", "properties": {}, "required": ["a"]}, False),
        ("messages", {"type": "object"}, True),
        ("chat", {"type": "object", "properties": {}, "required": ["a"]}, True),
    ],
)
def test_only_a_translating_gateway_may_respell_a_schema(arrived, schema, is_a_loss):
    tool = {"name": "f", "parameters": {"type": "object", "title": "F", "required": ["a"]}}
    outgoing = Outgoing("chat", {"history": [], "tools": [tool]}, "/", {}, None)
    seen = msgspec.convert({"id": "1", "messages": [], "api": arrived, "tools": [tool | {"parameters": schema}]}, Seen)
    assert any(fidelity.to_operator(outgoing, seen)) is is_a_loss
