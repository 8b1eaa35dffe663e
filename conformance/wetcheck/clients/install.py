"""Installs a client into the user's cache, on its first use."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from wetcheck.catalog.clients import CLIENTS
from wetcheck.clients import ClientUnavailableError
from wetcheck_io.files import replace_file
from wetcheck_io.printable import one_line

ADAPTERS = Path(__file__).with_name("adapters")
INSTALL_SECONDS = 900
_OLDEST_NODE = 20


def command(name: str) -> list[str]:
    """The command that starts the client's adapter. Installs the client if need be."""
    client = CLIENTS[name]
    if not client.packages:
        return [sys.executable, str(ADAPTERS / client.adapter)]
    runtime = _node(name) if client.needs_node else sys.implementation.cache_tag
    pins = repr((client.packages, "" if client.needs_node else (runtime, sys.base_prefix)))
    folder = user_cache_path("wetcheck", appauthor=False).absolute() / "clients"
    folder /= f"{name}-{client.version}-{hashlib.sha256(pins.encode()).hexdigest()[:8]}"
    try:
        if not (folder / "installed").exists():
            _install(name, folder)
        if not client.needs_node:
            return [str(_python(folder)), str(ADAPTERS / client.adapter)]
        # Node looks for packages beside the file that imports them.
        for source in ADAPTERS.glob("*.mjs"):
            copy, text = folder / source.name, source.read_bytes()
            if not copy.exists() or copy.read_bytes() != text:
                replace_file(copy, text)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ClientUnavailableError(f"could not install {name}: {error}") from None
    return [runtime, str(folder / client.adapter)]


def _node(name: str) -> str:
    """Node's own path. A version manager's stand-in would not work in an adapter's empty home."""
    found, asked = shutil.which("node"), "process.execPath + '\\n' + parseInt(process.versions.node)"
    lines = subprocess.run([found, "-p", asked], capture_output=True, text=True).stdout.splitlines() if found else []
    if len(lines) != 2 or int(lines[1]) < _OLDEST_NODE:
        raise ClientUnavailableError(f"{name} needs Node {_OLDEST_NODE} or later, and there is none on the PATH")
    return lines[0]


def _python(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def _install(name: str, folder: Path) -> None:
    from filelock import FileLock  # slow to import

    client = CLIENTS[name]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if (folder / "installed").exists():
            return
        print(f"Installing {' '.join(client.packages)} into {folder}", file=sys.stderr, flush=True)
        shutil.rmtree(folder, ignore_errors=True)  # what an interrupted install left
        folder.mkdir()
        if not client.needs_node:
            _run([sys.executable, "-m", "venv", "."], folder)
            _run([str(_python(folder)), "-m", "pip", "install", "--quiet", "--no-input", *client.packages], folder)
        elif npm := shutil.which("npm"):
            quiet = ["--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"]
            (folder / "package.json").write_text("{}")
            _run([npm, "install", "--ignore-scripts", "--include=optional", *quiet, *client.packages], folder)
        else:
            raise OSError("there is no npm on the PATH")
        (folder / "installed").touch()


def _run(words: list[str], folder: Path) -> None:
    # With the user's own PYTHONPATH, pip would take a package there for installed.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        words, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=INSTALL_SECONDS
    )
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").splitlines()
        errors = [line for line in said if "error" in line.lower()] or said
        raise OSError(one_line(" ".join(errors[:3]), 400))
