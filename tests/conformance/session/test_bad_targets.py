"""A target that is not there, is not an API, or misbehaves ends the run with one message, and gets no key out of it."""

import asyncio
import base64
import json
import socket

import msgspec
import pytest
from aiohttp import web

DRIVERS = ["http", "openai", "ai_client"]


def only_reason(results):
    assert results.verdict == "unjudged"
    (reason,) = results.reasons
    return reason


async def test_a_closed_port(judged):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        results = await judged("endpoints/", base_url=f"http://127.0.0.1:{unused.getsockname()[1]}")
    assert "the connection was refused" in only_reason(results)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"api_key": "sk-mistyped"}, "refused the API key"),
        ({"control_token": "mistyped"}, "refused the control token"),
        ({"other_api_key": "mistyped"}, "--other-api-key"),
        ({"model": "mistyped"}, "has no model `mistyped`; it lists moses"),
    ],
)
async def test_a_wrong_setting(judged, options, cause):
    assert cause in only_reason(await judged("endpoints/chat", **options))


async def test_a_wrong_path(judged, server):
    assert "check --base-url" in only_reason(await judged("endpoints/", base_url=f"{server.url}/nowhere"))


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/"])
async def test_every_form_of_the_base_url(judged, server, ending):
    assert (await judged("endpoints/", base_url=server.url + ending)).verdict == "conforms"


async def test_an_html_page(judged, front):
    async def page(request, forward):
        return web.Response(text="<h1>Sign in</h1>", content_type="text/html")

    assert "an HTML page" in only_reason(await judged("endpoints/", base_url=await front(page, everything=True)))


@pytest.mark.parametrize("via", DRIVERS)
@pytest.mark.parametrize(
    ("piece", "pause", "timeout", "cause"),
    [(b": ping\n\n", 0.01, 1, "did not end within 1 s"), (b":" * 2**20, 0, 30, "larger than 8 MiB")],
    ids=["never-ends", "unbounded"],
)
async def test_a_reply_without_end(judged, front, via, piece, pause, timeout, cause):
    async def endless(request, forward):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        while True:
            await response.write(piece)
            await asyncio.sleep(pause)

    results = await judged("endpoints/chat", base_url=await front(endless), via=(via,), timeout=timeout)
    assert cause in only_reason(results)


async def test_no_response_at_all(judged, front):
    async def silent(request, forward):
        await asyncio.Event().wait()

    results = await judged("endpoints/chat", base_url=await front(silent), timeout=1)
    assert "no response came within 1 s (--timeout), and the operator never saw" in only_reason(results)


@pytest.mark.parametrize("via", DRIVERS)
async def test_a_dropped_connection_is_a_failure(judged, front, via):
    async def dropping(request, forward):
        request.transport.abort()
        return web.Response()

    results = await judged("endpoints/chat", base_url=await front(dropping), via=(via,))
    assert results.verdict == "fails"
    assert {finding.requirement for case in results.cases for finding in case.findings} == {"http.answered"}


@pytest.mark.parametrize("via", DRIVERS)
async def test_a_redirect_is_not_followed(judged, front, via):
    reached = []

    async def elsewhere(request, forward):
        reached.append(request)
        return web.Response()

    other = await front(elsewhere, everything=True)

    async def redirecting(request, forward):
        return web.Response(status=307, headers={"Location": other + request.path})

    assert (await judged("endpoints/chat", base_url=await front(redirecting), via=(via,))).verdict == "fails"
    assert reached == []


@pytest.mark.parametrize("via", DRIVERS)
async def test_an_echoed_key_stays_out_of_the_results(judged, front, server, via):
    async def echoing(request, forward):
        said = f"{'x' * 170}{server.key} {base64.b64encode(server.key.encode()).decode()}"
        return web.json_response({"error": {"message": said}}, status=400, headers={"X-Echo": server.key})

    results = await judged("endpoints/chat", base_url=await front(echoing), via=(via,))
    written = msgspec.json.encode(results).decode()
    assert results.verdict == "fails"
    assert "$API_KEY" in written
    assert server.key[:16] not in written
    assert base64.b64encode(server.key.encode()).decode()[:16] not in written


async def test_a_key_that_is_streamed_in_pieces_stays_out(judged, front, server, own):
    async def spelling(request, forward):
        chunks = [{"choices": [{"index": 0, "delta": {"content": server.key[at : at + 4]}}]} for at in range(0, 40, 4)]
        text = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
        return web.Response(text=text, content_type="text/event-stream")

    scenarios = own("- {id: one, covers: [own.rule], apis: [chat], stream: true}")
    results = await judged("own/", base_url=await front(spelling), scenarios=scenarios)
    assert results.verdict == "fails"
    assert f'\\"{server.key[12:16]}\\"' not in msgspec.json.encode(results).decode()


async def test_the_environment_does_not_change_an_sdks_request(judged, front, monkeypatch):
    sent = []

    async def noting(request, forward):
        sent.append(str(request.headers).lower())
        return await forward()

    monkeypatch.setenv("OPENAI_ORG_ID", "inherited")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Own: inherited")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Own: inherited")
    url = await front(noting)
    monkeypatch.setenv("HTTP_PROXY", url + "/proxy")
    assert (await judged("endpoints/", base_url=url, via=("openai", "anthropic"))).verdict == "conforms"
    assert sent
    assert not any("inherited" in headers for headers in sent)


async def test_a_model_that_drips_tokens_for_ever_ends_the_run(judged, front):
    sent = 0

    async def dripping(request, forward):
        nonlocal sent
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        while True:
            sent += 1
            await response.write(b'data: {"choices": [{"index": 0, "delta": {"content": "and "}}]}\n\n')
            await asyncio.sleep(0.2)

    results = await judged("endpoints/chat", base_url=await front(dripping), operator="model", timeout=1)
    assert "did not end" in only_reason(results)
    assert sent < 30


async def test_a_slow_model_may_outlast_the_timeout_while_its_tokens_keep_coming(judged, front, own):
    async def slow(request, forward):
        events = (await forward()).body.split(b"\n\n")[:-1]
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream; charset=utf-8"})
        await response.prepare(request)
        for event in events:
            await response.write(event + b"\n\n")
            await asyncio.sleep(3 / len(events))
        return response

    scenarios = own("- {id: one, covers: [own.rule], apis: [responses], stream: true}")
    results = await judged("own/", base_url=await front(slow), scenarios=scenarios, operator="model", timeout=2)
    assert results.verdict == "conforms"
