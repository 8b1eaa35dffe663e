"""One request on its way, while the operator does their part."""

import asyncio
from dataclasses import dataclass, field

from wetcheck.catalog.cases import Client
from wetcheck.catalog.language import Json
from wetcheck.catalog.scenarios import Round, allows
from wetcheck.checks.matching import shown
from wetcheck.drivers.driver import Driver, View
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.drivers.sender import Trace
from wetcheck.judge import judge
from wetcheck.judge.judgement import Breach
from wetcheck.operators import Seen
from wetcheck.operators.dispatcher import Dispatcher
from wetcheck.play.pacing import BUSY
from wetcheck_io.printable import one_line


@dataclass
class Attempt:
    round_: Round
    outgoing: Outgoing
    submissions: list[Json]
    requirement: str  # charged with what the console wrongly accepts or rejects
    trace: Trace
    view: View | None = None
    seen: list[Seen] = field(default_factory=list)
    accepted: Json | None = None
    hung_up: bool = False
    breaches: list[Breach] = field(default_factory=list)

    @property
    def found_target_busy(self) -> bool:
        status, expect = self.trace.response.status, self.round_.status_expect(self.outgoing.api)
        return status in BUSY and not (expect and allows(expect, status)) and self.accepted is None

    async def make(self, driver: Driver, client: Client, dispatcher: Dispatcher | None, marker: str) -> None:
        sending = asyncio.create_task(driver.send(self.outgoing, client, self.trace))
        wants_operator = self.round_.wants_operator(self.outgoing.api)
        is_attended = dispatcher is not None and (dispatcher.sees or wants_operator)
        attending = asyncio.create_task(self._attend(dispatcher, marker)) if dispatcher and is_attended else None
        try:
            if attending:
                await asyncio.wait([sending, attending], return_when=asyncio.FIRST_COMPLETED)
                if self.seen:
                    await attending
                elif attending.done():
                    attending.result()
                attending.cancel()
            if not self.hung_up or sending.done():
                self.view, self.hung_up = await sending, False
        finally:
            for task in filter(None, (sending, attending)):
                task.cancel()
        if dispatcher and dispatcher.sees:
            self.seen += await dispatcher.unclaimed(marker, look_again=not self.seen)

    async def _attend(self, dispatcher: Dispatcher, marker: str) -> None:
        self.seen.append(await dispatcher.next(marker))
        if self.round_.operator == "caller-hangs-up":
            self.hung_up = True
        elif not self.round_.wants_operator(self.outgoing.api):
            # It should not be here. An answer frees the slot, and shows what the caller then gets.
            self.hung_up = await dispatcher.submit(self.seen[0], {"text": "This request was not expected."}) is not None
        elif self.round_.operator != "silent":
            await self._submit_each(dispatcher)

    async def _submit_each(self, dispatcher: Dispatcher) -> None:
        for planned in self.submissions:
            if planned.get("after"):
                await asyncio.sleep(planned["after"])
                self._require_silence()
            submission: Json = {key: planned[key] for key in ("text", "calls") if key in planned}
            rejection = await dispatcher.submit(self.seen[0], submission)
            if rejection is None:
                self.accepted = submission
                if planned.get("refused"):
                    message = "the console accepted a submission that it must reject"
                    self.breaches.append(
                        Breach(self.requirement, message, "operator", None, "a rejection", shown(submission))
                    )
                return
            if not planned.get("refused"):
                message = f"the console rejected a valid submission: {one_line(rejection, 200)}"
                self.breaches.append(
                    Breach(self.requirement, message, "operator", None, shown(submission), "a rejection")
                )
                self.hung_up = True
                return

    def _require_silence(self) -> None:
        if self.trace.chunks:
            self.trace.response.body = b"".join(self.trace.chunks)
            reply = judge(self.trace.exchange).reply
            if reply.text or reply.calls:
                message = "the caller received content before the operator had submitted it"
                self.breaches.append(Breach(self.requirement, message, required="nothing", got=shown(reply.text)))
