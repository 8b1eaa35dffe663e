"""The profile `open-responses` against our own server, behind a front that has one fault or lacks one part."""

import json
import re

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.playing import results_of
from wetcheck.drivers import sender
from wetcheck.planning.options import Options
from wetcheck.planning.plan import Plan
from wetcheck.session import dry_run
from wetcheck_server.server import Server
from wetcheck_server.settings import KeyEntry, Settings

KEY, TOKEN = "sk-live-52e4b6d8830f7c1f09aa", "control-77c05d1e"


class Front:
    """Passes everything on. Each keyword replaces the method of its name."""

    def __init__(self, **faults):
        self.handshakes = []
        vars(self).update(faults)

    def asked(self, body):
        return body

    def answered(self, text):
        return text

    def refusal(self, request, body):
        return None

    def messages(self, text):
        return [text]

    def key(self, request):
        return request.headers.get("authorization", "")

    async def handle(self, request):
        body = await request.json() if request.can_read_body else {}
        is_handshake = "upgrade" in request.headers
        self.handshakes += [request] * is_handshake
        if (refusal := self.refusal(request, body)) is not None:
            return refusal
        url, headers = self.url + request.path, {"authorization": self.key(request)}
        if is_handshake:
            return await self.relay(request, url, headers)
        async with self.session.request(request.method, url, json=self.asked(body) or None, headers=headers) as got:
            return web.Response(status=got.status, text=self.answered(await got.text()), content_type=got.content_type)

    async def relay(self, request, url, headers):
        try:
            upstream = await self.session.ws_connect(url, headers=headers)
        except aiohttp.WSServerHandshakeError as error:
            return web.Response(status=error.status)
        caller = web.WebSocketResponse()
        await caller.prepare(request)
        async with upstream:
            async for message in caller:
                await upstream.send_json(self.asked(message.json()))
                async for event in upstream:
                    for text in self.messages(self.answered(event.data)):
                        await (caller.close() if text is None else caller.send_str(text))
                    if event.json()["type"] in ("response.completed", "error") or caller.closed:
                        break
        return caller


async def judged(front, scenario, query="", **options):
    app = web.Application()
    app.router.add_route("*", "/{path:.*}", front.handle)
    settings = Settings(persona="open-responses", keys=(KeyEntry(KEY),), control_token=TOKEN)
    async with Server(settings) as server, aiohttp.ClientSession() as front.session, TestServer(app) as listening:
        front.url = server.url
        options = Options(
            base_url=str(listening.make_url("")) + query,
            api_key=KEY,
            model="moses",
            profile="open-responses",
            control_url=server.url,
            control_token=TOKEN,
            via=("http",),
            **options,
        )
        return await results_of(options, f"open-responses/{scenario}")


def broken(results):
    return {finding.requirement for case in results.cases for finding in case.findings}


def without(member):
    return lambda body: {name: value for name, value in body.items() if name != member}


def replacing(old, new):
    return lambda text: re.sub(old, new, text)


def refusing(word, status=400):
    error = {"error": {"type": "invalid_request", "message": f"Unsupported: {word}"}}
    return lambda request, body: (
        web.json_response(error, status=status) if word in f"{request.path} {json.dumps(body)}" else None
    )


def after_the_end(*more):
    return lambda text: [text, *more] if '"response.completed"' in text else [text]


def without_references(body):
    return body and body | {"input": [item for item in body["input"] if item["type"] != "item_reference"]}


def keeping_the_failed_turn_apart(body):
    return without("previous_response_id")(body) if "call_never_made" in str(body) else body


@pytest.mark.parametrize(
    ("scenario", "requirement", "fault"),
    [
        ("phase", "phase", {"refusal": refusing("commentary")}),
        ("options", "options", {"refusal": refusing("safety_identifier")}),
        ("token-limit", "token-limit", {"asked": without("max_output_tokens")}),
        ("allowed-tools", "allowed-tools", {"refusal": refusing("allowed_tools")}),
        ("previous-response", "previous-response", {"asked": without("previous_response_id")}),
        ("previous-call", "previous-response", {"refusal": refusing("previous_response_id")}),
        ("item-reference", "item-reference", {"refusal": refusing("item_reference")}),
        ("compaction", "compaction", {"refusal": refusing("encrypted_content")}),
        ("compaction", "compaction", {"answered": replacing('"compaction"', '"acme:summary"')}),
        ("compaction-without", "compaction.model", {"asked": lambda body: body and {"model": "moses"} | body}),
        ("websocket-call", "websocket", {"asked": without("model")}),
        ("websocket-call", "websocket.messages", {"messages": after_the_end("[DONE]")}),
        ("websocket-call", "shape", {"answered": replacing('"truncation"', '"cut"')}),
        ("websocket-continuation", "previous-response", {"asked": without("previous_response_id")}),
        (
            "websocket-continuation",
            "websocket.continuation",
            {"asked": lambda body: json.loads(json.dumps(body).replace("resp_", "x"))},
        ),
        ("websocket-unknown", "websocket.not-found", {"answered": replacing("previous_response_not_found", "gone")}),
        ("websocket-unknown", "websocket.error", {"answered": replacing('"status"', '"state"')}),
        ("websocket-reconnect", "websocket.not-found", {"asked": lambda body: body and body | {"store": True}}),
        ("websocket-eviction", "websocket.eviction", {"asked": keeping_the_failed_turn_apart}),
        ("websocket-key", "websocket.key", {"key": lambda request: f"Bearer {KEY}"}),
    ],
)
async def test_a_fault_breaks_its_requirement(scenario, requirement, fault):
    assert f"open-responses.{requirement}" in broken(await judged(Front(**fault), scenario))


