"""A run: it lets cases overlap, has their records reviewed, and stops when nothing more can be judged."""

import asyncio
import contextlib
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from wetcheck.catalog.cases import Case
from wetcheck.clients import ClientUnavailableError
from wetcheck.drivers.connecting import UnreachableError
from wetcheck.operators.dispatcher import OperatorFailedError
from wetcheck.planning.plan import Plan
from wetcheck.play.case_record import CaseRecord, without_rounds
from wetcheck.play.conditions import ConditionFailedError, runs_alone
from wetcheck.play.player import Player
from wetcheck.session.health import Health
from wetcheck.session.opening import Opening

_STOPS_THE_RUN = (UnreachableError, OperatorFailedError, ClientUnavailableError)


@dataclass
class Tally:
    ended: int = 0
    failed: int = 0

    def add(self, record: CaseRecord) -> None:
        self.ended += 1
        self.failed += record.is_new_failure or record.result.outcome == "error"


class Run:
    """Use it as `async with Run(plan) as run: await asyncio.gather(*map(run.play, plan.cases))`."""

    def __init__(self, plan: Plan, shared_seat: str = "", one_by_one: bool = False) -> None:
        """`shared_seat` names the operator's seat if other processes of the same run act as the same operator.

        With `one_by_one`, each case is awaited before the next begins. A plain success then waits for no review.
        """
        self._plan, self._one_by_one = plan, one_by_one
        self._opening = Opening(plan, shared_seat)
        self._health: Health | None = None
        self._admission = asyncio.Lock()
        self._running: set[asyncio.Task[CaseRecord]] = set()
        self._unfinished = 0
        self._last_ran_alone, self._is_in_usual_state = False, True
        self.stop = ""
        self.tally = Tally()  # of the cases that have ended, reviewed or not

    async def __aenter__(self) -> Self:
        try:
            self._context, probe, first_responses = await self._opening.open()
            self._health = Health(self._context, probe, first_responses, self._stop_all)
            self._context.target_is_well = self._health.check
        except _STOPS_THE_RUN as reason:
            self._stop_all(str(reason))
        except BaseException:
            await self._opening.resources.aclose()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._stop_all("the run is over")
        await asyncio.gather(*self._running, return_exceptions=True)
        with contextlib.suppress(OperatorFailedError):
            await self._opening.resources.aclose()

    @property
    def found(self) -> str:
        """What the target offers, if the profile leaves that to be found out."""
        return self._opening.found

    @property
    def unreviewed(self) -> list[CaseRecord]:
        """The records of cases that have ended, and that `play` has not returned yet."""
        return self._health.held if self._health else []

    async def play(self, case: Case) -> CaseRecord:
        """Cases start in the order of these calls."""
        reason, health = self._plan.why_skipped(case), self._health
        if reason or self.stop or not health:
            self.tally.ended += 1
            return without_rounds(case, "skipped", reason or "the run stopped", self.stop)
        self._unfinished += 1
        try:
            record = await self._record(case, health)
        finally:
            self._unfinished -= 1
        self.tally.add(record)
        reviewed = None if self._one_by_one and record.is_plain_success else health.hold(case, record)
        if not self._unfinished:
            await self._review_at_the_end(health)
        elif self._is_in_usual_state and health.is_review_due:
            await health.review()
        record = await reviewed if reviewed else record
        record.stop = record.stop or self.stop
        return record

    async def _record(self, case: Case, health: Health) -> CaseRecord:
        try:
            async with self._admission:
                task = await self._admit(case, health)
            if task:
                await asyncio.wait([task])
                if not task.cancelled():
                    record = task.result()
                    record.model, record.found = self._context.target.model, self.found
                    self._stop_all(record.stop)
                    record.stop = record.stop and self.stop
                    return record
        except _STOPS_THE_RUN as reason:
            self._stop_all(str(reason))
        except ConditionFailedError as reason:
            return CaseRecord(without_rounds(case, "inconclusive", str(reason)).result, blocked=True)
        except Exception as error:
            return without_rounds(case, "error", self._opening.redactor.text(_described(error)))
        return without_rounds(case, "skipped", "the run stopped")

    async def _admit(self, case: Case, health: Health) -> asyncio.Task[CaseRecord] | None:
        given, conditions = case.scenario.entry.given, self._context.conditions
        changes_state = not self.stop and (given != conditions.current or runs_alone(case) or self._last_ran_alone)
        while len(self._running) >= (1 if changes_state else self._plan.concurrency):
            await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
        if changes_state and self._is_in_usual_state:
            self._is_in_usual_state = False
            await health.review()
        if self.stop:
            return None
        if not case.scenario.job:
            self._opening.load_driver(case.via)
        if changes_state:
            await conditions.enter(given)
            self._last_ran_alone, self._is_in_usual_state = runs_alone(case), not given
        task = asyncio.create_task(self._play_until_sure(case, health))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    async def _play_until_sure(self, case: Case, health: Health) -> CaseRecord:
        record, given = await self._play_once(case), case.scenario.entry.given
        if record.symptom is not None and not given:
            await health.check()
        if not health.doubts(case, record) or self.stop:
            return record
        if runs_alone(case):
            await self._context.conditions.enter(given)
        return health.compare(case, record, await self._play_once(case))

    async def _play_once(self, case: Case) -> CaseRecord:
        if not case.scenario.job:
            return await Player(self._context, case).play()
        from wetcheck.play.job_player import JobPlayer  # with the proxy, which only --client needs

        return await JobPlayer(self._context, case).play()

    async def _review_at_the_end(self, health: Health) -> None:
        async with self._admission:
            # Another case may have come meanwhile. Then this is done when that one ends.
            if self._unfinished:
                return
            try:
                await self._context.conditions.enter(None)
            except OperatorFailedError as reason:
                self._stop_all(str(reason))
            self._last_ran_alone, self._is_in_usual_state = False, True
            await health.review()

    def _stop_all(self, reason: str) -> None:
        if reason:
            self.stop = self.stop or self._opening.redactor.text(reason)
            for task in self._running:
                task.cancel()


def _described(error: Exception) -> str:
    """Results get published, so the traceback names files without their folders."""
    frames = traceback.extract_tb(error.__traceback__, limit=-3)
    places = [f"  {Path(frame.filename).name}:{frame.lineno}, in {frame.name}" for frame in frames]
    return "\n".join([f"{type(error).__name__}: {error}", *places])
