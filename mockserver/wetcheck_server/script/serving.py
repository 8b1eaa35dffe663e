"""A script under `wetcheck serve`: reloaded when it is saved, with each request shown on a terminal."""

import asyncio
import os
import sys
from pathlib import Path

from wetcheck_io.errors import InputError
from wetcheck_io.printable import one_line
from wetcheck_server.script import loading
from wetcheck_server.script.control import ScriptControl
from wetcheck_server.script.journal import LoggedRequest
from wetcheck_server.script.scope import RecorderHooks
from wetcheck_server.script.scope_router import ScopeRouter
from wetcheck_server.server import Server

POLL_SECONDS = 0.1


def serve(server: Server, path: Path | None) -> None:
    operator = server.operator
    router = ScopeRouter(server, RecorderHooks(_notify, os.getenv))
    file_version = loading.file_version(path) if path else None
    last_good = loading.from_file(path) if path else loading.from_value("script", {})

    def install(loaded: loading.LoadedScript) -> None:
        nonlocal last_good
        for warning in router.load(router.main, loaded, replace=True)[:10]:
            _notify(f"warning: {warning}")
        router.main.rewind()
        last_good = loaded
        if path is None:
            router.main.otherwise = operator

    async def watch(path: Path, loaded: object) -> None:
        seen = loaded
        while True:
            await asyncio.sleep(POLL_SECONDS)
            before, seen = seen, loading.file_version(path)
            # An editor saves in several steps, so wait until two polls see the same file.
            if seen == before and seen != loaded:
                loaded = seen
                try:
                    install(await asyncio.to_thread(loading.from_file, path))
                    _notify(f"{path}: reloaded")
                except InputError as error:
                    _notify(f"{error} (the last good script keeps serving)")

    install(last_good)
    if server.settings.control_token:
        server.observers.append(router.log)
        ScriptControl(server, router, lambda: install(last_good))
    if path:
        watcher = asyncio.create_task(watch(path, file_version))

        async def stop() -> None:
            watcher.cancel()

        server.on_close.append(stop)
        if sys.stderr.isatty() or sys.stdout.isatty():
            server.observers.append(lambda exchange: _notify(str(LoggedRequest(exchange))))


def _notify(line: str) -> None:
    print(one_line(line, 1000), file=sys.stderr, flush=True)
