"""Scripted replies: rules from a file, from Python or over the control API, and a recorder that writes them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wetcheck_server.server import Server


def attach(server: Server, path: Path | None) -> None:
    """Puts a script in front of the server's operator. Call it last, inside the loop. Raises InputError."""
    from wetcheck_server.script.serving import serve

    serve(server, path)
