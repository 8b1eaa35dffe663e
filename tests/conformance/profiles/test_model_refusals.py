"""Personas behind a proxy that refuses fields, as current models do."""

import json
from collections import Counter

import pytest
from aiohttp import web

from tests.conformance.profiles.conftest import KEY, TOKEN
from tests.fronts import in_front_of
from tests.playing import results_of
from wetcheck.planning.options import Options
from wetcheck_server.server import Server
from wetcheck_server.settings import KeyEntry, Settings

SAMPLING = (
    *("temperature", "top_p", "top_k", "stop", "stop_sequences", "seed", "n", "max_tokens"),
    *("presence_penalty", "frequency_penalty", "logit_bias", "logprobs", "top_logprobs"),
)
UNSUPPORTED = "Unsupported parameter: '{}' is not supported with this model."


async def behind_proxy(persona, fields, message=UNSUPPORTED, *, status=400, profile="", only=""):
    """The results, and the bodies that the proxy let through."""
    passed = []

    async def proxy(request, forward):
        sent, is_messages = await request.read(), "/messages" in request.path
        try:
            body = dict(json.loads(sent))
        except (ValueError, TypeError, RecursionError):
            body = {}
        for field in fields:
            if field in body and not (is_messages and field == "max_tokens"):
                error = {"type": "invalid_request_error", "message": message.format(field), "param": None, "code": None}
                return web.json_response({"type": "error", "error": error}, status=status)
        passed.append(body)
        return await forward()

    settings = Settings(persona=persona, keys=(KeyEntry(KEY),), control_token=TOKEN)
    async with Server(settings) as server, in_front_of(server.url, proxy) as url:
        options = Options(
            base_url=url,
            api_key=KEY,
            model="moses",
            profile=profile or persona,
            control_url=server.url,
            control_token=TOKEN,
            via=("http",),
        )
        return await results_of(options, only), passed


def unsupported(results):
    return Counter((case.api, case.note.split("`")[1]) for case in results.cases if case.outcome == "unsupported")


@pytest.mark.parametrize(
    ("persona", "message", "api"),
    [("openai", UNSUPPORTED, "chat"), ("anthropic", "`{}` is deprecated for this model.", "messages")],
)
async def test_a_model_that_refuses_all_sampling_fields_conforms(persona, message, api):
    results, _ = await behind_proxy(persona, SAMPLING, message)
    assert [case.id for case in results.cases if case.outcome in ("fail", "blocked", "error")] == []
    assert results.verdict == "conforms"
    assert {(api, "temperature"), (api, "top_p")} <= unsupported(results).keys()
    assert set(unsupported(results).values()) == {1}
    assert {case.outcome for case in results.cases if "tool-choice" in case.scenario} == {"pass"}


@pytest.mark.parametrize(
    ("field", "message", "status", "only", "outcome"),
    [
        ("presence_penalty", "Argument not supported on this model: presencePenalty", 400, "penalties", "unsupported"),
        ("top_p", 'Unknown name "{}": Cannot find field.', 400, "top-p", "unsupported"),
        ("top_p", "Bad request.", 400, "top-p", "fail"),
        ("top_p", "'temperature' is not supported.", 400, "top-p", "fail"),
        ("top_p", "messages: field required, 'input': {{'{}': 0.9}}", 422, "top-p", "fail"),
        ("top_p", UNSUPPORTED, 500, "top-p", "fail"),
        ("store", UNSUPPORTED, 400, "store-false", "fail"),
    ],
)
async def test_only_a_clear_refusal_of_a_models_field_is_excused(field, message, status, only, outcome):
    results, _ = await behind_proxy("openai", [field], message, status=status, only=f"parameters/sampling/{only}")
    assert {case.outcome for case in results.cases if case.scenario.endswith(only)} == {outcome}


@pytest.mark.parametrize(("message", "verdict"), [(UNSUPPORTED, "conforms"), ("Invalid {}.", "fails")])
async def test_the_refusal_of_a_feature_must_say_that_the_model_lacks_it(message, verdict):
    results, _ = await behind_proxy(
        "openai", ["response_format"], message, only=("fields/response-format", "endpoints/")
    )
    assert results.verdict == verdict


async def test_wetware_has_no_model_that_could_refuse_a_field():
    results, _ = await behind_proxy("wetware", ["stop", "temperature"], only="extras/harmless")
    assert unsupported(results) == {}
    assert "pass" not in {case.outcome for case in results.cases if case.scenario == "extras/harmless"}


async def test_our_own_cap_is_sent_again_under_its_newer_name():
    results, passed = await behind_proxy("openai", ["max_tokens"], profile="gateway", only="fields/n")
    assert {case.outcome for case in results.cases} == {"pass"}
    assert [body["max_completion_tokens"] for body in passed if "n" in body] == [16, 16]


async def test_a_profiles_own_cap_is_sent_to_a_script_too(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: wetware\nmax_tokens: 900")
    _, passed = await behind_proxy("wetware", [], profile=str(tmp_path / "mine.yaml"), only="endpoints/chat")
    assert {body.get("max_tokens") for body in passed if body.get("messages")} == {900}
