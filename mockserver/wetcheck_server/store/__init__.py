"""Durable state in one private folder: the history, idempotent replays and API keys."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wetcheck_server.server import Server
    from wetcheck_server.store.store import Store


def attach(server: Server, data_dir: Path | None) -> Store:
    """Makes a server durable. Close the store after the server."""
    from wetcheck_server.keys import FixedKeys
    from wetcheck_server.store.keys import ServerKeys
    from wetcheck_server.store.store import Store

    store = Store(data_dir)
    server.history = store.history
    if server.keys is not None or store.keys.any_created():  # a persona such as Ollama asks for no key
        server.keys = ServerKeys(store.keys, server.keys or FixedKeys(()), configured=bool(server.settings.keys))
    return store
