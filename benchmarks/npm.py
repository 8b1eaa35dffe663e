"""Installs a peer from npm into the git-ignored `.cache/`."""

import subprocess
from pathlib import Path

CACHE = Path(__file__).parent.parent / ".cache"


def program(release: str, path: str) -> Path:
    """A file of a release such as `llmprobe@0.6.12`."""
    name = release.rpartition("@")[0]
    folder = CACHE / name.rpartition("/")[2]
    found = folder / "node_modules" / name / path
    if not found.exists():
        subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", folder, release], check=True, stdout=2)
    return found
