import pytest

from tests.conformance.report.runs import RENDERERS, case, finding, run
from wetcheck.catalog import capabilities, files
from wetcheck.report import markdown, works
from wetcheck.report.causes import causes
from wetcheck.report.works import Place

NO_CALL = "the model made no call"


def calling(outcome, *findings, **fields):
    return case("tools/call", outcome, findings, **{"capability": "streamed-tools"} | fields)


def cell(*cases, row="streamed-tools", **fields):
    results = run(*cases, **fields)
    return works.table(results, causes(results)).get(Place(row, "responses"), works.Cell())


@pytest.mark.parametrize(
    ("cases", "words"),
    [
        ([calling("pass")], "works"),
        ([calling("pass", finding(level="should", harm="cosmetic"))], "works"),
        ([calling("pass"), calling("inconclusive", note=NO_CALL)], "works (1 of 2)"),
        ([calling("pass"), calling("fail", finding("a.rule"))], "partly (a.rule)"),
        ([calling("warn", finding("a.rule", "should"))], "partly (a.rule)"),
        ([calling("fail", finding("a.rule"), via="openai")], "partly (a.rule)"),
        ([calling("fail", finding("a.rule"))], "broken (a.rule)"),
        ([calling("fail", finding("a.rule", harm="corrupts"), via="openai")], "broken (a.rule)"),
        ([calling("unsupported", finding(excused="unsupported"))], "not offered"),
        ([calling("inconclusive", note=NO_CALL)], "not shown (0 of 1)"),
        ([calling("fail", finding(harm="cosmetic"), note=NO_CALL)], "not shown (0 of 1)"),
        ([calling("pass", incidental=True), calling("inconclusive", note=NO_CALL)], "not shown (0 of 1)"),
        ([calling("skipped")], "not shown"),
    ],
)
def test_a_cell_says_no_more_than_the_cases_show(cases, words):
    assert cell(*cases).words == words


def test_a_request_that_got_as_far_as_an_offline_operator_shows_nothing():
    assert cell(calling("pass"), operator="offline").state == "not shown"


def test_an_ignored_tool_choice_breaks_only_its_own_row():
    unforced = calling("fail", finding("tools.choice.required", harm="corrupts", where=""), note=NO_CALL)
    forced = calling("fail", *unforced.findings, capability="forced-choice", note=NO_CALL)
    assert cell(unforced, forced).state == "not shown"
    assert cell(unforced, forced, row="forced-choice").words == "broken (tools.choice.required)"


def test_a_fault_that_an_sdk_put_up_with_does_not_break_a_row_that_only_raw_http_shows():
    raw = calling("fail", finding(), capability="long-prompts")
    assert cell(raw, row="long-prompts").state == "broken"
    assert cell(raw, calling("fail", finding(), via="openai"), row="long-prompts").state == "partly"


def test_a_server_that_documents_no_forced_choice_still_offers_tool_calls():
    gap = finding("tools.choice.required", harm="corrupts", where="", excused="unsupported")
    assert cell(calling("unsupported", gap, note=NO_CALL)).state == "not shown"


def test_a_wrong_count_of_tokens_is_no_fault_of_the_call():
    miscounted = calling("fail", finding("usage.total", harm="corrupts", where="/usage/total_tokens"))
    assert cell(miscounted).state == "works"
    assert cell(miscounted, case(capability="usage"), row="usage").words == "partly (usage.total)"


def test_a_scenario_that_needs_no_call_does_not_show_that_calls_work():
    scenarios = files.load().scenarios
    assert [capabilities.is_incidental(scenarios[name]) for name in ("tools/call", "tools/history")] == [False, True]


@pytest.mark.parametrize("form", ["terminal", "markdown", "html"])
def test_a_report_has_every_usual_row_a_row_for_each_client_and_who_answered(form):
    page = RENDERERS[form](run(calling("pass"), case(via="codex", capability="client"), operator="model"))
    places = [page.index(label, page.index("What works")) for label in ["streamed tool calls", "long prompts", "codex"]]
    assert places == sorted(places)
    assert all(label in page for label in [*works.USUAL.values(), "the model small"])


def test_the_driver_does_not_split_a_row_of_the_matrix():
    page = markdown.render([run(calling("pass", via="openai")), run(calling("inconclusive"), operator="model")])
    assert "| answered by |  | a script | the model small |" in page
    assert "| streamed tool calls | responses | works | not shown (0 of 1) |" in page
