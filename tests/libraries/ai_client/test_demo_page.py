"""The demo in a browser, against the mock server's Ollama persona."""

import json
import re
import socket

import pytest
from playwright.sync_api import expect

from ai_client import ollama
from tests.libraries.ai_client.programs import demo, persona

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)
MARKUP = "<img src=x onerror=alert(1)>"
RULES = [
    {"when": {"user": {"contains": "title"}}, "reply": f"On {MARKUP}"},
    {"when": {"user": {"contains": "tides"}}, "reply": f"**Twice** a day. {MARKUP}\n\n| a |\n|--:|\n| 1 |"},
    {"when": {"user": "Why?"}, "reply": "The Moon."},
    {"when": {"user": "Slowly"}, "delay": 1, "reply": "At last."},
    {"when": {"user": "Never"}, "delay": 100, "reply": "Too late."},
]


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    script = tmp_path_factory.mktemp("script") / "script.yaml"
    script.write_text(json.dumps({"rules": RULES}), encoding="utf-8")
    with persona("ollama", "--script", script) as url:
        yield url


def sign_in(page, password="secret"):
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


def send(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    expect(page.get_by_role("button", name="Send")).to_be_enabled()
    page.get_by_label("Message", exact=True).press("Enter")


def forgive(problems):
    """Chromium logs each refused or failed request as an error."""
    problems[:] = [problem for problem in problems if "Failed to load resource" not in problem]


@pytest.mark.firefox
def test_a_conversation_survives_a_restart(page, page_problems, daemon, tmp_path):
    with ollama.Client(daemon) as client:
        can = {
            model.name: client.show(ollama.ShowRequest.of(model.name)).capabilities for model in client.tags().models
        }
    answers = page.locator(".answer")
    with demo(daemon, tmp_path) as url:
        page.goto(url)
        sign_in(page, "wrong")
        expect(page.get_by_text("Wrong user name or password.")).to_be_visible()
        sign_in(page)
        expect(page.locator("#model option")).to_have_text([name for name in can if "completion" in can[name]])
        page.get_by_label("Model").select_option(next(name for name in can if "thinking" in can[name]))
        send(page, f"How often are the tides? {MARKUP}")
        expect(answers.locator("strong")).to_have_text("Twice")
        expect(page.locator("#title")).to_have_text(f"On {MARKUP}")
        expect(answers).to_contain_text(MARKUP)
        expect(page.locator("#turns img, #conversations img, #title img")).to_have_count(0)
        expect(page.locator(".thinking")).to_be_hidden()
        page.get_by_text("Reasoning", exact=True).click()
        expect(page.locator(".thinking")).to_be_visible()

        page.get_by_role("button", name="Rename").click()
        page.keyboard.type("Tides")
        page.keyboard.press("Enter")
        expect(page.locator("#conversations a")).to_have_text(["Tides"])
        assert "tides" not in page.evaluate("JSON.stringify([localStorage, sessionStorage]) + document.cookie").lower()
        page.get_by_label("Message", exact=True).fill("Why?")

    with demo(daemon, tmp_path, port=url.rpartition(":")[2]):
        sign_in(page)
        expect(page.get_by_label("Message", exact=True)).to_have_value("Why?")
        page.get_by_role("link", name="New conversation").click()
        expect(answers).to_have_count(0)
        page.get_by_role("link", name="Tides").click()
        expect(answers).to_contain_text("Twice a day.")
        send(page, "Why?")
        expect(answers).to_have_text([re.compile("Twice"), "The Moon."])
        page.goto("about:blank")
    forgive(page_problems)


def test_on_a_phone_an_answer_outlives_its_tab_and_can_be_stopped(page, daemon, tmp_path):
    page.set_viewport_size({"width": 360, "height": 700})
    with demo(daemon, tmp_path) as url:
        page.goto(url)
        sign_in(page)
        send(page, "Slowly")
        expect(page.locator(".prompt")).to_have_text("Slowly")
        page.close()
        page = page.context.new_page()
        page.set_viewport_size({"width": 360, "height": 700})
        page.goto(url)
        page.get_by_role("button", name="Conversations").click()
        page.locator("#conversations a").click()
        expect(page.locator(".answer")).to_have_text("At last.")
        send(page, "Never")
        page.get_by_role("button", name="Stop").click()
        expect(page.get_by_text("Stopped.")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360

        page.get_by_role("button", name="Delete").click()
        page.get_by_role("dialog").get_by_role("button", name="Delete").click()
        expect(page.locator("#conversations a")).to_have_count(0)
        page.close()


def test_the_page_says_when_ollama_is_not_there(page, tmp_path):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with demo(f"http://127.0.0.1:{unheard.getsockname()[1]}", tmp_path) as url:
            page.goto(url)
            sign_in(page)
            expect(page.locator("#no-models")).to_contain_text("Ollama is not answering.")
            expect(page.get_by_role("button", name="Send")).to_be_disabled()
            page.close()
