"""A pytest plugin that gives tests a real Chromium."""

import os
import shutil
from urllib.parse import urlsplit

import pytest

LOOPBACK = {"127.0.0.1", "::1", "localhost"}
LOCAL_SCHEMES = {"file", "data", "blob", "about"}


def _chromium():
    names = filter(None, [os.environ.get("WETCHECK_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"])
    return next(filter(None, map(shutil.which, names)), None)


# Playwright's sync API keeps an event loop running, so it must be gone before another module's async tests start.
@pytest.fixture(scope="module")
def browser():
    path = _chromium()
    if path is None:
        give_up = pytest.fail if os.environ.get("WETCHECK_REQUIRE_BROWSER") == "1" else pytest.skip
        give_up("Chromium is neither on PATH nor at $WETCHECK_CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # Chromium calls home by itself; it can resolve no name but localhost.
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1"
        chromium = playwright.chromium.launch(executable_path=path, args=[only_loopback])
        yield chromium
        chromium.close()


@pytest.fixture
def page_problems():
    """What `page` has seen go wrong. A test that provokes an error checks it here, and removes it."""
    return []


@pytest.fixture
def page(browser, page_problems):
    """A page in a fresh context. A console error, an uncaught exception or a request off loopback fails the test."""

    def leaves_loopback(url):
        parts = urlsplit(url)
        return parts.scheme not in LOCAL_SCHEMES and parts.hostname not in LOOPBACK

    def block(route):
        page_problems.append(f"request off loopback: {route.request.url}")
        route.abort()

    def on_console(message):
        if message.type == "error":
            page_problems.append(f"console error: {message.text}")

    context = browser.new_context()
    context.set_default_timeout(60_000)
    context.route(leaves_loopback, block)
    context.on("console", on_console)
    context.on("weberror", lambda error: page_problems.append(f"uncaught: {error.error}"))
    yield context.new_page()
    context.close()
    assert not page_problems
