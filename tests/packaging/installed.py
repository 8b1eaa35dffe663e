"""Tries an installed copy from an empty folder, as a user would. `tox -e wheel` and `tox -e git` run it."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import urllib.parse
import urllib.request
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
WETCHECK = shutil.which("wetcheck", path=Path(sys.executable).parent)


@contextlib.contextmanager
def serving(*command, **variables):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | variables) as process:
        try:
            yield re.search(r"http://[\w.]+:\d+", process.stdout.readline())[0]
        finally:
            process.terminate()


def loads_whole(url):
    """A wheel that lacks a page's scripts or styles still serves the page."""
    with urllib.request.urlopen(url) as page:
        parts = re.findall(r'(?:src|href)="([^"]+\.(?:js|css))"', page.read().decode())
    assert parts, f"{url} has no script or style"
    for part in parts:
        urllib.request.urlopen(urllib.parse.urljoin(page.url, part)).close()


NEIGHBOUR = {
    "conformance/__init__.py": "OWNER = 'them'",
    "mockserver.py": "OWNER = 'them'",
    "scenarios/__init__.py": "OWNER = 'them'",
    "tests/__init__.py": "",
    "tests/conformance/__init__.py": "",
    "tests/conformance/test_theirs.py": """
import sys

import conformance, mockserver, scenarios


def test_nothing_of_wetcheck_is_loaded_before_it_is_used():
    ours = {name for name in sys.modules if name.startswith(("wetcheck", "ai_client"))}
    assert ours == {"wetcheck", "wetcheck.pytest_plugin", "wetcheck.pytest_fixture"}


def test_their_modules_and_our_mock(llm_mock):
    import openai

    assert conformance.OWNER == mockserver.OWNER == scenarios.OWNER == "them"
    llm_mock.reply("hello")
    reply = openai.OpenAI().chat.completions.create(model="m", messages=[{"role": "user", "content": "hi"}])
    assert reply.choices[0].message.content == "hello"
""",
}


def is_a_good_neighbour():
    """A project whose modules have the names of our folders still passes its tests, and can use the mock."""
    names = {path.parts[0] for path in distribution("wetcheck").files} - {".."}
    assert all(name == "ai_client" or name.startswith("wetcheck") for name in names), names
    for name, text in NEIGHBOUR.items():
        path = Path("neighbour", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd="neighbour", check=True)


def main():
    is_a_good_neighbour()
    for package in ("wetcheck", "wetcheck_server", "wetcheck_io", "ai_client"):
        assert "site-packages" in str(files(package)), f"{package} comes from the checkout"
        assert files(package).joinpath("py.typed").is_file()
    subprocess.run([WETCHECK, "run", "-k", "endpoints/ or streaming/"], check=True)
    subprocess.run([WETCHECK, "report", "wetcheck-results", "--out", "report.html"], check=True)
    fuzzed = subprocess.run([WETCHECK, "fuzz"], capture_output=True, text=True)
    assert (fuzzed.returncode, "pip install 'wetcheck[fuzz]'" in fuzzed.stderr) == (2, True), fuzzed
    completing = {"_WETCHECK_COMPLETE": "bash_complete", "COMP_WORDS": "wetcheck run --ba", "COMP_CWORD": "2"}
    assert "--base-url" in subprocess.check_output([WETCHECK], env=os.environ | completing, text=True)
    shutil.copytree(EXAMPLES, "examples")
    subprocess.run([sys.executable, "-m", "pytest", "-q", "examples"], check=True)
    with serving(WETCHECK, "serve", "--console", "--port", "0", "--data-dir", "console") as url:
        loads_whole(f"{url}/console/")
    demo = (sys.executable, "-m", "ai_client.demo", "--port", "0", "--data-dir", "demo", "--ollama-url")
    with (
        serving(WETCHECK, "serve", "--persona", "ollama", "--port", "0") as ollama,
        serving(*demo, ollama, CHAT_PASSWORD="secret") as url,
    ):
        loads_whole(url)
    print("The installed copy works.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main()
