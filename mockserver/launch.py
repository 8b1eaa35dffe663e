"""Runs a server as a process of its own, from the options of `wetcheck serve`."""

import asyncio
import gc
import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

import msgspec

from mockserver.server import Server
from mockserver.settings import EXAMPLE_KEY, Config, Settings
from wetcheck import yamlfile
from wetcheck.mistake import Mistake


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
        raise document.mistake(f"version {config.version} is not known; this wetcheck reads version 1", "version")
    for index, entry in enumerate(config.keys):
        if any(entry.key == earlier.key for earlier in config.keys[:index]):
            raise document.mistake("this key stands twice", "keys", index)
        for model in entry.models or ():
            if model not in config.models:
                cause = f"`{model}` is not among the models{yamlfile.suggestion(model, config.models)}"
                raise document.mistake(cause, "keys", index, "models")
    return config


def settings_for(launch: Launch) -> Settings:
    """An option wins over the configuration file; keys from both are valid."""
    values = msgspec.to_builtins(read_config(launch.config) if launch.config else Config())
    values["keys"] = [*({"key": key} for key in launch.api_key), *values["keys"]]
    for name in ("host", "port", "persona", "control_token", "offline", "capacity", "deadline", "rate"):
        if (value := getattr(launch, name)) is not None:
            values[name] = value
    try:
        return msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        cause, _, where = str(error).partition(" - at `$.")
        raise Mistake(f"--{'api-key' if where.startswith('keys') else where.rstrip('`')}: {cause}") from None


async def _run(launch: Launch, settings: Settings) -> None:
    server = Server(settings)
    if not (server.on_loopback or settings.keys or launch.console or launch.data_dir):
        raise Mistake(f"the example key works on loopback only; give --api-key to listen on {settings.host}")
    _attach_parts(server, launch)
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    if launch.until_stdin_closes:
        threading.Thread(target=_watch_stdin, args=(loop, stop), daemon=True).start()
    async with server:
        print(f"Serving {settings.persona} at {server.url}", flush=True)
        with suppress(BrokenPipeError):
            print(f"Models: {', '.join(settings.models)}", flush=True)
            if not settings.keys and server.on_loopback and not (launch.console or launch.data_dir):
                print(f"Key: {EXAMPLE_KEY if settings.persona == 'wetware' else 'any'}", flush=True)
        gc.freeze()  # what is loaded by now lives for ever, so the collector need not walk it
        await stop.wait()


def _attach_parts(server: Server, launch: Launch) -> None:
    """Each part is imported only when it is asked for, to keep the start quick."""
    if launch.fault or launch.console or launch.data_dir or launch.script:
        raise Mistake("--fault, --console, --data-dir and --script are not available yet")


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
