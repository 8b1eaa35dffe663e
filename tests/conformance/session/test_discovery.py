"""`--profile compatible` judges what a server offers, and a run with no profile points to it."""

from contextlib import AsyncExitStack

import pytest
from aiohttp import ClientSession, web
from aiohttp.test_utils import RawTestServer

from tests.fronts import in_front_of
from tests.playing import results_of
from wetcheck.planning.options import Options
from wetcheck.report import terminal
from wetcheck_server.server import Server
from wetcheck_server.settings import KeyEntry, Settings

KEY = "sk-live-52e4b6d8830f7c1f09aa"
FIRST = ("endpoints/", "auth/")


@pytest.fixture
async def serve():
    """Starts a persona behind `change`, which may answer a request itself or alter its path and headers."""
    async with AsyncExitStack() as stack:

        async def start(persona, change=lambda sent: None):
            server = await stack.enter_async_context(Server(Settings(persona=persona, keys=(KeyEntry(KEY),))))

            async def front(request, forward):
                headers = {name.lower(): value for name, value in request.headers.items()}
                sent = {"path": request.path, "query": dict(request.query), "headers": headers}
                own = change(sent)
                return await forward(headers=headers, path=sent["path"]) if own is None else own

            return await stack.enter_async_context(in_front_of(server.url, front))

        yield start


async def judged(url, only=FIRST, **options):
    return await results_of(
        Options(base_url=url, via=("http",), **{"profile": "compatible", "api_key": KEY} | options), only
    )


def outcomes(run, topic):
    return {case.api: case.outcome for case in run.cases if case.topic == topic}


def with_our_key(sent):
    sent["headers"] |= {"authorization": f"Bearer {KEY}"}
    sent["headers"].pop("x-api-key", None)


@pytest.mark.parametrize(
    ("persona", "offers"),
    [("openai", "chat, responses, models, embeddings"), ("anthropic", "messages, count_tokens, models")],
)
async def test_what_is_offered_is_judged_and_the_rest_is_no_failure(serve, persona, offers):
    run = await judged(await serve(persona))
    assert (run.verdict, f"offers {offers} (not" in run.reasons[-1]) == ("conforms", True), run.reasons
    assert "It checks keys." in " ".join(terminal.summary_text(run).split())
    for api, outcome in outcomes(run, "endpoints").items():
        assert outcome in (("pass", "skipped") if api in offers else ("unsupported", "skipped"))
    assert "pass" in outcomes(run, "auth").values()


@pytest.mark.parametrize("status", [200, 400, 404, 405, 500, 501])
async def test_a_missing_endpoint_is_known_by_the_answer_to_a_made_up_path(serve, status):
    def only_chat(sent):
        if sent["path"] not in ("/v1/chat/completions", "/v1/models"):
            return web.json_response({"error": f"Unexpected endpoint (POST {sent['path']})"}, status=status)
        return None

    run = await judged(await serve("openai", only_chat))
    assert (run.verdict, "offers chat, models (not" in run.reasons[-1]) == ("conforms", True), run.reasons


@pytest.mark.parametrize("key", [None, "any-key-at-all"])
async def test_a_server_that_checks_no_key_is_said_to_and_does_not_fail(serve, key):
    run = await judged(await serve("openai", with_our_key), api_key=key)
    assert (run.verdict, "checks no key" in run.reasons[-1]) == ("conforms", True)


@pytest.mark.parametrize(
    "is_let_in", [lambda sent: sent["path"] == "/v1/responses", lambda sent: "authorization" in sent["headers"]]
)
async def test_a_server_that_checks_keys_only_in_part_fails(serve, is_let_in):
    run = await judged(await serve("openai", lambda sent: with_our_key(sent) if is_let_in(sent) else None))
    assert run.verdict == "fails"
    assert "auth.wrong" in {finding.requirement for case in run.cases for finding in case.findings}


async def test_a_missing_key_and_a_wrong_url_are_named(serve):
    url = await serve("openai")
    assert "give one with --api-key" in (await judged(url, api_key=None)).reasons[0]
    nothing = await serve("openai", lambda sent: web.Response(status=404))
    assert "check --base-url" in (await judged(nothing)).reasons[0]


async def test_a_redirect_is_named(serve):
    moved = await serve("openai", lambda sent: web.Response(status=308, headers={"location": "/moved?code=1"}))
    assert "(it redirects to /moved)" in (await judged(moved)).reasons[0]


@pytest.mark.parametrize("workers", [[], ["-n", "1"]])
async def test_the_command_says_first_what_it_found(serve, command, workers):
    target = ["--profile", "compatible", "--base-url", await serve("anthropic"), "--api-key", KEY]
    run = await command("run", *target, "--via", "http", "-k", "endpoints/messages", *workers)
    lines = [line for line in run.output.splitlines() if " cases after " not in line]
    assert (run.status, [at for at, line in enumerate(lines) if line.startswith("The server offers")]) == (0, [0])


async def test_the_fuzzer_tries_the_apis_that_are_offered(serve, command):
    target = ["--profile", "compatible", "--base-url", await serve("anthropic"), "--api-key", KEY]
    run = await command("fuzz", *target, "--only", "unicode", "--examples", "3", "--seed", "1")
    assert (run.status, "The server offers messages" in run.output, "3 examples" in run.output) == (0, True, True)


async def test_endpoints_may_lie_right_below_the_base_url(serve):
    def below_v4(sent):
        sent["path"] = sent["path"].replace("/api/v4/", "/v1/")

    assert outcomes(await judged(await serve("openai", below_v4) + "/api/v4"), "endpoints")["chat"] == "pass"


@pytest.mark.parametrize("persona", ["openai", "ollama", "llama.cpp", "anthropic"])
@pytest.mark.parametrize("model", [None, "moses"])
async def test_a_run_with_no_profile_ends_at_once_and_names_the_command(serve, persona, model):
    run = await judged(await serve(persona), profile=None, model=model)
    assert (run.verdict, "wetcheck run --profile compatible" in run.reasons[0]) == ("unjudged", True)
    assert not any(case.is_judged for case in run.cases)


async def test_a_wetware_that_takes_any_key_is_still_judged_with_no_profile(serve):
    assert (await judged(await serve("wetware", with_our_key), profile=None, operator="none")).verdict == "fails"


async def test_the_reply_to_an_invalid_request_is_only_lax_whatever_it_looks_like(serve):
    url = await serve("openai")

    async def lax(request):
        body = await request.read()
        if b"hello" in body and b'"model"' not in body:
            return web.json_response({"choices": []})
        async with ClientSession() as session:
            headers = {"authorization": f"Bearer {KEY}", "content-type": "application/json"}
            async with session.request(request.method, url + request.path, data=body or None, headers=headers) as reply:
                return web.Response(status=reply.status, body=await reply.read(), content_type=reply.content_type)

    async with RawTestServer(lax) as front:
        run = await judged(str(front.make_url("")), "requests/missing/model")
    assert run.verdict == "conforms"
    assert {finding.harm for case in run.cases for finding in case.findings} == {"lax"}
