"""A target does not fail for a choice that is left to it, and a target that cannot work does not pass."""

import asyncio
import json

import pytest
from aiohttp import web

from wetcheck.outcome.baseline import Baseline
from wetcheck.results import Finding


def error(status):
    details = {"message": "No.", "type": "api_error", "param": None, "code": None}
    return web.json_response({"type": "error", "error": details}, status=status)


def always(status):
    async def answer(request, forward):
        return error(status)

    return answer


async def test_a_wetware_is_sent_no_token_limit_that_it_does_not_document(judged, front):
    async def strict(request, forward):
        is_undocumented = b'_tokens"' in await request.read() and "messages" not in request.path
        return error(422) if is_undocumented else await forward()

    assert (await judged("endpoints/", base_url=await front(strict), operator="model")).verdict == "conforms"


async def test_a_target_that_takes_more_for_a_replay_is_not_failed(judged, front):
    replies = {}

    async def replaying(request, forward):
        body = await request.read()
        replies[body] = replies.get(body) or await forward()
        return web.Response(status=replies[body].status, headers=replies[body].headers, body=replies[body].body)

    results = await judged("replay/another-idempotency-key", base_url=await front(replaying), api=("chat",))
    assert [finding.level for finding in results.cases[0].findings] == ["assumed"] * 2


@pytest.mark.parametrize("operator", ["control", "none"])
async def test_a_target_that_refuses_everything_passes_nothing(judged, front, operator):
    url = await front(always(400), everything=True)
    results = await judged(("requests/", "extras/"), base_url=url, operator=operator, api=("chat",))
    assert results.verdict != "conforms"
    assert "pass" not in {case.outcome for case in results.cases}


async def test_refusals_for_a_mistyped_model_pass_nothing(judged):
    results = await judged(("requests/missing", "models/"), model="mistyped", operator="none")
    assert (results.verdict, results.reasons) == ("unjudged", ["the target has no model `mistyped`; it lists moses"])


@pytest.mark.parametrize(
    ("status", "verdict", "cause"),
    [
        (429, "unjudged", "stays busy or down (429: No.)"),
        (502, "unjudged", "stays busy or down (502: No.)"),
        (500, "unjudged", "answers an invalid request and the list of models alike (500: No.)"),
    ],
)
async def test_one_status_for_everything_is_one_reason(judged, front, status, verdict, cause):
    results = await judged("endpoints/", base_url=await front(always(status), everything=True), timeout=1)
    (reason,) = results.reasons
    assert results.verdict == verdict
    assert cause in reason


async def test_an_invalid_request_that_gets_as_far_as_503_is_not_passed(judged, front):
    results = await judged("requests/role/unknown", base_url=await front(always(503)), operator="offline")
    assert results.verdict == "unjudged"
    assert "an invalid request got as far as 503" in results.reasons[0]


async def test_a_wrong_key_is_named_although_the_body_is_checked_first(judged, front):
    async def body_first(request, forward):
        return error(400) if await request.read() == b"{}" else await forward()

    results = await judged("endpoints/", base_url=await front(body_first, everything=True), api_key="sk-mistyped")
    assert results.verdict == "unjudged"
    assert "refused the API key" in results.reasons[0]


async def test_an_offline_target_that_keeps_the_caller_waiting_fails(judged, front, monkeypatch):
    async def queueing(request, forward):
        await asyncio.sleep(0.1)
        return await forward()

    monkeypatch.setattr("wetcheck.checks.attempt.AT_ONCE_SECONDS", 0.05)
    results = await judged("availability/lease-expired", base_url=await front(queueing), api=("chat",))
    assert results.verdict == "fails"
    assert [finding.required for finding in results.cases[0].findings] == ["503 at once"]


async def test_a_list_that_shows_a_key_what_it_cannot_retrieve_fails(judged, front):
    async def unfiltered(request, forward):
        if request.path == "/v1/models":
            models = [{"id": name, "object": "model", "created": 1, "owned_by": "x"} for name in ("moses", "aaron")]
            return web.json_response({"object": "list", "data": models})
        return error(404) if request.path == "/v1/models/aaron" else await forward()

    results = await judged("models/list-hidden", base_url=await front(unfiltered, everything=True), other_api_key="k")
    assert [finding.requirement for finding in results.cases[0].findings] == ["wetware.models.visible"]


async def test_a_known_repeated_id_is_excused_whichever_case_it_lands_on(judged, front, own, tmp_path):
    async def one_id(request, forward):
        return web.json_response(json.loads((await forward()).body) | {"id": "same"})

    scenarios = own("".join(f"- {{id: {name}, covers: [own.rule], apis: [chat], stream: false}}\n" for name in "ab"))
    (tmp_path / "known.yaml").write_text('failures: {"own/a [chat, plain, http]": [ids.unique]}')
    options = {"scenarios": scenarios, "baseline": str(tmp_path / "known.yaml"), "concurrency": 1}
    assert (await judged("own/", base_url=await front(one_id), **options)).verdict == "conforms"
    assert "no longer fails ids.unique" in (await judged("own/", **options)).reasons[0]


def test_a_known_repeated_id_says_nothing_of_another_api():
    known = Baseline(failures={"own/a [chat, plain, http]": ["ids.unique"]})
    repeated = Finding("ids.unique", "must", "an id is repeated", "breaks")
    assert known.excuses("own/b [chat, stream, http]", repeated)
    assert not known.excuses("own/a [messages, plain, http]", repeated)


async def test_a_case_that_the_model_cut_short_makes_no_entry_stale(judged, front, own, tmp_path):
    async def misnaming(request, forward):
        return web.json_response(json.loads((await forward()).body) | {"object": "reply"})

    calling = "send: {tools: [{name: look}]}, operator: [{calls: [{name: look}]}]"
    scenarios = own(f"- {{id: one, covers: [own.rule], apis: [chat], stream: false, {calling}}}")
    (tmp_path / "known.yaml").write_text('failures: {"own/one [chat, plain, http]": [chat.shape, own.rule]}')
    options = {"scenarios": scenarios, "baseline": str(tmp_path / "known.yaml"), "operator": "model"}
    results = await judged("own/", base_url=await front(misnaming), **options)
    assert [(case.outcome, case.note) for case in results.cases] == [("fail", "the model made no call")]
    assert (results.verdict, results.reasons) == ("conforms", [])
