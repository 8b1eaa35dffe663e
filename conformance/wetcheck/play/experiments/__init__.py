"""Experiments show what no single exchange can. Each plays a scenario's request several times, and compares."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from wetcheck.catalog.language import ExperimentName
from wetcheck.planning.plan import Plan
from wetcheck.play.case_record import PlayedRound
from wetcheck.play.experiments import callers, long_prompt, pace
from wetcheck.play.experiments.trials import Trials, Words


class Experiment(NamedTuple):
    run: Callable[[Trials], Awaitable[list[PlayedRound]]]
    planned: Callable[[Plan], list[Words]]  # the placeholders of each request that a sound target gets


EXPERIMENTS: dict[ExperimentName, Experiment] = {
    "callers": Experiment(callers.run, callers.planned),
    "long-prompt": Experiment(long_prompt.run, long_prompt.planned),
    "pace": Experiment(pace.run, lambda _: [{}]),
}
