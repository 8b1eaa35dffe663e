"""API keys, kept as keyed digests. The secret for the digests (the pepper) is in a file beside the database."""

import hmac
import json
import secrets
import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from wetcheck_io.errors import InputError
from wetcheck_io.files import replace_file
from wetcheck_server.keys import Key, Keys
from wetcheck_server.store.database import make_private

PEPPER_FILE = "digest.key"
PEPPER_BYTES = 32


class KeyRecord(NamedTuple):
    id: str
    name: str
    models: list[str] | None
    created_at: float
    revoked_at: float | None


def _record(row: sqlite3.Row) -> KeyRecord:
    return KeyRecord(row["id"], row["name"], json.loads(row["models"]), row["created_at"], row["revoked_at"])


class StoredKeys:
    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        self._database = database
        self._pepper = self._read_pepper(folder / PEPPER_FILE)

    def create(self, name: str = "", models: Sequence[str] = ()) -> tuple[str, str]:
        """The new key's id and its secret, which is not stored."""
        secret = f"sk-live-{secrets.token_hex(24)}"
        key_id = self.id_of(secret)
        with self._database:
            self._database.execute(
                "INSERT INTO keys VALUES (?, ?, ?, ?, ?, NULL)",
                (key_id, self._digest(secret), name, json.dumps(list(models) or None), time.time()),
            )
        return key_id, secret

    def revoke(self, id_or_secret: str) -> str | None:
        """The id of the key that is now revoked, or None if there is no such key."""
        key_id = id_or_secret if id_or_secret.startswith("key_") else self.id_of(id_or_secret)
        with self._database:
            changed = self._database.execute(
                "UPDATE keys SET revoked_at = coalesce(revoked_at, ?) WHERE id = ?", (time.time(), key_id)
            )
        return key_id if changed.rowcount else None

    def records(self) -> list[KeyRecord]:
        return [_record(row) for row in self._database.execute("SELECT * FROM keys ORDER BY rowid")]

    def record(self, secret: str) -> KeyRecord | None:
        """Asks the database each time, so that what another process revokes counts at once."""
        row = self._database.execute("SELECT * FROM keys WHERE digest = ?", (self._digest(secret),)).fetchone()
        return _record(row) if row else None

    def any_created(self) -> bool:
        return self._database.execute("SELECT 1 FROM keys").fetchone() is not None

    def id_of(self, secret: str) -> str:
        return f"key_{self._digest(secret)[:12]}"

    def _digest(self, secret: str) -> str:
        return hmac.digest(self._pepper, secret.encode(errors="surrogatepass"), "sha256").hex()

    def _read_pepper(self, path: Path) -> bytes:
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")  # keeps two processes from each making one
            make_private(path)
            pepper = path.read_bytes()
            if len(pepper) == PEPPER_BYTES:
                return pepper
            if self.any_created():
                raise InputError(
                    f"{path}: missing or damaged, so no stored key can be checked; restore it from a backup"
                )
            pepper = secrets.token_bytes(PEPPER_BYTES)
            replace_file(path, pepper)
            return pepper


class ServerKeys:
    """Looks in the stored keys, then in those that the server was `given` at its start.

    If the user `configured` none, the given key is the public example. It stops working once a stored key exists.
    """

    def __init__(self, stored: StoredKeys, given: Keys, configured: bool) -> None:
        self._stored, self._given, self._configured = stored, given, configured

    def find(self, secret: str) -> Key | None:
        if record := self._stored.record(secret):
            return None if record.revoked_at else Key(record.id, tuple(record.models) if record.models else None)
        key = self._given.find(secret)
        if key is None or (not self._configured and self._stored.any_created()):
            return None
        # The id goes into the history, and a plain digest of a weak key could be guessed from it.
        return Key(self._stored.id_of(secret), key.models)
