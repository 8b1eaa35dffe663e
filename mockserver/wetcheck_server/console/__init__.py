"""The operator console: a page on which a person answers pending requests."""

from __future__ import annotations

import os
import secrets
from typing import TYPE_CHECKING

from wetcheck_io.errors import InputError

if TYPE_CHECKING:
    from wetcheck_server.server import Server
    from wetcheck_server.store.store import Store

PASSWORD_VARIABLE = "WETCHECK_CONSOLE_PASSWORD"
SHORTEST_PASSWORD = 8


def attach(server: Server, store: Store, password: str | None = None) -> str:
    """Serves the console at /console/, and returns the line that tells its owner how to sign in."""
    from wetcheck_server.console import files
    from wetcheck_server.console.api import ConsoleApi
    from wetcheck_server.console.sessions import Sessions

    password = (password or os.environ.get(PASSWORD_VARIABLE, "")).strip()
    notice = f"Password: the value of {PASSWORD_VARIABLE}"
    if not password:
        password = secrets.token_hex(12)
        notice = f"Password: {password} (until the server stops; set {PASSWORD_VARIABLE} to choose one)"
    if len(password) < SHORTEST_PASSWORD:
        raise InputError(f"{PASSWORD_VARIABLE} needs at least {SHORTEST_PASSWORD} characters")
    files.mount(server)
    ConsoleApi(server, store, Sessions(password)).mount()
    return notice
