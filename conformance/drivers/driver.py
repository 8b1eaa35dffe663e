"""What every driver does, and the raw HTTP one."""

from dataclasses import dataclass, field
from typing import Protocol

from conformance.catalog.cases import Client
from conformance.catalog.language import Json
from conformance.catalog.profile import Profile
from conformance.drivers.outgoing import Outgoing
from conformance.drivers.wire import Tap, Wire


class InexpressibleError(Exception):
    """The client cannot send this request as it is. Nothing was sent."""


@dataclass
class View:
    """What a client library handed its caller."""

    document: Json | None = None
    events: list[Json] = field(default_factory=list)
    raised: Exception | None = None


class Driver(Protocol):
    async def send(self, outgoing: Outgoing, client: Client, tap: Tap) -> View | None: ...


@dataclass
class HttpDriver:
    wire: Wire
    root: str
    profile: Profile

    async def send(self, outgoing: Outgoing, client: Client, tap: Tap) -> None:
        await self.wire.send(outgoing.request(self.root, self.profile), tap)
