"""Runs a server as a process of its own, from the options of `wetcheck serve`."""

import asyncio
import gc
import os
import signal
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from wetcheck_io import yamlfile
from wetcheck_io.errors import InputError
from wetcheck_server.operators.auto import TO_PERSON
from wetcheck_server.server import Server
from wetcheck_server.settings import EXAMPLE_KEY, Config, Settings

CONSOLE_CAPACITY = 8  # a person can keep up with only a short queue


class Launch(msgspec.Struct, kw_only=True):
    host: str
    port: int
    persona: str
    script: Path | None
    api_key: tuple[str, ...]
    control_token: str | None
    offline: bool
    capacity: int | None
    deadline: float | None
    rate: int | None
    fault: tuple[str, ...]
    console: bool
    data_dir: Path | None
    config: Path | None
    until_stdin_closes: bool


def serve(launch: Launch) -> None:
    settings = settings_for(launch)
    if sys.platform == "win32":
        asyncio.run(_run(launch, settings))
    else:
        import uvloop

        _allow_many_connections()
        uvloop.run(_run(launch, settings))


def read_config(path: Path) -> Config:
    document = yamlfile.read(path, Config)
    config = document.value
    if config.version != 1:
        raise document.error_at(f"version {config.version} is not known; this wetcheck reads version 1", "version")
    for index, entry in enumerate(config.keys):
        if any(entry.key == earlier.key for earlier in config.keys[:index]):
            raise document.error_at("this key stands twice", "keys", index)
        for model in entry.models or ():
            if model not in config.models:
                cause = f"`{model}` is not among the models{yamlfile.suggestion(model, config.models)}"
                raise document.error_at(cause, "keys", index, "models")
    return config


def settings_for(launch: Launch) -> Settings:
    """An option wins over the configuration file; keys from both are valid."""
    values = msgspec.to_builtins(read_config(launch.config) if launch.config else Config())
    values["keys"] = [*({"key": key} for key in launch.api_key), *values["keys"]]
    for name in ("host", "port", "persona", "control_token", "offline", "capacity", "deadline", "rate"):
        if (value := getattr(launch, name)) is not None:
            values[name] = value
    if launch.console and values["capacity"] is None:
        values["capacity"] = CONSOLE_CAPACITY
    try:
        return msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        cause, _, where = str(error).partition(" - at `$.")
        raise InputError(f"--{'api-key' if where.startswith('keys') else where.rstrip('`')}: {cause}") from None


async def _run(launch: Launch, settings: Settings) -> None:
    server = Server(settings)
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    with ExitStack() as cleanup:
        notes = _attach_parts(server, launch, cleanup)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
        if launch.until_stdin_closes:
            threading.Thread(target=_watch_stdin, args=(loop, stop), daemon=True).start()
        async with server:
            lines = [f"Serving {settings.persona} at {server.url}", f"Models: {', '.join(settings.models)}"]
            lines += [f"Console: {server.url}/console/"] if launch.console else []
            print("\n".join(lines + notes), flush=True)
            gc.freeze()  # what is loaded by now is never freed, so the garbage collector can skip it
            gc.set_threshold(10_000)  # by default it runs every few requests, and finds only what is still in use
            await stop.wait()


def _attach_parts(server: Server, launch: Launch, cleanup: ExitStack) -> list[str]:
    """Returns the lines to print at the start. A part is imported only when it is asked for, so the start is quick."""
    notes, has_keys = [], bool(server.settings.keys)
    if launch.fault:
        from wetcheck_server import faults

        server.faults += faults.named(launch.fault)
    if launch.console or launch.data_dir:
        from wetcheck_server import console, store

        durable = store.attach(server, launch.data_dir)
        cleanup.callback(durable.close)
        has_keys = has_keys or durable.keys.any_created()
        if launch.console:
            notes.append(console.attach(server, durable))
            server.operator = TO_PERSON
        notes.append(f"Data: {durable.folder}")
    if not has_keys:
        if not server.on_loopback:
            raise InputError(f"the example key works on loopback only; give --api-key to listen on {launch.host}")
        lax = server.persona.has("any_key") or server.persona.has("no_auth")
        notes.append(f"Key: {'any' if lax else EXAMPLE_KEY}")
    if launch.script or launch.control_token:
        from wetcheck_server import script

        script.attach(server, launch.script)
    return notes


def _watch_stdin(loop: asyncio.AbstractEventLoop, stop: asyncio.Event) -> None:
    with suppress(OSError):
        while os.read(0, 4096):
            pass
    with suppress(RuntimeError):  # the loop has already ended
        loop.call_soon_threadsafe(stop.set)


def _allow_many_connections() -> None:
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 65_536 if hard < 0 else min(hard, 65_536)), hard))
