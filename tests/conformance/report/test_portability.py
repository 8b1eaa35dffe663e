import pytest

from tests.conformance.report.runs import case, finding, run
from wetcheck.report import portability
from wetcheck.results import Requirement


def row(name, *cases, gap=False):
    requirements = {name: Requirement("must", "It works.", "Docs", unsupported="Docs" if gap else "")}
    return portability.measure([run(*cases, requirements=requirements)]).rows[0]


def trying(name, outcome, broken=None, status=200, scenario="a/b", **fields):
    refused = {"where": "status", "required": "200 and a reply", "got": f"{status}: No."} if status != 200 else {}
    excused = "unsupported" if outcome == "unsupported" else None
    return case(
        scenario, outcome, [finding(broken, excused=excused, **refused)] if broken else [], covers=[name], **fields
    )


@pytest.mark.parametrize(
    ("outcome", "broken", "status", "gap", "claim"),
    [
        ("pass", None, 200, False, ("yes", False)),
        ("pass", None, 200, True, ("yes (documented: no)", True)),
        ("unsupported", "endpoint.chat", 404, True, ("no", False)),
        ("fail", "endpoint.chat", 404, False, ("no (documented: yes)", True)),
        ("fail", "chat.shape", 200, False, ("yes", False)),
        ("fail", "another.rule", 500, False, ("not measured", False)),
        ("skipped", None, 200, True, ("not measured", False)),
    ],
)
def test_an_endpoint_is_measured_against_its_documentation(outcome, broken, status, gap, claim):
    assert row("endpoint.chat", trying("endpoint.chat", outcome, broken, status), gap=gap).endpoints[0] == claim


@pytest.mark.parametrize(
    ("name", "outcome", "status", "gap", "notes"),
    [
        ("field.n", "pass", 200, False, []),
        ("field.n", "pass", 200, True, [("honours n (documented as unsupported)", True)]),
        ("field.n", "unsupported", 200, True, [("ignores n", False)]),
        ("field.n", "unsupported", 400, True, [("rejects n", False)]),
        ("field.n", "fail", 500, False, [("fails on n (not documented)", True)]),
        ("tools.choice.named", "fail", 200, False, [("mishandles tool_choice named (not documented)", True)]),
    ],
)
def test_the_notes_say_what_becomes_of_a_field(name, outcome, status, gap, notes):
    assert row(name, trying(name, outcome, None if outcome == "pass" else name, status), gap=gap).notes == notes


@pytest.mark.parametrize(
    ("only", "words"),
    [
        ({"scenario": "a/b/as-a-string"}, "as a string"),
        ({"stream": True}, "when streamed"),
        ({"api": "chat"}, "on chat"),
    ],
)
def test_a_note_says_where_if_the_field_works_elsewhere(only, words):
    cases = trying("field.stop", "pass"), trying("field.stop", "fail", "field.stop", 400, **only)
    assert row("field.stop", *cases).notes == [(f"rejects stop [{words}] (not documented)", True)]


def test_markdown_marks_a_disagreement_in_bold():
    page = portability.render([run(trying("endpoint.chat", "fail", "endpoint.chat", 404))])
    assert "| Server | chat | embeddings | models | Notes |" in page
    assert "| Example 1.0 | **no (documented: yes)** | not measured |" in page


def test_a_gateway_that_does_not_pass_the_choice_on_drops_it():
    lost = case("a/b", "fail", [finding("operator.sees-request", where="tool choice")], covers=["field.tool_choice"])
    assert row("field.tool_choice", lost).notes == [("drops tool_choice (not documented)", True)]


def test_a_model_that_makes_no_call_by_chance_does_not_show_that_a_documented_gap_is_closed():
    lacked = {"tools.choice.none": Requirement("must", "It works.", "Docs", unsupported="Docs")}
    runs = [run(trying("tools.choice.none", "pass"), requirements=lacked, operator=who) for who in ("model", "control")]
    assert [bool(each.notes) for each in portability.measure(runs).rows] == [False, True]
