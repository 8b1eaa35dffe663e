import pytest

from wetcheck import MockServer


@pytest.fixture
def mock():
    """A Wetware mock whose unanswered requests are the test's to judge."""
    server = MockServer(persona="wetware", environment=False).start()
    yield server
    server.stop()
