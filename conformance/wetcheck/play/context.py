"""What the cases of one run share."""

import asyncio
from dataclasses import dataclass, field

from wetcheck.drivers.driver import Driver
from wetcheck.judge import RunJudge
from wetcheck.operators.dispatcher import Dispatcher
from wetcheck.outcome.redaction import Redactor
from wetcheck.planning.plan import Plan
from wetcheck.planning.target import Target
from wetcheck.play.conditions import Conditions
from wetcheck.play.pacing import Pacer


@dataclass
class RunContext:
    plan: Plan
    target: Target
    drivers: dict[str, Driver]
    dispatcher: Dispatcher | None
    conditions: Conditions
    pacer: Pacer
    redactor: Redactor
    run_judge: RunJudge = field(default_factory=RunJudge)
    # By story, API and streaming: whether the first request was accepted. None if that could not be learnt.
    accepted: dict[tuple[str, str, bool], asyncio.Future[bool | None]] = field(default_factory=dict)
