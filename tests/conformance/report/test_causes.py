import pytest

from tests.conformance.report.runs import case, failing, finding, run
from wetcheck.report.causes import causes


def sizes(*findings):
    return [len(cause.cases) for cause in causes(run(*(case("a/b", "fail", [one]) for one in findings)))]


def test_one_fault_in_many_cases_is_one_cause_with_its_first_case():
    results = run(case(), *(failing(f"streaming/{number}") for number in range(200)))
    [cause] = causes(results)
    assert (cause.case.scenario, len(cause.cases)) == ("streaming/0", 200)


def test_ids_indexes_quoted_values_and_event_names_do_not_split_a_cause():
    assert sizes(
        finding(where="event 3, response.created, /output/0/id", message='item fc_a1 is "x"'),
        finding(where="event 12, response.completed, /output/1/id", message='item fc_22b is "y \\" z"'),
    ) == [2]


@pytest.mark.parametrize("other", [{"requirement": "other"}, {"where": "/item/status"}, {"message": "is missing"}])
def test_different_faults_stay_apart(other):
    assert sizes(finding(), finding(**other)) == [1, 1]


def test_a_must_comes_before_a_more_frequent_should():
    assert sizes(finding(level="should"), finding(level="should"), finding()) == [1, 2]


def test_a_case_counts_once_and_an_excused_finding_not_at_all():
    twice, known = case("a/b", "fail", [finding(), finding()]), case("a/c", "pass", [finding(excused="baseline")])
    assert [cause.cases for cause in causes(run(twice, known))] == [[twice]]
