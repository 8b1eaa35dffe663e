"""Where keys are looked up and outcomes are kept. The defaults live in memory.

Both interfaces are synchronous, so that nothing can happen between storing a reply and releasing it.
A store that cannot write raises ApiError.
"""

import hashlib
from collections import OrderedDict
from collections.abc import Iterable
from typing import Literal, Protocol

from msgspec import Struct

from wetcheck_server.encoded import Encoded
from wetcheck_server.errors import ApiError
from wetcheck_server.settings import MIB, KeyEntry
from wetcheck_server.turn import Reply, Turn

Ending = Literal["answered", "failed", "expired", "abandoned", "stopped", "forwarded"]

MAX_REPLAY_BYTES = 64 * MIB


class Key(Struct, frozen=True):
    """A caller. `id` is stable and no secret; `models` is None for all of them."""

    id: str
    models: tuple[str, ...] | None = None


class Keys(Protocol):
    def find(self, secret: str) -> Key | None: ...


class Replay(Struct, frozen=True):
    """The response to send again for an `Idempotency-Key`. `slot` digests that header and the caller's id."""

    slot: str
    fingerprint: str
    encoded: Encoded


class History(Protocol):
    def accept(self, turn: Turn) -> None:
        """Called before the operator is asked."""

    def answer(self, turn: Turn, reply: Reply, replay: Replay | None) -> None:
        """Called before the reply is sent or acknowledged. Its calls have their ids."""

    def end(self, turn: Turn, ending: Ending, error: ApiError | None) -> None:
        """Called for an accepted request that got no reply."""

    def recall(self, slot: str) -> Replay | None: ...


def digest(secret: str) -> str:
    return hashlib.blake2s(secret.encode(errors="surrogatepass")).hexdigest()


class FixedKeys:
    """Looks keys up by digest, so that the time taken says nothing about a secret."""

    def __init__(self, entries: Iterable[KeyEntry]) -> None:
        self._keys = {digest(entry.key): Key(f"key_{digest(entry.key)[:12]}", entry.models) for entry in entries}

    def find(self, secret: str) -> Key | None:
        return self._keys.get(digest(secret))


class AnyKey:
    def find(self, secret: str) -> Key | None:
        return Key(f"key_{digest(secret)[:12]}")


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
        self._replays[replay.slot] = replay
        self._room -= _size(replay)
        while self._room < 0 and len(self._replays) > 1:
            self._room += _size(self._replays.popitem(last=False)[1])

    def end(self, turn: Turn, ending: Ending, error: ApiError | None) -> None:
        pass

    def recall(self, slot: str) -> Replay | None:
        return self._replays.get(slot)


def _size(replay: Replay) -> int:
    return 1024 + sum(len(frame) + 48 for frame in replay.encoded.frames)
