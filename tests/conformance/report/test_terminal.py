from tests.conformance.report.runs import case, run
from wetcheck.report.terminal import summary_text
from wetcheck.results import Requirement


def test_a_verdict_on_the_embedded_server_says_so():
    assert "the embedded reference server" in summary_text(run(case(), embedded=True))
    assert "embedded" not in summary_text(run(case()))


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
