import pytest

from tests.mockserver.script.canned import canned_upstream
from wetcheck import MockServer


@pytest.fixture
def mock():
    """A Wetware mock whose unanswered requests are the test's to judge."""
    server = MockServer(persona="wetware", environment=False).start()
    yield server
    server.stop()


@pytest.fixture(autouse=True)
def may_record(monkeypatch):
    monkeypatch.setenv("UPSTREAM_KEY", "any")
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.delenv("WETCHECK_REPLAY_ONLY", raising=False)


@pytest.fixture
def vendors():
    """The same for the vendors' APIs."""
    server = MockServer(environment=False).start()
    yield server
    server.stop()


@pytest.fixture
def canned():
    with canned_upstream() as upstream:
        yield upstream


@pytest.fixture
def recording(tmp_path):
    return tmp_path / "recording.yaml"
