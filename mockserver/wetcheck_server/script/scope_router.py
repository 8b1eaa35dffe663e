"""Sends each request to the scope that its API key or its header names."""

import secrets
import time
from collections.abc import Awaitable, Mapping

from wetcheck_server.errors import clip, script_error
from wetcheck_server.hooks import Exchange
from wetcheck_server.ids import IdSource
from wetcheck_server.keys import Key, digest
from wetcheck_server.operators.auto import TO_PERSON, Answer
from wetcheck_server.script.loading import LoadedScript
from wetcheck_server.script.scope import RecorderHooks, Scope
from wetcheck_server.server import Server
from wetcheck_server.turn import Turn

SCOPE_HEADER = "X-Wetcheck-Scope"
_KEY_PREFIX = "sk-wetcheck-scope-"


class ScopeRouter:
    """Acts as the server's operator. Once there is a named scope, it also checks the API keys."""

    def __init__(self, server: Server, recorder_hooks: RecorderHooks) -> None:
        self._server = server
        self._recorder_hooks = recorder_hooks
        self._console = TO_PERSON if server.operator is TO_PERSON else None
        self._own_keys = server.keys
        self._names_by_key: dict[str, str] = {}
        self._seeded: tuple[int | None, int | None] = (None, None)
        self.main = Scope(self._console, recorder_hooks)
        self.named: dict[str, Scope] = {}
        server.operator = server.script = self

    def load(self, scope: Scope, loaded: LoadedScript, *, replace: bool = False, first: bool = False) -> list[str]:
        warnings = scope.load(loaded, replace=replace, first=first)
        seeded = (loaded.script.seed, loaded.script.clock)
        if scope is self.main and (seeded != (None, None) or (replace and self._seeded != seeded)):
            seed, clock = (None, None) if replace else self._seeded
            self._seeded = (seed if seeded[0] is None else seeded[0], clock if seeded[1] is None else seeded[1])
            self._restart_ids()
        return warnings

    def rewind(self, scope: Scope) -> None:
        scope.rewind()
        if scope is self.main and self._seeded != (None, None):
            self._restart_ids()

    def open(self, name: str) -> str:
        """Starts an empty scope, in place of any of that name, and returns its API key."""
        self.close(name)
        key = f"{_KEY_PREFIX}{secrets.token_hex(16)}"
        self.named[name] = Scope(self._console, self._recorder_hooks)
        self._names_by_key[digest(key)] = name
        if self._own_keys:
            self._server.keys = self
        return key

    def close(self, name: str) -> None:
        if self.named.pop(name, None):
            self._names_by_key = {key: other for key, other in self._names_by_key.items() if other != name}

    def find(self, secret: str) -> Key | None:
        if not secret.startswith(_KEY_PREFIX):
            return self._own_keys.find(secret) if self._own_keys else None
        key = digest(secret)
        return Key(f"key_{key[:12]}") if key in self._names_by_key else None

    def answer(self, turn: Turn) -> Answer | Awaitable[Answer]:
        name = self._name(turn.headers)
        if name is None:
            return self.main.answer(turn)
        if name not in self.named:
            raise script_error(f"There is no scope named {clip(name)!r}.")
        return self.named[name].answer(turn)

    def log(self, exchange: Exchange) -> None:
        self.named.get(self._name(exchange.headers) or "", self.main).journal.add(exchange)

    def _name(self, headers: Mapping[str, str]) -> str | None:
        if self.named:
            secret = (
                headers.get("x-api-key")
                or headers.get("api-key")
                or headers.get("Authorization", "").rpartition(" ")[2]
            )
            if name := self._names_by_key.get(digest(secret)):
                return name
        return headers.get(SCOPE_HEADER)

    def _restart_ids(self) -> None:
        seed, clock = self._seeded
        self._server.storage.clear()  # the same ids will be given again
        # While a request waits, starting the ids again would give its id to another.
        self._server.ids = self._server.ids if self._server.timeouts else IdSource(seed)
        self._server.ids.clock = time.time if clock is None else lambda: clock
