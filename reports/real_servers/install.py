"""Installs programs and models, once each, under `.cache/servers/`."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

REPORTS = Path(__file__).resolve().parent.parent
CACHE = (REPORTS.parent / ".cache" / "servers").resolve()
VERSIONS = {
    "ollama": "0.24.0",
    "llama.cpp": "9222",
    "transformers": "5.23.0",
    "litellm": "1.108.22",
    "ogx": "1.5.0",
    "portkey": "1.15.2",
    "claude-code-router": "2.0.0",
    "python": "3.12",
}
NO_HUB_TELEMETRY = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}


def once(folder: Path, *commands: Sequence[str | Path]) -> Path:
    """Runs the commands that fill the folder, unless they have all succeeded before."""
    done = folder / ".installed"
    if not done.exists():
        for program in (str(command[0]) for command in commands):
            if os.sep not in program and not shutil.which(program):
                sys.exit(f"{folder.name} is installed with {program}. Install {program} and put it on the PATH.")
        print(f"Installing {folder.name}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        for command in commands:
            if subprocess.run(command, stdout=sys.stderr, env=os.environ | NO_HUB_TELEMETRY).returncode:
                sys.exit(f"Could not install {folder.name}")
        done.touch()
    return folder


def from_conda(package: str, program: str, build: str = "*") -> Path:
    folder = _folder(package)
    create = ["micromamba", "create", "-qy", "-r", str(CACHE / "mamba"), "-p", str(folder), "-c", "conda-forge"]
    return once(folder, [*create, f"{package}={VERSIONS[package]}={build}"]) / "bin" / program


def from_pypi(
    package: str, program: str, *, extras: str = "", also: Sequence[str] = (), python: Path | None = None
) -> Path:
    folder = _folder(package)
    inner = str(folder / "bin" / "python")
    wanted = package + extras + (f"=={VERSIONS[package]}" if package in VERSIONS else "")
    create: list[str | Path] = [python or sys.executable, "-m", "venv", folder]
    return once(folder, create, [inner, "-m", "pip", "install", "-q", wanted, *also]) / "bin" / program


def from_npm(name: str, package: str, file: str, *also: str) -> Path:
    folder, wanted = _folder(name), f"{package}@{VERSIONS[name]}"
    once(folder, ["npm", "install", "--ignore-scripts", "--no-audit", "--prefix", folder, wanted, *also])
    return folder / "node_modules" / package / file


def from_hub(repository: str, as_cache: bool = False) -> Path:
    """The publisher's files, in a plain folder or in the layout of the hub's own cache."""
    folder = CACHE / (repository.partition("/")[2] + ("-cache" if as_cache else ""))
    wanted = [word for pattern in ("*.json", "*.txt", "model.safetensors") for word in ("--include", pattern)]
    download: list[str | Path] = [from_pypi("huggingface_hub", "hf"), "download", repository, *wanted]
    return once(folder, [*download, "--cache-dir" if as_cache else "--local-dir", folder])


def _folder(name: str) -> Path:
    return CACHE / f"{name}-{VERSIONS.get(name, 'latest')}"
