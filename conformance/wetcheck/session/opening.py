"""Opens a run: starts or finds the target, tries it, and signs the operator in."""

import asyncio
import contextlib
import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING

from wetcheck.catalog.drivers import RAW
from wetcheck.drivers import loading
from wetcheck.drivers.driver import HttpDriver
from wetcheck.drivers.sender import Sender
from wetcheck.operators import seat
from wetcheck.operators.control import ControlOperator
from wetcheck.operators.dispatcher import Dispatcher, adapter_errors
from wetcheck.outcome.redaction import Redactor
from wetcheck.planning.plan import Plan
from wetcheck.planning.target import EXAMPLE_KEY, Target
from wetcheck.play.conditions import Conditions
from wetcheck.play.context import RunContext
from wetcheck.play.pacing import Pacer
from wetcheck.session import embedded
from wetcheck.session.discovery import Discovery
from wetcheck.session.preflight import Preflight
from wetcheck.session.probe import Probe, ProbeResponses

if TYPE_CHECKING:  # only --client needs it
    from wetcheck.clients.adapter import Adapter

_PREFLIGHT_SECONDS = 10


class Opening:
    def __init__(self, plan: Plan, shared_seat: str) -> None:
        self._plan, self._shared_seat = plan, shared_seat
        self.resources = contextlib.AsyncExitStack()
        self.redactor = Redactor([])
        self.found = ""

    async def open(self) -> tuple[RunContext, Probe, ProbeResponses]:
        """Also gives the probe, and the first responses to it.

        Raises UnreachableError, OperatorFailedError or ClientUnavailableError.
        """
        plan = self._plan
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(plan.concurrency + 4))
        adapters = await self._install_clients() if plan.jobs else {}
        target, control_url, token = await self._find_target()
        self.redactor = Redactor([target.key, target.other_key, token, *plan.added_secrets])
        await self._take_seat(target, control_url, token)
        # Discovery names a model, which the server may have to load first.
        seconds = plan.options.timeout or (plan.timeouts[0] if plan.profile.discover else _PREFLIGHT_SECONDS)
        async with contextlib.aclosing(
            Sender(target.root, seconds, seconds, additions=plan.additions)
        ) as preflight_sender:
            probe = Probe(target, preflight_sender, plan.profile, Pacer(1, seconds))
            first_responses = await self._try_target(probe)
        tokens = plan.profile.max_tokens if plan.mode == "model" else 0
        sender = Sender(target.root, *plan.timeouts, tokens, plan.additions)
        self._sender = await self.resources.enter_async_context(contextlib.aclosing(sender))
        dispatcher = await self._sign_in(target, control_url, token)
        http = HttpDriver(sender, target.root, plan.profile)
        conditions = Conditions(plan, target, dispatcher, http)
        self.resources.push_async_callback(conditions.enter, None)
        pacer = Pacer(plan.limits.get("capacity", plan.concurrency), plan.busy_seconds)
        self._context = RunContext(plan, target, {RAW: http}, dispatcher, conditions, pacer, self.redactor)
        self._context.adapters = adapters
        return self._context, replace(probe, sender=sender, pacer=pacer), first_responses

    def load_driver(self, name: str) -> None:
        drivers = self._context.drivers
        if name not in drivers:
            drivers[name] = loading.load(name, self._sender, self._context.target.root, self._plan.profile)

    async def _try_target(self, probe: Probe) -> ProbeResponses:
        plan, options = self._plan, self._plan.options
        if not plan.profile.discover:
            return await Preflight(probe, profile_was_chosen=plan.embedded or bool(options.profile)).check()
        is_carried = plan.additions.carry_a_credential(options.api_key)
        discovery = Discovery(probe, has_key=bool(options.api_key) or is_carried, keys_can_be_tried=not is_carried)
        served = await discovery.narrow_profile()
        responses = await Preflight(probe).check()
        self.found = self.redactor.text(await discovery.summary(served))
        return responses

    async def _install_clients(self) -> "dict[str, Adapter]":
        from wetcheck.clients.adapter import Adapter

        adapters = {}
        for name in dict.fromkeys(case.via for case in self._plan.jobs if not self._plan.why_skipped(case)):
            adapters[name] = await asyncio.to_thread(Adapter.bundled, name)
            self.resources.push_async_callback(adapters[name].close)
        return adapters

    async def _find_target(self) -> tuple[Target, str, str]:
        """Also gives the URL and the token of the control API."""
        plan, options = self._plan, self._plan.options
        model = options.model or plan.profile.model
        if not plan.embedded:
            key = options.api_key or EXAMPLE_KEY
            target = Target(plan.root, key, options.other_api_key, model, options.embedding_model)
            return target, plan.control_url, options.control_token or ""
        server, model = embedded.Embedded(), model or embedded.MODELS[0]
        launch = server.launched(plan.profile.persona, model, plan.profile.limits, plan.mode == "offline")
        root = await asyncio.to_thread(embedded.root_of, self.resources.enter_context(launch))
        target = Target(root, server.key, server.other_key, model, options.embedding_model or model)
        return target, root, server.control_token

    async def _take_seat(self, target: Target, control_url: str, token: str) -> None:
        """It comes before our first request, which would disturb another run that is trying a rate limit."""
        plan = self._plan
        if plan.mode == "control" and not plan.embedded:
            control_seat = seat.ControlSeat(
                control_url, token, self._shared_seat or secrets.token_hex(8), plan.control_additions
            )
            await self.resources.enter_async_context(control_seat.reserved(plan.busy_seconds))
            if not self._shared_seat:
                self.resources.push_async_callback(control_seat.release)
        elif plan.scripted and not plan.embedded:
            await self.resources.enter_async_context(seat.locked_on_this_machine(target.root, plan.busy_seconds))

    async def _sign_in(self, target: Target, control_url: str, token: str) -> Dispatcher | None:
        adapter = self._plan.adapter
        if adapter is None:
            return None
        is_control = self._plan.mode == "control"
        with adapter_errors():
            dispatcher = Dispatcher(
                ControlOperator(control_url, token, bool(self._shared_seat), self._plan.control_additions)
                if is_control
                else adapter(),
                watches_for_other_runs=not is_control,
            )
        self.resources.push_async_callback(dispatcher.ask, dispatcher.operator.close)
        await dispatcher.ask(dispatcher.operator.start, target.root, target.model)
        return dispatcher
