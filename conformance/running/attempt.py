"""One request on its way, while the operator does their part."""

import asyncio
from dataclasses import dataclass, field

from conformance.catalog.cases import Client
from conformance.catalog.language import Json
from conformance.catalog.stories import Step, allows
from conformance.drivers.driver import Driver, View
from conformance.drivers.outgoing import Outgoing
from conformance.drivers.wire import Tap
from conformance.judge import judge
from conformance.judge.judgement import Breach
from conformance.operators import Seen
from conformance.operators.seat import Seat
from conformance.running.matching import shown
from conformance.running.pacing import BUSY
from wetcheck.printable import one_line


@dataclass
class Attempt:
    step: Step
    outgoing: Outgoing
    submissions: list[Json]
    requirement: str  # charged with what the console wrongly accepts or rejects
    tap: Tap
    view: View | None = None
    seen: list[Seen] = field(default_factory=list)
    accepted: Json | None = None
    hung_up: bool = False
    breaches: list[Breach] = field(default_factory=list)

    @property
    def found_target_busy(self) -> bool:
        status, expect = self.tap.response.status, self.step.status_expect(self.outgoing.api)
        return status in BUSY and not (expect and allows(expect, status)) and self.accepted is None

    async def make(self, driver: Driver, client: Client, seat: Seat | None, marker: str) -> None:
        sending = asyncio.create_task(driver.send(self.outgoing, client, self.tap))
        wants_operator = self.step.wants_operator(self.outgoing.api)
        is_attended = seat is not None and (seat.sees or wants_operator)
        attending = asyncio.create_task(self._attend(seat, marker)) if seat and is_attended else None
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
        if seat and seat.sees:
            self.seen += await seat.unclaimed(marker, look_again=not self.seen)

    async def _attend(self, seat: Seat, marker: str) -> None:
        self.seen.append(await seat.next(marker))
        if self.step.operator == "caller-hangs-up":
            self.hung_up = True
        elif not self.step.wants_operator(self.outgoing.api):
            # It should not be here. An answer frees the slot, and shows what the caller then gets.
            self.hung_up = await seat.submit(self.seen[0], {"text": "This request was not expected."}) is not None
        elif self.step.operator != "silent":
            await self._submit_each(seat)

    async def _submit_each(self, seat: Seat) -> None:
        for planned in self.submissions:
            if planned.get("after"):
                await asyncio.sleep(planned["after"])
                self._require_silence()
            submission: Json = {key: planned[key] for key in ("text", "calls") if key in planned}
            rejection = await seat.submit(self.seen[0], submission)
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
        if self.tap.chunks:
            self.tap.response.body = b"".join(self.tap.chunks)
            reply = judge(self.tap.exchange).reply
            if reply.text or reply.calls:
                message = "the caller received content before the operator had submitted it"
                self.breaches.append(Breach(self.requirement, message, required="nothing", got=shown(reply.text)))
