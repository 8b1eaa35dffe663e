"""The history: where the server notes what became of each request. The default keeps only replays, in memory.

A history on disk returns a future from each write. Wait for it with `on_disk`, since it must never be cancelled.
"""

import asyncio
from collections import OrderedDict
from typing import Literal, Protocol

from msgspec import Struct

from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError
from wetcheck_server.settings import MIB
from wetcheck_server.turn import Reply, Turn

Ending = Literal["answered", "declined", "failed", "expired", "abandoned", "stopped", "forwarded"]
Stored = asyncio.Future[ApiError | None]
"""Ends when a write is on disk, or with the error that says why it is not."""

MAX_REPLAY_BYTES = 64 * MIB


class Replay(Struct, frozen=True, rename={"key_digest": "slot", "encoded": "wire"}):
    """The response to send again for an `Idempotency-Key`. `key_digest` covers that header and the caller.

    The database keeps it as it is, so `rename` holds the names that its fields have there.
    """

    key_digest: str
    fingerprint: str
    encoded: Encoded


class History(Protocol):
    def accept(self, turn: Turn) -> Stored | None:
        """Called before a request waits. One that ends at once is stored with its end, which saves a sync."""

    def answer(self, turn: Turn, reply: Reply, encoded: Encoded, replay: Replay | None) -> Stored | None:
        """Called before the reply is sent or acknowledged. Its calls have their ids."""

    def end(self, turn: Turn, ending: Ending, error: ApiError | None) -> Stored | None:
        """Called for a request that got no reply."""

    def recall(self, key_digest: str) -> Replay | None: ...


async def on_disk(stored: Stored | None) -> ApiError | None:
    """Waits for a write, and returns its error. A caller that hangs up meanwhile does not stop the write."""
    return await asyncio.shield(stored) if stored else None


class MemoryHistory:
    """Keeps only replays, and forgets the oldest once they fill MAX_REPLAY_BYTES."""

    def __init__(self) -> None:
        self._replays: OrderedDict[str, Replay] = OrderedDict()
        self._room = MAX_REPLAY_BYTES

    def accept(self, turn: Turn) -> None:
        pass

    def answer(self, turn: Turn, reply: Reply, encoded: Encoded, replay: Replay | None) -> None:
        if replay is None:
            return
        self._replays[replay.key_digest] = replay
        self._room -= _size(replay)
        while self._room < 0 and len(self._replays) > 1:
            self._room += _size(self._replays.popitem(last=False)[1])

    def end(self, turn: Turn, ending: Ending, error: ApiError | None) -> None:
        pass

    def recall(self, key_digest: str) -> Replay | None:
        return self._replays.get(key_digest)


def _size(replay: Replay) -> int:
    return 1024 + sum(len(frame) + 48 for frame in replay.encoded.frames)
