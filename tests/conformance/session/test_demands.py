"""A target is held to what its documents demand, no more and no less."""

import json

import pytest
from aiohttp import web

from wetcheck_server.server import Server
from wetcheck_server.settings import KeyEntry, Settings

OTHER_KEY = "sk-live-5b0c44d1e9a2f7366c81"
FORCED = """
- id: forced
  covers: [own.rule]
  apis: [chat]
  stream: false
  send: {tools: [{name: look}], tool_choice: required}
  operator: [{calls: [{name: look}]}]
"""


def envelope(status, message, kind="invalid_request_error", code=None):
    details = {"message": message, "type": kind, "param": None, "code": code}
    return web.json_response({"type": "error", "error": details}, status=status)


def completion(text, finish="stop", used=5, **message):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text, "refusal": None} | message,
        "logprobs": None,
    }
    usage = {"prompt_tokens": 9, "completion_tokens": used, "total_tokens": 9 + used}
    reply = {"id": f"c-{id(choice)}-{used}", "object": "chat.completion", "created": 1_700_000_000, "model": "moses"}
    return web.json_response(reply | {"choices": [choice | {"finish_reason": finish}], "usage": usage})


def broken(results, level="must"):
    return {finding.requirement for case in results.cases for finding in case.findings if finding.level == level}


def in_place_of(status, answer):
    async def handle(request, forward):
        response = await forward()
        return answer() if response.status == status else response

    return handle


@pytest.mark.parametrize(
    ("status", "message", "outcome"),
    [
        (422, "That role is unknown.", "pass"),
        (403, "Forbidden.", "inconclusive"),
        (404, "Not found.", "inconclusive"),
        (402, "Pay first.", "inconclusive"),
        (413, "Too large.", "inconclusive"),
        (400, "Invalid API key.", "inconclusive"),
        (400, "Your credit balance is too low.", "inconclusive"),
        (400, "The model `moses` does not exist.", "inconclusive"),
    ],
)
async def test_a_refusal_passes_only_if_it_can_be_for_the_scenarios_reason(judged, front, status, message, outcome):
    url = await front(in_place_of(400, lambda: envelope(status, message)))
    results = await judged("requests/role/unknown", base_url=url, api=("chat",))
    assert {case.outcome for case in results.cases} == {outcome}
    assert results.verdict == ("conforms" if outcome == "pass" else "unjudged")


@pytest.mark.parametrize(
    ("status", "message", "kind", "verdict"),
    [
        (503, "Nobody answered.", "timeout_error", "conforms"),
        (500, "The request timed out.", "api_error", "conforms"),
        (504, "Sorry.", "api_error", "conforms"),
        (504, "Invalid API key.", "timeout_error", "fails"),
        (504, "The model is at capacity.", "api_error", "fails"),
        (500, "Something broke.", "api_error", "fails"),
    ],
)
async def test_the_deadlines_error_must_say_that_time_ran_out(judged, front, status, message, kind, verdict):
    url = await front(in_place_of(504, lambda: envelope(status, message, kind)))
    results = await judged("availability/deadline", base_url=url)
    assert (results.verdict, broken(results)) == (verdict, {"wetware.deadline"} if verdict == "fails" else set())


@pytest.fixture
async def two_keys(server):

    keys = (KeyEntry(server.key), KeyEntry(OTHER_KEY, ("moses",)))
    async with Server(Settings(port=0, models=("moses", "aaron"), keys=keys, control_token=server.token)) as running:
        yield running


@pytest.mark.parametrize(
    ("only", "requirement"),
    [("replay/another-api-key", "wetware.replay.private"), ("models/call-hidden", "wetware.models.callable")],
)
async def test_what_is_one_keys_never_reaches_another(judged, front, server, two_keys, only, requirement):
    def as_one_key(request):
        headers = {name: value.replace(OTHER_KEY, server.key) for name, value in request.headers.items()}
        return headers if request.method == "POST" else request.headers

    async def confusing(request, forward):
        return await forward(to=two_keys.url, headers=as_one_key(request))

    options = {"other_api_key": OTHER_KEY, "control_url": two_keys.url}
    assert (await judged(only, base_url=two_keys.url, **options)).verdict == "conforms"
    results = await judged(only, base_url=await front(confusing, everything=True), **options)
    assert (results.verdict, broken(results)) == ("fails", {requirement})


