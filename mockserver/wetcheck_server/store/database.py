"""Opens the SQLite file: private, versioned, and synced to disk at each commit."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from wetcheck_io.errors import InputError

FILE_NAME = "wetcheck.sqlite3"
VERSION = 1

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS exchanges (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    accepted_at REAL NOT NULL,
    model TEXT NOT NULL,
    api TEXT NOT NULL,
    key_id TEXT NOT NULL,
    preview TEXT NOT NULL,
    outcome TEXT NOT NULL DEFAULT 'waiting',
    ended_at REAL,
    source TEXT,
    error TEXT
);
CREATE INDEX IF NOT EXISTS waiting ON exchanges (number) WHERE outcome = 'waiting';
-- Bodies have their own tables, so that listing the history and ending a request touch only short rows.
CREATE TABLE IF NOT EXISTS requests (number INTEGER PRIMARY KEY REFERENCES exchanges, json BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS replies (number INTEGER PRIMARY KEY REFERENCES exchanges, json BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS replays (slot TEXT PRIMARY KEY, msgpack BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS keys (
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    models TEXT NOT NULL,
    created_at REAL NOT NULL,
    revoked_at REAL
);
PRAGMA user_version = {VERSION};
COMMIT;
"""


def folder_or_default(data_dir: Path | None) -> Path:
    return data_dir.expanduser() if data_dir else user_data_path("wetcheck", appauthor=False)


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turns a failure to use the folder into one line that names it."""
    try:
        yield
    except FileExistsError:
        raise InputError(f"{folder}: not a folder") from None
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror}") from None
    except sqlite3.Error as error:
        raise InputError(f"{folder / FILE_NAME}: {error}") from None


def make_private(path: Path) -> None:
    """Creates the file if need be. One restored from a backup may have come back readable by all."""
    if not path.exists():
        path.touch(mode=0o600)
    path.chmod(0o600)


def connect(folder: Path) -> sqlite3.Connection:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / FILE_NAME
    make_private(path)
    for side_file in folder.glob(f"{FILE_NAME}-*"):  # left by a crash; SQLite gives new ones the database's mode
        with suppress(FileNotFoundError):
            side_file.chmod(0o600)
    database = sqlite3.connect(path, check_same_thread=False)
    try:
        database.row_factory = sqlite3.Row
        version = database.execute("PRAGMA user_version").fetchone()[0]
        if version > VERSION:
            raise InputError(f"{path}: written by a newer wetcheck (schema {version}; this one reads {VERSION})")
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = FULL")
        if version == 0:
            database.executescript(_SCHEMA)
    except BaseException:
        database.close()
        raise
    return database
