import asyncio
import os
import sys
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from tests.fronts import in_front_of
from tests.playing import results_of
from wetcheck.planning.options import Options
from wetcheck_server.server import Server
from wetcheck_server.settings import KeyEntry, Settings

KEY = "sk-live-7c1f09aa52e4b6d8830f"
TOKEN = "control-5d1e77c0"


@pytest.fixture
async def server():
    settings = Settings(port=0, keys=(KeyEntry(KEY),), control_token=TOKEN)
    async with Server(settings) as running:
        running.key, running.token = KEY, TOKEN
        yield running


@pytest.fixture
async def front(server):
    """Starts a proxy for the server. `handler(request, forward)` answers each valid inference request as it likes."""

    async def start(handler, everything=False):
        async def handle(request, forward):
            return await (handler(request, forward) if everything or len(await request.read()) > 2 else forward())

        return await fronts.enter_async_context(in_front_of(server.url, handle))

    async with AsyncExitStack() as fronts:
        yield start


@pytest.fixture
def judged(server):
    """Runs the scenarios whose id starts with `only`, in this process. The target is the server unless one is given."""

    async def run(only, **options):
        defaults = {"base_url": server.url, "api_key": KEY, "via": ("http",), "operator": "control"}
        return await results_of(
            Options(**defaults | {"control_url": server.url, "control_token": TOKEN} | options), only
        )

    return run


@pytest.fixture
def own(tmp_path):
    """Writes a scenario file with the topic `own`, and gives the value for `scenarios`."""

    def write(scenarios):
        path = tmp_path / "own.yaml"
        ledger = "requirements: [{id: own.rule, level: must, source: A test, text: The rule holds.}]\n"
        path.write_text(f"{ledger}scenarios:\n{scenarios}", encoding="utf-8")
        return (str(path),)

    return write


@pytest.fixture
def launch(tmp_path):
    """Starts `python -m MODULE ...` in an empty folder."""

    async def start(module, *arguments, env=None):
        clean = {name: value for name, value in os.environ.items() if not name.startswith(("WETCHECK_", "PYTEST_"))}
        pipe = asyncio.subprocess.PIPE
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", module, *arguments),
            cwd=tmp_path,
            env=clean | (env or {}),
            stdin=pipe,
            stdout=pipe,
            stderr=asyncio.subprocess.STDOUT,
        )

    return start


@pytest.fixture
def command(launch):
    async def run(*arguments, module="wetcheck", env=None, typed=""):
        process = await launch(module, *arguments, env=env)
        output, _ = await process.communicate(typed.encode())
        assert "Traceback" not in output.decode()
        return SimpleNamespace(status=process.returncode, output=output.decode())

    return run
