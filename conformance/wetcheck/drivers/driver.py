"""The interface of a driver, and the driver for raw HTTP."""

from dataclasses import dataclass, field
from typing import Protocol

from wetcheck.catalog.cases import Client
from wetcheck.catalog.language import Json
from wetcheck.catalog.profile import Profile
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.drivers.sender import Sender
from wetcheck.drivers.trace import Trace


class InexpressibleError(Exception):
    """The client cannot send this request as it is. Nothing was sent."""


@dataclass
class View:
    """What a client library handed its caller."""

    document: Json | None = None
    events: list[Json] = field(default_factory=list)
    raised: Exception | None = None


class Driver(Protocol):
    async def send(self, outgoing: Outgoing, client: Client, trace: Trace) -> View | None: ...


@dataclass
class HttpDriver:
    sender: Sender
    root: str
    profile: Profile

    async def send(self, outgoing: Outgoing, client: Client, trace: Trace) -> None:
        trace.is_raw = True
        await self.sender.send(outgoing.request(self.root, self.profile), trace)
