"""Headers and the base URL's query reach every request, and no output."""

import asyncio
import os

import msgspec
import pytest
from aiohttp import web
from click import Command
from click.testing import CliRunner

from tests.conformance.session.test_discovery import KEY, judged, outcomes, serve  # noqa: F401
from tests.playing import results_of
from wetcheck.cli import main
from wetcheck.planning import click_options, headers
from wetcheck.planning.options import Options
from wetcheck.planning.plan import Plan
from wetcheck_io.errors import InputError

TEAM, CODE = "blue, 7f3a9c1e5b", "c0de51d2e8aa"
GIVEN = (f"X-Team: Bearer {TEAM}", "X-Provider: anthropic")
QUERY = f"?api-version=2025-04-01&code={CODE}"


def demanding(sent):
    has_both = sent["headers"].get("x-team") == f"Bearer {TEAM}" and sent["query"].get("code") == CODE
    if not has_both:
        return web.Response(status=403)
    if sent["path"] == "/v1/responses":
        return web.json_response({"error": {"message": f"{TEAM} {CODE}"}}, status=400)
    return None


async def test_each_driver_sends_them_and_only_the_command_that_names_variables_has_a_place_for_them(serve):  # noqa: F811
    url = await serve("vendors", demanding) + "/v1" + QUERY
    options = Options(
        base_url=url, api_key=KEY, profile="vendors", header=GIVEN, via=("all",), api=("chat", "messages", "responses")
    )
    run = await results_of(options, "endpoints/")
    assert {(case.api, case.outcome) for case in run.cases} == {
        ("chat", "pass"),
        ("messages", "pass"),
        ("responses", "fail"),
    }
    assert {case.via for case in run.cases} == {"http", "openai", "anthropic", "ai_client"}
    written = msgspec.json.encode(run).decode()
    assert "7f3a9c1e5b" not in written and CODE not in written
    command = next(case.evidence[0].reproduce for case in run.cases if case.outcome == "fail")
    variables = {"BASE_URL": url, "API_KEY": KEY, "HEADER_X_TEAM": f"Bearer {TEAM}", "PATH": os.environ["PATH"]}
    curl = await asyncio.create_subprocess_shell(f"{command} -s", env=variables, stdout=asyncio.subprocess.PIPE)
    assert CODE.encode() in (await curl.communicate())[0]


async def test_a_header_that_carries_the_key_raises_no_alarm_about_wrong_keys(serve):  # noqa: F811
    run = await judged(await serve("openai"), profile="openai", header=(f"Authorization: Bearer {KEY}",))
    assert (run.verdict, set(outcomes(run, "auth").values())) == ("conforms", {"skipped"})


async def test_a_header_can_take_the_place_of_the_key(serve):  # noqa: F811
    run = await judged(await serve("vendors"), api_key=None, header=(f"Authorization: Bearer {KEY}",))
    assert set(outcomes(run, "endpoints").values()) <= {"pass", "skipped"}
    assert (run.verdict, "checks keys is not tried" in run.reasons[-1]) == ("conforms", True)


async def test_a_client_gets_them_too_even_the_host(serve):  # noqa: F811
    seen = []
    url = await serve("vendors", lambda sent: seen.append(sent["headers"]))
    given = (f"Authorization: Bearer {KEY}", "Host: api.example")
    run = await results_of(
        Options(base_url=url, profile="vendors", header=given, client=("ai_client",)), "clients/text"
    )
    assert {case.outcome for case in run.cases} == {"pass"}
    assert {(headers["host"], headers.get("x-api-key")) for headers in seen} == {("api.example", None)}


@pytest.mark.parametrize("word", ["baseline", "findings", "wetcheck"])
async def test_a_value_that_is_also_a_word_of_the_results_changes_no_verdict(serve, tmp_path, word):  # noqa: F811
    url, known = await serve("vendors", demanding) + QUERY, tmp_path / "known.yaml"
    known.write_text("failures: {'endpoints/responses [responses, plain, http]': [endpoint.responses]}")
    run = await judged(url, "endpoints/responses", header=(*GIVEN, f"X-Run: {word}"), baseline=str(known))
    assert "baseline" in {finding.excused for case in run.cases for finding in case.findings}


def test_a_header_without_its_quotes_is_not_repeated():
    result = CliRunner().invoke(main, ["run", "--header", "Authorization:", "Bearer", KEY])
    assert (result.exit_code, KEY in result.output, "in quotes" in result.output) == (2, False, True)


def test_a_key_in_a_header_shows_that_the_embedded_server_is_not_meant():
    with pytest.raises(InputError, match="--base-url"):
        Plan(Options(header=(f"api-key: {KEY}",)))


def test_the_variable_and_the_profile_give_headers_too(monkeypatch):
    monkeypatch.setenv("WETCHECK_HEADER", "A: 1, 2\r\n\nB:x\n")
    monkeypatch.setenv("TEAM", "blue")
    values = Command("run", params=click_options.parameters(["header"])).make_context("run", []).params
    assert headers.read(values["header"], {"a": "0", "C": "of ${TEAM}"}) == {"a": "1, 2", "b": "x", "c": "of blue"}


@pytest.mark.parametrize(
    ("given", "of_profile", "cause"),
    [
        (["secret"], {}, "a colon"),
        (["A: "], {}, "no value"),
        (["A: secret", "a: secret"], {}, "twice"),
        (["A: secret\x00"], {}, "character"),
        (["Content-Length: 1"], {}, "the scenarios choose"),
        ([], {"A": "${WETCHECK_NOT_SET}"}, "WETCHECK_NOT_SET"),
        ([], {"A": "secret\r\nB: c"}, "character"),
    ],
)
def test_a_bad_header_is_refused_without_its_value(given, of_profile, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        headers.read(given, of_profile)
    assert "secret" not in str(refusal.value)
