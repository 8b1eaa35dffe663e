"""The fixture `llm_mock`. Every pytest run loads this module, so it imports only pytest until the fixture is used."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from wetcheck.mock import MockServer

_MOCK = pytest.StashKey["MockServer"]()
_SHOWN_REQUESTS = 20


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "llm_mock(script, persona, seed, ...): arguments for the fixture llm_mock")


def pytest_itemcollected(item: pytest.Item) -> None:
    """A marked test gets the mock without naming it; it would otherwise talk to the real provider."""
    if (
        isinstance(item, pytest.Function)
        and item.get_closest_marker("llm_mock")
        and "llm_mock" not in item.fixturenames
    ):
        item.fixturenames.append("llm_mock")


@pytest.fixture
def llm_mock(request: pytest.FixtureRequest) -> Iterator[MockServer]:
    """A scripted LLM server for this test alone, with the SDKs' environment variables pointed at it."""
    from wetcheck.mock import MockServer

    options: dict[str, Any] = {}
    for marker in reversed(list(request.node.iter_markers("llm_mock"))):
        options |= dict(zip(["script"], marker.args, strict=bool(marker.args))) | dict(marker.kwargs)
    script = options.get("script")
    if isinstance(script, str) and "\n" not in script:
        options["script"] = request.path.parent / script
    with MockServer(**options) as mock:
        request.node.stash[_MOCK] = mock
        yield mock
        del request.node.stash[_MOCK]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """Verifies here, so that an unmatched request is the test's failure and not an error in its teardown."""
    __tracebackhide__ = True
    mock = item.stash.get(_MOCK, None)
    if mock is None:
        return (yield)
    try:
        yield
        mock.verify()
    except BaseException as error:
        mock.verify(error)
        item.add_report_section("call", "llm_mock", "\n".join(map(str, mock.requests[-_SHOWN_REQUESTS:])))
        raise
