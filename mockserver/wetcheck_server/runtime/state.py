"""What the requests of one server share."""

import asyncio
import ipaddress
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec

from wetcheck_io.errors import InputError
from wetcheck_server import persona
from wetcheck_server.apis import formats
from wetcheck_server.apis.model_table import ModelTable
from wetcheck_server.apis.storage import Storage
from wetcheck_server.hooks import Exchange, Fault, FaultyDelivery
from wetcheck_server.ids import IdSource
from wetcheck_server.keys import AnyKey, FixedKeys, Keys
from wetcheck_server.operators.auto import AutoOperator, Operator
from wetcheck_server.runtime.availability import Availability
from wetcheck_server.runtime.memory import History, MemoryHistory
from wetcheck_server.runtime.pending import PendingRequests
from wetcheck_server.settings import EXAMPLE_KEY, KeyEntry, Settings
from wetcheck_server.turn import Reply


class ServerState:
    """A server without its network side. A script, the console and the store attach by changing these attributes."""

    def __init__(
        self,
        settings: Settings,
        operator: Operator | None,
        keys: Keys | None,
        history: History | None,
        ids: IdSource | None,
    ) -> None:
        self.settings = settings
        self.persona = persona.load(settings.persona)
        self.limits = msgspec.structs.replace(self.persona.limits, **msgspec.to_builtins(settings.limits))
        self.operator: Operator = operator or AutoOperator()
        self.script: Operator | None = None
        """Is offered the side requests. Its answer TO_PERSON leaves one to the persona."""
        self.keys: Keys | None = keys or self._default_keys()
        """None if the server asks for no key."""
        self.history: History = history or MemoryHistory()
        self.ids = ids or IdSource()
        self.storage = Storage(lambda: self.ids)
        self.in_background: set[asyncio.Task[Any]] = set()
        tagged = any(each.tagged_models for name, each in formats.BY_NAME.items() if name in self.persona.endpoints)
        self.models = ModelTable(settings.models, self.persona.has("any_model"), tagged, lambda: self.ids.clock())
        self.offline = settings.offline
        self.availability = Availability(settings)
        self.pending = PendingRequests()
        self.faults: list[Fault] = []
        self.observers: list[Callable[[Exchange], None]] = []
        self.on_close: list[Callable[[], Awaitable[None]]] = []
        self.stopping = False
        self.timeouts: set[asyncio.Timeout] = set()
        """The deadlines of the requests that wait."""
        self.first_attempts: dict[str, tuple[str, asyncio.Event]] = {}
        """By the digest of an idempotency key: the fingerprint of the request that still runs, and its end."""

    def faults_for(self, reply: Reply | None) -> list[Fault]:
        if reply and reply.delivery and isinstance(reply.delivery, FaultyDelivery):
            return [*self.faults, *reply.delivery.faults]
        return self.faults

    @property
    def on_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.settings.host).is_loopback
        except ValueError:
            return self.settings.host == "localhost"

    def _default_keys(self) -> Keys | None:
        entries = self.settings.keys
        if not self.on_loopback and any(entry.key == EXAMPLE_KEY for entry in entries):
            raise InputError(f"the example key {EXAMPLE_KEY} works on loopback only; choose another")
        if any(entry.key == self.settings.control_token for entry in entries or [KeyEntry(EXAMPLE_KEY)]):
            raise InputError("the control token must differ from every API key")
        if entries or not self.on_loopback:
            return FixedKeys(entries)
        if self.persona.has("no_auth"):
            return None
        return AnyKey() if self.persona.has("any_key") else FixedKeys([KeyEntry(EXAMPLE_KEY)])