@pytest.mark.parametrize(
    ("second", "outcome"),
    [
        (lambda: completion("On and on", "length", 512), "fail"),
        (lambda: completion("No call from me.", used=200), "fail"),
        (lambda: completion('{"name": "look", "argu', "length", 512), "inconclusive"),
        (None, "pass"),
    ],
)
async def test_prose_that_our_cap_cut_off_is_tried_again_with_room(judged, front, own, second, outcome):
    caps = []

    async def wordy(request, forward):
        caps.append((await request.json())["max_completion_tokens"])
        if len(caps) == 1:
            return completion("Let me think about", "length", caps[0])
        call = {"id": "call_1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
        return second() if second else completion(None, "tool_calls", tool_calls=[call])

    options = {"base_url": await front(wordy), "operator": "model", "profile": "openai"}
    results = await judged("own/", scenarios=own(FORCED), **options)
    assert ([case.outcome for case in results.cases], caps) == ([outcome], [128, 512])
    assert broken(results) == ({"tools.choice.required"} if outcome == "fail" else set())


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (lambda: completion("I can't help with that.", used=7), "inconclusive"),
        (lambda: completion("I am sorry, but I can't help with that request.", used=12), "inconclusive"),
        (lambda: completion(None, refusal="I can't help with that."), "inconclusive"),
        (lambda: completion("", "content_filter", used=1), "inconclusive"),
        (lambda: completion("The keeper of the lighthouse had seen every kind of", used=16), "fail"),
    ],
)
async def test_a_model_that_declines_never_reached_the_token_limit(judged, front, answer, outcome):
    async def declining(request, forward):
        return await forward() if b'"stream"' in await request.read() else answer()

    options = {"base_url": await front(declining), "operator": "model", "profile": "openai", "api": ("chat",)}
    results = await judged("fields/max-completion-tokens", **options)
    assert [case.outcome for case in results.cases if not case.stream] == [outcome]


async def test_wetware_need_not_demand_max_tokens(judged, front):
    async def lenient(request, forward):
        return await forward(json.dumps({"max_tokens": 9} | await request.json()))

    results = await judged("requests/missing", base_url=await front(lenient), api=("messages",))
    assert (results.verdict, broken(results, "assumed")) == ("conforms", {"request.required.max-tokens"})


@pytest.mark.parametrize("direction", ["to the operator", "to the caller"])
async def test_line_ends_must_be_exact_only_in_a_custom_calls_input(judged, front, direction):
    async def normalising(request, forward):
        if direction == "to the operator":
            return await forward((await request.read()).replace(b"\\r\\n", b"\\n"))
        response = await forward()
        if b'"stream"' not in await request.read():
            response.body = response.body.replace(b"\\r\\n", b"\\n")
        return response

    url = await front(normalising)
    results = await judged(("text/unicode", "combinations/"), base_url=url)
    assert (results.verdict, broken(results, "should")) == ("conforms", {"operator.line-ends"})
    if direction == "to the caller":
        assert (await judged("custom-tools/", base_url=url)).verdict == "fails"


async def test_only_the_acceptance_is_held_against_a_target_that_our_operator_answers_in_prose(judged, front, own):
    async def ignoring(request, forward):
        return await forward(json.dumps({k: v for k, v in (await request.json()).items() if k != "response_format"}))

    variant = "{json: {body: {response_format: {type: json_object}}}}"
    scenarios = own(f"- {{id: one, covers: [own.rule], apis: [chat], refuse: {variant}}}")
    assert broken(await judged("own/", base_url=await front(ignoring), scenarios=scenarios)) == {"own.rule"}


async def test_the_text_that_our_operator_submits_unasked_is_not_held_against_the_target(judged, own):
    results = await judged("own/", scenarios=own(FORCED.replace("  operator: [{calls: [{name: look}]}]\n", "")))
    assert [(case.outcome, case.findings) for case in results.cases] == [("inconclusive", [])]
