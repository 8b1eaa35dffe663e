"""A pytest plugin that gives tests a real browser: Chromium, and also Firefox for a test marked `firefox`."""

import os
import shutil
from functools import cache
from urllib.parse import urlsplit

import pytest

LOOPBACK = {"127.0.0.1", "::1", "localhost"}
LOCAL_SCHEMES = {"file", "data", "blob", "about"}


# Both browsers call home by themselves, so neither may look up a name.
BROWSERS = {
    "chromium": (
        ["chromium", "chromium-browser", "google-chrome"],
        {"args": ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1"]},
    ),
    "firefox": (
        ["firefox-esr", "firefox"],
        {
            "channel": "moz-firefox",
            "firefox_user_prefs": {"network.dns.disabled": True, "datareporting.policy.dataSubmissionEnabled": False},
        },
    ),
}


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("firefox"):
        metafunc.parametrize("browser", BROWSERS, indirect=True)


# Playwright's sync API keeps an event loop running, so it must be gone before another module's async tests start.
@pytest.fixture(scope="module")
def launch_browser():
    from playwright.sync_api import sync_playwright

    @cache
    def launch(name):
        programs, options = BROWSERS[name]
        variable = f"WETCHECK_{name.upper()}"
        path = next(filter(None, map(shutil.which, [os.environ.get(variable, ""), *programs])), None)
        if path is None:
            give_up = pytest.fail if os.environ.get("WETCHECK_REQUIRE_BROWSER") == "1" else pytest.skip
            give_up(f"{name} is neither on PATH nor at ${variable}")
        return getattr(playwright, name).launch(executable_path=path, **options)

    with sync_playwright() as playwright:
        yield launch


@pytest.fixture
def browser(request, launch_browser):
    return launch_browser(getattr(request, "param", "chromium"))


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
