"""Lists what a run would send."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wetcheck.catalog.cases import Case
from wetcheck.catalog.drivers import RAW
from wetcheck.catalog.values import UnstatedLimitError
from wetcheck.checks.model_replies import has_cap_on_forced_call
from wetcheck.exchange import Request
from wetcheck.operators.dispatcher import new_marker
from wetcheck.outcome import tokens
from wetcheck.planning.plan import Plan
from wetcheck.planning.target import EXAMPLE_KEY, Target
from wetcheck.play import conditions
from wetcheck.play.conversation import Conversation
from wetcheck.play.experiments import EXPERIMENTS
from wetcheck.play.experiments.trials import Words
from wetcheck.play.player import MORE_TOKENS
from wetcheck.session import discovery, health, preflight, probe
from wetcheck_io.printable import one_line

_IN_TROUBLE = (
    "A busy target is asked again. After an unexpected error, the checks, that case and one that passed are repeated."
    " So is a stream that seems held back, and a long prompt that seems partly unread."
)


class _Planned(NamedTuple):
    request: Request
    purpose: str
    is_answered: bool = False


def lines(plan: Plan, cases: Sequence[Case]) -> Iterator[str]:
    options = plan.options
    model = options.model or plan.profile.model or "MODEL"
    has_other_key = plan.embedded or options.other_api_key
    target = Target(
        plan.root,
        EXAMPLE_KEY,
        EXAMPLE_KEY,
        model,
        options.embedding_model or "MODEL",
        "MODEL" if has_other_key else None,
    )
    played = [case for case in cases if not plan.why_skipped(case)]
    planned = [*_checks(plan, target, len(played)), *_of_cases(plan, target, played)]
    for request, purpose, _ in planned:
        yield one_line(plan.redactor.text(f"{request.method} {request.url}  {len(request.body):,} bytes  {purpose}"))
    answered, answerer = sum(each.is_answered for each in planned), "model" if plan.mode == "model" else "operator"
    yield _IN_TROUBLE
    # A lax target also answers an invalid request, so every request with a body counts.
    yield tokens.bound((each.request.body for each in planned if each.request.body), plan.profile.max_tokens)
    yield f"{len(planned):,} requests, of which {answered:,} would reach the {answerer}. Nothing was sent."


def _checks(plan: Plan, target: Target, cases: int) -> Iterator[_Planned]:
    during = f"after {health.CHECK_EVERY_CASES} cases or {health.CHECK_EVERY_SECONDS} s"
    for when in ["before the run", *[during] * (cases // health.CHECK_EVERY_CASES + 1), "after the run"]:
        yield from (
            _Planned(request, f"a check of the target, {when}") for request in probe.requests(target, plan.profile)
        )
    if plan.profile.discover:
        tried = discovery.most_requests(target, plan.profile)
        yield from (_Planned(request, "to find out what the target offers") for request in tried)
    if not (plan.embedded or plan.options.profile):
        yield _Planned(probe.count_request(target, plan.profile), "only if the list shows no sign of Wetware")
    looked_up = probe.for_models(target, plan.profile, EXAMPLE_KEY, target.model)
    if plan.profile.human:
        yield _Planned(looked_up, "only if the list leaves the model out")
    if target.hidden_model:
        yield _Planned(probe.for_models(target, plan.profile, EXAMPLE_KEY), "to find a model that the other key lacks")
        yield from [_Planned(looked_up, "for each listed model, if the lists are the same")] * preflight.MODELS_TRIED


def _of_cases(plan: Plan, target: Target, cases: Sequence[Case]) -> Iterator[_Planned]:
    tried: set[tuple[str, str, bool]] = set()
    for case in cases:
        if not (planned := list(_of_case(plan, target, case, case.id))):
            continue
        yield from planned
        twin = case.scenario.twin if plan.mode != "none" else None
        if twin and (twin.id, case.api, case.stream) not in tried:
            yield from _of_case(plan, target, Case(twin, case.api, case.stream, RAW), f"the valid twin of {case.id}")
        tried.add(((twin or case.scenario).id, case.api, case.stream))
        states = [case.scenario.entry.given, *(round_.given for round_ in case.scenario.rounds)]
        holder = conditions.slot_holder(plan, target, new_marker()).request(plan.root, plan.profile)
        holders = states.count("full") and states.count("full") * conditions.slots_to_hold(plan)
        yield from [_Planned(holder, f"holds a slot for {case.id}", is_answered=True)] * holders


def _of_case(plan: Plan, target: Target, case: Case, purpose: str) -> Iterator[_Planned]:
    name = case.scenario.entry.experiment
    for words in EXPERIMENTS[name].planned(plan) if name else [{}]:
        yield from _of_trial(plan, target, case, purpose, words)


def _of_trial(plan: Plan, target: Target, case: Case, purpose: str, words: Words) -> Iterator[_Planned]:
    try:
        conversation = Conversation(case, plan, target, new_marker(), words)
    except UnstatedLimitError:
        return
    for round_ in case.scenario.rounds:
        outgoing = conversation.request(round_)
        is_answered = round_.wants_operator(outgoing.api)
        way = f", on the WebSocket `{name}`" if (name := outgoing.send.get("websocket")) else ""
        yield _Planned(outgoing.request(plan.root, plan.profile), purpose + way, is_answered)
        if plan.mode == "model" and is_answered and has_cap_on_forced_call(outgoing):
            again = conversation.with_more_tokens(outgoing, MORE_TOKENS).request(plan.root, plan.profile)
            yield _Planned(again, f"{purpose}, again only if it is cut off before its call", is_answered=True)
