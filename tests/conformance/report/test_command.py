import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.conformance.report.runs import case, failing, run
from tests.pages import blocks
from wetcheck import results
from wetcheck.cli import main
from wetcheck.outcome import stored


@pytest.fixture(autouse=True)
def two_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results.write(run(case("a/b")), Path("old"))
    results.write(run(failing("a/b")), Path("new"))


def report(line):
    return CliRunner().invoke(main, ["report", *shlex.split(line)], catch_exceptions=False)


@pytest.mark.parametrize(
    ("out", "start"), [("a.html", "<!doctype"), ("b/a.MD", "# wetcheck"), ("a.svg", "<svg"), ("a.xml", "<?xml")]
)
def test_the_suffix_chooses_the_format(out, start):
    assert report(f"new/results.json --out {out}").exit_code == 0
    assert Path(out).read_text(encoding="utf-8").lstrip().startswith(start)


def test_without_a_file_the_report_goes_to_standard_output():
    assert "## New" in report("--diff old new").stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("absent.json", "absent.json: No such file"),
        ("new --out new/results.json", "is not replaced"),
        ("new --out new/results.json/a.html", "new/results.json: "),
        ("--diff new", "two results"),
        ("old new --format badge", "one run"),
        ("new --not-measured Groq", "NAME=COMMAND"),
    ],
)
def test_wrong_input_gives_one_line_and_loses_nothing(line, cause):
    outcome = report(line)
    assert (outcome.exit_code, outcome.stderr.count("\n")) == (2, 1)
    assert cause in outcome.stderr
    assert stored.read(Path("new")).verdict == "fails"


def test_the_manuals_commands_work():
    lines = "".join(blocks("docs/reports.md", "sh")).replace("\\\n", "").splitlines()
    assert {report(line.removeprefix("wetcheck report")).exit_code for line in lines} == {0}


def test_results_above_the_limit_are_refused_unread():
    with Path("new/results.json").open("r+b") as file:
        file.truncate(stored.MAX_BYTES + 1)  # a sparse file
    ran = report("new")
    assert (ran.exit_code, ran.output) == (2, f"Error: {Path('new/results.json')}: larger than 512 MiB\n")
