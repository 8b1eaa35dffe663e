"""What the cases of one run share."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from wetcheck.checks.attempt import RunFacts
from wetcheck.drivers.driver import Driver
from wetcheck.operators.control import ControlOperator
from wetcheck.operators.dispatcher import Dispatcher
from wetcheck.outcome.redaction import Redactor
from wetcheck.planning.plan import Plan
from wetcheck.planning.target import Target
from wetcheck.play.conditions import Conditions
from wetcheck.play.pacing import Pacer

if TYPE_CHECKING:  # only --client needs it
    from wetcheck.clients.adapter import Adapter


@dataclass
class RunContext:
    plan: Plan
    target: Target
    drivers: dict[str, Driver]
    dispatcher: Dispatcher | None
    conditions: Conditions
    pacer: Pacer
    redactor: Redactor
    target_is_well: Callable[[], Awaitable[bool]] = field(init=False)  # checks it now
    adapters: "dict[str, Adapter]" = field(default_factory=dict)  # by the name of the client
    codes: set[str] = field(default_factory=set)  # each was sent by one caller alone
    too_slow: set[str] = field(default_factory=set)  # the clients whose prompt the model did not answer in time
    stalled_seconds: float = 0  # spent on requests that timed out while the target answered others
    reply_ids: set[str] = field(default_factory=set)
    # By scenario, API and streaming: whether the first request was accepted. None if that could not be learnt.
    accepted: dict[tuple[str, str, bool], asyncio.Future[bool | None]] = field(default_factory=dict)

    @cached_property
    def own_upstream(self) -> ControlOperator | None:
        """The operator, if the target is a gateway and our server is its upstream."""
        operator = self.dispatcher.operator if self.dispatcher else None
        return operator if isinstance(operator, ControlOperator) and "gateway" in self.plan.profile.requires else None

    @cached_property
    def facts(self) -> RunFacts:
        plan, sees_requests = self.plan, self.dispatcher is not None and self.dispatcher.sees_requests
        return RunFacts(self.target, plan.grader, plan.limits, plan.mode, plan.scripted, sees_requests)
