"""The latest requests and what answered them."""

from collections import deque
from typing import Any

import msgspec

from wetcheck_io.printable import one_line
from wetcheck_server.errors import ApiError
from wetcheck_server.hooks import Exchange
from wetcheck_server.script.credentials import is_secret
from wetcheck_server.script.request import Request
from wetcheck_server.script.rule import ScriptedError
from wetcheck_server.tokens import reply_bytes

MAX_ENTRIES = 1000
MAX_BYTES = 32 * 1024 * 1024
_SCRIPT_ERROR_CODES = ("script_error", "internal_error", "unknown_url", "method_not_allowed")


class LoggedRequest(Request):
    """A request that has been answered. `status` is 0 if the caller hung up first."""

    def __init__(self, exchange: Exchange) -> None:
        super().__init__(exchange)
        self.status = exchange.status
        self.reply = exchange.reply
        self.error = exchange.error
        self._unscripted = "idempotent replay" if exchange.replayed else "upstream" if exchange.turn else None

    @property
    def rule(self) -> str | None:
        """The name and place of the rule that answered; else `auto`, `upstream`, `idempotent replay` or None."""
        if isinstance(self.error, ScriptedError):
            return self.error.source
        if self.reply:
            return self.reply.source
        return self._unscripted if self.status and not self.error else None

    def __str__(self) -> str:
        asked = f"{self.api} {self.model} {one_line(repr(self.user), 60)}" if self.messages else self.path
        result = f" + result of {self.results[-1].tool}" if self.results else ""
        outcome = self.rule or (self.error.message if self.error else "")
        return one_line(f"{self.status or 'hung up'} {asked}{result}{' -> ' if outcome else ''}{outcome}", 700)

    def as_json(self) -> dict[str, Any]:
        """The control API's form, with no credentials. Encode it with msgspec."""
        names = ("api", "path", "model", "stream", "user", "system", "turn", "step", "tools", "messages", "body")
        reply = self.reply and msgspec.structs.asdict(self.reply)
        return {name: getattr(self, name) for name in (*names, "status", "rule")} | {
            "headers": {name: "REDACTED" if is_secret(name) else value for name, value in self.headers.items()},
            "reply": reply and {name: reply[name] for name in ("text", "calls", "thinking", "refusal", "finish")},
            "error": self.error and {"code": self.error.code, "message": self.error.message},
        }


class Journal:
    """Forgets the oldest requests past MAX_ENTRIES or MAX_BYTES of bodies and replies, and counts them in `dropped`.

    `script_errors` are for requests that no rule matched or no endpoint serves, or whose rule could not give its
    reply. The first few are kept apart, so that later requests cannot push them out.
    """

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._exchanges: deque[Exchange] = deque()
        self._bytes = 0
        self.dropped = 0
        self.script_errors: list[ApiError] = []
        self.script_error_count = 0

    def add(self, exchange: Exchange) -> None:
        self._exchanges.append(exchange)
        self._bytes += _size(exchange)
        while len(self._exchanges) > MAX_ENTRIES or (self._bytes > MAX_BYTES and len(self._exchanges) > 1):
            self._bytes -= _size(self._exchanges.popleft())
            self.dropped += 1
        if (error := exchange.error) and error.code in _SCRIPT_ERROR_CODES and not isinstance(error, ScriptedError):
            self.script_error_count += 1
            if len(self.script_errors) < 10:
                self.script_errors.append(error)

    def requests(self) -> list[LoggedRequest]:
        return [LoggedRequest(exchange) for exchange in self._exchanges.copy()]


def _size(exchange: Exchange) -> int:
    # A turn may hold far more history than its body, if the server stored or compacted it.
    history = exchange.turn.unpacked_bytes + 128 * len(exchange.turn.messages) if exchange.turn else 0
    return len(exchange.body) + history + (reply_bytes(exchange.reply) if exchange.reply else 0)
