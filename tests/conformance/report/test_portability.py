import msgspec
import pytest

from tests.conformance.report.runs import case, evidence, finding, run
from wetcheck.report import portability
from wetcheck.results import Requirement


def row(name, *cases, gap=False):
    requirements = {name: Requirement("must", "It works.", "Docs", unsupported="Docs" if gap else "")}
    return portability.measure([run(*cases, requirements=requirements)]).rows[0]


def trying(name, outcome, broken=None, status=200):
    findings = [finding(broken, excused="unsupported" if outcome == "unsupported" else None)] if broken else []
    exchange = msgspec.structs.replace(evidence(), status=status)
    return case("a/b", outcome, findings, covers=[name], evidence=[exchange])


@pytest.mark.parametrize(
    ("outcome", "broken", "status", "gap", "claim"),
    [
        ("pass", None, 200, False, ("yes", False)),
        ("pass", None, 200, True, ("yes (documented: no)", True)),
        ("unsupported", "endpoint.chat", 404, True, ("no", False)),
        ("fail", "endpoint.chat", 404, False, ("no (documented: yes)", True)),
        ("fail", "chat.shape", 200, False, ("yes", False)),
        ("fail", "errors.shape", 500, False, ("not measured", False)),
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
        ("tools.choice.named", "fail", 200, False, [("mishandles tool_choice named (not documented)", True)]),
    ],
)
def test_the_notes_say_what_becomes_of_a_field(name, outcome, status, gap, notes):
    assert row(name, trying(name, outcome, None if outcome == "pass" else name, status), gap=gap).notes == notes


def test_markdown_marks_a_disagreement_in_bold():
    page = portability.render([run(trying("endpoint.chat", "fail", "endpoint.chat", 404))])
    assert "| Server | chat | embeddings | models | Notes |" in page
    assert "| Example 1.0 | **no (documented: yes)** | not measured |" in page
