"""Finds what the user asked for and the run has no use for, so that nothing is dropped in silence."""

from collections.abc import Iterator

from wetcheck.catalog import BUNDLED
from wetcheck.catalog.language import Json
from wetcheck.catalog.scenarios import Round, Scenario
from wetcheck.drivers.dialects import DIALECTS
from wetcheck.judge.formats import INFERENCE
from wetcheck.planning.click_options import misspelt_variables
from wetcheck.planning.plan import Plan

_ROLES = {"system", "developer", "user", "assistant", "result", "raw"}
_NOT_IN_RAW = {"system", "history", "user", "tools", "tool_choice", "max_tokens", "model", "body", "omit"}


def warnings(plan: Plan) -> list[str]:
    own = [each for each in plan.catalog.scenarios.values() if each.path.parent != BUNDLED]
    keys = (f"{each.location}: {text}" for each in own for text in _in_scenario(each, plan))
    variables = [f"{name} is not read; did you mean {meant}?" for name, meant in misspelt_variables()]
    return list(dict.fromkeys([*variables, *_options(plan), *keys]))


def _options(plan: Plan) -> Iterator[str]:
    options, played = plan.options, [case for case in plan.cases if not plan.why_skipped(case)]
    rounds = [round_ for case in played for round_ in case.scenario.rounds]
    unused = {
        "--control-url": options.control_url and plan.mode != "control",
        "--control-token": options.control_token and plan.mode != "control",
        "--other-api-key": options.other_api_key and all(round_.send.get("key") != "other" for round_ in rounds),
        "--embedding-model": options.embedding_model and not {"embeddings", "ollama"} & {case.api for case in played},
        "--allow-pull": options.allow_pull and not any(case.scenario.entry.pulls for case in played),
        "--concurrency": options.concurrency not in (plan.concurrency, type(options).concurrency),
        **{f"--api {api}": all(case.api != api for case in plan.cases) for api in plan.chosen_apis},
        **{f"--via {via}": all(case.via != via for case in plan.cases) for via in plan.named_drivers},
    }
    for flag in filter(unused.get, unused):
        yield f"{flag} has no effect with the profile `{plan.profile.name}`, --operator {plan.mode} and these cases"


def _in_scenario(scenario: Scenario, plan: Plan) -> Iterator[str]:
    entry, first = scenario.entry, scenario.rounds[0]
    if not scenario.is_variant and entry.refusal and not entry.refuse:
        yield "`refusal` has no effect without `refuse`"
    if not entry.given and any(round_.lift for round_ in scenario.rounds):
        yield "`lift` has no effect without `given`"
    if "replay" in first.send and len(scenario.rounds) == 1:
        yield "`replay` has no effect without a later round"
    if any(expect.same or expect.differs for expect in first.expects):
        yield "`same` and `differs` have no effect in the first round"
    if plan.grader.level(scenario.covers[0]):
        for name in (name for name in scenario.tries if not plan.grader.level(name)):
            yield f"the profile `{plan.profile.name}` does not require `{name}`, so nothing is charged to it"
    for round_ in scenario.rounds if not scenario.is_variant else scenario.rounds[:1]:
        yield from _in_round(round_, scenario)


def _in_round(round_: Round, scenario: Scenario) -> Iterator[str]:
    apis = {round_.api} if round_.api else {*scenario.apis}
    if not scenario.is_variant:
        usable = {*scenario.entry.apis, *(DIALECTS[api].patch_key for api in apis)}
        for api in {*INFERENCE} & round_.send.keys() - usable:
            yield f"`{api}` has no effect, because `apis` leaves it out"
        if any(expect.apis and apis.isdisjoint(expect.apis) for expect in round_.expects):
            yield "an `expect` has no effect, because the scenario has none of its `apis`"
        if "raw" in round_.send and (ignored := sorted(_NOT_IN_RAW & round_.send.keys())):
            yield f"`{ignored[0]}` has no effect beside `raw`, which is the whole body"
    if any(not each.refused for each in round_.submissions[:-1]):
        yield "a submission after one that is accepted is never made; mark the earlier one `refused`"
    if any(expect.seen for expect in round_.expects) and not any(map(round_.wants_operator, apis)):
        yield "`seen` has no effect on a request that must not reach the operator"
    history: list[Json] = round_.send["history"] if isinstance(round_.send.get("history"), list) else []
    if any(len(_ROLES & message.keys()) > 1 for message in history):
        yield "a message of `history` has several roles, and only one is sent; give each its own item"
