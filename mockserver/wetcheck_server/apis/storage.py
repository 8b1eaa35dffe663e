"""What a provider keeps between requests: responses, conversations and threads. It is in memory, for each key."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import TypeVar

from msgspec import Struct

from wetcheck_server.errors import invalid
from wetcheck_server.ids import IdSource
from wetcheck_server.keys import Key
from wetcheck_server.settings import MIB

MAX_BYTES = 128 * MIB
MAX_HISTORY_BYTES = 64 * MIB
ENTRY_BYTES = 300
"""About what Python needs for one entry or message, beside its text."""


class Entry(Struct, kw_only=True, gc=False):
    size: int = ENTRY_BYTES
    previous: str | None = None
    """The id of the turn before. A turn holds only what it added, so a chain grows in proportion to its length."""


E = TypeVar("E", bound=Entry)


class Storage:
    """Past MAX_BYTES it forgets what was used least recently, as a provider lets old entries expire."""

    def __init__(self, ids: Callable[[], IdSource] = IdSource) -> None:
        self.ids = ids
        self.clear()

    def clear(self) -> None:
        self._entries: OrderedDict[tuple[str, str], Entry] = OrderedDict()
        self.size = 0

    def get(self, key: Key, entry_id: str, kind: type[E]) -> E | None:
        entry = self._entries.get((key.id, entry_id))
        if not isinstance(entry, kind):
            return None
        self._entries.move_to_end((key.id, entry_id))
        return entry

    def put(self, key: Key, entry_id: str, entry: Entry) -> None:
        if (key.id, entry_id) in self._entries:
            self.delete(key, entry_id)
        self._entries[key.id, entry_id] = entry
        self.size += entry.size
        while self.size > MAX_BYTES and len(self._entries) > 1:
            self.size -= self._entries.popitem(last=False)[1].size

    def resize(self, key: Key, entry_id: str, entry: Entry, size: int) -> None:
        if self._entries.get((key.id, entry_id)) is entry:
            self.size += size - entry.size
        entry.size = size

    def delete(self, key: Key, entry_id: str) -> None:
        if entry := self._entries.pop((key.id, entry_id), None):
            self.size -= entry.size

    def chain(self, key: Key, last_id: str, kind: type[E], param: str) -> Iterator[tuple[str, E]]:
        """A turn and those before it, the latest first. Raises LookupError if one of them is missing."""
        size, entry_id = 0, last_id
        while entry := self.get(key, entry_id, kind):
            size += entry.size
            require_room(size, param)
            yield entry_id, entry
            if entry.previous is None:
                return
            entry_id = entry.previous
        raise LookupError(entry_id)


def require_room(size: int, param: str) -> None:
    if size > MAX_HISTORY_BYTES:
        message = f"The stored history is larger than {MAX_HISTORY_BYTES // MIB} MiB. Start a new one."
        raise invalid(message, param, "context_length_exceeded")
