"""The history: where the server notes what became of each request. The default keeps only replays, in memory.

The interface is synchronous, so that nothing can happen between storing a reply and sending it.
A history that cannot write raises ApiError.
"""

from collections import OrderedDict
from typing import Literal, Protocol

from msgspec import Struct

from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError
from wetcheck_server.settings import MIB
from wetcheck_server.turn import Reply, Turn

Ending = Literal["answered", "failed", "expired", "abandoned", "stopped", "forwarded"]

MAX_REPLAY_BYTES = 64 * MIB


class Replay(Struct, frozen=True):
    """The response to send again for an `Idempotency-Key`. `key_digest` covers that header and the caller."""

    key_digest: str
    fingerprint: str
    encoded: Encoded


class History(Protocol):
    def accept(self, turn: Turn) -> None:
        """Called before the operator is asked."""

    def answer(self, turn: Turn, reply: Reply, replay: Replay | None) -> None:
        """Called before the reply is sent or acknowledged. Its calls have their ids."""

    def end(self, turn: Turn, ending: Ending, error: ApiError | None) -> None:
        """Called for an accepted request that got no reply."""

    def recall(self, key_digest: str) -> Replay | None: ...


class MemoryHistory:
    """Keeps only replays, and forgets the oldest once they fill MAX_REPLAY_BYTES."""

    def __init__(self) -> None:
        self._replays: OrderedDict[str, Replay] = OrderedDict()
        self._room = MAX_REPLAY_BYTES

    def accept(self, turn: Turn) -> None:
        pass

    def answer(self, turn: Turn, reply: Reply, replay: Replay | None) -> None:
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
