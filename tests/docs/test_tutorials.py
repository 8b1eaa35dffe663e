"""Follows each tutorial as a reader does: it saves the files, runs the commands, and compares what they print."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.pages import ROOT, fences

pytestmark = pytest.mark.skipif(not shutil.which("sh"), reason="the commands are for a POSIX shell")

# The exit status of each block of commands, apart from those that start a server.
STATUSES = {
    "judge-a-server": [1, 0, 0, 0],
    "gate-a-deployment": [0, 1, 0, 0],
    "test-an-application": [0, 1, 0],
    "test-a-gateway": [1],
}
SERVERS = ("wetcheck serve", "python gateway.py")


def free_ports(*usual):
    with ExitStack() as sockets:
        return {port: sockets.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for port in usual}


def missing(shown, printed):
    """The lines that a page shows and the command did not print. `…` stands for any text."""
    shown, printed = (re.sub(" +", " ", text) for text in (shown, printed))
    patterns = {line: ".*".join(map(re.escape, line.split("…"))) for line in shown.splitlines() if line}
    return [line for line, pattern in patterns.items() if not re.search(f"^{pattern}$", printed, re.MULTILINE)]


@pytest.mark.parametrize("page", sorted(path.stem for path in (ROOT / "docs/tutorials").glob("*.md")))
def test_a_reader_gets_what_the_tutorial_shows(page, tmp_path):
    ports = free_ports("8080", "4000")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("WETCHECK_", "PYTEST_"))}
    variables |= {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "PYTHONUNBUFFERED": "1"}
    variables |= {"PYTEST_ADDOPTS": "-p no:schemathesis"}  # which is slow to start, and which a reader does not have
    shell = {"cwd": tmp_path, "text": True, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    exports, ran = "", []
    with ExitStack() as servers:
        for language, usual in fences(f"docs/tutorials/{page}.md"):
            code = re.sub("|".join(ports), lambda port: str(ports[port[0]]), usual)
            if name := re.match(r"# (\w+\.\w+)\n", code):
                (tmp_path / name[1]).write_text(code)
            elif language == "sh" and code.startswith(SERVERS):
                on_port = variables | {"WETCHECK_PORT": str(ports["8080"])}
                server = servers.enter_context(subprocess.Popen(["sh", "-c", f"exec {code}"], env=on_port, **shell))
                servers.callback(server.terminate)
                assert "http://127.0.0.1" in server.stdout.readline()
            elif language == "sh":
                ran.append(subprocess.run(["sh", "-ec", exports + code], env=variables, **shell))
                exports += "".join(re.findall(r"^export .*\n", code, re.MULTILINE))
            elif language == "text" and ran:
                assert missing(code, ran[-1].stdout) == [], ran[-1].stdout
    assert [each.returncode for each in ran] == STATUSES[page], [each.stdout for each in ran]
