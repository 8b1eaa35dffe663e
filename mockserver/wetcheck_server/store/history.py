"""Accepted requests, their replies or other outcomes, and idempotent replays."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
from msgspec import Raw

from wetcheck_server.errors import ApiError
from wetcheck_server.runtime.memory import Ending, Replay
from wetcheck_server.turn import Reply, Turn

PAGE_SIZE = 50
PREVIEW_LENGTH = 160
_LAST_NUMBER = 2**63 - 1
_END = "UPDATE exchanges SET outcome = ?, ended_at = ?, source = ?, error = ? WHERE number = ?"

_log = logging.getLogger(__name__)


def preview(turn: Turn) -> str:
    """The start of the newest message that is neither an instruction nor empty."""
    spoken = (message for message in reversed(turn.messages) if message.role not in ("system", "developer"))
    text = next((message.text or "[image]" for message in spoken if message.text or message.images), "")
    return " ".join(text[: PREVIEW_LENGTH * 4].split())[:PREVIEW_LENGTH]


class StoredHistory:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._numbers: dict[str, int] = {}  # a seeded server repeats its ids after a restart, so rows go by number
        self._unwritten: list[tuple[object, ...]] = []
        with database:
            database.execute("UPDATE exchanges SET outcome = 'interrupted' WHERE outcome = 'waiting'")

    def accept(self, turn: Turn) -> None:
        with self._writing("request"):
            number = self._database.execute(
                "INSERT INTO exchanges (id, accepted_at, model, api, key_id, preview) VALUES (?, ?, ?, ?, ?, ?)",
                (turn.id, time.time(), turn.model, turn.api, turn.key.id, preview(turn)),
            ).lastrowid
            self._database.execute("INSERT INTO requests VALUES (?, ?)", (number, msgspec.json.encode(turn.view())))
        assert number is not None
        self._numbers[turn.id] = number

    def answer(self, turn: Turn, reply: Reply, replay: Replay | None) -> None:
        number = self._numbers[turn.id]
        content = msgspec.json.encode(msgspec.structs.replace(reply, delivery=None))
        with self._writing("reply"):
            self._database.execute(_END, ("answered", time.time(), reply.source, None, number))
            self._database.execute("INSERT INTO replies VALUES (?, ?)", (number, content))
            if replay:
                packed = msgspec.msgpack.encode(replay)
                self._database.execute("INSERT OR REPLACE INTO replays VALUES (?, ?)", (replay.key_digest, packed))
        del self._numbers[turn.id]

    def end(self, turn: Turn, ending: Ending, error: ApiError | None) -> None:
        """Never fails: if the disk is full, the outcome is stored with the next write."""
        if (number := self._numbers.pop(turn.id, None)) is not None:
            self._unwritten.append((ending, time.time(), None, error and f"{error.status} {error.message}", number))
            with suppress(ApiError), self._writing("outcome"):
                pass

    def recall(self, slot: str) -> Replay | None:
        row = self._database.execute("SELECT msgpack FROM replays WHERE slot = ?", (slot,)).fetchone()
        return msgspec.msgpack.decode(row[0], type=Replay) if row else None

    def page(self, before: int | None = None, containing: str = "") -> tuple[list[dict[str, Any]], int | None]:
        """Exchanges without their bodies, newest first, and the `before` of the next page if there is one."""
        rows = self._database.execute(
            "SELECT * FROM exchanges WHERE number < ?"
            " AND instr(lower(preview || ' ' || model || ' ' || outcome || ' ' || id), lower(?))"
            " ORDER BY number DESC LIMIT ?",
            (before or _LAST_NUMBER, containing, PAGE_SIZE + 1),
        ).fetchall()
        return [dict(row) for row in rows[:PAGE_SIZE]], rows[-2]["number"] if len(rows) > PAGE_SIZE else None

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

    @contextmanager
    def _writing(self, what: str) -> Iterator[None]:
        try:
            with self._database:
                self._database.executemany(_END, self._unwritten)
                yield
        except sqlite3.Error as error:
            _log.error("Could not store the %s: %s", what, error)
            message = f"The server could not store the {what}, so it was not accepted: {error}."
            raise ApiError(507, message, "storage_failed") from None
        self._unwritten.clear()
