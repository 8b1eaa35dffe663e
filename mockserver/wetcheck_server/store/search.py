"""Lists and searches the history. A search reads every exchange, so the server runs it in a thread."""

import sqlite3
import unicodedata
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from wetcheck_server.store.database import FILE_NAME
from wetcheck_server.turn import Call

PAGE_SIZE = 50
_LAST_NUMBER = 2**63 - 1
_LABELS = ("preview", "id", "model", "outcome", "source", "key_id")


class _Said(Struct):
    """The part of a stored message or reply that people search for. Images and files are skipped."""

    text: str | None = None
    refusal: str | None = None
    calls: list[Call] = []
    id: str | None = None


class _Request(Struct):
    messages: list[_Said]


def page(folder: Path, before: int | None = None, containing: str = "") -> tuple[list[dict[str, Any]], int | None]:
    """Exchanges without their bodies, newest first, and the `before` of the next page if there is one."""
    words = _folded(containing).split()
    with closing(sqlite3.connect(folder / FILE_NAME)) as database:
        database.row_factory = sqlite3.Row
        found = database.execute(
            "SELECT * FROM exchanges WHERE number < ? ORDER BY number DESC", (before or _LAST_NUMBER,)
        )
        matching = (row for row in found if not words or _holds(_text(database, row), words))
        rows = [dict(row) for row in islice(matching, PAGE_SIZE + 1)]
    return rows[:PAGE_SIZE], rows[-2]["number"] if len(rows) > PAGE_SIZE else None


def _text(database: sqlite3.Connection, row: sqlite3.Row) -> str:
    request, reply = database.execute(
        "SELECT requests.json, replies.json FROM requests LEFT JOIN replies USING (number) WHERE number = ?",
        (row["number"],),
    ).fetchone()
    texts = [row[label] for label in _LABELS]
    for said in (*msgspec.json.decode(request, type=_Request).messages, msgspec.json.decode(reply or "{}", type=_Said)):
        texts += (said.text, said.refusal, said.id)
        for call in said.calls:
            texts += (call.id, call.full_name, call.arguments, call.input)
    return _folded("\0".join(filter(None, texts)))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())


def _holds(text: str, words: list[str]) -> bool:
    """The words in a row, with any white space between them. The first test is the quick one."""
    return all(word in text for word in words) and " ".join(words) in " ".join(text.split())
