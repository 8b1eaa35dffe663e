"""A script under `wetcheck serve`: reloaded when it is saved, with each request shown on a terminal."""

import asyncio
import os
import sys
from pathlib import Path

from wetcheck_io.errors import InputError
from wetcheck_io.printable import one_line
from wetcheck_server.script import loading
from wetcheck_server.script.control import ScriptControl
from wetcheck_server.script.journal import Entry
from wetcheck_server.script.scope import Host
from wetcheck_server.script.scope_router import ScopeRouter
from wetcheck_server.server import Server

POLL_SECONDS = 0.1


def serve(server: Server, path: Path | None) -> None:
    operator = server.operator
    router = ScopeRouter(server, Host(_tell, os.getenv))
    stamp = loading.stamp(path) if path else None
    good = loading.from_file(path) if path else loading.from_value("script", {})

    def install(loaded: loading.Loaded) -> None:
        nonlocal good
        for warning in router.load(router.main, loaded, replace=True)[:10]:
            _tell(f"warning: {warning}")
        router.main.rewind()
        good = loaded
        if path is None:
            router.main.otherwise = operator

    async def watch(path: Path, loaded: object) -> None:
        seen = loaded
        while True:
            await asyncio.sleep(POLL_SECONDS)
            before, seen = seen, loading.stamp(path)
            # An editor saves in several steps, so wait until the file has stood still for one round.
            if seen == before and seen != loaded:
                loaded = seen
                try:
                    install(await asyncio.to_thread(loading.from_file, path))
                    _tell(f"{path}: reloaded")
                except InputError as mistake:
                    _tell(f"{mistake} (the last good script keeps serving)")

    install(good)
    if server.settings.control_token:
        server.observers.append(router.note)
        ScriptControl(server, router, lambda: install(good))
    if path:
        watcher = asyncio.create_task(watch(path, stamp))

        async def stop() -> None:
            watcher.cancel()

        server.on_close.append(stop)
        if sys.stderr.isatty() or sys.stdout.isatty():
            server.observers.append(lambda exchange: _tell(str(Entry(exchange))))


def _tell(line: str) -> None:
    print(one_line(line, 1000), file=sys.stderr, flush=True)
