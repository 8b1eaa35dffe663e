"""A run: it opens the target, lets cases overlap, and stops when nothing more can be judged."""

import asyncio
import contextlib
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

from wetcheck.catalog.cases import Case
from wetcheck.catalog.drivers import RAW
from wetcheck.drivers import loading
from wetcheck.drivers.driver import HttpDriver
from wetcheck.drivers.sender import Sender, UnreachableError
from wetcheck.operators.control import ControlOperator
from wetcheck.operators.dispatcher import Dispatcher, OperatorFailedError, adapter_errors
from wetcheck.outcome.redaction import Redactor
from wetcheck.planning.plan import Plan
from wetcheck.planning.target import EXAMPLE_KEY, Target
from wetcheck.play.case_record import CaseRecord, without_rounds
from wetcheck.play.conditions import ConditionFailedError, Conditions, runs_alone
from wetcheck.play.context import RunContext
from wetcheck.play.pacing import Pacer
from wetcheck.play.player import Player
from wetcheck.session import embedded
from wetcheck.session.preflight import Preflight

_PREFLIGHT_SECONDS = 10


class Run:
    """Use it as `async with Run(plan) as run: await asyncio.gather(*map(run.play, plan.cases))`."""

    def __init__(self, plan: Plan, shares_target: bool = False) -> None:
        """With `shares_target`, other processes of the same run act as the same operator."""
        self._plan, self._shares_target = plan, shares_target
        self._resources = contextlib.AsyncExitStack()
        self._admission = asyncio.Lock()
        self._running: set[asyncio.Task[CaseRecord]] = set()
        self._last_ran_alone = False
        self._concurrency = 1 if plan.mode == "human" else plan.options.concurrency
        self._redactor = Redactor([])
        self.stop = ""

    async def __aenter__(self) -> Self:
        try:
            self._context = await self._open()
        except (UnreachableError, OperatorFailedError) as reason:
            self.stop = self._redactor.text(str(reason))
        except BaseException:
            await self._resources.aclose()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._stop_all("the run is over")
        await asyncio.gather(*self._running, return_exceptions=True)
        with contextlib.suppress(OperatorFailedError):
            await self._resources.aclose()

    async def play(self, case: Case) -> CaseRecord:
        """Cases start in the order of these calls."""
        if reason := self._plan.why_skipped(case):
            return without_rounds(case, "skipped", reason, self.stop)
        try:
            async with self._admission:
                task = await self._admit(case)
            if task:
                await asyncio.wait([task])
                if not task.cancelled():
                    record = task.result()
                    record.model = self._context.target.model
                    self._stop_all(record.stop)
                    record.stop = record.stop and self.stop
                    return record
        except (UnreachableError, OperatorFailedError) as reason:
            self._stop_all(self._redactor.text(str(reason)))
        except ConditionFailedError as reason:
            return CaseRecord(without_rounds(case, "inconclusive", str(reason)).result, blocked=True)
        except Exception as error:
            return without_rounds(case, "error", self._redactor.text(_described(error)))
        return without_rounds(case, "skipped", "the run stopped", self.stop)

    async def restore_target(self) -> None:
        """Take the target out of any state that the last case was given."""
        if not self.stop:
            await self._context.conditions.enter(None)

    async def _admit(self, case: Case) -> asyncio.Task[CaseRecord] | None:
        given = case.scenario.entry.given
        changes_state = not self.stop and (
            given != self._context.conditions.current or runs_alone(case) or self._last_ran_alone
        )
        while len(self._running) >= (1 if changes_state else self._concurrency):
            await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
        if self.stop:
            return None
        if case.via not in self._context.drivers:
            root = self._context.target.root
            self._context.drivers[case.via] = loading.load(case.via, self._sender, root, self._plan.profile)
        if changes_state:
            await self._context.conditions.enter(given)
            self._last_ran_alone = runs_alone(case)
        task = asyncio.create_task(Player(self._context, case).play())
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    def _stop_all(self, reason: str) -> None:
        if reason:
            self.stop = self.stop or reason
            for task in self._running:
                task.cancel()

    async def _open(self) -> RunContext:
        plan, options = self._plan, self._plan.options
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(self._concurrency + 4))
        model = options.model or plan.profile.model
        if plan.embedded:
            server, model = embedded.Embedded(), model or embedded.MODELS[0]
            launch = server.launched(plan.profile.persona, model, plan.profile.limits, plan.mode == "offline")
            root = await asyncio.to_thread(embedded.root_of, self._resources.enter_context(launch))
            target = Target(root, server.key, server.other_key, model, options.embedding_model or model)
            control_url, token = root, server.control_token
        else:
            key = options.api_key or EXAMPLE_KEY
            target = Target(plan.root, key, options.other_api_key, model, options.embedding_model)
            control_url, token = plan.control_url, options.control_token or ""
        self._redactor = Redactor([target.key, target.other_key, token])
        seconds = options.timeout or _PREFLIGHT_SECONDS
        async with contextlib.aclosing(Sender(target.root, seconds, seconds)) as preflight_sender:
            await Preflight(target, preflight_sender, plan.profile).check(seconds)
        sender = Sender(target.root, *plan.timeouts, tokens=plan.profile.max_tokens if plan.mode == "model" else 0)
        self._sender = await self._resources.enter_async_context(contextlib.aclosing(sender))
        dispatcher = await self._sign_in(target, control_url, token)
        http = HttpDriver(self._sender, target.root, plan.profile)
        conditions = Conditions(plan, target, dispatcher, http)
        self._resources.push_async_callback(conditions.enter, None)
        pacer = Pacer(plan.limits.get("capacity", self._concurrency), plan.busy_seconds)
        return RunContext(plan, target, {RAW: http}, dispatcher, conditions, pacer, self._redactor)

    async def _sign_in(self, target: Target, control_url: str, token: str) -> Dispatcher | None:
        adapter = self._plan.adapter
        if adapter is None:
            return None
        is_control = self._plan.mode == "control"
        with adapter_errors():
            dispatcher = Dispatcher(
                ControlOperator(control_url, token, self._shares_target) if is_control else adapter()
            )
        self._resources.push_async_callback(dispatcher.ask, dispatcher.operator.close)
        await dispatcher.ask(dispatcher.operator.start, target.root, target.model)
        return dispatcher


def _described(error: Exception) -> str:
    """Results get published, so the traceback names files without their folders."""
    frames = traceback.extract_tb(error.__traceback__, limit=-3)
    places = [f"  {Path(frame.filename).name}:{frame.lineno}, in {frame.name}" for frame in frames]
    return "\n".join([f"{type(error).__name__}: {error}", *places])
