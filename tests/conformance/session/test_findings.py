"""Each check that the harness adds to the judge's fails on a wrong exchange."""

import asyncio
import json

import pytest
from aiohttp import web

from wetcheck.checks import fidelity
from wetcheck.drivers.driver import View
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.judge.judgement import Call, Reply

REFUSAL = {"error": {"message": "No.", "type": "invalid_request_error", "param": None, "code": None}}
CONVERSATION = """
- id: one
  covers: [own.rule]
  apis: [chat]
  stream: false
  send:
    system: Be brief.
    history: [{user: First.}, {assistant: Second.}]
    user: Third.
    tools: [{name: look, description: Looks., parameters: {type: object, properties: {at: {type: integer}}}}]
    tool_choice: required
    parallel_tool_calls: false
  operator: [{calls: [{name: look, arguments: {at: 1}}]}]
"""
REFUSED = "- {id: one, covers: [own.rule], apis: [chat], stream: false, refuse: {bad: {body: {messages: 7}}}}"


def broken(results):
    return {finding.requirement for case in results.cases for finding in case.findings if finding.level == "must"}


@pytest.mark.parametrize(
    "change",
    [
        lambda body: body["messages"].pop(0),
        lambda body: body["messages"].pop(2),
        lambda body: body["messages"].reverse(),
        lambda body: body["messages"][2].update(role="user"),
        lambda body: body["messages"][3].update(content="Thi"),
        lambda body: body["tools"][0]["function"].pop("description"),
        lambda body: body["tools"][0]["function"]["parameters"]["properties"]["at"].update(type="number"),
        lambda body: body.update(tool_choice="auto"),
        lambda body: body.pop("parallel_tool_calls"),
    ],
)
async def test_a_request_that_changes_on_its_way_to_the_operator(judged, front, own, change):
    async def changing(request, forward):
        body = await request.json()
        change(body)
        return await forward(json.dumps(body))

    results = await judged("own/", base_url=await front(changing), scenarios=own(CONVERSATION))
    assert broken(results) == {"operator.sees-request"}


@pytest.mark.parametrize(
    ("scenario", "old", "new"),
    [
        (CONVERSATION, b":1}", b":2}"),
        ("- {id: one, covers: [own.rule], apis: [chat], stream: false}", b"operator", b"model"),
    ],
    ids=["arguments", "text"],
)
async def test_a_reply_that_changes_on_its_way_to_the_caller(judged, front, own, scenario, old, new):
    async def changing(request, forward):
        response = await forward()
        response.body = response.body.replace(old, new)
        return response

    results = await judged("own/", base_url=await front(changing), scenarios=own(scenario))
    assert broken(results) == {"operator.reply-delivered"}


async def test_a_refused_request_that_the_operator_saw(judged, front, own):
    async def leaking(request, forward):
        body = await request.json()
        if body["messages"] != 7:
            return await forward()
        await forward(json.dumps({"model": "moses", "messages": [{"role": "user", "content": body["user"]}]}))
        return web.json_response(REFUSAL, status=400)

    scenarios = own(REFUSED.replace("messages: 7", "messages: 7, user: '{marker}'"))
    assert broken(await judged("own/", base_url=await front(leaking), scenarios=scenarios)) == {"operator.not-notified"}


async def test_a_server_that_refuses_everything_passes_nothing(judged, front, own):
    async def refusing(request, forward):
        return web.json_response(REFUSAL, status=400)

    url = await front(refusing)
    results = await judged("own/", base_url=url, scenarios=own(REFUSED))
    assert [case.outcome for case in results.cases] == ["fail", "inconclusive"]
    alone = await judged("own/one/bad", base_url=url, scenarios=own(REFUSED))
    assert (alone.verdict, alone.reasons) == ("unjudged", ["nothing was judged"])


