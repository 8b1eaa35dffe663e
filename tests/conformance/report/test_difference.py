import re
from pathlib import Path

from tests.conformance.report.runs import case, failing, finding, run
from wetcheck.outcome import stored
from wetcheck.report import difference, html


def changes(old, new):
    return {kind: [cause.title for cause in found] for kind, found in difference.changes(old, new).items() if found}


async def test_mending_one_of_two_faults_is_one_fixed_cause(with_faults):
    old = await with_faults("chat-no-done", "chat-created-zero", api=("chat",))
    new = await with_faults("chat-created-zero", api=("chat",))
    assert changes(old, new) == {"Fixed": ["chat.stream.done [chat]"]}


async def test_two_faults_that_both_crash_the_sdk_stay_apart(with_faults):
    old, new = [
        await with_faults(each, via=("openai",)) for each in ("responses-item-id-changes", "chat-call-no-index")
    ]
    assert changes(old, new) == {
        "New": ["chat.shape [chat] /choices/*/message/tool_calls/*/index"],
        "Fixed": ["responses.stream.item-id [responses] /output/*/id"],
    }


async def test_another_driver_or_a_baseline_is_no_change(with_faults, tmp_path):
    first = await with_faults("chat-call-no-index", via=("openai",), api=("chat",))
    (tmp_path / "known.yaml").write_text(
        "version: 2\ncauses: {'chat.shape [chat] /choices/*/message/tool_calls/*/index': null}\n"
    )
    with_baseline = await with_faults("chat-call-no-index", api=("chat",), baseline=str(tmp_path / "known.yaml"))
    assert (first.verdict, with_baseline.verdict) == ("fails", "conforms")
    assert "No change." in difference.render(first, with_baseline)


async def test_a_cause_that_the_old_run_could_not_have_shown_is_said_to_be_so(with_faults):
    plain, both = [await with_faults("chat-no-done", only=only, api=("chat",)) for only in ("endpoints/", "streaming/")]
    assert "did not judge the cases that show 1 of the new causes" in difference.render(plain, both)
    assert "did not judge" not in difference.render(await with_faults(only="streaming/text", api=("chat",)), both)


async def test_a_selection_without_the_basic_scenario_has_no_new_cause(with_faults):
    whole = await with_faults("chat-delta-repeated", only=("streaming/", "text/unicode"), api=("chat",))
    assert changes(whole, await with_faults("chat-delta-repeated", only="text/unicode", api=("chat",))) == {}


def test_a_cause_is_not_fixed_by_a_case_that_was_skipped_refused_or_left_out():
    refused = finding("a.rule", where="status", required="200 and a reply", got="400: No.")
    for now in [case("a/b", "skipped")], [case("a/b", "fail", [refused])], []:
        found = changes(run(failing("a/b")), run(*now))
        assert "Fixed" not in found and len(found["No longer judged"]) == 1


def test_markdown_and_html_have_the_same_groups():
    old = run(failing("a/mends"), case("a/hides", "fail", [finding("a.hidden")]), case("a/breaks"))
    new = run(case("a/mends"), case("a/breaks", "fail", [finding("a.new")]))
    in_markdown = re.findall(r"^## (.*)\n\n\W+breaks: (\S+)", difference.render(old, new), re.MULTILINE)
    page = html.render([old, new], only_changes=True)
    assert in_markdown == [("New", "a.new"), ("Fixed", "responses.stream.item-id"), ("No longer judged", "a.hidden")]
    assert re.findall(r'<section class="group" data-group="(.*?)".*?<code>(\S+)', page, re.DOTALL) == in_markdown


async def test_results_of_version_1_compare_with_new_ones(with_faults):
    old = stored.read(Path(__file__).with_name("version-1.json"))
    assert {(one.harm, one.cause) for each in old.cases for one in each.findings} == {
        ("breaks", "chat.stream.done [chat]"),
        ("breaks", "chat.shape [chat] /choices/*/message/tool_calls/*/index"),
    }
    new = await with_faults("chat-call-no-index", api=("chat",))
    assert changes(old, new) == {"Fixed": ["chat.stream.done [chat]"]}
