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


def main():
    for package in ("wetcheck", "wetcheck_server", "wetcheck_io", "ai_client"):
        assert "site-packages" in str(files(package)), f"{package} comes from the checkout"
        assert files(package).joinpath("py.typed").is_file()
    subprocess.run([WETCHECK, "run", "-k", "endpoints/ or streaming/"], check=True)
    subprocess.run([WETCHECK, "report", "wetcheck-results", "--out", "report.html"], check=True)
    subprocess.run([WETCHECK, "fuzz", "--help"], check=True, stdout=subprocess.DEVNULL)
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
