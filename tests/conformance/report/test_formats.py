import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.conformance.report.runs import MARKUP, RENDERERS, case, failing, finding, full_of_markup, run
from wetcheck.report import badge, difference, issue, junit, markdown, markup, portability, terminal
from wetcheck.report.causes import causes
from wetcheck.report.summary import NotMeasured, titles
from wetcheck_io.printable import printable

KNOWN = run(case("a/b", "fail", [finding(excused="baseline")]), verdict="conforms")
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.mark.parametrize(
    "untrusted", [MARKUP, "# a", "- a", "1. a", "> a", "_a_ b_c", "~~a~~", "    a", "a\n\n# b", "![a](b)", "a\\", "---"]
)
def test_escaped_markdown_parses_back_to_the_same_plain_text(untrusted):
    _, inline, _ = PARSER.parse(markup.text(untrusted))
    assert {token.type for token in inline.children} == {"text"}
    assert inline.children[0].content.replace("\u2060", "") == printable(untrusted).replace("\n", "\\n").strip()


@pytest.mark.parametrize(
    "render",
    [
        lambda results: markdown.render([results], [NotMeasured(MARKUP, MARKUP)]),
        lambda results: portability.render([results], [NotMeasured(MARKUP, MARKUP)]),
        lambda results: issue.render(causes(results)[0]),
        lambda results: difference.render(run(), results),
    ],
)
def test_a_targets_text_makes_no_element_in_markdown(render):
    page = PARSER.render(render(full_of_markup()))
    assert "&lt;img" in page
    assert not any(piece in page for piece in ["<img", "</script", "<a ", "<!--", "<strong>b<", "\x1b"])


@pytest.mark.parametrize("render", [junit.render, badge.render])
def test_a_targets_text_stays_text_in_xml(render):
    root = ElementTree.fromstring(render(full_of_markup()))
    assert not [element for element in root.iter() if element.tag.endswith(("img", "script"))]
    assert "<img src=x" in "".join(root.itertext())


def test_markdown_tells_a_cause_once():
    page = markdown.render([run(*(failing(f"streaming/{number}") for number in range(200)))])
    assert page.count("an item keeps its id") == 1
    assert "200 cases" in page


def test_markdown_fits_a_job_summary_however_much_fails():
    broken = [case("a/b", "fail", [finding(f"rule.{n}", message="x " * 2000, got="y" * 9000)]) for n in range(300)]
    page = markdown.render([run(*broken)])
    assert len(page) < 500_000
    assert "250 more causes" in page


def test_junit_counts_each_outcome_and_explains_a_failure():
    outcomes = ["pass", "warn", "unsupported", "inconclusive", "skipped", "error"]
    results = run(failing(location="scenarios/a.yaml:41"), *(case(f"streaming/{name}", name) for name in outcomes))
    suite = ElementTree.fromstring(junit.render(results))[1]
    assert [suite.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["7", "1", "1", "3"]
    assert suite[0].get("line") == "41"
    assert 'required  "a"' in suite[0][0].text and "curl -N" in suite[0][0].text


def test_a_known_failure_keeps_junit_green_and_is_mentioned():
    assert ElementTree.fromstring(junit.render(KNOWN)).get("failures") == "0"
    assert "excuses 1 known failure" in markdown.render([KNOWN])


@pytest.mark.parametrize(("verdict", "count"), [("fails", "failures"), ("unjudged", "errors")])
def test_junit_is_red_when_only_the_verdict_is(verdict, count):
    assert ElementTree.fromstring(junit.render(run(case(), verdict=verdict))).get(count) == "1"


@pytest.mark.parametrize(
    ("results", "words"),
    [
        (run(case()), "conforms"),
        (run(failing()), "fails: 1 cause, the worst breaks"),
        (run(case(), verdict="unjudged"), "not judged"),
        (KNOWN, "conforms but for 1 known cause"),
    ],
)
def test_the_badge_gives_the_verdict(results, words):
    assert ElementTree.fromstring(badge.render(results)).get("aria-label") == f"wetcheck, Example 1.0: {words}"


def test_a_persona_never_passes_for_its_provider():
    persona = run(case(), name="Groq", profile="groq", embedded=True)
    for page in markdown.render([persona]), portability.render([persona]), badge.render(persona), junit.render(persona):
        assert "Reference server (groq persona)" in page and "Groq" not in page


def test_runs_of_one_target_are_named_by_what_differs():
    runs = [run(versions={"python": "3.12", "openai": version}) for version in ("1.109.1", "3.77.0")]
    assert titles(runs) == ["Example 1.0, openai 1.109.1", "Example 1.0, openai 3.77.0"]
    assert titles([run(), run()]) == ["Example 1.0, run 1", "Example 1.0, run 2"]


def test_a_stale_baseline_is_the_headline_and_junit_gives_the_reason():
    stale = run(case(), verdict="fails", reasons=["stale baseline entry: chat.shape [chat] /id no longer fails"])
    assert "The baseline is stale. 1 pass" in terminal.summary_text(stale)
    assert "/id no longer fails" in ElementTree.fromstring(junit.render(stale)).find(".//failure").get("message")
    assert "stale baseline" in badge.render(stale)


@pytest.mark.parametrize(
    ("results", "words"),
    [
        (run(case(), complete=False, selection="-k a: 1 of 9 cases"), "partial run"),
        (run(case(), operator="none"), "refusals only"),
    ],
)
@pytest.mark.parametrize("form", RENDERERS)
def test_a_run_that_left_much_out_never_says_conforms(form, results, words):
    page = re.sub(r"<(style|script).*?</\1>", "", RENDERERS[form](results), flags=re.DOTALL).lower()
    assert words in page and "conforms" not in page


@pytest.mark.parametrize("form", ["terminal", "markdown", "html"])
def test_with_a_baseline_a_new_failure_stands_before_a_worse_warning(form):
    warned = case("a/c", "warn", [finding("old.warning", "should", harm="corrupts")])
    page = RENDERERS[form](run(*KNOWN.cases, warned, case("a/d", "fail", [finding("new.fault")])))
    page = page[page.index("New causes" if form != "terminal" else "These failures are new") :]
    assert page.index("new.fault") < page.index("old.warning")
