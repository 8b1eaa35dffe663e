"""The durable store, and the history that the console shows."""

from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.speed_tables import growth, timed
from wetcheck_server import persona
from wetcheck_server.apis import formats
from wetcheck_server.encoded import Encoded
from wetcheck_server.keys import Key
from wetcheck_server.runtime.memory import Replay
from wetcheck_server.store.store import Store
from wetcheck_server.turn import Message, Reply, Turn

WETWARE = persona.load("wetware")


def keep(store: Store, number: int, size: int) -> None:
    messages = [Message("user", f"Question {number} ".ljust(size, "x"))]
    turn = Turn(str(number), formats.CHAT, WETWARE, WETWARE.limits, Key("key"), "", {}, b"", "moses", messages)
    store.history.accept(turn)
    store.history.answer(turn, Reply("An answer."), Replay(turn.id, "", Encoded(200, {}, [bytes(400)])))


def _times(scratch: Path, count: int) -> dict[str, float]:
    folder = scratch / str(count)
    with closing(Store(folder)) as store:
        store.database.execute("PRAGMA synchronous = OFF")  # only for filling it; the next opening syncs again
        for number in range(count):
            keep(store, number, 1000)
    figures = {"open and recover": timed(lambda: Store(folder).close())}
    with closing(Store(folder)) as store:
        history, (_, secret) = store.history, store.keys.create()
        jobs = {
            "first page": lambda: len(history.page()[0]) == 50,
            "last page": lambda: len(history.page(51)[0]) == 50,
            "search that matches nothing": lambda: history.page(None, "absent") == ([], None),
            "open an exchange": lambda: history.exchange(count // 2) is not None,
            "look up a replay": lambda: history.recall(str(count // 2)) is not None,
            "look up a key": lambda: store.keys.record(secret) is not None,
            "store a 1 KB exchange": lambda: keep(store, count, 1000),
            "store a 50 KB exchange": lambda: keep(store, count, 50_000),
            "store a 500 KB exchange": lambda: keep(store, count, 500_000),
        }
        return figures | {name: timed(job) for name, job in jobs.items()}


def measure(folder: Path) -> None:
    growth("History and the durable store", 10_000, "exchanges", partial(_times, folder))
