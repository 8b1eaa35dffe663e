"""How long things take to start."""

import socket
from pathlib import Path
from statistics import mean, median
from xml.etree import ElementTree

from benchmarks.speed_programs import PYTHON, WETCHECK, listening, run
from benchmarks.speed_requests import load
from benchmarks.speed_tables import duration, heading, row, timed

ROUNDS, TESTS = 9, 200
# What pytest does with our two plugins when no test uses them. Whole runs differ by more than this.
OUR_SHARE = """
import time
import pytest

plugins = pytest.PytestPluginManager()
began = time.perf_counter()
for name in ("wetcheck.pytest_plugin", "wetcheck.pytest_fixture"):
    plugins.import_plugin(name)
assert plugins.has_plugin("wetcheck.pytest_fixture")
print(time.perf_counter() - began)
"""
TEST_FILE = f"""
import pytest

@pytest.mark.parametrize("number", range({TESTS}))
def test_it(llm_mock, number):
    llm_mock.when("hello").reply("Hi.")
"""


def first_reply() -> bool:
    with listening([*WETCHECK, "serve"]) as served, socket.create_connection(("127.0.0.1", served.port), 10) as caller:
        caller.sendall(load("chat", "plain").request)
        return caller.recv(4096).startswith(b"HTTP/1.1 200")


def fixture(folder: Path) -> tuple[float, float]:
    """The first test, which imports the server, and the mean of the others. Each has its set-up and tear-down."""
    (folder / "test_mock.py").write_text(TEST_FILE)
    options = ["--disable-plugin-autoload", "-p", "wetcheck.pytest_fixture", "--junitxml", "times.xml"]
    run([*PYTHON, "-m", "pytest", *options], folder)
    first, *others = [float(case.get("time")) for case in ElementTree.parse(folder / "times.xml").iter("testcase")]
    return first, mean(others)


def measure(folder: Path) -> None:
    heading("Starting", "What", "Time", "Goal")
    row("`wetcheck --help`", duration(timed(lambda: "serve" in run([*WETCHECK, "--help"], folder).output)), "200 ms")
    row("`wetcheck serve`, until its first reply", duration(timed(first_reply, ROUNDS)), "500 ms")
    first, others = map(median, zip(*[fixture(folder) for _ in range(3)], strict=True))
    row("A test with the fixture and one rule", duration(others), "10 ms")
    row("The first such test, which imports the server", duration(first), "")
    share = median(float(run([*PYTHON, "-c", OUR_SHARE], folder).output) for _ in range(ROUNDS))
    row("Our share of an unrelated pytest start", duration(share), "20 ms")
