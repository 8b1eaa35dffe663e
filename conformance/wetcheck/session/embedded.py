"""The reference server as a target. It runs in its own process, so it can use another core and shares no state."""

import contextlib
import json
import os
import re
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from wetcheck.drivers.connecting import UnreachableError

MODELS = ("moses", "aaron")
SERVER_LIMITS = ("request_bytes", "prompt_bytes", "reply_bytes")


def _secret() -> str:
    return "sk-live-" + secrets.token_hex(12)


@dataclass
class Embedded:
    key: str = field(default_factory=_secret, repr=False)
    other_key: str = field(default_factory=_secret, repr=False)
    control_token: str = field(default_factory=_secret, repr=False)

    @contextlib.contextmanager
    def launched(
        self, persona: str, model: str, limits: dict[str, int], offline: bool
    ) -> Iterator[subprocess.Popen[str]]:
        config = {
            "models": [model, *(name for name in MODELS if name != model)][:2],
            "keys": [{"key": self.key}, {"key": self.other_key, "models": [model]}],
            "limits": {name: limits[name] for name in SERVER_LIMITS if name in limits},
        }
        environment = {name: value for name, value in os.environ.items() if not name.startswith("WETCHECK_")}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "config.yaml")
            path.write_text(json.dumps(config), encoding="utf-8")
            # -P keeps the user's own modules, in the working folder, from shadowing ours.
            command = [sys.executable, "-P", "-m", "wetcheck", "serve", "--port", "0", "--until-stdin-closes"]
            command += ["--persona", persona, "--config", str(path), *(["--offline"] if offline else [])]
            with subprocess.Popen(
                command,
                env=environment | {"WETCHECK_CONTROL_TOKEN": self.control_token},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                start_new_session=True,  # so that Ctrl-C reaches only the harness
            ) as process:
                try:
                    yield process
                finally:
                    process.kill()


def root_of(process: subprocess.Popen[str]) -> str:
    """Blocks until the server listens."""
    assert process.stdout
    found = re.search(r"http://[\d.]+:\d+", process.stdout.readline())
    if not found:
        raise UnreachableError("the embedded server did not start")
    return found[0]
