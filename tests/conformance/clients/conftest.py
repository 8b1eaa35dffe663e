import pytest

from tests.pages import ROOT


@pytest.fixture(autouse=True)
def cache_in_the_project(monkeypatch):
    """The clients are installed where `git status` ignores them, and not in the developer's own cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str((ROOT / ".cache").resolve()))
