"""Times what crash safety costs: the durable store and the history, at a usual size and at ten times that.

python benchmarks/crash_store.py
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from mockserver import persona
from mockserver.storage import Key, Replay
from mockserver.store.store import Store
from mockserver.turn import Message, Reply, Turn
from mockserver.wire import Wire

SIZES = (10_000, 100_000)
WETWARE = persona.load("wetware")


def keep(store: Store, number: int, size: int) -> None:
    messages = [Message("user", f"Question {number} ".ljust(size, "x"))]
    turn = Turn(str(number), "chat", WETWARE, WETWARE.limits, Key("key"), "", {}, b"", "moses", messages)
    store.history.accept(turn)
    store.history.answer(turn, Reply("An answer."), Replay(turn.id, "", Wire(200, {}, [bytes(400)])))


def milliseconds(job: Callable[[], object], times: int = 21) -> float:
    def once() -> float:
        start = time.perf_counter()
        assert job() is not False
        return (time.perf_counter() - start) * 1000

    return statistics.median(once() for _ in range(times))


def measure(folder: Path, count: int) -> dict[str, float]:
    with closing(Store(folder)) as store:
        store.database.execute("PRAGMA synchronous = OFF")  # only for filling it; the next opening syncs again
        for number in range(count):
            keep(store, number, 1000)
    figures = {"open and recover": milliseconds(lambda: Store(folder).close())}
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
        return figures | {name: milliseconds(job) for name, job in jobs.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        usual, large = (measure(Path(scratch, str(count)), count) for count in SIZES)
    print(f"{'Median ms, with exchanges kept:':32}{SIZES[0]:>10,}{SIZES[1]:>10,}")
    for name in usual:
        print(f"{name:32}{usual[name]:10.3f}{large[name]:10.3f}")
