import asyncio
import json
import os
import re
from queue import Queue
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from tests.conformance.report.runs import case, finding, run
from tests.playing import results_of
from wetcheck.cli import main
from wetcheck.planning.options import Options
from wetcheck.planning.plan import Plan
from wetcheck.report import progress
from wetcheck.report.terminal import summary_text
from wetcheck.results import Requirement
from wetcheck.session import dry_run


def test_a_verdict_on_the_embedded_server_says_so():
    assert "the embedded reference server" in summary_text(run(case(), embedded=True))
    assert "embedded" not in summary_text(run(case()))


def test_after_a_selection_the_table_has_only_the_rows_that_were_selected():
    assert "long prompts" in summary_text(run(case()))
    table = summary_text(run(case(), complete=False, selection="-k one")).split("Answered by")[0]
    assert table.splitlines() == ["What works  responses", "streaming   works"]


def test_reasons_for_not_judging_are_counted_without_their_particulars():
    reasons = ["it stayed busy (503: Nobody is there.)", "it stayed busy (429: Full.)", "it needs a key (--api-key)"]
    requirements = {reason: Requirement("must", "Text.", "Source", unjudged=reason) for reason in reasons}

    lines = summary_text(run(case(), requirements=requirements)).splitlines()

    assert "    2  it stayed busy" in lines
    assert "    1  it needs a key (--api-key)" in lines


def test_the_count_of_requirements_not_judged_does_not_depend_on_what_else_broke():
    unjudged = {"a": Requirement("must", "Text.", "Source", unjudged="it needs a key")}
    broken = {"b": Requirement("should", "Text.", "Source")}

    assert summary_text(run(case(), requirements=unjudged)) == summary_text(run(case(), requirements=unjudged | broken))


def test_however_much_fails_the_report_has_at_most_80_lines_and_says_how_to_see_the_rest():
    broken = [case(f"a/{n}", "warn", [finding(f"rule.{n}", "should", harm="corrupts", got="a\nb")]) for n in range(300)]
    clients = [case(via=f"client-{n}", capability="client") for n in range(10)]
    fails_the_run = case("a/last", "fail", [finding("the.must", harm="cosmetic")])
    page = summary_text(run(*broken, *clients, fails_the_run, reasons=["A reason."] * 99), "my results")
    assert len(page.splitlines()) <= 80
    assert "FAIL cosmetic: the.must" in page
    assert "wetcheck report 'my results' --out report.html" in page


async def test_the_tokens_of_a_run_are_summed_and_stay_below_the_bound_of_a_dry_run():
    options = Options(profile="anthropic", api=("messages",), all_evidence=True)
    results = await results_of(options, "endpoints/")
    usage = json.loads(results.cases[0].evidence[0].response_body)["usage"]
    used = usage["input_tokens"] + usage["output_tokens"]
    assert f"The run used {used} tokens" in summary_text(results)
    plan = Plan(options)
    listing = "\n".join(dry_run.lines(plan, [each for each in plan.cases if each.id == results.cases[0].id]))
    assert int(re.search(r"At most ([\d,]+) tokens", listing)[1].replace(",", "")) >= used > 0


def test_redirected_output_shows_the_cases_that_have_ended(monkeypatch):
    lines = Queue()
    monkeypatch.setattr(progress, "FIRST_PAUSE", 0.01)
    monkeypatch.setattr("sys.stderr", SimpleNamespace(write=lines.put, isatty=bool))
    shown = progress.Progress(lambda: (2, 1))
    shown.pytest_collection_finish(SimpleNamespace(items=range(3)))
    try:
        assert re.fullmatch(r"2 of 3 cases after \d+ s, 1 failed", lines.get(timeout=60))
    finally:
        shown.pytest_unconfigure()


def test_a_cause_that_is_only_a_should_says_why_it_fails_the_run():
    miscount = finding("usage.plausible", "should", harm="corrupts")
    assert "FAIL" not in summary_text(run(case(outcome="warn", findings=[miscount])))
    consequence = finding("usage.counted", harm="corrupts", cause=miscount.cause, follows=True)
    shown = summary_text(run(case(outcome="fail", findings=[miscount, consequence])))
    assert "FAIL corrupts: usage.plausible" in shown
    assert "It fails the run because it also breaks usage.counted." in shown


def test_the_embedded_default_sends_each_case_once():
    once, every = Plan(Options()).cases, Plan(Options(via=("all",))).cases
    assert len({(each.scenario.id, each.api, each.stream) for each in once}) == len(once) < len(every)


def test_explain_says_what_goes_wrong_for_a_user():
    ran = CliRunner().invoke(main, ["explain", "params.cut-off", "--profile", "ollama"])
    assert "Harm: corrupts. The caller takes a reply that was cut off for a whole one." in ran.output


async def test_a_case_that_cannot_be_checked_says_what_it_needed(judged, own):
    scenarios = own("  - {id: a, covers: [own.rule], send: {user: hi}, expect: {provided: {finish: length}}}")
    [first, *_] = (await judged("own/", scenarios=scenarios)).cases
    assert first.note == "the reply does not allow this check: it needs length as finish reason, and got stop"


@pytest.mark.parametrize("suffix", ["", "/v1", "/v1/"])
async def test_the_command_works_with_the_url_that_the_run_was_given(server, with_faults, suffix):
    results = await with_faults("models-no-object", only="endpoints/models", base_url=server.url + suffix)
    variables = os.environ | {"BASE_URL": server.url + suffix, "API_KEY": server.key, "NO_PROXY": "*"}
    command = results.cases[0].evidence[0].reproduce
    curl = await asyncio.create_subprocess_shell(command, env=variables, stdout=asyncio.subprocess.PIPE)
    assert json.loads((await curl.communicate())[0])["data"]
