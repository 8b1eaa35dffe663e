"""Lists what a run would send."""

from collections.abc import Iterator, Sequence

from wetcheck.catalog.cases import Case
from wetcheck.catalog.values import UnstatedLimitError
from wetcheck.operators.dispatcher import new_marker
from wetcheck.planning.plan import Plan
from wetcheck.planning.target import EXAMPLE_KEY, Target
from wetcheck.play.conversation import Conversation
from wetcheck_io.printable import one_line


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
    requests = answered = 0
    for case in cases:
        if plan.why_skipped(case):
            continue
        try:
            conversation = Conversation(case, plan, target, new_marker())
        except UnstatedLimitError:
            continue
        for round_ in case.scenario.rounds:
            outgoing = conversation.request(round_)
            request, is_answered = outgoing.request(plan.root, plan.profile), round_.wants_operator(outgoing.api)
            requests, answered = requests + 1, answered + is_answered
            yield one_line(f"{request.method} {request.url}  {len(request.body):,} bytes  {case.id}")
    answerer = "the model" if plan.mode == "model" else "the operator"
    yield f"{requests:,} requests, of which {answered:,} would reach {answerer}. Nothing was sent."
