"""An SDK that cannot be used is our own lack, and never the target's fault."""

import sys

import pytest

from tests.playing import results_of
from wetcheck import MockServer
from wetcheck.drivers import loading
from wetcheck.planning.options import Options

UNUSABLE = {
    "too old": ('__version__ = "0.75.0"', "anthropic 0.75.0 is too old; this case needs anthropic>=0.125"),
    "missing": ("raise ModuleNotFoundError(name='anthropic')", "anthropic is not installed"),
    "lacks a dependency": (
        "import no_such_dependency",
        "anthropic cannot be loaded: ModuleNotFoundError: No module named 'no_such_dependency'",
    ),
    "broken": (
        "from json import nothing",
        "anthropic cannot be loaded: ImportError: cannot import name 'nothing' from 'json'",
    ),
    "no client": (
        '__version__ = "9.0"\nfrom httpx2 import Client\nclass DefaultHttpxClient(Client): ...',
        "the client cannot be set up: AttributeError: module 'anthropic' has no attribute",
    ),
}


@pytest.fixture(params=UNUSABLE)
def reason(request, tmp_path, monkeypatch):
    source, reason = UNUSABLE[request.param]
    (tmp_path / "anthropic.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "anthropic", None)  # so that the entry is put back afterwards
    del sys.modules["anthropic"]
    return reason


async def test_its_cases_are_skipped_or_go_over_raw_http(reason):
    with MockServer() as server:
        server.reply("Hello.")
        options = {"base_url": server.url, "profile": "anthropic", "model": "m", "api": ("messages",)}
        asked_for = await results_of(Options(**options, via=("anthropic",)), "endpoints/messages")
        our_choice = await results_of(Options(**options), "endpoints/messages")
    assert {case.outcome for case in asked_for.cases} == {"skipped"}
    assert any(case.note.startswith(reason) for case in asked_for.cases)
    assert not any("/" in case.note for case in asked_for.cases)
    assert asked_for.verdict == "unjudged"
    assert {(case.via, case.outcome) for case in our_choice.cases} == {("http", "pass")}


def test_an_sdk_that_is_not_installed_has_no_version(monkeypatch):
    assert set(loading.sdk_versions()) == {"openai", "anthropic"}
    monkeypatch.setattr(sys, "path", [])
    assert loading.sdk_versions() == {}
