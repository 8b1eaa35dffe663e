"""API keys: who a caller is, and how a secret is looked up."""

import hashlib
from collections.abc import Iterable
from typing import Protocol

from msgspec import Struct

from wetcheck_server.settings import KeyEntry


class Key(Struct, frozen=True):
    """A caller. `id` is stable and is not a secret. `models` is None if the caller may use every model."""

    id: str
    models: tuple[str, ...] | None = None


ANONYMOUS = Key("anonymous")


class Keys(Protocol):
    def find(self, secret: str) -> Key | None: ...


def digest(secret: str) -> str:
    return hashlib.blake2s(secret.encode(errors="surrogatepass")).hexdigest()


class FixedKeys:
    """Looks keys up by digest, so that the time taken says nothing about a secret."""

    def __init__(self, entries: Iterable[KeyEntry]) -> None:
        self._keys = {digest(entry.key): Key(f"key_{digest(entry.key)[:12]}", entry.models) for entry in entries}

    def find(self, secret: str) -> Key | None:
        return self._keys.get(digest(secret))


class AnyKey:
    def __init__(self) -> None:
        self._latest: tuple[str, Key] | None = None

    def find(self, secret: str) -> Key | None:
        if self._latest is None or self._latest[0] != secret:
            self._latest = secret, Key(f"key_{digest(secret)[:12]}")
        return self._latest[1]
