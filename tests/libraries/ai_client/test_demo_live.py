"""The demo against a real Ollama that has not loaded its model yet. WETCHECK_OLLAMA=1 installs and starts one."""

import os

import pytest
from playwright.sync_api import expect

from ai_client import ollama
from tests.libraries.ai_client.programs import demo
from tests.libraries.ai_client.test_demo_page import send, sign_in

pytestmark = [
    pytest.mark.live,
    pytest.mark.skipif(not os.environ.get("WETCHECK_OLLAMA"), reason="WETCHECK_OLLAMA is not set"),
]
QUESTION = "What is the capital of France?"


def test_a_cold_model_answers_and_names_the_conversation(page, tmp_path):
    from reports.real_servers import models, process

    with models.ollama(process.free_port()) as daemon, demo(daemon.url, tmp_path) as url:
        with ollama.Client(daemon.url) as client:
            assert not client.ps().models
        page.goto(url)
        sign_in(page)
        send(page, QUESTION)
        expect(page.locator("article")).to_have_attribute("data-state", "done", timeout=180_000)
        expect(page.locator(".answer")).to_contain_text("Paris")
        expect(page.locator("#title")).not_to_have_text(QUESTION)
        title = page.locator("#title").text_content()
        assert len(title.split()) <= 8 and ("France" in title or "Paris" in title), title
        page.close()
