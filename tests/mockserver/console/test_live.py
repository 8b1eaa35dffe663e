"""Real Codex, answered through the page, with both behind a TLS proxy. WETCHECK_ALL_CLIENTS=1 installs and runs it."""

import json
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import trustme
from playwright.sync_api import expect

from tests.conformance.clients.installed import needs_all
from tests.mockserver.console.desk import Desk
from tests.mockserver.console.serving import KEY
from tests.mockserver.console.using import send, settled, sign_in
from wetcheck.clients import install

pytestmark = [pytest.mark.live, needs_all]

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOL = {"name": "get_weather", "description": "The weather in a city.", "parameters": CITY}


def test_codex_gets_a_call_and_a_text_from_the_page_through_tls(browser, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    # The adapter gives Codex an empty home, and switches off its telemetry and every tool that reaches the machine.
    command = install.command("codex")
    environment = dict.fromkeys(("HOME", "TMPDIR", "PATH"), str(tmp_path)) | {"SSL_CERT_FILE": str(tmp_path / "ca.pem")}

    with closing(Desk(tmp_path / "data", tls)) as desk, browser.new_context(ignore_https_errors=True) as context:
        page = sign_in(context.new_page(), desk.url)
        job = {"kind": "tool_loop", "api": "responses", "stream": True, "base_url": desk.url, "api_key": KEY}
        job |= {"model": "moses", "user": "Is it warm in Oslo?", "tools": [TOOL], "tool_result": "3 degrees"}
        options = {"input": json.dumps(job) + "\n", "env": environment, "capture_output": True, "text": True}
        codex = ThreadPoolExecutor().submit(subprocess.run, command, cwd=tmp_path, timeout=180, **options)

        expect(page.get_by_label("Conversation")).to_contain_text("Is it warm in Oslo?", timeout=90_000)
        page.get_by_label("Find a tool").fill("get_weather")
        page.keyboard.press("Enter")
        send(page, "Oslo", "Arguments of")
        expect(page.get_by_label("Conversation")).to_contain_text("3 degrees")
        send(page, "No, it is cold.")
        result = json.loads(settled(page, codex).result().stdout)

    assert result["text"] == "No, it is cold."
    assert [(call["name"], json.loads(call["arguments"])) for call in result["calls"]] == [
        ("get_weather", {"city": "Oslo"})
    ]
