"""An open data folder, locked for one server."""

from contextlib import ExitStack, closing
from pathlib import Path

from filelock import FileLock, Timeout

from wetcheck_io.errors import InputError
from wetcheck_server.store.database import connect, explained, folder_or_default, make_private
from wetcheck_server.store.history import StoredHistory
from wetcheck_server.store.keys import StoredKeys
from wetcheck_server.store.writer import Writer


class Store:
    def __init__(self, data_dir: Path | None) -> None:
        self.folder = folder_or_default(data_dir)
        with explained(self.folder), ExitStack() as held:
            self.database = held.enter_context(closing(connect(self.folder)))
            # A second server would mark the first one's waiting requests as interrupted.
            lock = self.folder / "server.lock"
            make_private(lock)
            try:
                held.enter_context(FileLock(lock, timeout=0, mode=0o600, thread_local=False))
            except Timeout:
                raise InputError(f"{self.folder}: another server uses this folder; give another --data-dir") from None
            self.keys = StoredKeys(self.database, self.folder)
            self.writer = held.enter_context(closing(Writer(held.enter_context(closing(connect(self.folder))))))
            self.history = StoredHistory(self.database, self.writer)
            self._held = held.pop_all()

    def close(self) -> None:
        self._held.close()
