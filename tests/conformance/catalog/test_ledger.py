import ast
from collections import defaultdict

import pytest

from tests.pages import ROOT
from wetcheck.catalog import cases, files, profile
from wetcheck.judge.formats import INFERENCE

CATALOG = files.load()
REQUIREMENTS = [entry.requirement for entry in CATALOG.ledger.values()]
WETWARE = profile.load("wetware")


def test_each_requirement_has_a_scenario_a_check_or_a_stated_reason():
    tried = {name for scenario in CATALOG.scenarios.values() for name in (*scenario.tries, scenario.elsewhere)}
    untried = [each.id for each in REQUIREMENTS if each.by == "scenario" and not each.unobservable]
    assert set(untried) - tried == set()


def test_each_wetware_requirement_is_tried_under_the_wetware_profile():
    tried = {name for case in cases.expand(CATALOG, WETWARE) for name in case.scenario.tries}
    required = {
        name
        for name, entry in CATALOG.ledger.items()
        if WETWARE.level(entry) and entry.requirement.by == "scenario" and not entry.requirement.unobservable
    }
    assert required - tried == set()


@pytest.mark.parametrize("requirement", [each for each in REQUIREMENTS if each.unobservable], ids=lambda each: each.id)
def test_what_no_caller_can_observe_names_a_test_that_exists(requirement):
    path, _, name = requirement.test.partition("::")
    module = ast.parse((ROOT / path).read_text(encoding="utf-8"))
    assert name in [node.name for node in module.body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]


def test_a_requirement_that_names_no_api_is_tried_on_all_three():
    apis = defaultdict(set)
    for case in cases.expand(CATALOG, WETWARE):
        for name in case.scenario.tries:
            apis[name].add(case.api)
    shared = ("tools.", "request.", "auth.", "text.", "stream.", "wetware.choice.", "wetware.parallel.")
    shared += ("wetware.submit.", "wetware.history.", "wetware.arguments.", "wetware.schema.", "wetware.limits.")
    shared += ("wetware.numbers.", "wetware.replay.", "wetware.offline", "wetware.capacity", "wetware.deadline")
    partly_tried = {name for name, tried in apis.items() if name.startswith(shared) and not tried >= set(INFERENCE)}
    # An unknown path belongs to no API, and only Messages requires max_tokens.
    assert partly_tried == {"request.path", "request.required.max-tokens"}


def test_each_refusal_differs_from_its_accepted_twin():
    for scenario in CATALOG.scenarios.values():
        if scenario.twin:
            assert scenario.rounds[0].send != scenario.twin.rounds[0].send, scenario.id
            assert not any(scenario.twin.rounds[0].fails(api) for api in scenario.apis), scenario.id


def test_no_scenario_names_a_host_that_exists():
    for scenario in CATALOG.scenarios.values():
        for rest in str([round_.send for round_ in scenario.rounds]).split("://")[1:] if scenario.twin else []:
            # The address in `$schema` is a name, which nobody fetches.
            assert rest.startswith(("wetcheck.invalid/", "json-schema.org/")), scenario.id


def test_each_bundled_requirement_states_its_harm():
    assert [name for name, entry in files.load().ledger.items() if entry.requirement.harm is None] == []
