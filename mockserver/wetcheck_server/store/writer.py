"""Writes to the database in a thread. All that queues up while the disk syncs goes into one commit."""

import sqlite3
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from queue import SimpleQueue
from typing import NamedTuple

Statement = tuple[str, Sequence[object]]


class _Write(NamedTuple):
    statements: Sequence[Statement]
    done: Future[None]


class Writer:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self._queue: SimpleQueue[_Write | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="wetcheck store", daemon=True)
        self._thread.start()

    def write(self, statements: Sequence[Statement]) -> Future[None]:
        """Applies all the statements or none, after every earlier write. The future ends once they are on disk."""
        done: Future[None] = Future()
        done.set_running_or_notify_cancel()  # so that it cannot be cancelled
        self._queue.put(_Write(statements, done))
        return done

    def close(self) -> None:
        """Finishes the writes that are queued."""
        self._queue.put(None)
        self._thread.join()

    def _run(self) -> None:
        while True:
            group = [self._queue.get()]
            group += [self._queue.get() for _ in range(self._queue.qsize())]
            self._commit([write for write in group if write])
            if None in group:
                return

    def _commit(self, group: list[_Write]) -> None:
        try:
            with self.database:
                for write in group:
                    for statement in write.statements:
                        self.database.execute(*statement)
        except Exception as error:
            if len(group) == 1:
                return group[0].done.set_exception(error)
            for write in group:  # one that is too large for the disk must not fail the others
                self._commit([write])
        else:
            for write in group:
                write.done.set_result(None)
