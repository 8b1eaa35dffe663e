"""Puts the whole target into the state that a scenario is `given`, and takes it out again."""

import asyncio
import contextlib

from conformance.catalog.cases import Case
from conformance.catalog.language import Condition
from conformance.drivers.driver import Driver
from conformance.drivers.outgoing import compose
from conformance.drivers.wire import Tap
from conformance.operators.seat import Seat, new_marker
from conformance.running.plan import Plan
from conformance.running.target import Target

SHORT_DEADLINE = 0.5
_SETTINGS: dict[Condition, dict[str, float]] = {
    "short-deadline": {"deadline": SHORT_DEADLINE},
    "one-slot": {"capacity": 1},
    "full": {"capacity": 1},
    "rate-of-one": {"rate": 1},
}
_FILL_ATTEMPTS = 30


class NotBroughtAboutError(Exception):
    pass


def runs_alone(case: Case) -> bool:
    """Other cases that need the same state can run beside it."""
    given = case.story.scenario.given
    return given in ("one-slot", "full", "rate-of-one") or any(step.lift or step.given for step in case.story.steps)


class Conditions:
    def __init__(self, plan: Plan, target: Target, seat: Seat | None, http: Driver) -> None:
        self._plan, self._target, self._seat, self._http = plan, target, seat, http
        self.current: Condition | None = None
        self._undo = contextlib.AsyncExitStack()

    @property
    def deadline(self) -> float:
        return SHORT_DEADLINE if self._plan.can("configure") else self._plan.limits.get("deadline", 0)

    async def enter(self, condition: Condition | None) -> None:
        self.current = None
        await self._undo.aclose()
        if condition and self._seat:
            await self._bring_about(condition, self._seat)
        self.current = condition

    async def _bring_about(self, condition: Condition, seat: Seat) -> None:
        operator, can_configure = seat.operator, self._plan.can("configure")
        if condition == "offline":
            self._undo.push_async_callback(seat.ask, operator.set_online, True)
            await seat.ask(operator.set_online, False)
        elif condition == "lease-expired":
            self._undo.push_async_callback(seat.ask, operator.set_online, True)
            await seat.ask(operator.let_lease_expire)
        elif can_configure:
            self._undo.push_async_callback(seat.ask, operator.configure, {})
            await seat.ask(operator.configure, _SETTINGS[condition])
        if condition == "full":
            for _ in range(1 if can_configure else self._plan.limits["capacity"]):
                await self._hold_a_slot(seat)

    async def _hold_a_slot(self, seat: Seat) -> None:
        marker, profile = new_marker(), self._plan.profile
        send = {"model": self._target.model, "history": [{"user": f"This request holds a slot. [{marker}]"}]}
        outgoing = compose("chat" if "chat" in profile.apis else "messages", send, False, self._target.key, profile)
        self._undo.enter_context(seat.watching(marker))
        shown = asyncio.create_task(seat.next(marker))
        self._undo.callback(shown.cancel)
        for _ in range(_FILL_ATTEMPTS):
            sending = asyncio.create_task(self._http.send(outgoing, "sync", Tap()))
            self._undo.callback(sending.cancel)
            await asyncio.wait([sending, shown], return_when=asyncio.FIRST_COMPLETED)
            if not sending.done():
                self._undo.push_async_callback(seat.submit, shown.result(), {"text": "Done."})
                return
            sending.result()
            # The slot of a caller who has just hung up may not be free yet.
            await asyncio.sleep(0.1)
        raise NotBroughtAboutError("the target stayed too busy for our requests to fill its capacity")
