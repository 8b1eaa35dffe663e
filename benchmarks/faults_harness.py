"""Runs the real harness against a server that has one named fault."""

import asyncio
import random
import time
from collections.abc import Sequence
from copy import copy
from functools import cached_property

from wetcheck.catalog.cases import Case, playing_order
from wetcheck.planning.options import Options
from wetcheck.planning.plan import Plan
from wetcheck.play.case_record import CaseRecord
from wetcheck.report.causes import Cause, causes
from wetcheck.session import verdict
from wetcheck.session.run import Run
from wetcheck_server.faults import LIBRARY, named
from wetcheck_server.faults.kinds import AppliesTo
from wetcheck_server.operators.auto import Operator
from wetcheck_server.server import Server
from wetcheck_server.settings import KeyEntry, Settings

KEY, OTHER_KEY, TOKEN, MODEL = "sk-bench-first-key", "sk-bench-second-key", "bench-control-token", "moses"


def serve(persona: str, faults: Sequence[str], operator: Operator | None = None, port: int = 0) -> Server:
    keys = (KeyEntry(KEY), KeyEntry(OTHER_KEY, (MODEL,)))
    settings = Settings(persona=persona, models=(MODEL, "aaron"), keys=keys, control_token=TOKEN, port=port)
    server = Server(settings, operator)
    server.faults = named(faults)
    return server


class Harness:
    """One profile, over raw HTTP. With an `operator`, it has no control API, and so sees what any caller sees."""

    def __init__(self, profile: str, persona: str, operator: Operator | None = None) -> None:
        self._profile, self._persona, self.operator = profile, persona, operator
        self._clean: dict[Case, set[str]] = {}

    @property
    def cases(self) -> Sequence[Case]:
        return self._one_plan.cases

    async def first_finding(self, fault: str) -> str | None:
        """A must or should finding that the same case does not get from the clean server."""
        cases = self._cases_for(LIBRARY[fault].applies_to)
        async with serve(self._persona, [fault], self.operator) as server, Run(self.plan(server.url)) as run:
            tasks = {asyncio.create_task(run.play(case)): case for case in cases}
            try:
                for task, case in tasks.items():
                    if (broken := _broken(await task)) and (fresh := broken - await self._when_clean(case)):
                        return f"{', '.join(sorted(fresh))} in {case.id}"
            finally:
                for task in tasks:
                    task.cancel()
            if run.stop:
                print(f"{fault}: the run stopped: {run.stop}")
        return None

    async def first_cause(self, fault: str) -> Cause | None:
        """What a report on every case that the fault can touch would show first."""
        cases = sorted(self._cases_for(LIBRARY[fault].applies_to), key=self._order.__getitem__)
        async with serve(self._persona, [fault], self.operator) as server:
            plan = self.plan(server.url)
            async with Run(plan) as run:
                records = await asyncio.gather(*map(run.play, cases))
        return next(iter(causes(verdict.conclude(plan, records, time.time()).results)), None)

    @cached_property
    def _order(self) -> dict[Case, int]:
        return {case: index for index, case in enumerate(self.cases)}

    async def _when_clean(self, case: Case) -> set[str]:
        if case not in self._clean:
            async with serve(self._persona, [], self.operator) as server, Run(self.plan(server.url)) as run:
                record = await run.play(case)
            if record.stop or record.result.outcome == "error":
                raise RuntimeError(
                    f"{case.id} cannot be judged on the clean server: {record.stop or record.result.note}"
                )
            self._clean[case] = _broken(record)
        return self._clean[case]

    def _cases_for(self, scope: AppliesTo) -> list[Case]:
        """Shuffled, because neighbours are alike and the first finding ends the run."""
        apis = {api.removesuffix("_models") for api in scope.apis}
        chosen = [
            case
            for case in self.cases
            if ("unknown" in apis or case.api in apis) and (case.stream or scope.form != "stream")
        ]
        random.Random(0).shuffle(chosen)
        return sorted(chosen, key=playing_order)

    @cached_property
    def _one_plan(self) -> Plan:
        options = Options(
            base_url="http://127.0.0.1",
            api_key=KEY,
            other_api_key=OTHER_KEY,
            model=MODEL,
            embedding_model=MODEL,
            profile=self._profile,
            operator="model" if self.operator else "control",
            control_token=None if self.operator else TOKEN,
            via=("http",),
        )
        return Plan(options)

    def plan(self, url: str) -> Plan:
        """Reading the catalog takes longer than most runs, so it is done once."""
        plan = copy(self._one_plan)
        plan.root = plan.control_url = url
        return plan


def _broken(record: CaseRecord) -> set[str]:
    return {one.requirement for one in record.result.findings if one.level != "assumed" and not one.excused}
