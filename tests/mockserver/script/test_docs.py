import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.mockserver.script.asking import WEATHER, ask, openai_for, post, said
from tests.mockserver.script.test_fixture import run_pytest
from tests.pages import ROOT, blocks
from wetcheck import MockServer
from wetcheck_server.operators import delivery_options
from wetcheck_server.script import format, templates


def test_the_scripts_of_the_manual_answer_as_it_says(mock):
    opening, misbehaving, embeddings, template, failures = blocks("docs/scripts.md", "yaml")
    mock.load(opening)
    assert said(mock, "hello") == "Hello from a person."
    assert ask(mock, "chat", "weather?", tools=[WEATHER]).calls == [("get_weather", {"city": "Oslo"})]
    assert ask(mock, "chat", "weather?", ({}, "rain"), tools=[WEATHER]).text == "It says: rain"
    mock.load(template)
    assert said(mock, "double 21") == "21 doubled is 42."
    mock.load(failures)
    assert [post(mock, "flaky").status_code for _ in range(3)] == [429, 429, 200]
    with MockServer(embeddings, environment=False) as vendors:
        vectors = openai_for(vendors).embeddings.create(model="m", input=["dog", "cat"]).data
    assert [one.embedding for one in vectors] == [[0, 1], [1, 0]]
    mock.load(misbehaving, first=True)
    assert [ask(mock, "chat", "x", tools=[WEATHER]).calls[0][1]["city"] for _ in range(2)] == [5, "Oslo"]


def test_the_manual_names_every_key_name_and_filter():
    text = "".join((ROOT / f"docs/{page}.md").read_text(encoding="utf-8") for page in ("scripts", "recording"))
    kinds = (format.When, format.Content, delivery_options.Error, format.RuleEntry, format.Record)
    words = [
        *(name for kind in kinds for name in kind.__struct_fields__),
        *templates._NAMES,
        *templates._SANDBOX.filters,
    ]
    assert [word for word in words if f"`{word}`" not in text] == []


def test_the_recording_in_the_manual_replays_without_its_upstream(tmp_path):
    for name, text in zip(("script.yaml", "recorded.yaml"), blocks("docs/recording.md", "yaml"), strict=True):
        (tmp_path / name).write_text(text)
    (tmp_path / "script.yaml").write_text((tmp_path / "script.yaml").read_text().replace(":11434", ":0"))
    with MockServer(tmp_path / "script.yaml", environment=False) as mock:
        answer = ask(mock, "chat", "What colour is grass?", model="smollm2", stream=True)
    assert answer.text == "Grass is green."


def test_the_fixtures_examples_pass(tmp_path):
    (tmp_path / "test_page.py").write_text("\n".join(blocks("docs/fixture.md", "python")))
    assert "3 passed" in (output := run_pytest(tmp_path)), output


@pytest.mark.skipif(not (shutil.which("sh") and shutil.which("curl")), reason="needs sh and curl")
def test_the_curl_example_runs_against_the_serve_command():
    options = ["--port", "0", "--control-token", "token", "--script", ROOT / "examples/weather.yaml"]
    with subprocess.Popen([sys.executable, "-m", "wetcheck", "serve", *options], stdout=subprocess.PIPE) as server:
        try:
            variables = {"PATH": os.environ["PATH"], "URL": server.stdout.readline().split()[-1], "TOKEN": "token"}
            output = subprocess.check_output(["sh", "-ec", blocks("docs/control.md", "sh")[0]], env=variables)
        finally:
            server.terminate()
    journal = json.loads(output[output.index(b'{"requests"') :])
    assert [(entry["user"], entry["reply"]["text"]) for entry in journal["requests"]] == [("hello", "Hi there.")]