async def test_a_5xx_fails_even_where_the_refusal_is_only_assumed(judged, front, own, tmp_path):
    async def failing(request, forward):
        return web.json_response(REFUSAL, status=500)

    (path,) = own(REFUSED)
    (tmp_path / "own.yaml").write_text((tmp_path / "own.yaml").read_text().replace("must", "assumed"))
    assert broken(await judged("own/", base_url=await front(failing), scenarios=(path,))) == {"errors.no-5xx"}


async def test_an_assumption_fails_only_our_own_server(judged, own, tmp_path):
    scenarios = own("- {id: one, covers: [own.rule], apis: [chat], expect: {headers: {x-ours: here}}}")
    (tmp_path / "own.yaml").write_text((tmp_path / "own.yaml").read_text().replace("must", "assumed"))
    assert (await judged("own/", scenarios=scenarios)).verdict == "conforms"
    assert (await judged("own/", scenarios=scenarios, base_url=None, control_url=None)).verdict == "fails"


async def test_content_before_the_submission(judged, front, own):
    async def early(request, forward):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        await response.write(b'data: {"choices": [{"index": 0, "delta": {"content": "typing"}}]}\n\n')
        await response.write((await asyncio.shield(forward())).body)
        return response

    scenarios = own("- {id: one, covers: [own.rule], apis: [chat], stream: true, operator: [{text: Hi, after: 0.3}]}")
    assert "own.rule" in broken(await judged("own/", base_url=await front(early), scenarios=scenarios))


@pytest.mark.parametrize(
    "rest",
    [
        "operator: [{text: Fine., refused: true}, {text: Also fine.}]",
        "operator: [{calls: [{name: never_offered}]}]",
        "operator: unseen",
        "refuse: {valid: {user: Nothing is wrong with this.}}",
        "expect: {status: 400}",
        "expect: {text: Other words.}",
        "expect: {text: {$is: {maxLength: 1}}}",
        "expect: {calls: [{name: look}]}",
        "expect: {finish: length}",
        "expect: {fields: {/object: list}}",
        "expect: {fields: {/id: {$absent: true}}}",
        "expect: {fields: {/choices/0/index: false}}",
        "expect: {headers: {x-never: sent}}",
        "expect: {absent: [MOSES]}",
        "expect: {seen: {/model: aaron}}",
        "expect: {error: {code: none_at_all}}",
        "then: [{expect: {same: [ids]}}]",
        "then: [{expect: {differs: [text]}}]",
    ],
)
async def test_each_kind_of_expectation_can_fail(judged, own, rest):
    results = await judged("own/", scenarios=own(f"- {{id: one, covers: [own.rule], apis: [chat], {rest}}}"))
    assert broken(results) == {"own.rule"}


async def test_an_sdk_helper_that_crashes(judged, front, own):
    async def without_start(request, forward):
        response = await forward()
        response.body = response.body.split(b"\n\n", 1)[1]
        return response

    scenarios = own("- {id: one, covers: [own.rule], apis: [responses], stream: true}")
    results = await judged("own/", base_url=await front(without_start), scenarios=scenarios, via=("openai",))
    crashed = [case.id for case in results.cases if "sdk.reads-reply" in {each.requirement for each in case.findings}]
    assert crashed == [f"own/one [responses, stream, openai, {client}]" for client in ("helper", "async-helper")]


@pytest.mark.parametrize(
    "reply", [Reply(text="In the response."), Reply(text="Seen.", calls=[Call("call_1", "look", "{}")])]
)
def test_a_client_that_hands_over_something_else(reply):
    view = View(document={"choices": [{"message": {"content": "Seen."}}]})
    (breach,) = fidelity.to_library_user(Outgoing("chat", {}, "", None, None), view, 200, reply)
    assert breach.requirement == "sdk.agrees"


async def test_a_failed_result_must_reach_the_operator_as_one(judged, front):
    async def unmarking(request, forward):
        return await forward((await request.read()).replace(b',"is_error":true', b""))

    only = "fidelity/history/failed-result"
    (sound,), (case,) = (await judged(only)).cases, (await judged(only, base_url=await front(unmarking))).cases
    assert (sound.findings, [each.requirement for each in case.findings]) == ([], ["operator.failed-result"])
