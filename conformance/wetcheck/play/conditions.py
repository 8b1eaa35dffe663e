"""Puts the whole target into the state that a scenario is `given`, and takes it out again."""

import asyncio
import contextlib

from wetcheck.catalog.cases import Case
from wetcheck.catalog.language import Condition
from wetcheck.drivers.driver import Driver
from wetcheck.drivers.outgoing import Outgoing, compose
from wetcheck.drivers.trace import Trace
from wetcheck.judge.formats import INFERENCE
from wetcheck.operators.dispatcher import Dispatcher, new_marker
from wetcheck.planning.plan import Plan
from wetcheck.planning.target import Target
from wetcheck.play.notice import NOTICE

SHORT_DEADLINE = 0.5
_SETTINGS: dict[Condition, dict[str, float]] = {
    "short-deadline": {"deadline": SHORT_DEADLINE},
    "one-slot": {"capacity": 1},
    "full": {"capacity": 1},
    "rate-of-one": {"rate": 1},
}
_FILL_ATTEMPTS = 30


class ConditionFailedError(Exception):
    pass


def runs_alone(case: Case) -> bool:
    """Whether no other case may run beside it, not even one that needs the same state."""
    given = case.scenario.entry.given
    return given in ("one-slot", "full", "rate-of-one") or any(
        round_.lift or round_.given for round_ in case.scenario.rounds
    )


def slots_to_hold(plan: Plan) -> int:
    return 1 if plan.can("configure") else plan.limits["capacity"]


def slot_holder(plan: Plan, target: Target, marker: str) -> Outgoing:
    send = {"model": target.model, "history": [{"user": f"This request holds a slot. [{marker}. {NOTICE}]"}]}
    api = next((api for api in INFERENCE if api in plan.profile.apis), INFERENCE[0])
    return compose(api, send, False, target.key, plan.profile)


class Conditions:
    def __init__(self, plan: Plan, target: Target, dispatcher: Dispatcher | None, http: Driver) -> None:
        self._plan, self._target, self._dispatcher, self._http = plan, target, dispatcher, http
        self.current: Condition | None = None
        self._undo = contextlib.AsyncExitStack()

    @property
    def deadline(self) -> float:
        return SHORT_DEADLINE if self._plan.can("configure") else self._plan.limits.get("deadline", 0)

    async def enter(self, condition: Condition | None) -> None:
        self.current = None
        await self._undo.aclose()
        if condition and self._dispatcher:
            await self._set_up(condition, self._dispatcher)
        self.current = condition

    async def _set_up(self, condition: Condition, dispatcher: Dispatcher) -> None:
        operator, can_configure = dispatcher.operator, self._plan.can("configure")
        if condition == "offline":
            self._undo.push_async_callback(dispatcher.ask, operator.set_online, True)
            await dispatcher.ask(operator.set_online, False)
        elif condition == "lease-expired":
            self._undo.push_async_callback(dispatcher.ask, operator.set_online, True)
            await dispatcher.ask(operator.let_lease_expire)
        elif can_configure:
            self._undo.push_async_callback(dispatcher.ask, operator.configure, {})
            await dispatcher.ask(operator.configure, _SETTINGS[condition])
        if condition == "full":
            for _ in range(slots_to_hold(self._plan)):
                await self._hold_a_slot(dispatcher)

    async def _hold_a_slot(self, dispatcher: Dispatcher) -> None:
        marker = new_marker()
        outgoing = slot_holder(self._plan, self._target, marker)
        self._undo.enter_context(dispatcher.watching(marker))
        shown = asyncio.create_task(dispatcher.next(marker))
        self._undo.callback(shown.cancel)
        for _ in range(_FILL_ATTEMPTS):
            sending = asyncio.create_task(self._http.send(outgoing, "sync", Trace()))
            self._undo.callback(sending.cancel)
            await asyncio.wait([sending, shown], return_when=asyncio.FIRST_COMPLETED)
            if not sending.done():
                self._undo.push_async_callback(dispatcher.submit, shown.result(), {"text": "Done."})
                return
            sending.result()
            # The slot of a caller who has just hung up may not be free yet.
            await asyncio.sleep(0.1)
        raise ConditionFailedError("the target stayed too busy for our requests to fill its capacity")
