"""One fault is one cause, and the worst comes first."""

import json
import re

import pytest
from aiohttp import web

from tests.conformance.report.runs import RENDERERS, case, failing, finding, run
from wetcheck.report import portability, works
from wetcheck.report.causes import causes
from wetcheck.report.works import Place

CHAT = {"api": ("chat",)}
MANY = ("endpoints/", "streaming/", "auth/wrong-key", "text/", "tools/call", "requests/role")


def titles(results):
    return [cause.title for cause in causes(results)]


def refusal(message, status=400):
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": None}
    return web.json_response({"error": error}, status=status)


def test_one_fault_in_many_cases_is_one_cause():
    [cause] = causes(run(case(), *(failing(f"streaming/{number}") for number in range(200))))
    assert len(cause.cases) == 200


def test_the_evidence_is_a_case_that_kept_its_exchange_and_shows_little_else():
    bare, crowded = failing("a/bare", evidence=[]), case("a/crowded", "fail", [finding(), finding("other")])
    assert causes(run(bare, crowded, failing("a/clear")))[0].case.scenario == "a/clear"


def test_harm_ranks_before_level_and_before_the_number_of_cases():
    common = [case(f"a/{number}", "fail", [finding("common", harm="lax")]) for number in range(50)]
    rare = case("a/rare", "warn", [finding("rare", "should", harm="corrupts")])
    assert [cause.finding.requirement for cause in causes(run(*common, rare))] == ["rare", "common"]


def test_a_warning_that_a_known_failure_follows_from_is_known_too():
    warning = finding("a.warning", "should")
    follower = finding("a.failure", cause=warning.cause, follows=True, excused="baseline")
    [cause] = causes(run(case("a/b", "fail", [warning, follower])))
    assert (cause.is_known, cause.fails) == (True, False)


async def test_a_missing_done_is_reported_under_its_own_name(with_faults):
    results = await with_faults("chat-no-done", only=MANY, **CHAT)
    assert titles(results) == ["chat.stream.done [chat]"]
    assert "FAIL breaks: chat.stream.done [chat]\n" in RENDERERS["terminal"](results)


async def test_two_fields_of_one_shape_are_two_causes(with_faults):
    results = await with_faults("chat-created-fraction", "chat-model-null", **CHAT)
    assert sorted(titles(results)) == ["chat.shape [chat] /created", "chat.shape [chat] /model"]


async def test_every_driver_finds_the_same_cause_and_it_names_the_client_that_crashes(with_faults):
    raw, sdk = [await with_faults("chat-call-no-index", via=via, **CHAT) for via in [("http",), ("openai",)]]
    assert [cause.names for cause in causes(raw)] == [cause.names for cause in causes(sdk)]
    assert [cause.clients for cause in causes(sdk)] == [["openai"]]


@pytest.fixture
async def three_faults(with_faults):
    only = ("endpoints/", "requests/role", "requests/missing", "streaming/function-call")
    return await with_faults("accepts-unknown-role", "error-code-number", "renames-call", only=only, **CHAT)


async def test_a_corrupting_fault_comes_before_a_lax_and_a_cosmetic_one_in_every_format(three_faults):
    assert [cause.harm for cause in causes(three_faults)] == ["corrupts", "lax", "cosmetic"]
    for form, render in RENDERERS.items():
        page = render(three_faults)
        if form == "badge":
            assert "the worst corrupts" in page
        else:
            assert page.index("tools.offered") < page.index("request.role") < page.index("errors.openai.fields"), form


async def test_a_cosmetic_should_is_a_note_in_a_case_that_passes(with_faults):
    results = await with_faults("chat-created-zero", only="streaming/function-call", **CHAT)
    [noted] = results.cases
    assert (noted.outcome, [(one.level, one.harm) for one in noted.findings]) == ("pass", [("should", "cosmetic")])


@pytest.mark.parametrize(("compatible", "outcome"), [("true", "warn"), ("false", "fail")])
async def test_a_server_that_is_only_compatible_may_be_lax(with_faults, tmp_path, compatible, outcome):
    (tmp_path / "own.yaml").write_text(f"extends: wetware\ncompatible: {compatible}\n")
    results = await with_faults(
        "accepts-unknown-role", only="requests/role/", profile=str(tmp_path / "own.yaml"), **CHAT
    )
    assert {each.outcome for each in results.cases} == {outcome}


async def test_a_refused_plain_request_is_the_one_cause_and_blocks_the_others(front, judged):
    async def wants_a_limit(request, forward):
        is_served = b"max_tokens" in await request.read() or "sk-live" not in request.headers.get("authorization", "")
        return await forward() if is_served else refusal("max_tokens is required")

    results = await judged(MANY, base_url=await front(wants_a_limit), **CHAT)
    assert titles(results) == ["endpoint.chat [chat] endpoints/chat, refused"]
    outcomes = {each.id: each.outcome for each in results.cases}
    assert [name for name, outcome in outcomes.items() if outcome == "fail"] == ["endpoints/chat [chat, plain, http]"]
    assert (
        outcomes["text/unicode [chat, plain, http]"]
        == outcomes["requests/role/unknown [chat, plain, http]"]
        == "blocked"
    )


async def test_a_refused_role_blocks_only_the_requests_that_have_it(with_faults):
    results = await with_faults("refuses-developer", only=("text/", "operator/sees-each-role"), **CHAT)
    assert titles(results) == ["roles.developer [chat] text/developer, refused"]
    assert [each.scenario for each in results.cases if each.outcome == "blocked"] == ["operator/sees-each-role"]


async def test_if_only_streams_fail_no_field_is_blamed(front, judged, own, tmp_path):
    async def no_streams(request, forward):
        return refusal("upstream error", 422) if json.loads(await request.read()).get("stream") else await forward()

    scenarios = own("  - {id: n, covers: [field.n], apis: [chat], send: {user: hi, body: {n: 1}}}")
    profile = str(tmp_path / "profile.yaml")
    (tmp_path / "profile.yaml").write_text("extends: wetware\nrequires: [wire, core, wetware, vendor]\n")
    url = await front(no_streams)
    results = await judged(
        ("endpoints/", "streaming/", "own/"), base_url=url, scenarios=scenarios, profile=profile, **CHAT
    )
    assert titles(results) == ["stream.text [chat] streaming/text, refused"]
    row = portability.measure([results]).rows[0]
    assert (row.endpoints[0].words, row.notes) == ("not streamed (documented: yes)", [])
    table = works.table(results, causes(results))
    assert [table[Place(name, "chat")].state for name in ("text", "streaming")] == ["works", "broken"]


async def test_pytest_fails_the_plain_request_and_skips_the_items_that_it_blocks(server, front, command):
    async def refuses(request, forward):
        return refusal("max_tokens is required")

    options = {
        "base-url": await front(refuses),
        "api-key": server.key,
        "operator": "model",
        "api": "chat",
        "via": "http",
    }
    flags = [f"--wetcheck-{name}={value}" for name, value in options.items()]
    ran = await command(
        "--wetcheck", *flags, "-k", "endpoints/ or text/system or arguments/each-call or auth/no-key", module="pytest"
    )
    assert re.findall(r"^FAILED \S+::(\S+)", ran.output, re.MULTILINE) == ["endpoints/chat"]
