import pytest

from tests.conformance.session.conftest import command, front, judged, launch, own, server
from wetcheck.report import html
from wetcheck_server.faults import named

__all__ = ["command", "front", "judged", "launch", "own", "server"]


@pytest.fixture
def with_faults(server, judged):
    """Judges the server while it has these named faults."""

    async def run(*faults, only=("endpoints/", "streaming/"), **options):
        server.faults = named(faults)
        return await judged(only, **options)

    return run


@pytest.fixture
def show(page, tmp_path):
    def load(*runs, address="", **options):
        path = tmp_path / "report.html"
        path.write_text(html.render(runs, **options), encoding="utf-8")
        page.goto(path.as_uri() + address)

    return load
