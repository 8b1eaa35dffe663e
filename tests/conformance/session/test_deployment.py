"""A run brings the deployment no surprise."""

import asyncio
import configparser
import json
import re
from collections import Counter

import pytest

from tests.pages import ROOT
from wetcheck.operators import Seen, SeenMessage
from wetcheck.operators.control import ControlOperator
from wetcheck.planning.options import Options
from wetcheck.planning.plan import Plan
from wetcheck.planning.target import Target
from wetcheck.play.conversation import Conversation
from wetcheck.play.notice import NOTICE
from wetcheck.session import dry_run
from wetcheck.session.run import Run

REFUSED = "- {id: one, covers: [own.rule], apis: [chat], refuse: {bad: {body: {messages: 7}}}}"


class Adapter(ControlOperator):
    """A user's adapter, which reserves nothing."""

    url = token = ""

    def __init__(self):
        super().__init__(self.url, self.token)


@pytest.fixture
def adapter(server, monkeypatch):
    monkeypatch.setattr(Adapter, "url", server.url)
    monkeypatch.setattr(Adapter, "token", server.token)
    monkeypatch.setattr("wetcheck.operators.adapter.load", lambda name: Adapter)
    return "console:Adapter"


@pytest.mark.parametrize(
    ("operator", "chosen"),
    [
        ("model", lambda scenario: scenario.twin and scenario.id.startswith("tool")),
        ("control", lambda scenario: scenario.id.startswith(("availability/at-capacity", "requests/role"))),
        ("none", lambda scenario: scenario.id.startswith("requests/")),
    ],
)
async def test_a_dry_run_lists_every_request_that_is_sent(front, server, operator, chosen):
    sent, reached = Counter(), []

    async def noting(request, forward):
        sent[request.method, request.path] += 1
        return await forward()

    answer = server.operator.answer
    server.operator.answer = lambda turn: reached.append(turn) or answer(turn)
    server.pending.subscribe(lambda event, waiting: event == "arrived" and reached.append(waiting))
    target = {"base_url": await front(noting, everything=True), "api_key": server.key, "via": ("http",)}
    plan = Plan(Options(**target, operator=operator, control_url=server.url, control_token=server.token))
    cases = [case for case in plan.cases if chosen(case.scenario)]
    lines = list(dry_run.lines(plan, cases))
    async with Run(plan) as run:
        await asyncio.gather(*map(run.play, cases))
    listed = Counter(found.groups() for line in lines if (found := re.match(r"(\w+) http://[^/]+(\S+)", line)))
    assert not sent - listed
    assert f"of which {len(reached)} would reach" in lines[-1]
    assert bool(reached) == (operator != "none")


@pytest.mark.parametrize("operator", ["none", "offline", "model", "human"])
def test_every_text_that_could_reach_a_person_says_that_it_is_a_test(operator):
    plan = Plan(Options(base_url="http://127.0.0.1:1", operator=operator, via=("http",)))
    target, unmarked = Target(plan.root, "key", "other", "moses", "embedder", "hidden"), []
    for case in plan.cases:
        if not case.stream and not plan.why_skipped(case) and "limits/" not in case.id:
            conversation = Conversation(case, plan, target, "wc0123456789")
            for round_ in case.scenario.rounds:
                body = conversation.request(round_).request("", plan.profile).body.decode(errors="replace")
                has_text = re.search(r'"(content|text|input|messages|instructions|system)": ?"[^"]', body)
                unmarked += [case.id] * bool(round_.is_inference(case.api) and has_text and NOTICE not in body)
    assert unmarked == []


async def test_a_request_that_is_accepted_under_operator_none_is_hung_up_on(judged, front, server, monkeypatch):
    async def lenient(request, forward):
        return await forward(json.dumps((await request.json()) | {"tools": None}))

    monkeypatch.setattr("wetcheck.play.unattended.patience", lambda timeout: 0.5)
    person, shown = ControlOperator(server.url, server.token), []
    await person.start(server.url, "moses")
    server.pending.subscribe(lambda event, waiting: event == "arrived" and shown.append(str(waiting.turn.view())))
    results = await judged("tool-definitions/", base_url=await front(lenient), operator="none", api=("chat",))
    async with asyncio.timeout(30):
        while server.pending.waiting:
            await asyncio.sleep(0.01)
    await person.close()
    accepted = [case for case in results.cases if case.outcome == "fail"]
    assert results.verdict == "fails"
    assert f"the target accepted {len(accepted)} invalid request" in results.reasons[0]
    assert len(shown) == 2 * len(accepted) > 2  # each is sent twice, since one may get lost
    assert all(NOTICE in request for request in shown)


async def test_a_target_that_refuses_slowly_is_not_taken_to_have_accepted(judged, front, own, monkeypatch):
    async def slow(request, forward):
        await asyncio.sleep(0.8)
        return await forward()

    monkeypatch.setattr("wetcheck.play.unattended.patience", lambda timeout: 0.25)
    results = await judged("own/", base_url=await front(slow, everything=True), scenarios=own(REFUSED), operator="none")
    assert (results.verdict, results.reasons) == ("conforms", [])


@pytest.mark.parametrize("kind", ["control", "adapter"])
async def test_two_runs_take_turns_in_the_operators_seat(judged, adapter, kind):
    operator, cases = adapter if kind == "adapter" else kind, ("endpoints/", "availability/offline", "text/")
    both = await asyncio.gather(judged(cases, operator=operator), judged(cases, operator=operator))
    assert [results.verdict for results in both] == ["conforms", "conforms"]


async def test_a_run_that_does_not_get_the_seat_sends_nothing(judged, server):
    plan = Plan(Options(base_url=server.url, api_key=server.key, control_token=server.token))
    async with Run(plan):
        sent = []
        server.observers.append(sent.append)
        results = await judged("endpoints/", timeout=0.3)
        assert server.pending.reserved_by
    assert (results.verdict, sent) == ("unjudged", [])
    assert "another run of wetcheck holds the operator's seat" in results.reasons[0]


async def test_an_adapter_that_sees_a_run_on_another_machine_stops(judged, adapter, monkeypatch):
    poll, polls = Adapter.poll, []

    async def with_a_stranger(self, wait):
        polls.append(wait)
        stranger = Seen(f"other-{len(polls)}", [SeenMessage("user", f"hello [wc0123456789. {NOTICE}]")])
        return [*await poll(self, 0), stranger]

    monkeypatch.setattr(Adapter, "poll", with_a_stranger)
    results = await judged("text/", operator=adapter)
    assert results.verdict == "unjudged"
    assert "another run of wetcheck" in results.reasons[0]


def test_tox_passes_a_users_variables_and_folder_on():
    settings = configparser.ConfigParser()
    settings.read(ROOT / "tox.ini")
    assert settings["testenv"]["pass_env"] == "*"
    assert re.match(r"PYTHONPATH = \{env:PYTHONPATH:.*\{env:PWD", settings["testenv"]["set_env"])
