"""Conversations, in one SQLite file."""

import secrets
import sqlite3
import time
import uuid
from pathlib import Path
from typing import Literal

import msgspec

VERSION = 1
SCHEMA = f"""
BEGIN;
CREATE TABLE conversations (id TEXT PRIMARY KEY, title TEXT NOT NULL, named INTEGER NOT NULL DEFAULT 0);
CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    model TEXT NOT NULL,
    prompt TEXT NOT NULL,
    answer TEXT NOT NULL DEFAULT '',
    thinking TEXT NOT NULL DEFAULT '',
    state TEXT NOT NULL DEFAULT 'answering',
    problem TEXT NOT NULL DEFAULT ''
);
CREATE INDEX turns_in_order ON turns (conversation, id);
PRAGMA user_version = {VERSION};
COMMIT;
"""
INTERRUPTED = "The server stopped before the answer was complete."


class Turn(msgspec.Struct):
    """A prompt and its answer."""

    id: int
    model: str
    prompt: str
    answer: str = ""
    thinking: str = ""
    state: Literal["answering", "done", "stopped", "failed"] = "answering"
    problem: str = ""


class Conversation(msgspec.Struct):
    id: str
    title: str
    named: bool
    """Whether the model or the user chose the title. Until then it is the start of the first prompt."""


def uuid7() -> str:
    """RFC 9562, with the fraction of the millisecond in `rand_a`. The standard library has this from Python 3.14."""
    milliseconds, nanoseconds = divmod(time.time_ns(), 10**6)
    fraction = nanoseconds * 4096 // 10**6
    return str(uuid.UUID(int=milliseconds << 80 | 7 << 76 | fraction << 64 | 2 << 62 | secrets.randbits(62)))


class Store:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = folder / "chat.sqlite3"
        path.touch(mode=0o600)  # SQLite gives its journal the same mode.
        self._db = sqlite3.connect(path, timeout=0.1)
        # A second server on this file would take the answers in progress for interrupted ones.
        self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
        [version] = self._db.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            self._db.close()
            raise sqlite3.DatabaseError(f"they are in format {version}, and this release reads up to {VERSION}")
        self._db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;" + ("" if version else SCHEMA))
        self._db.executescript("BEGIN EXCLUSIVE; COMMIT;")
        self._write("UPDATE turns SET state = 'failed', problem = ? WHERE state = 'answering'", INTERRUPTED)

    def conversations(self) -> list[Conversation]:
        """Newest first, since a UUIDv7 starts with its time."""
        rows = self._db.execute("SELECT id, title, named FROM conversations ORDER BY id DESC")
        return [Conversation(*row) for row in rows]

    def conversation(self, key: str) -> Conversation | None:
        row = self._db.execute("SELECT id, title, named FROM conversations WHERE id = ?", [key]).fetchone()
        return Conversation(*row) if row else None

    @property
    def revision(self) -> int:
        """Grows with each change, so that a page can ask whether its list is still current."""
        return self._db.total_changes

    def turns(self, key: str, first: int = 0) -> list[Turn]:
        query = """SELECT id, model, prompt, answer, thinking, state, problem FROM turns
                   WHERE conversation = ? AND id >= ? ORDER BY id"""
        return [Turn(*row) for row in self._db.execute(query, [key, first])]

    def ask(self, key: str, title: str, model: str, prompt: str, replaced: int | None = None) -> Turn:
        """Adds a turn, in place of the one with the id `replaced`. A conversation that is new gets `title`."""
        with self._db:
            self._db.execute("DELETE FROM turns WHERE conversation = ? AND id = ?", [key, replaced])
            self._db.execute("INSERT OR IGNORE INTO conversations (id, title) VALUES (?, ?)", [key, title])
            query = "INSERT INTO turns (conversation, model, prompt) VALUES (?, ?, ?) RETURNING id"
            [(turn_id,)] = self._db.execute(query, [key, model, prompt])
        return Turn(turn_id, model, prompt)

    def save(self, turn: Turn) -> None:
        query = "UPDATE turns SET answer = ?, thinking = ?, state = ?, problem = ? WHERE id = ?"
        self._write(query, turn.answer, turn.thinking, turn.state, turn.problem, turn.id)

    def rename(self, key: str, title: str) -> None:
        self._write("UPDATE conversations SET title = ?, named = 1 WHERE id = ?", title, key)

    def suggest_title(self, key: str, title: str) -> None:
        self._write("UPDATE conversations SET title = ?, named = 1 WHERE id = ? AND NOT named", title, key)

    def delete(self, key: str) -> None:
        self._write("DELETE FROM conversations WHERE id = ?", key)

    def close(self) -> None:
        self._db.close()

    def _write(self, query: str, *values: object) -> None:
        with self._db:
            self._db.execute(query, values)
