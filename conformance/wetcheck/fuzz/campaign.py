"""A whole `wetcheck fuzz`: each property in turn, the files of what failed, and the verdict."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from hypothesis import strategies as st

from wetcheck.catalog.language import Json
from wetcheck.exchange import Api
from wetcheck.fuzz import machine, requests, runner, writing
from wetcheck.fuzz.search import Bounds, PropertyResult, Search
from wetcheck.judge.formats import INFERENCE
from wetcheck.planning.plan import Plan
from wetcheck.results import Verdict
from wetcheck_io.files import replace_file

Generator = Callable[[Api], st.SearchStrategy[Json]]
Properties = dict[str, st.SearchStrategy[Json]]


def run(
    plan: Plan, names: Collection[str], bounds: Bounds, document: Json, announce: Callable[[str], None]
) -> Iterator[PropertyResult]:
    """`document` is the OpenAPI document. Each failing scenario is written to the plan's `out` folder."""
    for index, (property_plan, properties) in enumerate(_properties(plan, names, document)):
        with runner.opened(property_plan) as opened:
            if opened.found and not index:
                announce(opened.found)
            for name, scenarios in properties.items():
                path = Path(plan.options.out, f"fuzz-{name}-{bounds.seed}.yaml")
                found = Search(name, opened, bounds, path).run(scenarios)
                if found.scenario:
                    heading = f"# Found by `wetcheck fuzz --only {name} --seed {bounds.seed}`. To play it again:\n"
                    text = writing.as_file({"id": "example"} | found.scenario)
                    replace_file(path, f"{heading}#   {found.rerun}\n{text}")
                yield found
                if found.stop:
                    return


def verdict(plan: Plan, results: list[PropertyResult]) -> tuple[Verdict, str]:
    cases = [found.case for found in results if found.case]
    if any(case.outcome == "fail" for case in cases):
        return "fails", ""
    if cases:
        return "unjudged", "an example ended in an error of wetcheck's own"
    if stop := next((found.stop for found in results if found.stop), ""):
        return "unjudged", stop
    if plan.why_cannot_conform:
        return "unjudged", plan.why_cannot_conform
    if not any(found.outcomes["pass"] or found.outcomes["warn"] for found in results):
        return "unjudged", "nothing was judged"
    return "conforms", ""


def _properties(plan: Plan, names: Collection[str], document: Json) -> Iterator[tuple[Plan, Properties]]:
    def is_held_to(requirement: str) -> bool:
        return plan.embedded or plan.grader.level(requirement) == "must"

    generators: dict[str, Generator] = {
        "unicode": requests.unicode,
        "schemas": requests.subset,
        "arguments": requests.arguments,
        "histories": requests.histories,
        "availability": partial(
            machine.walks, replays=is_held_to("wetware.replay.key"), hangs_up=is_held_to("wetware.capacity.hang-up")
        ),
    }
    apis = [api for api in plan.profile.apis if api in INFERENCE]
    chosen = {name: _on_any_api(generator, plan, apis) for name, generator in generators.items() if name in names}
    if chosen and apis:
        yield plan, chosen
    if "openapi" in names:
        # Schemathesis takes a second to import.
        from wetcheck.fuzz import openapi

        unscripted = _unscripted(plan)
        yield unscripted, {"openapi": openapi.requests(document, unscripted.mode)}


@st.composite
def _on_any_api(draw: st.DrawFn, generator: Generator, plan: Plan, apis: list[Api]) -> Json:
    # What the target offers is known only once the run is open.
    offered = [api for api in apis if not plan.profile.gap(f"endpoint.{api}")]
    api = draw(st.sampled_from(offered or apis))
    scenario = draw(generator(api))
    return {"covers": scenario["covers"], "apis": [api], "stream": draw(st.booleans())} | scenario


def _unscripted(plan: Plan) -> Plan:
    """No script can answer an arbitrary request. The embedded server's automatic operator can."""
    if not plan.scripted:
        return plan
    return Plan(replace(plan.options, operator="model" if plan.embedded else "none"))
