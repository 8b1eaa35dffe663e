from types import SimpleNamespace

import pytest
from anyio.from_thread import start_blocking_portal
from click.testing import CliRunner
from hypothesis.configuration import set_hypothesis_home_dir

from wetcheck.cli import main
from wetcheck_server.server import Server
from wetcheck_server.settings import KeyEntry, Settings

KEY, TOKEN = "sk-live-90e4c7d2a1b8", "control-41f6b09d"


@pytest.fixture
def server():
    """On a thread of this process, so that a test can plant a bug in it. `visits` lists what it was sent."""
    with start_blocking_portal() as portal:
        settings = Settings(keys=(KeyEntry(KEY),), control_token=TOKEN)
        with portal.wrap_async_context_manager(portal.call(Server, settings)) as running:
            running.visits = []
            running.observers.append(running.visits.append)
            running.flags = ["--base-url", running.url, "--api-key", KEY]
            running.controlled = [*running.flags, "--control-token", TOKEN]
            yield running


@pytest.fixture
def fuzz(tmp_path, tmp_path_factory, monkeypatch):
    # Hypothesis builds its Unicode tables once for all these tests.
    shared = tmp_path_factory.getbasetemp() / "hypothesis"
    monkeypatch.setattr("hypothesis.configuration.set_hypothesis_home_dir", lambda _: set_hypothesis_home_dir(shared))
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        result = CliRunner().invoke(main, ["fuzz", "--seed=1", "--seconds=600", *arguments], catch_exceptions=False)
        return SimpleNamespace(status=result.exit_code, output=result.output)

    yield run
    set_hypothesis_home_dir(None)