@pytest.mark.parametrize(
    ("scenario", "requirement", "fault"),
    [
        ("item-reference", "operator.sees-request", {"asked": without_references}),
        ("websocket-key", "responses.stream.sum", {"answered": replacing('"delta": ?"', '"delta":"x')}),
        ("websocket-key", "http.complete", {"messages": lambda text: [None if '"delta"' in text else text]}),
    ],
)
async def test_the_shared_checks_apply_too(scenario, requirement, fault):
    assert requirement in broken(await judged(Front(**fault), scenario))


@pytest.mark.parametrize(
    "variation",
    [{}, {"messages": after_the_end(None)}, {"messages": lambda text: [json.dumps(json.loads(text), indent=1)]}],
    ids=["as it is", "closed after each turn", "on several lines"],
)
async def test_a_legal_websocket_fails_no_case(variation):
    results = await judged(Front(**variation), "websocket")
    assert {case.outcome for case in results.cases} <= {"pass", "warn"}
    assert broken(results) <= {"open-responses.websocket.continuation"}


def hanging_up(request, body):
    if "upgrade" not in request.headers:
        return None
    request.transport.close()
    return web.Response()


def turning_down(status, **headers):
    return lambda request, body: web.Response(status=status, headers=headers) if "upgrade" in request.headers else None


@pytest.mark.parametrize(
    ("scenario", "part", "lack"),
    [
        *(("websocket", "websocket", {"refusal": turning_down(status)}) for status in (200, 403, 405, 426)),
        ("websocket-key", "websocket", {"refusal": hanging_up}),
        ("compaction", "compaction", {"refusal": refusing("compact", 404)}),
        ("previous", "storage", {"refusal": refusing("store")}),
        (
            "previous",
            "storage",
            {"refusal": refusing("previous_response_id"), "answered": replacing('"store": ?true', '"store":false')},
        ),
    ],
)
async def test_a_part_that_is_not_offered_is_no_failure(scenario, part, lack):
    results = await judged(Front(**lack), scenario)
    assert {case.outcome for case in results.cases} == {"unsupported"}
    assert broken(results) - {"responses.echo"} == {f"open-responses.offers.{part}"}


async def test_any_reason_may_be_given_for_an_incomplete_response():
    results = await judged(Front(answered=replacing('"reason": ?"max_output_tokens"', '"reason":"length"')), "token")
    assert {case.outcome for case in results.cases} == {"pass"}


async def test_a_handshake_is_not_redirected():
    front = Front(refusal=turning_down(307, location="/elsewhere"))
    await judged(front, "websocket-key")
    assert {request.path for request in front.handshakes} == {"/v1/responses"}


async def test_a_handshake_has_the_users_headers_and_query_and_the_evidence_has_neither():
    front = Front(answered=replacing('"truncation"', '"cut"'))
    results = await judged(front, "websocket-call", "?tenant=secret-tenant", header=("X-Team: secret-team",))
    assert {(each.headers["x-team"], each.query_string) for each in front.handshakes} == {
        ("secret-team", "tenant=secret-tenant")
    }
    assert "secret-t" not in str(results)
    evidence = results.cases[0].evidence[0]
    assert '"type":"response.create"' in str(evidence)
    assert "response.completed" in evidence.events[-1]
    assert "-k open-responses/websocket-call" in str(evidence)


@pytest.mark.parametrize(
    ("messages", "reason"),
    [(lambda text: [], "no response came within"), (lambda text: [" " * 3000 + "{}"] * 100, "larger than")],
)
async def test_a_turn_is_bounded_in_time_and_size(messages, reason, monkeypatch):
    monkeypatch.setattr(sender, "MAX_RESPONSE_BYTES", 100_000)
    results = await judged(Front(messages=messages), "websocket-unknown", timeout=2)
    assert reason in results.cases[0].note


def test_the_dry_run_lists_each_turn():
    plan = Plan(Options(base_url="http://wetcheck.invalid", api_key=KEY, model="m", profile="open-responses"))
    cases = [case for case in plan.cases if case.scenario.id == "open-responses/websocket-reconnect"]
    assert re.findall(r"GET \S+/v1/responses .* WebSocket `(\w+)`", "\n".join(dry_run.lines(plan, cases))) == [
        "first",
        "second",
        "second",
    ]
