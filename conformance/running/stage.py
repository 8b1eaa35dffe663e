"""What the cases of one run share."""

import asyncio
from dataclasses import dataclass, field

from conformance.drivers.driver import Driver
from conformance.judge import RunJudge
from conformance.operators.seat import Seat
from conformance.running.conditions import Conditions
from conformance.running.pacing import Pacer
from conformance.running.plan import Plan
from conformance.running.redaction import Redactor
from conformance.running.target import Target


@dataclass
class Stage:
    plan: Plan
    target: Target
    drivers: dict[str, Driver]
    seat: Seat | None
    conditions: Conditions
    pacer: Pacer
    redactor: Redactor
    run_judge: RunJudge = field(default_factory=RunJudge)
    # By story, API and streaming: whether the first request was accepted. None if that could not be learnt.
    accepted: dict[tuple[str, str, bool], asyncio.Future[bool | None]] = field(default_factory=dict)
