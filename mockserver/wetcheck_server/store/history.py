"""Accepted requests, their replies or other outcomes, and idempotent replays."""

import asyncio
import itertools
import logging
import re
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError, Declined
from wetcheck_server.runtime.memory import Ending, Replay, Stored
from wetcheck_server.store.writer import Statement, Writer
from wetcheck_server.turn import Reply, Turn

PREVIEW_LENGTH = 160
_ACCEPT = "INSERT INTO exchanges (number, accepted_at, id, model, api, key_id, preview) VALUES (?, ?, ?, ?, ?, ?, ?)"
# A caller may hang up while its reply is being stored. The first outcome stays.
_END = "UPDATE exchanges SET outcome = ?, ended_at = ?, source = ?, error = ? WHERE number = ? AND outcome = 'waiting'"
_REPLY_FIELDS = ("text", "calls", "thinking", "refusal", "finish", "stop_sequence", "usage", "source")
_RESPONSE_ID = re.compile(rb'"id": ?"([\w-]+)"')

_log = logging.getLogger(__name__)


def preview(turn: Turn) -> str:
    """The start of the newest message that is neither an instruction nor empty."""
    spoken = (message for message in reversed(turn.messages) if message.role not in ("system", "developer"))
    text = next((message.text or "[image]" for message in spoken if message.text or message.images), "")
    return " ".join(text[: PREVIEW_LENGTH * 4].split())[:PREVIEW_LENGTH]


class _Row(NamedTuple):
    number: int
    accepted_at: float

    @property
    def handle(self) -> str:
        return f"{self.number}-{self.accepted_at:.6f}"


class StoredHistory:
    """Reads through `database`, and writes through `writer`. Use it only from the server's event loop."""

    def __init__(self, database: sqlite3.Connection, writer: Writer) -> None:
        self.on_change: list[Callable[[], None]] = []
        self._database, self._writer = database, writer
        self._waiting: dict[str, _Row] = {}
        self._unwritten: list[Statement] = []
        with database:
            database.execute("UPDATE exchanges SET outcome = 'interrupted' WHERE outcome = 'waiting'")
        # A seeded server repeats its ids after a restart, so rows go by number.
        self._numbers = itertools.count(
            database.execute("SELECT ifnull(max(number), 0) + 1 FROM exchanges").fetchone()[0]
        )

    def accept(self, turn: Turn) -> Stored:
        self._waiting[turn.id], statements = self._row(turn)
        return self._write("request", statements)

    def answer(self, turn: Turn, reply: Reply, encoded: Encoded, replay: Replay | None) -> Stored:
        row, statements = self._row(turn)
        found = _RESPONSE_ID.search(encoded.frames[0], 0, 400) if encoded.frames else None
        content = {name: getattr(reply, name) for name in _REPLY_FIELDS} | {"id": found and found[1].decode()}
        statements.append((_END, ("answered", time.time(), reply.source, None, row.number)))
        statements.append(("INSERT INTO replies VALUES (?, ?)", (row.number, msgspec.json.encode(content))))
        if replay:
            packed = msgspec.msgpack.encode(replay)
            statements.append(("INSERT OR REPLACE INTO replays VALUES (?, ?)", (replay.key_digest, packed)))
        stored = self._write("reply", statements)
        stored.add_done_callback(lambda _: stored.result() or self._waiting.pop(turn.id, None))
        return stored

    def end(self, turn: Turn, ending: Ending, error: ApiError | None) -> Stored:
        row, statements = self._row(turn)
        source = error.source if isinstance(error, Declined) else None
        outcome = (_END, (ending, time.time(), source, error and f"{error.status} {error.message}", row.number))
        if self._waiting.pop(turn.id, None):
            self._unwritten.append(outcome)  # if the disk is full, it goes with the next write
            return self._write("outcome", [])
        return self._write("outcome", [*statements, outcome])

    def recall(self, key_digest: str) -> Replay | None:
        row = self._database.execute("SELECT msgpack FROM replays WHERE slot = ?", (key_digest,)).fetchone()
        return msgspec.msgpack.decode(row[0], type=Replay) if row else None

    def handle(self, turn: Turn) -> str:
        """Names a waiting request. Unlike its id, this is never repeated, not even in another data folder."""
        return self._waiting[turn.id].handle

    def ending(self, handle: str) -> dict[str, Any]:
        """What became of the request with this handle."""
        number = handle.partition("-")[0]
        row = self._database.execute(
            "SELECT number, accepted_at, outcome, source, json FROM exchanges LEFT JOIN replies USING (number)"
            " WHERE number = ?",
            (number,),
        ).fetchone()
        if row is None or _Row(row["number"], row["accepted_at"]).handle != handle:
            return {"outcome": "unknown"}
        return {"outcome": row["outcome"], "source": row["source"], "reply": Raw(row["json"] or b"null")}

    def exchange(self, number: int) -> dict[str, Any] | None:
        """One exchange, with its `request` and `reply` as raw JSON."""
        row = self._database.execute(
            "SELECT exchanges.*, requests.json AS request, replies.json AS reply"
            " FROM exchanges JOIN requests USING (number) LEFT JOIN replies USING (number) WHERE number = ?",
            (number,),
        ).fetchone()
        if row is None:
            return None
        return dict(row, request=Raw(row["request"]), reply=Raw(row["reply"]) if row["reply"] else None)

    def _row(self, turn: Turn) -> tuple[_Row, list[Statement]]:
        """The request's row, with the statements that make it if it has none yet."""
        if row := self._waiting.get(turn.id):
            return row, []
        row = _Row(next(self._numbers), time.time())
        return row, [
            (_ACCEPT, (*row, turn.id, turn.model, turn.api, turn.key.id, preview(turn))),
            ("INSERT INTO requests VALUES (?, ?)", (row.number, msgspec.json.encode(turn.view()))),
        ]

    def _write(self, what: str, statements: list[Statement]) -> Stored:
        outcomes, self._unwritten = self._unwritten, []
        stored: Stored = asyncio.get_running_loop().create_future()

        def finish(written: Future[None]) -> None:
            if error := written.exception():
                self._unwritten += outcomes
                _log.error("Could not store the %s: %s", what, error)
                message = f"The server could not store the {what}, so it was not accepted: {error}."
                stored.set_result(ApiError(507, message, "storage_failed"))
                return
            stored.set_result(None)
            for listener in self.on_change:
                listener()

        self._writer.write([*outcomes, *statements]).add_done_callback(partial(_in_loop, stored.get_loop(), finish))
        return stored


def _in_loop(loop: asyncio.AbstractEventLoop, finish: Callable[[Future[None]], None], written: Future[None]) -> None:
    if not loop.is_closed():  # the last writes of a server may end after its loop
        loop.call_soon_threadsafe(finish, written)
