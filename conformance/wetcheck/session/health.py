"""Tells an outage from a fault of the target.

A case's record is held until the target has passed a check that began after the case ended. If the target fails that
check, nothing that was seen since the last one is evidence, for the target or against it.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

from wetcheck.catalog.cases import Case
from wetcheck.drivers.connecting import UnreachableError
from wetcheck.operators.dispatcher import OperatorFailedError
from wetcheck.play import case_record
from wetcheck.play.case_record import CaseRecord
from wetcheck.play.context import RunContext
from wetcheck.play.player import Player
from wetcheck.session import probe
from wetcheck.session.probe import Probe, ProbeResponses

CHECK_EVERY_CASES = 64
CHECK_EVERY_SECONDS = 10
# Once so many cases have shown the same error twice each, it is no accident, and later cases are played once.
REPEATS_OF_AN_ERROR = 3


class _Played(NamedTuple):
    case: Case
    record: CaseRecord
    ended: float


class Health:
    def __init__(
        self, context: RunContext, prober: Probe, first: ProbeResponses, stop_run: Callable[[str], None]
    ) -> None:
        """`first` are the target's responses at the start of the run."""
        self._context, self._probe, self._first, self._stop_run = context, prober, first, stop_run
        self._held: list[tuple[_Played, asyncio.Future[CaseRecord]]] = []
        self._checking, self._reviewing = asyncio.Lock(), asyncio.Lock()
        self._checked_at = 0.0
        self._well_at, self._released, self._failures = time.time(), 0, 0
        self._repeated = Counter[tuple[str, str]]()
        # By API and by whether it gets a reply: a simple case that went well, and when such a case last began.
        self._known_good: dict[tuple[str, bool], _Played] = {}
        self._last_good: dict[tuple[str, bool], float] = {}
        self.outage = ""

    @property
    def held(self) -> list[CaseRecord]:
        return [played.record for played, _ in self._held]

    def hold(self, case: Case, record: CaseRecord) -> asyncio.Future[CaseRecord]:
        """The future gives the record after the next `review`."""
        played, future = _Played(case, record, time.monotonic()), asyncio.get_running_loop().create_future()
        self._held.append((played, future))
        self._failures += record.is_new_failure
        if _is_simple(case) and record.result.is_judged and record.symptom is None and not record.reached_person:
            key = case.api, case.scenario.rounds[0].wants_operator(case.api)
            self._known_good.setdefault(key, played)
            self._last_good[key] = max(self._last_good.get(key, 0), played.ended - record.result.seconds)
        return future

    @property
    def is_review_due(self) -> bool:
        """The first failure is reviewed at once, because -x waits for it."""
        if not self._held or self._reviewing.locked():
            return False
        has_waited = time.monotonic() - self._held[0][0].ended > CHECK_EVERY_SECONDS
        is_first_failure = self._failures == 1 and any(record.is_new_failure for record in self.held)
        return len(self._held) >= CHECK_EVERY_CASES or has_waited or is_first_failure

    async def review(self) -> None:
        """Checks the target, and releases the records that are held. The target must be in its usual state."""
        async with self._reviewing:
            if not (held := list(self._held)):
                return
            try:
                await self.check()
                await self._play_known_good([played for played, _ in held])
            except OperatorFailedError as reason:
                self._stop_run(str(reason))
            except Exception as error:  # the cases that wait must still be released
                self._stop_run(f"an error of wetcheck's own: {type(error).__name__}: {error}")
            del self._held[: len(held)]
            for (case, record, _), future in held:
                if not future.done():
                    future.set_result(case_record.voided(case, record, self.outage) if self.outage else record)
            if not self.outage:
                self._well_at, self._released = time.time(), self._released + len(held)

    async def check(self) -> bool:
        """Whether the target still answers the probe as it did at first. Callers who wait together share one probe."""
        asked_at = time.monotonic()
        async with self._checking:
            if not self.outage and self._checked_at <= asked_at:
                began = time.monotonic()
                try:
                    self._note(probe.change(self._first, await self._probe.send(self._first)))
                except UnreachableError as reason:
                    self._note(str(reason))
                self._checked_at = began
        return not self.outage

    def doubts(self, case: Case, record: CaseRecord) -> bool:
        """Whether the case must be played again, because an outage that is over already could explain its error."""
        if record.symptom is None or record.stop or record.reached_person or self._context.plan.mode == "human":
            return False
        return self._repeated[case.api, record.responses[record.symptom]] < REPEATS_OF_AN_ERROR

    def compare(self, case: Case, record: CaseRecord, again: CaseRecord) -> CaseRecord:
        """A real fault shows in both plays of the case. An error that shows only once leaves the case unjudged."""
        assert record.symptom is not None
        before, now = record.responses[record.symptom], again.responses[record.symptom : record.symptom + 1]
        if again.stop or again.blocked:
            return again
        if not now or (now == [before] and again.symptom is not None):
            self._repeated[case.api, before] += 1
            return record
        when = _clock(time.time())
        return case_record.unsteady(record, f"the target is unsteady: at {when} a request got {before}, then {now[0]}")

    async def _play_known_good(self, held: list[_Played]) -> None:
        """A gateway may answer the probe while its model is down. So after an error we repeat a case that passed."""
        due: dict[Case, CaseRecord] = {}
        for case, record, ended in held if self._context.plan.mode != "human" else []:
            if record.symptom is not None:
                round_ = case.scenario.rounds[min(record.symptom, len(case.scenario.rounds) - 1)]
                api = round_.api or case.api
                wants_reply = round_.wants_operator(api)
                keys = [(api, wants_reply), *(key for key in self._known_good if key[1] == wants_reply)]
                key = next((key for key in keys if key in self._known_good), None)
                if key and self._last_good[key] < ended:
                    due[self._known_good[key].case] = self._known_good[key].record
        for case, record in due.items():
            # A model may fail once by chance.
            if not self.outage and await self._change_in(case, record):
                self._note(await self._change_in(case, record))

    async def _change_in(self, case: Case, record: CaseRecord) -> str:
        try:
            again = await Player(self._context, case).play()
        except UnreachableError as reason:
            return str(reason)
        now, before = "".join(again.responses[:1]), record.responses[0]
        return f"{case.id} now gets {now}, and got {before}" if now != before else ""

    def _note(self, change: str) -> None:
        if change and not self.outage:
            when = f"between {_clock(self._well_at)} and {_clock(time.time())}, after {self._released:,} cases"
            self.outage = self._context.redactor.text(f"an outage began {when}: {change}")
            self._stop_run(self.outage)


def _is_simple(case: Case) -> bool:
    """Whether it is quick and harmless to play again."""
    scenario = case.scenario
    entry = scenario.entry
    changes_something = entry.given or entry.pulls or "method" in scenario.rounds[0].send
    is_one_request = len(scenario.rounds) == 1 and not (entry.experiment or scenario.job)
    return is_one_request and not (scenario.needs_script or changes_something)


def _clock(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%H:%M:%S UTC")
